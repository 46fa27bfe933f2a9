//! Drawing with raw OpenGL, as an application would.

use std::ffi::CStr;
use std::ptr::null;

use anyhow::Result;
use gpuimg_core::Rect;
use gpuimg_gl::Framebuffer;
use gpuimg_gl::gl::{self, Gl};

const COVER: &CStr = c"#version 330 core
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
const WHITE: &CStr = c"#version 330 core
    out vec4 color;
    void main() { color = vec4(1); }";

/// Sets every sample of `region` to a colour, and its depth to the red.
pub fn clear(framebuffer: &Framebuffer, region: Rect, [red, green, blue, alpha]: [f32; 4]) -> Result<()> {
    Ok(framebuffer.context().enter(|gl| {
        // SAFETY: the context is current.
        unsafe {
            gl.BindFramebuffer(gl::DRAW_FRAMEBUFFER, framebuffer.name());
            gl.Enable(gl::SCISSOR_TEST);
            gl.Scissor(region.x as _, region.y as _, region.width as _, region.height as _);
            gl.ClearColor(red, green, blue, alpha);
            gl.ClearDepth(red.into());
            gl.Clear(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT);
            gl.Disable(gl::SCISSOR_TEST);
        }
        Ok(())
    })?)
}

/// Makes sample 0 of every pixel white.
pub fn paint_first_sample(framebuffer: &Framebuffer) -> Result<()> {
    let description = framebuffer.description()?;
    Ok(framebuffer.context().enter(|gl| {
        // SAFETY: the context is current, and the program reads no array.
        unsafe {
            let mut no_vertices = 0;
            gl.GenVertexArrays(1, &mut no_vertices);
            gl.BindVertexArray(no_vertices);
            gl.UseProgram(program(gl));
            gl.BindFramebuffer(gl::DRAW_FRAMEBUFFER, framebuffer.name());
            gl.Viewport(0, 0, description.width as _, description.height as _);
            gl.Enable(gl::SAMPLE_MASK);
            gl.SampleMaski(0, 1);
            gl.DrawArrays(gl::TRIANGLES, 0, 3);
            gl.Disable(gl::SAMPLE_MASK);
        }
        Ok(())
    })?)
}

/// A program whose three vertices cover the viewport in white. It can record their positions as feedback.
///
/// # Safety
/// `gl`'s context must be current.
pub unsafe fn program(gl: &Gl) -> u32 {
    // SAFETY: each text is one C string.
    unsafe {
        let program = gl.CreateProgram();
        for (stage, text) in [(gl::VERTEX_SHADER, COVER), (gl::FRAGMENT_SHADER, WHITE)] {
            let shader = gl.CreateShader(stage);
            gl.ShaderSource(shader, 1, &text.as_ptr(), null());
            gl.CompileShader(shader);
            gl.AttachShader(program, shader);
        }
        gl.TransformFeedbackVaryings(program, 1, &c"gl_Position".as_ptr(), gl::INTERLEAVED_ATTRIBS);
        gl.LinkProgram(program);
        program
    }
}
