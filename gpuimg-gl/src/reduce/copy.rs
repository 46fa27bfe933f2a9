//! Shaders cannot read a window or a renderbuffer, so those are blitted to a texture, sample for sample.

use gl_interop_sys::gl;
use gpuimg_core::Rect;

use crate::context::Setting;
use crate::draw;
use crate::resource::{Object, ObjectKind, attachment_point};
use crate::{
    Description, Framebuffer, InternalFormat, Kind, Renderbuffer, Result, Scope, Texture, TextureTarget,
};

/// Enough for a frame's few targets, and few enough that a window being resized does not fill the GPU.
const MOST_KEPT: usize = 4;

struct Copy {
    description: Description,
    texture: Texture,
    framebuffer: Framebuffer,
}

pub struct Copies {
    /// The most recently used is last.
    kept: Vec<Copy>,
    renderbuffer_reader: Object,
}

impl Copies {
    pub fn new(gl: &Scope) -> Self {
        let renderbuffer_reader = Object::new(gl, ObjectKind::Framebuffer);
        // Before 4.1, a draw buffer with no attachment makes a framebuffer incomplete, even to read.
        gl.set(Setting::Framebuffer(gl::DRAW_FRAMEBUFFER, renderbuffer_reader.name));
        // SAFETY: the context is current, and the framebuffer is ours.
        unsafe { gl.DrawBuffer(gl::NONE) };
        Self { kept: Vec::new(), renderbuffer_reader }
    }

    /// A texture with `region` of the bound read framebuffer in the same place.
    pub fn of_read_framebuffer(
        &mut self,
        gl: &Scope,
        mut description: Description,
        region: Rect,
    ) -> Result<Texture> {
        if description.format.kind == Kind::Other {
            description.format = InternalFormat::RGBA32F;
        }
        let copy = match self.kept.iter().position(|copy| copy.description == description) {
            Some(index) => self.kept.remove(index),
            None => {
                let target =
                    if description.samples > 0 { TextureTarget::Multisample } else { TextureTarget::TwoD };
                let texture = Texture::undefined(gl, target, description)?;
                Copy { description, framebuffer: Framebuffer::with_texture(&texture)?, texture }
            }
        };
        draw::blit(gl, copy.framebuffer.name(), description.format, region);

        let texture = copy.texture.clone();
        self.kept.drain(..(self.kept.len() + 1).saturating_sub(MOST_KEPT));
        self.kept.push(copy);
        gl.check().map(|()| texture)
    }

    pub fn of_renderbuffer(
        &mut self,
        gl: &Scope,
        renderbuffer: &Renderbuffer,
        description: Description,
        region: Rect,
    ) -> Result<Texture> {
        gl.set(Setting::Framebuffer(gl::READ_FRAMEBUFFER, self.renderbuffer_reader.name));
        let point = attachment_point(description.format);
        // SAFETY: the context is current, and the framebuffer is ours.
        let attach =
            |name| unsafe { gl.FramebufferRenderbuffer(gl::READ_FRAMEBUFFER, point, gl::RENDERBUFFER, name) };
        attach(renderbuffer.name());
        // SAFETY: as above.
        unsafe { gl.ReadBuffer(if description.format.is_depth() { gl::NONE } else { point }) };
        let texture = self.of_read_framebuffer(gl, description, region);
        // An attachment would keep the renderbuffer's memory after its deletion.
        attach(0);
        texture
    }
}
