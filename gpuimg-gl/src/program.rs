//! Shader programs.

use std::ffi::CStr;
use std::ptr::null_mut;

use gl_interop_sys::gl;
use gl_interop_sys::gl::types::{GLchar, GLenum, GLint};

use crate::context::Setting;
use crate::resource::{Object, ObjectKind};
use crate::{Error, Result, Scope};

/// The most of a compiler's messages that is kept.
const LOG_BYTES: usize = 8192;

/// The value of a uniform.
#[derive(Clone, Copy)]
pub enum Uniform<'a> {
    Int(usize),
    Int2([usize; 2]),
    Vec4(&'a [[f32; 4]]),
    /// Only where there are compute shaders.
    Dvec4([f64; 4]),
}

pub struct Program(Object);

impl Program {
    /// Compiles and links the stages. Each is a shader type, and its source in pieces.
    pub fn new(gl: &Scope, name: &'static str, stages: &[(GLenum, &[&str])]) -> Result<Self> {
        let program = Object::new(gl, ObjectKind::Program);
        let (mut log, mut is_linked) = (String::new(), 0);
        // SAFETY: the context is current, and each pointer goes with the length of what it points to.
        unsafe {
            for &(stage, pieces) in stages {
                let (shader, text) = (gl.CreateShader(stage), pieces.concat());
                gl.ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as GLint));
                gl.CompileShader(shader);
                log += &read_log(|room, text| gl.GetShaderInfoLog(shader, room, null_mut(), text));
                gl.AttachShader(program.name, shader);
                gl.DeleteShader(shader);
            }
            gl.LinkProgram(program.name);
            log += &read_log(|room, text| gl.GetProgramInfoLog(program.name, room, null_mut(), text));
            gl.GetProgramiv(program.name, gl::LINK_STATUS, &mut is_linked);
        }
        if is_linked == 0 { Err(Error::Compile { name, log }) } else { Ok(Self(program)) }
    }

    /// Makes it the current program until the scope ends, and sets uniforms. One that it lacks is passed over.
    pub fn bind(&self, gl: &Scope, uniforms: &[(&CStr, Uniform)]) -> Result<()> {
        check_replaceable(gl)?;
        // The program cannot change while feedback is being recorded.
        if gl.info().has((4, 0), "GL_ARB_transform_feedback2")
            && gl.PauseTransformFeedback.is_loaded()
            && gl.ResumeTransformFeedback.is_loaded()
            && gl.integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0
        {
            gl.set(Setting::FeedbackPaused(true));
        }
        gl.set(Setting::Program(self.0.name));
        // If that failed, the uniforms would go to the application's program.
        gl.check()?;
        self.set(gl, uniforms);
        Ok(())
    }

    /// Sets more uniforms. It must be bound.
    pub fn set(&self, gl: &Scope, uniforms: &[(&CStr, Uniform)]) {
        for &(name, value) in uniforms {
            // SAFETY: the context is current, the name is a C string, and an array goes with its length.
            unsafe {
                let location = gl.GetUniformLocation(self.0.name, name.as_ptr());
                match value {
                    Uniform::Int(value) => gl.Uniform1i(location, value as GLint),
                    Uniform::Int2([x, y]) => gl.Uniform2i(location, x as GLint, y as GLint),
                    Uniform::Dvec4([x, y, z, w]) => gl.Uniform4d(location, x, y, z, w),
                    Uniform::Vec4(values) => {
                        gl.Uniform4fv(location, values.len() as GLint, values.as_ptr().cast())
                    }
                }
            }
        }
    }
}

/// A program that was deleted while in use ceases to exist when another takes its place.
fn check_replaceable(gl: &Scope) -> Result<()> {
    let (current, mut is_deleted) = (gl.integer(gl::CURRENT_PROGRAM) as u32, 0);
    if current != 0 {
        // SAFETY: the context is current, and the parameter is one value.
        unsafe { gl.GetProgramiv(current, gl::DELETE_STATUS, &mut is_deleted) };
    }
    match is_deleted {
        0 => Ok(()),
        _ => Err(Error::Invalid(format!(
            "program {current} is in use but deleted, so it could not be put back: delete it after this call, or \
             call glUseProgram(0) first"
        ))),
    }
}

fn read_log(read: impl FnOnce(GLint, *mut GLchar)) -> String {
    let mut text = vec![0u8; LOG_BYTES];
    read(LOG_BYTES as GLint, text.as_mut_ptr().cast());
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned()
}
