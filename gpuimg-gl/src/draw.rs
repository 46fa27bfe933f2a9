//! Putting pixels in a framebuffer, whatever state the application has left.

use gl_interop_sys::gl;
use gl_interop_sys::gl::types::{GLenum, GLint, GLuint};
use gpuimg_core::Rect;

use crate::context::Setting;
use crate::program::Program;
use crate::resource::{Object, ObjectKind};
use crate::{InternalFormat, Result, Scope};

// State that only the compatibility profile has.
const ALPHA_TEST: GLenum = 0x0BC0;
const POLYGON_STIPPLE: GLenum = 0x0B42;
const CLAMP_FRAGMENT_COLOR: GLenum = 0x891B;

/// Runs a fragment shader on each pixel of a rectangle.
pub struct Canvas {
    no_vertices: Object,
}

impl Canvas {
    pub fn new(gl: &Scope) -> Self {
        Self { no_vertices: Object::new(gl, ObjectKind::VertexArray) }
    }

    /// The program of a fragment shader, whose source is in pieces.
    pub fn program(gl: &Scope, name: &'static str, fragment: &[&str]) -> Result<Program> {
        Program::new(
            gl,
            name,
            &[(gl::VERTEX_SHADER, &[include_str!("cover.vert")]), (gl::FRAGMENT_SHADER, fragment)],
        )
    }

    /// Sets all that could keep a fragment from arriving unchanged in `framebuffer`.
    pub fn take_over(&self, gl: &Scope, framebuffer: GLuint) {
        gl.draw_into(framebuffer);
        gl.set(Setting::VertexArray(self.no_vertices.name));
        gl.set(Setting::PolygonMode([gl::FILL as GLint; 2]));
        let clip_planes = (gl::CLIP_DISTANCE0..).take(gl.integer(gl::MAX_CLIP_DISTANCES) as usize);
        let others = [
            gl::BLEND,
            gl::CULL_FACE,
            gl::COLOR_LOGIC_OP,
            // With it go the sample mask and the coverage.
            gl::MULTISAMPLE,
            gl::POLYGON_SMOOTH,
            gl::DEPTH_TEST,
            gl::STENCIL_TEST,
        ];
        for capability in clip_planes.chain(others) {
            gl.set(Setting::Enabled(capability, false));
        }
        if !gl.info().is_core {
            gl.set(Setting::Enabled(ALPHA_TEST, false));
            gl.set(Setting::Enabled(POLYGON_STIPPLE, false));
            gl.set(Setting::Clamp(CLAMP_FRAGMENT_COLOR, gl::FALSE.into()));
        }
    }

    /// Draws with the current program. `region` counts rows from the bottom.
    pub fn cover(&self, gl: &Scope, region: Rect) {
        gl.set(Setting::Viewport([region.x, region.y, region.width, region.height].map(|edge| edge as f32)));
        // SAFETY: the context is current, and the vertex shader reads no array.
        unsafe { gl.DrawArrays(gl::TRIANGLES, 0, 3) };
    }
}

/// Copies `region` of the bound read framebuffer, which is of `format`, to the same place in `framebuffer`.
pub fn blit(gl: &Scope, framebuffer: GLuint, format: InternalFormat, region: Rect) {
    let [left, bottom, right, top] =
        [region.x, region.y, region.x + region.width, region.y + region.height].map(|edge| edge as GLint);
    let buffer = if format.is_depth() { gl::DEPTH_BUFFER_BIT } else { gl::COLOR_BUFFER_BIT };
    gl.draw_into(framebuffer);
    // SAFETY: the context is current.
    unsafe { gl.BlitFramebuffer(left, bottom, right, top, left, bottom, right, top, buffer, gl::NEAREST) };
}
