//! Textures and their storage.

use std::ptr;

use gl_interop_sys::gl;
use gl_interop_sys::gl::types::{GLenum, GLint, GLuint};

use super::{Description, Framebuffer, Object, ObjectKind};
use crate::{Context, Error, InternalFormat, Result, Scope};

/// The kinds of texture that hold one picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum TextureTarget {
    /// `GL_TEXTURE_2D`.
    TwoD = gl::TEXTURE_2D,
    /// `GL_TEXTURE_RECTANGLE`.
    Rectangle = gl::TEXTURE_RECTANGLE,
    /// `GL_TEXTURE_2D_MULTISAMPLE`.
    Multisample = gl::TEXTURE_2D_MULTISAMPLE,
}

impl TextureTarget {
    /// OpenGL's number for it.
    pub const fn raw(self) -> GLenum {
        self as GLenum
    }
}

/// A texture, ours or the application's. Clones are the same texture.
///
/// Calls act on mipmap level 0, whatever the base level. Row 0 is the first in memory, which OpenGL draws at the
/// bottom.
#[derive(Clone, Debug)]
pub struct Texture {
    pub(crate) object: Object,
    target: TextureTarget,
}

impl Texture {
    /// A 2D texture of zeros. It is clamped at the edges and needs no mipmaps.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a side is 0 or over the context's limit; [`Error::Gl`] if there is no memory.
    pub fn new(context: &Context, format: InternalFormat, width: usize, height: usize) -> Result<Self> {
        Self::create(context, TextureTarget::TwoD, Description { format, width, height, samples: 0 })
    }

    /// As [`new`](Self::new), for `GL_TEXTURE_RECTANGLE`.
    pub fn rectangle(context: &Context, format: InternalFormat, width: usize, height: usize) -> Result<Self> {
        Self::create(context, TextureTarget::Rectangle, Description { format, width, height, samples: 0 })
    }

    /// As [`new`](Self::new), with at least `samples` samples in a pixel.
    pub fn multisampled(
        context: &Context,
        format: InternalFormat,
        width: usize,
        height: usize,
        samples: usize,
    ) -> Result<Self> {
        let samples = samples.max(1);
        Self::create(context, TextureTarget::Multisample, Description { format, width, height, samples })
    }

    fn create(context: &Context, target: TextureTarget, description: Description) -> Result<Self> {
        context.during("creating a texture", |gl| {
            let texture = Self::undefined(gl, target, description)?;
            texture.zero(gl, &description)?;
            Ok(texture)
        })
    }

    /// A bound texture whose every pixel the caller will write.
    pub(crate) fn undefined(gl: &Scope, target: TextureTarget, description: Description) -> Result<Self> {
        let texture = Self { object: Object::new(gl, ObjectKind::Texture), target };
        gl.bind_texture(target.raw(), texture.name());
        if target != TextureTarget::Multisample {
            let filter = if description.format.is_integer() { gl::NEAREST } else { gl::LINEAR };
            for (parameter, value) in [
                (gl::TEXTURE_MIN_FILTER, filter),
                (gl::TEXTURE_MAG_FILTER, filter),
                (gl::TEXTURE_WRAP_S, gl::CLAMP_TO_EDGE),
                (gl::TEXTURE_WRAP_T, gl::CLAMP_TO_EDGE),
            ] {
                // SAFETY: the context is current.
                unsafe { gl.TexParameteri(target.raw(), parameter, value as GLint) };
            }
        }
        texture.specify(gl, &description)?;
        Ok(texture)
    }

    /// The application's texture, which is not deleted when this is dropped. It need not have storage yet.
    ///
    /// # Safety
    /// While a call of this crate uses the texture, nothing else may delete it or change its storage, from
    /// another thread or from a callback.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is no such texture, or it has another target.
    pub unsafe fn from_name(context: &Context, target: TextureTarget, name: GLuint) -> Result<Self> {
        let texture = Self::borrowed(context, target, name);
        context.during("wrapping a texture", |gl| {
            // A name fresh from glGenTextures is no texture until it is bound. Only the core profile tells it
            // from a deleted one, by refusing that.
            if gl.info().is_core {
                gl.attempt(|| gl.bind_texture(target.raw(), name));
            }
            texture.bind(gl)
        })?;
        Ok(texture)
    }

    pub(crate) fn borrowed(context: &Context, target: TextureTarget, name: GLuint) -> Self {
        Self { object: Object::borrowed(context, ObjectKind::Texture, name), target }
    }

    /// Its OpenGL name.
    pub fn name(&self) -> GLuint {
        self.object.name
    }

    /// What it is bound to.
    pub fn target(&self) -> TextureTarget {
        self.target
    }

    /// The context that it is in.
    pub fn context(&self) -> &Context {
        &self.object.context
    }

    /// Its size and format, as they are now.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it was deleted or has no storage.
    pub fn description(&self) -> Result<Description> {
        self.context().during("describing a texture", |gl| self.describe(gl, 0))
    }

    /// Gives it new storage of zeros, as `glTexImage2D` would. It keeps its name, parameters and samples.
    ///
    /// # Errors
    /// As [`new`](Self::new), and [`Error::Invalid`] if it was deleted or its storage is immutable.
    pub fn allocate(&self, format: InternalFormat, width: usize, height: usize) -> Result<()> {
        self.context().during("allocating a texture", |gl| {
            let before = self.storage(gl, 0)?;
            let least_samples = usize::from(self.target == TextureTarget::Multisample);
            let samples = before.map_or(least_samples, |before| before.samples);
            let description = Description { format, width, height, samples };
            if let Some(before) = before.filter(|_| self.is_immutable(gl)) {
                return Err(Error::Invalid(format!(
                    "{} has immutable storage of {before}, so it cannot become {description}: create another \
                     texture, or allocate it with glTexImage2D in place of glTexStorage2D",
                    self.object
                )));
            }
            gl.context().registry().take_back(gl, &self.object)?;
            self.specify(gl, &description)?;
            self.zero(gl, &description)
        })
    }

    /// Binds it to unit 0 until the scope ends.
    pub(crate) fn bind(&self, gl: &Scope) -> Result<()> {
        self.object.check(gl)?;
        match gl.attempt(|| gl.bind_texture(self.target.raw(), self.name())) {
            true => Ok(()),
            false => Err(Error::Invalid(format!(
                "the target of {} is not {:?}: give the one that it was first bound to",
                self.object, self.target
            ))),
        }
    }

    /// Binds it, and describes a level if that has storage.
    pub(crate) fn storage(&self, gl: &Scope, level: GLint) -> Result<Option<Description>> {
        self.bind(gl)?;
        let mut description = None;
        gl.attempt(|| description = Description::of_bound_texture(gl, self.target.raw(), level));
        Ok(description)
    }

    /// Binds it, and describes a level.
    pub(crate) fn describe(&self, gl: &Scope, level: GLint) -> Result<Description> {
        self.storage(gl, level)?.ok_or_else(|| {
            Error::Invalid(format!("{} has no storage at level {level}: allocate it first", self.object))
        })
    }

    /// It must be bound.
    pub(crate) fn is_immutable(&self, gl: &Scope) -> bool {
        let mut is_immutable = 0;
        // SAFETY: the context is current, and the parameter is one value. A context that lacks it writes nothing.
        gl.attempt(|| unsafe {
            gl.GetTexParameteriv(self.target.raw(), gl::TEXTURE_IMMUTABLE_FORMAT, &mut is_immutable);
        });
        is_immutable != 0
    }

    /// Gives it new storage with undefined pixels. It must be bound.
    pub(crate) fn specify(&self, gl: &Scope, description: &Description) -> Result<()> {
        let is_rectangle = self.target == TextureTarget::Rectangle;
        description.check_fits(
            gl,
            if is_rectangle { gl::MAX_RECTANGLE_TEXTURE_SIZE } else { gl::MAX_TEXTURE_SIZE },
        )?;
        let InternalFormat { raw, client_format, client_type, .. } = description.format;
        let [width, height, samples] =
            [description.width, description.height, description.samples].map(|n| n as GLint);
        let target = self.target.raw();
        gl.unpack_from(0);
        // SAFETY: the context is current, and with no unpack buffer a null pointer reads nothing.
        unsafe {
            match self.target {
                TextureTarget::Multisample => {
                    gl.TexImage2DMultisample(target, samples, raw, width, height, gl::TRUE)
                }
                _ => gl.TexImage2D(
                    target,
                    0,
                    raw as GLint,
                    width,
                    height,
                    0,
                    client_format,
                    client_type,
                    ptr::null(),
                ),
            }
        }
        gl.check()
    }

    fn zero(&self, gl: &Scope, description: &Description) -> Result<()> {
        let InternalFormat { client_format, client_type, .. } = description.format;
        if gl.info().has((4, 4), "GL_ARB_clear_texture") && gl.ClearTexImage.is_loaded() {
            // SAFETY: the function is there, and a null pointer means zeros.
            unsafe { gl.ClearTexImage(self.name(), 0, client_format, client_type, ptr::null()) };
            Ok(())
        } else if self.target == TextureTarget::Multisample {
            Framebuffer::with_texture(self)?.zero(gl, description.format)
        } else {
            self.upload(&vec![0u8; description.bytes()])
        }
    }
}
