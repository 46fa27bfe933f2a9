//! Wrapping a context that the application created.

use std::ffi::{CStr, CString, c_void};
use std::hash::{BuildHasher, RandomState};
use std::ptr;

use gl_interop_sys::gl::{self, Gl, types::GLuint};

use super::{Binding, Context, ContextInfo, Owner};
use crate::{Error, Result};

impl Context {
    /// The application's context, which is current now. `loader` gives the address of an OpenGL function, as
    /// `glfwGetProcAddress` does.
    ///
    /// It must be current for each later call too, or that call is an error. Its state is left as it was found.
    ///
    /// # Safety
    /// `loader` must give null or the named function of the current context, valid as long as that context.
    ///
    /// # Errors
    /// [`Error::NotCurrent`] if no EGL, GLX or WGL context is current; [`Error::Unsupported`] unless it has
    /// desktop OpenGL 3.3; [`Error::NoContext`] if the loader lacks a function.
    pub unsafe fn from_loader(mut loader: impl FnMut(&CStr) -> *const c_void) -> Result<Self> {
        let (binding, gl) = (current_binding()?, load(&mut loader));
        // SAFETY: the caller vouches that `gl` is loaded for the current context.
        let info = unsafe { ContextInfo::query(&gl, false) }?;
        // SAFETY: as above, and the query found all of 3.3.
        let marker = unsafe { Marker::new(&gl) };
        Ok(Self::new(gl, info, binding, Owner::Application(marker)))
    }

    /// As [`from_loader`](Self::from_loader), for the thread's current EGL or GLX context.
    ///
    /// # Safety
    /// The context must have been made current through the system's own EGL or GLX library.
    ///
    /// # Errors
    /// As [`from_loader`](Self::from_loader).
    pub unsafe fn current() -> Result<Self> {
        let binding = current_binding()?;
        // SAFETY: the lookup is that of the library that the context is current in.
        unsafe { Self::from_loader(|name| binding.function(name)) }
    }
}

fn current_binding() -> Result<Binding> {
    Binding::current().ok_or_else(|| {
        Error::NotCurrent(
            "no OpenGL context is current on this thread: make one current first, or use Context::headless"
                .into(),
        )
    })
}

pub fn load(loader: &mut dyn FnMut(&CStr) -> *const c_void) -> Box<Gl> {
    Box::new(Gl::load_with(|name| CString::new(name).map_or(ptr::null(), |name| loader(&name))))
}

/// Tells a context from a later one with the same handle: a sampler whose border colour is a random number.
pub struct Marker {
    sampler: GLuint,
    number: [u32; 4],
}

impl Marker {
    /// # Safety
    /// `gl` must be loaded for the current context.
    unsafe fn new(gl: &Gl) -> Self {
        let random = RandomState::new();
        let mut marker = Self { sampler: 0, number: [0, 1, 2, 3].map(|word| random.hash_one(word) as u32) };
        // SAFETY: the pointers are to one name and four words.
        unsafe {
            gl.GenSamplers(1, &mut marker.sampler);
            gl.SamplerParameterIuiv(marker.sampler, gl::TEXTURE_BORDER_COLOR, marker.number.as_ptr());
        }
        marker
    }

    /// # Safety
    /// `gl` must be loaded for the current context.
    pub unsafe fn is_in_current_context(&self, gl: &Gl) -> bool {
        let mut number = [0; 4];
        // SAFETY: the pointer is to four words.
        unsafe {
            if gl.IsSampler(self.sampler) == gl::TRUE {
                gl.GetSamplerParameterIuiv(self.sampler, gl::TEXTURE_BORDER_COLOR, number.as_mut_ptr());
            }
        }
        number == self.number
    }

    /// # Safety
    /// The marked context must be current.
    pub unsafe fn delete(&self, gl: &Gl) {
        // SAFETY: the pointer is to one name, which is ours.
        unsafe { gl.DeleteSamplers(1, &self.sampler) };
    }
}
