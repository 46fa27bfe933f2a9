//! The pieces of OpenGL state that this crate changes, each with its reader and its writer.

use std::mem::discriminant;

use gl_interop_sys::gl;
use gl_interop_sys::gl::types::{GLboolean, GLenum, GLint, GLuint};

use super::Scope;

/// A piece of state with a value for it. Where state has an array, it is the first element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    ActiveUnit(GLuint),
    /// Setting it also makes `unit` the active one.
    Texture {
        unit: GLuint,
        target: GLenum,
        name: GLuint,
    },
    /// Of the texture `name`, which must be bound to unit 0 through the same scope.
    TextureParameter {
        target: GLenum,
        name: GLuint,
        parameter: GLenum,
        value: GLint,
    },
    Sampler {
        unit: GLuint,
        name: GLuint,
    },
    Buffer(GLenum, GLuint),
    /// A `size` of 0 is the whole buffer.
    StorageBuffer {
        index: GLuint,
        name: GLuint,
        start: i64,
        size: i64,
    },
    /// The name, level, layering, layer, access and format of an image unit.
    Image(GLuint, [GLint; 6]),
    /// The target is the read or the draw framebuffer, not both.
    Framebuffer(GLenum, GLuint),
    Renderbuffer(GLuint),
    Program(GLuint),
    /// Only while transform feedback is active, in a context that can pause it.
    FeedbackPaused(bool),
    VertexArray(GLuint),
    PixelStore(GLenum, GLint),
    Enabled(GLenum, bool),
    /// Of the draw buffer with this index.
    ColorMask(GLuint, [GLboolean; 4]),
    DepthMask(GLboolean),
    /// That of front faces, which a clear obeys.
    StencilMask(GLuint),
    Viewport([f32; 4]),
    PolygonMode([GLint; 2]),
    /// One of the `GL_CLAMP_*_COLOR` modes.
    Clamp(GLenum, GLenum),
}

const IMAGE_QUERIES: [GLenum; 6] = [
    gl::IMAGE_BINDING_NAME,
    gl::IMAGE_BINDING_LEVEL,
    gl::IMAGE_BINDING_LAYERED,
    gl::IMAGE_BINDING_LAYER,
    gl::IMAGE_BINDING_ACCESS,
    gl::IMAGE_BINDING_FORMAT,
];

impl Setting {
    /// Other state that reading or writing this changes.
    pub(super) fn side_effect(&self) -> Option<Self> {
        match self {
            Self::Texture { .. } | Self::Sampler { .. } => Some(Self::ActiveUnit(0)),
            Self::StorageBuffer { .. } => Some(Self::Buffer(gl::SHADER_STORAGE_BUFFER, 0)),
            _ => None,
        }
    }

    pub(super) fn is_same_state(&self, other: &Self) -> bool {
        let key = |setting: &Self| match *setting {
            Self::Texture { unit, target, .. } => (unit, target),
            Self::TextureParameter { name, parameter, .. } => (name, parameter),
            Self::Sampler { unit: key, .. }
            | Self::StorageBuffer { index: key, .. }
            | Self::Image(key, _)
            | Self::Buffer(key, _)
            | Self::Framebuffer(key, _)
            | Self::PixelStore(key, _)
            | Self::Enabled(key, _)
            | Self::ColorMask(key, _)
            | Self::Clamp(key, _) => (key, 0),
            _ => (0, 0),
        };
        discriminant(self) == discriminant(other) && key(self) == key(other)
    }

    /// The same piece of state, with the value that it has now.
    pub(super) fn read(mut self, gl: &Scope) -> Self {
        let get = |query| gl.integer(query) as GLuint;
        // SAFETY: the context is current, and each pointer is to as many values as its query gives. Storage
        // buffers and images are used only where there is 4.3.
        unsafe {
            match &mut self {
                Self::ActiveUnit(unit) => *unit = get(gl::ACTIVE_TEXTURE).saturating_sub(gl::TEXTURE0),
                Self::Texture { unit, target, name } => {
                    gl.ActiveTexture(gl::TEXTURE0 + *unit);
                    *name = get(binding_query(*target));
                }
                Self::TextureParameter { target, parameter, value, .. } => {
                    gl.GetTexParameteriv(*target, *parameter, value);
                }
                Self::Sampler { unit, name } => {
                    gl.ActiveTexture(gl::TEXTURE0 + *unit);
                    *name = get(gl::SAMPLER_BINDING);
                }
                Self::Buffer(target, name) | Self::Framebuffer(target, name) => {
                    *name = get(binding_query(*target))
                }
                Self::StorageBuffer { index, name, start, size } => {
                    gl.GetIntegeri_v(gl::SHADER_STORAGE_BUFFER_BINDING, *index, (&raw mut *name).cast());
                    gl.GetInteger64i_v(gl::SHADER_STORAGE_BUFFER_START, *index, start);
                    gl.GetInteger64i_v(gl::SHADER_STORAGE_BUFFER_SIZE, *index, size);
                }
                Self::Image(unit, values) => {
                    values
                        .iter_mut()
                        .zip(IMAGE_QUERIES)
                        .for_each(|(value, query)| gl.GetIntegeri_v(query, *unit, value));
                }
                Self::Renderbuffer(name) => *name = get(gl::RENDERBUFFER_BINDING),
                Self::Program(name) => *name = get(gl::CURRENT_PROGRAM),
                Self::FeedbackPaused(is_paused) => *is_paused = get(gl::TRANSFORM_FEEDBACK_PAUSED) != 0,
                Self::VertexArray(name) => *name = get(gl::VERTEX_ARRAY_BINDING),
                Self::PixelStore(query, value) => *value = gl.integer(*query),
                Self::Enabled(capability, is_on) => *is_on = gl.IsEnabled(*capability) == gl::TRUE,
                Self::ColorMask(index, mask) => {
                    gl.GetBooleani_v(gl::COLOR_WRITEMASK, *index, mask.as_mut_ptr())
                }
                Self::DepthMask(mask) => gl.GetBooleanv(gl::DEPTH_WRITEMASK, mask),
                Self::StencilMask(mask) => *mask = get(gl::STENCIL_WRITEMASK),
                Self::Viewport(rectangle) => gl.GetFloatv(gl::VIEWPORT, rectangle.as_mut_ptr()),
                Self::PolygonMode(modes) => gl.GetIntegerv(gl::POLYGON_MODE, modes.as_mut_ptr()),
                Self::Clamp(target, mode) => *mode = get(*target),
            }
        }
        self
    }

    pub(super) fn write(self, gl: &Scope) {
        // The plain calls would overwrite every viewport's state.
        let has_viewports =
            || gl.info().has((4, 1), "GL_ARB_viewport_array") && gl.ViewportIndexedf.is_loaded();
        // SAFETY: the context is current, and no call takes a pointer. Storage buffers and images are used only
        // where there is 4.3.
        unsafe {
            match self {
                Self::ActiveUnit(unit) => gl.ActiveTexture(gl::TEXTURE0 + unit),
                Self::Texture { unit, target, name } => {
                    gl.ActiveTexture(gl::TEXTURE0 + unit);
                    gl.BindTexture(target, name);
                }
                Self::TextureParameter { target, name, parameter, value } => {
                    gl.ActiveTexture(gl::TEXTURE0);
                    let bound = gl.integer(binding_query(target)) as GLuint;
                    gl.BindTexture(target, name);
                    gl.TexParameteri(target, parameter, value);
                    gl.BindTexture(target, bound);
                }
                Self::Sampler { unit, name } => gl.BindSampler(unit, name),
                Self::Buffer(target, name) => gl.BindBuffer(target, name),
                Self::StorageBuffer { index, name, size: 0, .. } => {
                    gl.BindBufferBase(gl::SHADER_STORAGE_BUFFER, index, name);
                }
                Self::StorageBuffer { index, name, start, size } => {
                    gl.BindBufferRange(gl::SHADER_STORAGE_BUFFER, index, name, start as isize, size as isize);
                }
                Self::Image(unit, [name, level, layered, layer, access, format]) => {
                    gl.BindImageTexture(
                        unit,
                        name as _,
                        level,
                        layered as _,
                        layer,
                        access as _,
                        format as _,
                    );
                }
                Self::Framebuffer(target, name) => gl.BindFramebuffer(target, name),
                Self::Renderbuffer(name) => gl.BindRenderbuffer(gl::RENDERBUFFER, name),
                Self::Program(name) => gl.UseProgram(name),
                Self::FeedbackPaused(true) => gl.PauseTransformFeedback(),
                Self::FeedbackPaused(false) => gl.ResumeTransformFeedback(),
                Self::VertexArray(name) => gl.BindVertexArray(name),
                Self::PixelStore(name, value) => gl.PixelStorei(name, value),
                Self::Enabled(capability, is_on) => {
                    let is_array =
                        capability == gl::BLEND || (capability == gl::SCISSOR_TEST && has_viewports());
                    match (is_array, is_on) {
                        (true, true) => gl.Enablei(capability, 0),
                        (true, false) => gl.Disablei(capability, 0),
                        (false, true) => gl.Enable(capability),
                        (false, false) => gl.Disable(capability),
                    }
                }
                Self::ColorMask(index, [red, green, blue, alpha]) => {
                    gl.ColorMaski(index, red, green, blue, alpha)
                }
                Self::DepthMask(mask) => gl.DepthMask(mask),
                Self::StencilMask(mask) => gl.StencilMaskSeparate(gl::FRONT, mask),
                Self::Viewport([x, y, width, height]) if has_viewports() => {
                    gl.ViewportIndexedf(0, x, y, width, height)
                }
                Self::Viewport([x, y, width, height]) => gl.Viewport(x as _, y as _, width as _, height as _),
                // The core profile has one mode for both faces, and may report only one.
                Self::PolygonMode([front, back]) if front == back || gl.info().is_core => {
                    gl.PolygonMode(gl::FRONT_AND_BACK, front as GLenum);
                }
                Self::PolygonMode([front, back]) => {
                    gl.PolygonMode(gl::FRONT, front as GLenum);
                    gl.PolygonMode(gl::BACK, back as GLenum);
                }
                Self::Clamp(target, mode) => gl.ClampColor(target, mode),
            }
        }
    }
}

/// The query for what is bound to `target`.
fn binding_query(target: GLenum) -> GLenum {
    match target {
        gl::TEXTURE_1D => gl::TEXTURE_BINDING_1D,
        gl::TEXTURE_2D => gl::TEXTURE_BINDING_2D,
        gl::TEXTURE_3D => gl::TEXTURE_BINDING_3D,
        gl::TEXTURE_RECTANGLE => gl::TEXTURE_BINDING_RECTANGLE,
        gl::TEXTURE_CUBE_MAP => gl::TEXTURE_BINDING_CUBE_MAP,
        gl::TEXTURE_CUBE_MAP_ARRAY => gl::TEXTURE_BINDING_CUBE_MAP_ARRAY,
        gl::TEXTURE_1D_ARRAY => gl::TEXTURE_BINDING_1D_ARRAY,
        gl::TEXTURE_2D_ARRAY => gl::TEXTURE_BINDING_2D_ARRAY,
        gl::TEXTURE_2D_MULTISAMPLE => gl::TEXTURE_BINDING_2D_MULTISAMPLE,
        gl::TEXTURE_2D_MULTISAMPLE_ARRAY => gl::TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
        gl::PIXEL_PACK_BUFFER => gl::PIXEL_PACK_BUFFER_BINDING,
        gl::PIXEL_UNPACK_BUFFER => gl::PIXEL_UNPACK_BUFFER_BINDING,
        gl::SHADER_STORAGE_BUFFER => gl::SHADER_STORAGE_BUFFER_BINDING,
        gl::QUERY_BUFFER => gl::QUERY_BUFFER_BINDING,
        gl::READ_FRAMEBUFFER => gl::READ_FRAMEBUFFER_BINDING,
        gl::DRAW_FRAMEBUFFER => gl::DRAW_FRAMEBUFFER_BINDING,
        // The copy targets are their own queries.
        other => other,
    }
}
