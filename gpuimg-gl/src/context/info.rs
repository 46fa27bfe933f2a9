//! What a context is and can do.

use std::collections::HashSet;
use std::ffi::CStr;
use std::fmt;

use gl_interop_sys::gl::{self, Gl};

use crate::{Error, Result};

/// What a context is.
#[derive(Clone)]
#[non_exhaustive]
pub struct ContextInfo {
    /// The major and minor version of OpenGL.
    pub version: (u32, u32),
    /// The GPU, or the software that stands in for one.
    pub renderer: String,
    /// The maker of the driver.
    pub vendor: String,
    /// Whether OpenGL 4.3 is there and may be used. If not, only 3.3 is.
    pub has_compute: bool,
    /// Whether it has the core profile, not the compatibility profile.
    pub is_core: bool,
    extensions: HashSet<String>,
}

impl ContextInfo {
    /// Checks that the functions that this crate calls are all there.
    ///
    /// # Safety
    /// `gl` must be loaded for the current context.
    pub(super) unsafe fn query(gl: &Gl, only_3_3: bool) -> Result<Self> {
        if let Some(function) = gl.missing_from_3_3() {
            return Err(Error::NoContext(format!(
                "the loader does not give {function}, which OpenGL 3.3 has: pass Context::from_loader the \
                 window library's own lookup, such as glfwGetProcAddress"
            )));
        }
        // SAFETY: all of 3.3 is loaded, and each query gives one integer or a C string that the context owns.
        unsafe {
            super::errors::check_answers(gl)?;
            let text = |text: *const u8| match text.is_null() {
                true => String::new(),
                false => CStr::from_ptr(text.cast()).to_string_lossy().into_owned(),
            };
            let integer = |name| {
                let mut value = 0;
                gl.GetIntegerv(name, &mut value);
                value as u32
            };
            let [version_text, renderer, vendor] =
                [gl::VERSION, gl::RENDERER, gl::VENDOR].map(|name| text(gl.GetString(name)));
            // OpenGL ES starts with its name, so it does not parse.
            let mut numbers = version_text.split(['.', ' ']).map(|number| number.parse().unwrap_or(0));
            let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
            if version < (3, 3) {
                return Err(Error::Unsupported(format!(
                    "{renderer} gives OpenGL {version_text:?}: create a context of desktop OpenGL 3.3 or later"
                )));
            }
            if integer(gl::CONTEXT_FLAGS) & gl::CONTEXT_FLAG_NO_ERROR_BIT != 0 {
                return Err(Error::Unsupported(
                    "the context reports no errors, so names cannot be checked: create it without GL_KHR_no_error"
                        .into(),
                ));
            }
            let extensions = 0..integer(gl::NUM_EXTENSIONS);
            Ok(Self {
                version,
                renderer,
                vendor,
                has_compute: !only_3_3 && version >= (4, 3) && gl.missing_from_4_3().is_none(),
                is_core: integer(gl::CONTEXT_PROFILE_MASK) & gl::CONTEXT_CORE_PROFILE_BIT != 0,
                extensions: extensions.map(|index| text(gl.GetStringi(gl::EXTENSIONS, index))).collect(),
            })
        }
    }

    /// Whether it lists an extension, such as `GL_ARB_clear_texture`.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }

    /// Whether it has a feature that `version` took from `extension`.
    pub(crate) fn has(&self, version: (u32, u32), extension: &str) -> bool {
        self.version >= version || self.has_extension(extension)
    }
}

impl fmt::Display for ContextInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpenGL {}.{} on {}", self.version.0, self.version.1, self.renderer)
    }
}

impl fmt::Debug for ContextInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
