//! Moving whole pictures to and from host memory and pixel buffers.
//!
//! Rows are tight, row 0 comes first, and pixels are in the format's `client_format` and `client_type`.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use gl_interop_sys::gl::{self, types::GLint};

use super::{Description, Framebuffer, PixelBuffer, Texture};
use crate::context::Setting;
use crate::{Context, Error, InternalFormat, Kind, Result, Scope};

impl Texture {
    /// A 2D texture that holds `pixels`: see [`upload`](Self::upload).
    ///
    /// # Errors
    /// As [`new`](Self::new) and [`upload`](Self::upload).
    pub fn from_pixels<T: Pod>(
        context: &Context,
        format: InternalFormat,
        width: usize,
        height: usize,
        pixels: &[T],
    ) -> Result<Self> {
        context.during("creating a texture", |gl| {
            let description = Description { format, width, height, samples: 0 };
            let texture = Self::undefined(gl, super::TextureTarget::TwoD, description)?;
            texture.upload(pixels)?;
            Ok(texture)
        })
    }

    /// Replaces every pixel. Rows are tight, and pixels are as the format's `client_format` and `client_type` say.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `pixels` has exactly the texture's bytes, or if that is multisampled.
    pub fn upload<T: Pod>(&self, pixels: &[T]) -> Result<()> {
        self.context().during("uploading a texture", |gl| {
            let description = self.describe_for_upload(gl)?;
            check_bytes(&description, size_of_val(pixels))?;
            gl.unpack_from(0);
            // SAFETY: the slice has the bytes of the tight rows.
            unsafe { self.write(gl, &description, pixels.as_ptr().cast()) };
            Ok(())
        })
    }

    /// As [`upload`](Self::upload), from the start of a buffer. It does not wait.
    pub fn upload_from(&self, buffer: &PixelBuffer) -> Result<()> {
        self.context().during("uploading a texture", |gl| {
            let description = self.describe_for_upload(gl)?;
            buffer.check_holds(gl, description.bytes())?;
            gl.unpack_from(buffer.name());
            // SAFETY: with an unpack buffer, the pointer is an offset.
            unsafe { self.write(gl, &description, ptr::null()) };
            Ok(())
        })
    }

    /// Every pixel, laid out as [`upload`](Self::upload) takes them. It waits for the GPU.
    ///
    /// # Errors
    /// [`Error::Invalid`] if its bytes are not a whole number of `T`, or if it is multisampled.
    pub fn download<T: Pod>(&self) -> Result<Vec<T>> {
        self.context().during("downloading a texture", |gl| {
            let description = single_sampled(self.describe(gl, 0)?)?;
            let mut pixels = room_for::<T>(&description)?;
            gl.pack_into(0);
            // SAFETY: the vector has the bytes of the tight rows.
            unsafe { self.read(gl, description.format, pixels.as_mut_ptr().cast()) };
            Ok(pixels)
        })
    }

    /// As [`download`](Self::download), to the start of a buffer. It does not wait.
    pub fn download_to(&self, buffer: &PixelBuffer) -> Result<()> {
        self.context().during("downloading a texture", |gl| {
            let description = single_sampled(self.describe(gl, 0)?)?;
            buffer.check_holds(gl, description.bytes())?;
            gl.pack_into(buffer.name());
            // SAFETY: with a pack buffer, the pointer is an offset.
            unsafe { self.read(gl, description.format, ptr::null_mut()) };
            Ok(())
        })
    }

    fn describe_for_upload(&self, gl: &Scope) -> Result<Description> {
        let description = single_sampled(self.describe(gl, 0)?)?;
        if description.format.kind == Kind::Other {
            return Err(Error::Invalid(format!(
                "pixels cannot be uploaded to {description}: allocate it in one of InternalFormat::ALL"
            )));
        }
        Ok(description)
    }

    /// # Safety
    /// It must be bound, and `pixels` valid for its rows under the unpack state.
    pub(crate) unsafe fn write(&self, gl: &Scope, description: &Description, pixels: *const c_void) {
        let InternalFormat { client_format, client_type, .. } = description.format;
        let (width, height) = (description.width as GLint, description.height as GLint);
        // SAFETY: the caller vouches for the pointer.
        unsafe {
            gl.TexSubImage2D(self.target().raw(), 0, 0, 0, width, height, client_format, client_type, pixels)
        };
    }

    /// # Safety
    /// It must be bound, and `pixels` valid for its rows under the pack state.
    pub(crate) unsafe fn read(&self, gl: &Scope, format: InternalFormat, pixels: *mut c_void) {
        // SAFETY: the caller vouches for the pointer.
        unsafe { gl.GetTexImage(self.target().raw(), 0, format.client_format, format.client_type, pixels) };
    }
}

impl Framebuffer {
    /// As [`Texture::download`], of the buffer that it reads from.
    pub fn download<T: Pod>(&self) -> Result<Vec<T>> {
        self.context().during("downloading a framebuffer", |gl| {
            let description = single_sampled(self.describe(gl)?.0)?;
            let mut pixels = room_for::<T>(&description)?;
            let InternalFormat { client_format, client_type, .. } = description.format;
            let (width, height) = (description.width as GLint, description.height as GLint);
            gl.pack_into(0);
            gl.set(Setting::Clamp(gl::CLAMP_READ_COLOR, gl::FALSE.into()));
            gl.set(Setting::Enabled(gl::FRAMEBUFFER_SRGB, false));
            // SAFETY: the vector has the bytes of the tight rows.
            unsafe {
                gl.ReadPixels(0, 0, width, height, client_format, client_type, pixels.as_mut_ptr().cast())
            };
            Ok(pixels)
        })
    }
}

fn single_sampled(description: Description) -> Result<Description> {
    match description.samples {
        0 => Ok(description),
        _ => Err(Error::Invalid(format!(
            "the pixels of {description} cannot be transferred: blit them to a texture that is not multisampled"
        ))),
    }
}

fn check_bytes(description: &Description, bytes: usize) -> Result<()> {
    let needed = description.bytes();
    match bytes == needed {
        true => Ok(()),
        false => Err(Error::Invalid(format!(
            "{description} has {needed} bytes, not {bytes}: use tight rows of {}-byte pixels",
            description.format.pixel_bytes()
        ))),
    }
}

fn room_for<T: Pod>(description: &Description) -> Result<Vec<T>> {
    let count = description.bytes().checked_div(size_of::<T>()).unwrap_or(0);
    check_bytes(description, count * size_of::<T>())?;
    Ok(bytemuck::zeroed_vec(count))
}
