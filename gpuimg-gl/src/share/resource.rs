//! What can be shared, and how its pixels look from CUDA's side.

use std::sync::atomic::{AtomicU64, Ordering};

use gl_interop_sys::gl::{self, types::GLenum};
use gpuimg_core::{Layout, TexelFormat};
use smallvec::SmallVec;

use crate::resource::Object;
use crate::{
    Context, Description, Error, Framebuffer, InternalFormat, Kind, PixelBuffer, Renderbuffer, Result, Scope,
    Texture,
};

/// Longer labels are compared by their start.
const LABEL_BYTES: usize = 64;

/// An OpenGL object that holds one picture.
#[derive(Clone, Debug)]
pub enum Resource {
    /// Level 0 of a texture.
    Texture(Texture),
    /// A renderbuffer.
    Renderbuffer(Renderbuffer),
    /// A buffer, with pixels laid out from its start.
    Buffer(PixelBuffer, Layout),
}

/// The storage that a resource has at one time.
#[derive(Clone, PartialEq)]
pub(super) struct Storage {
    pub shape: Shape,
    /// OpenGL gives a deleted object's name to the next one, and only a label tells them apart.
    label: SmallVec<[u8; LABEL_BYTES]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Picture(Description),
    Buffer { layout: Layout, bytes: usize },
}

impl Resource {
    /// The context that it is in.
    pub fn context(&self) -> &Context {
        &self.object().context
    }

    pub(super) fn object(&self) -> &Object {
        match self {
            Self::Texture(texture) => &texture.object,
            Self::Renderbuffer(renderbuffer) => &renderbuffer.object,
            Self::Buffer(buffer, _) => &buffer.object,
        }
    }

    pub(super) fn framebuffer(&self) -> Option<Result<Framebuffer>> {
        match self {
            Self::Texture(texture) => Some(Framebuffer::with_texture(texture)),
            Self::Renderbuffer(renderbuffer) => Some(Framebuffer::with_renderbuffer(renderbuffer)),
            Self::Buffer(..) => None,
        }
    }

    pub(super) fn storage(&self, gl: &Scope) -> Result<Storage> {
        let (shape, namespace) = match self {
            Self::Texture(texture) => (Shape::Picture(texture.describe(gl, 0)?), gl::TEXTURE),
            Self::Renderbuffer(renderbuffer) => {
                (Shape::Picture(renderbuffer.describe(gl)?), gl::RENDERBUFFER)
            }
            &Self::Buffer(ref buffer, layout) => {
                (Shape::Buffer { layout, bytes: buffer.check_holds(gl, layout.extent())? }, gl::BUFFER)
            }
        };
        Ok(Storage { shape, label: self.label(gl, namespace) })
    }

    /// An object with no label gets one. Every driver that CUDA shares with has labels.
    fn label(&self, gl: &Scope, namespace: GLenum) -> SmallVec<[u8; LABEL_BYTES]> {
        static LABELS: AtomicU64 = AtomicU64::new(0);
        if !gl.info().has((4, 3), "GL_KHR_debug")
            || !gl.GetObjectLabel.is_loaded()
            || !gl.ObjectLabel.is_loaded()
        {
            return SmallVec::new();
        }
        let (name, mut text, mut length) = (self.object().name, [0u8; LABEL_BYTES], 0);
        // SAFETY: the function is there, and the array is as long as it is told.
        unsafe {
            gl.GetObjectLabel(namespace, name, LABEL_BYTES as _, &mut length, text.as_mut_ptr().cast())
        };
        if length > 0 {
            return SmallVec::from_slice(&text[..LABEL_BYTES.min(length as usize)]);
        }
        let label = format!("gpuimg {}", LABELS.fetch_add(1, Ordering::Relaxed));
        // SAFETY: the function is there, and the text is as long as it is told.
        unsafe { gl.ObjectLabel(namespace, name, label.len() as _, label.as_ptr().cast()) };
        SmallVec::from_slice(label.as_bytes())
    }
}

impl From<&Texture> for Resource {
    fn from(texture: &Texture) -> Self {
        Self::Texture(texture.clone())
    }
}

impl From<&Renderbuffer> for Resource {
    fn from(renderbuffer: &Renderbuffer) -> Self {
        Self::Renderbuffer(renderbuffer.clone())
    }
}

impl From<(&PixelBuffer, Layout)> for Resource {
    fn from((buffer, layout): (&PixelBuffer, Layout)) -> Self {
        Self::Buffer(buffer.clone(), layout)
    }
}

impl Shape {
    /// The pixels as an image holds them.
    pub fn pixels(self) -> Result<(Layout, TexelFormat)> {
        let (layout, is_integer) = match self {
            Self::Buffer { layout, .. } => (layout, false),
            Self::Picture(Description { format, width, height, .. }) => {
                let carried = carried(format).and_then(InternalFormat::image_format).ok_or_else(|| {
                    Error::Unsupported(format!(
                        "no image can hold pixels of {format}: use an uncompressed format with no stencil, of \
                         floats or of integers up to 16 bits"
                    ))
                })?;
                (Layout::tight(carried, width, height)?, format.is_integer())
            }
        };
        Ok((layout, TexelFormat { format: layout.format(), is_integer }))
    }
}

/// `format` with a client type that an image has. OpenGL converts, where that is not its own.
pub(super) fn carried(format: InternalFormat) -> Option<InternalFormat> {
    let client_type = match format.kind {
        _ if format.image_format().is_some() => format.client_type,
        _ if format.client_format == gl::DEPTH_STENCIL => return None,
        Kind::Other => return None,
        Kind::Int | Kind::Uint if format.bits[0] > 16 => return None,
        Kind::Int => gl::SHORT,
        Kind::Uint => gl::UNSIGNED_SHORT,
        _ => gl::FLOAT,
    };
    Some(InternalFormat { client_type, ..format })
}
