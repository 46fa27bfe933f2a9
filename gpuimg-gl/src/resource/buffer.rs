//! Buffer objects that hold pixels.

use bytemuck::Pod;
use gl_interop_sys::gl::{self, types::GLuint};

use super::{Object, ObjectKind};
use crate::context::Setting;
use crate::{Context, Error, Result, Scope};

/// No drawing or transfer depends on what is bound here.
const TARGET: u32 = gl::COPY_WRITE_BUFFER;

/// A buffer object, ours or the application's. Clones are the same buffer.
#[derive(Clone, Debug)]
pub struct PixelBuffer {
    pub(crate) object: Object,
}

impl PixelBuffer {
    /// A buffer of zeros.
    ///
    /// # Errors
    /// [`Error::Invalid`] for 0 bytes or more than the host can hold; [`Error::Gl`] if the GPU cannot.
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        let zeros = bytemuck::try_zeroed_vec::<u8>(bytes).ok().filter(|_| bytes > 0).ok_or_else(|| {
            Error::Invalid(format!(
                "a buffer cannot have {bytes} bytes: ask for at least 1, and no more than fit"
            ))
        })?;
        context.during("creating a buffer", |gl| {
            let buffer = Self { object: Object::new(gl, ObjectKind::Buffer) };
            gl.set(Setting::Buffer(TARGET, buffer.name()));
            // SAFETY: the vector has that many bytes.
            unsafe { gl.BufferData(TARGET, bytes as isize, zeros.as_ptr().cast(), gl::DYNAMIC_COPY) };
            Ok(buffer)
        })
    }

    /// The application's buffer, which is not deleted when this is dropped.
    ///
    /// # Safety
    /// As [`Texture::from_name`](super::Texture::from_name).
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is no such buffer.
    pub unsafe fn from_name(context: &Context, name: GLuint) -> Result<Self> {
        Ok(Self { object: Object::existing(context, ObjectKind::Buffer, name)? })
    }

    /// Its OpenGL name.
    pub fn name(&self) -> GLuint {
        self.object.name
    }

    /// The context that it is in.
    pub fn context(&self) -> &Context {
        &self.object.context
    }

    /// Its size, as it is now.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it was deleted.
    pub fn bytes(&self) -> Result<usize> {
        self.context().during("describing a buffer", |gl| self.measure(gl))
    }

    /// Writes `data` at its start.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it was deleted or is too small.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<()> {
        self.context().during("uploading a buffer", |gl| {
            self.check_holds(gl, size_of_val(data))?;
            // SAFETY: the slice has that many bytes.
            unsafe { gl.BufferSubData(TARGET, 0, size_of_val(data) as isize, data.as_ptr().cast()) };
            Ok(())
        })
    }

    /// Fills `data` from its start. It waits for the GPU.
    ///
    /// # Errors
    /// As [`upload`](Self::upload).
    pub fn download_into<T: Pod>(&self, data: &mut [T]) -> Result<()> {
        self.context().during("downloading a buffer", |gl| {
            self.check_holds(gl, size_of_val(data))?;
            // SAFETY: the slice has that many bytes, and any bits are a `T`.
            unsafe { gl.GetBufferSubData(TARGET, 0, size_of_val(data) as isize, data.as_mut_ptr().cast()) };
            Ok(())
        })
    }

    /// Binds it to `GL_COPY_WRITE_BUFFER`, and gives its size.
    pub(crate) fn measure(&self, gl: &Scope) -> Result<usize> {
        self.object.check(gl)?;
        gl.set(Setting::Buffer(TARGET, self.name()));
        let mut bytes = 0;
        // SAFETY: the context is current, and the parameter is one value.
        unsafe { gl.GetBufferParameteri64v(TARGET, gl::BUFFER_SIZE, &mut bytes) };
        Ok(bytes as usize)
    }

    /// As [`measure`](Self::measure), for a buffer that must have `needed` bytes.
    pub(crate) fn check_holds(&self, gl: &Scope, needed: usize) -> Result<usize> {
        match self.measure(gl)? {
            bytes if bytes >= needed => Ok(bytes),
            bytes => Err(Error::Invalid(format!(
                "{} has {bytes} bytes: use one of at least {needed}",
                self.object
            ))),
        }
    }
}
