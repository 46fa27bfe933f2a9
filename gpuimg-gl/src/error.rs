//! The one error type. Each message names the value, the limit and the cure.

use gl_interop_sys::gl::{self, types::GLenum};

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An error of an image, a stream or a device.
    #[error(transparent)]
    Core(#[from] gpuimg_core::Error),

    /// A context could not be created.
    #[error("no OpenGL context: {0}")]
    NoContext(String),

    /// The application's context is not current on this thread, or ours could not be made so.
    #[error("{0}")]
    NotCurrent(String),

    /// An argument or an OpenGL object is outside what the call accepts.
    #[error("{0}")]
    Invalid(String),

    /// The context cannot do what was asked.
    #[error("{0}")]
    Unsupported(String),

    /// A shader did not compile or link.
    #[error("{name} did not compile:\n{log}")]
    Compile {
        /// The shader's file name.
        name: &'static str,
        /// The compiler's messages.
        log: String,
    },

    /// OpenGL reported an error.
    #[error("OpenGL reported {} while {during}", explain(*code))]
    Gl {
        /// What was being done.
        during: &'static str,
        /// What `glGetError` gave.
        code: GLenum,
    },
}

fn explain(code: GLenum) -> String {
    match code {
        gl::INVALID_ENUM => "GL_INVALID_ENUM".into(),
        gl::INVALID_VALUE => "GL_INVALID_VALUE".into(),
        gl::INVALID_OPERATION => "GL_INVALID_OPERATION".into(),
        gl::INVALID_FRAMEBUFFER_OPERATION => "GL_INVALID_FRAMEBUFFER_OPERATION".into(),
        gl::OUT_OF_MEMORY => "GL_OUT_OF_MEMORY (drop textures, or use smaller ones)".into(),
        gl::CONTEXT_LOST => "GL_CONTEXT_LOST (create a new context)".into(),
        other => format!("error {other:#06x}"),
    }
}
