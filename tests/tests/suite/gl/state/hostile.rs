//! Legal state under which careless drawing, dispatching and transferring go wrong.

use anyhow::Result;
use gpuimg_gl::{Context, Framebuffer, InternalFormat as F, PixelBuffer, Renderbuffer, Texture, gl};

use crate::gl::support::program;

pub const CAPABILITIES: [u32; 16] = [
    gl::BLEND,
    gl::CLIP_DISTANCE0,
    gl::CLIP_DISTANCE5,
    gl::COLOR_LOGIC_OP,
    gl::CULL_FACE,
    gl::DEPTH_TEST,
    gl::DITHER,
    gl::FRAMEBUFFER_SRGB,
    gl::MULTISAMPLE,
    gl::POLYGON_SMOOTH,
    gl::RASTERIZER_DISCARD,
    gl::SAMPLE_ALPHA_TO_COVERAGE,
    gl::SAMPLE_COVERAGE,
    gl::SAMPLE_MASK,
    gl::SCISSOR_TEST,
    gl::STENCIL_TEST,
];

pub const PIXEL_STORE: [(u32, i32); 11] = [
    (gl::PACK_ALIGNMENT, 8),
    (gl::PACK_ROW_LENGTH, 300),
    (gl::PACK_SKIP_IMAGES, 1),
    (gl::PACK_SKIP_PIXELS, 2),
    (gl::PACK_SKIP_ROWS, 3),
    (gl::PACK_SWAP_BYTES, 1),
    (gl::UNPACK_ALIGNMENT, 8),
    (gl::UNPACK_ROW_LENGTH, 200),
    (gl::UNPACK_SKIP_PIXELS, 4),
    (gl::UNPACK_SKIP_ROWS, 5),
    (gl::UNPACK_SWAP_BYTES, 1),
];

// State that only the compatibility profile has.
pub const ALPHA_TEST: u32 = 0x0BC0;
pub const CLAMP_FRAGMENT_COLOR: u32 = 0x891B;

/// Returns the objects that it has bound.
pub fn set(context: &Context) -> Result<impl Sized + use<>> {
    let (texture, rectangle) =
        (Texture::new(context, F::RGBA8, 2, 2)?, Texture::rectangle(context, F::R8, 2, 2)?);
    let (buffer, renderbuffer) = (PixelBuffer::new(context, 1024)?, Renderbuffer::new(context, F::R8, 2, 2)?);
    let (read, draw) = (Framebuffer::with_texture(&texture)?, Framebuffer::with_renderbuffer(&renderbuffer)?);
    let (mut sampler, mut vertices) = (0, 0);
    // SAFETY: the context is current, each pointer is to one name, and 4.3 is used only where it is there.
    context.enter(|gl| unsafe {
        CAPABILITIES.iter().for_each(|&capability| gl.Enable(capability));
        PIXEL_STORE.iter().for_each(|&(name, value)| gl.PixelStorei(name, value));
        gl.Disablei(gl::BLEND, 1);
        gl.BlendFunc(gl::ZERO, gl::ZERO);
        gl.LogicOp(gl::CLEAR);
        gl.CullFace(gl::FRONT_AND_BACK);
        gl.DepthFunc(gl::NEVER);
        gl.DepthMask(gl::FALSE);
        gl.StencilFunc(gl::NEVER, 0, 0);
        gl.StencilMaskSeparate(gl::FRONT, 1);
        gl.StencilMaskSeparate(gl::BACK, 2);
        gl.SampleCoverage(0.0, gl::FALSE);
        gl.SampleMaski(0, 0);
        gl.ColorMaski(0, 0, 1, 0, 0);
        gl.PolygonMode(gl::FRONT_AND_BACK, gl::POINT);
        gl.Scissor(1, 1, 0, 0);
        gl.Viewport(3, 4, 5, 6);
        gl.ClampColor(gl::CLAMP_READ_COLOR, gl::TRUE.into());

        gl.GenSamplers(1, &mut sampler);
        gl.BindSampler(0, sampler);
        gl.BindTexture(gl::TEXTURE_2D, texture.name());
        gl.BindTexture(gl::TEXTURE_RECTANGLE, rectangle.name());
        gl.ActiveTexture(gl::TEXTURE3);
        gl.GenVertexArrays(1, &mut vertices);
        gl.BindVertexArray(vertices);
        gl.UseProgram(program(gl));
        gl.BindRenderbuffer(gl::RENDERBUFFER, renderbuffer.name());
        gl.BindFramebuffer(gl::READ_FRAMEBUFFER, read.name());
        gl.BindFramebuffer(gl::DRAW_FRAMEBUFFER, draw.name());
        for target in [gl::PIXEL_PACK_BUFFER, gl::PIXEL_UNPACK_BUFFER, gl::COPY_WRITE_BUFFER] {
            gl.BindBuffer(target, buffer.name());
        }
        if !context.info().is_core {
            gl.Enable(ALPHA_TEST);
            gl.ClampColor(CLAMP_FRAGMENT_COLOR, gl::TRUE.into());
            gl.PolygonMode(gl::BACK, gl::LINE);
        }
        if context.info().version >= (4, 3) {
            gl.Enable(gl::DEBUG_OUTPUT);
            gl.ViewportIndexedf(1, 7.0, 8.0, 9.0, 10.0);
            gl.Disablei(gl::SCISSOR_TEST, 1);
            gl.BindBufferRange(gl::SHADER_STORAGE_BUFFER, 0, buffer.name(), 256, 512);
            gl.BindBuffer(gl::SHADER_STORAGE_BUFFER, 0);
            gl.BindImageTexture(2, texture.name(), 0, gl::FALSE, 0, gl::READ_ONLY, gl::R32UI);
        }
        Ok(())
    })?;
    Ok((texture, rectangle, buffer, renderbuffer, read, draw))
}
