//! The steps between a resource and CUDA, where CUDA cannot have the resource itself.

use std::ptr;

use gl_interop_sys::gl;
use gpuimg_core::{Layout, PinnedImage, Rect};

use super::Resource;
use super::resource::carried;
use crate::context::Setting;
use crate::{Description, Error, Framebuffer, PixelBuffer, Result, Scope, Texture, TextureTarget, draw};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    ToCuda,
    ToGl,
}

/// A plain texture that stands for a renderbuffer or a multisampled texture, and is blitted to and from it.
pub(super) struct Proxy {
    pub texture: Texture,
    /// The resource's, and the texture's.
    framebuffers: [Framebuffer; 2],
}

impl Proxy {
    pub fn new(gl: &Scope, original: Framebuffer, description: Description) -> Result<Self> {
        let texture = Texture::undefined(gl, TextureTarget::TwoD, Description { samples: 0, ..description })?;
        Ok(Self { framebuffers: [original, Framebuffer::with_texture(&texture)?], texture })
    }

    pub fn blit(&self, gl: &Scope, description: Description, way: Way) -> Result<()> {
        let [original, own] = self.framebuffers.each_ref().map(Framebuffer::name);
        let (from, to) = if way == Way::ToCuda { (original, own) } else { (own, original) };
        gl.check_unconditional()?;
        gl.set(Setting::Framebuffer(gl::READ_FRAMEBUFFER, from));
        draw::blit(gl, to, description.format, Rect::new(0, 0, description.width, description.height));
        gl.check()
    }
}

/// Rows of the pixels, which OpenGL copies to and from the resource.
pub(super) enum Carrier {
    Buffer(PixelBuffer),
    Host(PinnedImage),
}

impl Carrier {
    /// `resource` is a plain texture or a buffer, of the size and format that this was made for.
    pub fn copy(&mut self, gl: &Scope, resource: &Resource, way: Way) -> Result<()> {
        let (buffer, host) = match self {
            Self::Buffer(buffer) => (buffer.name(), None),
            Self::Host(image) => (0, Some(image.bytes_mut()?)),
        };
        match (resource, host) {
            (Resource::Buffer(buffer, layout), Some(host)) => copy_rows(gl, buffer, *layout, host, way),
            (Resource::Texture(texture), host) => {
                let description = texture.describe(gl, 0)?;
                let format = carried(description.format).ok_or_else(|| {
                    Error::Invalid(format!("a shared texture has become {description}: share it again"))
                })?;
                let pixels = host.map_or(ptr::null_mut(), |host| host.as_mut_ptr().cast());
                // SAFETY: the carrier has the tight rows of `format`, and with a buffer the pointer is an offset.
                unsafe {
                    if way == Way::ToCuda {
                        gl.pack_into(buffer);
                        texture.read(gl, format, pixels);
                    } else {
                        gl.unpack_from(buffer);
                        texture.write(gl, &Description { format, ..description }, pixels);
                    }
                }
                gl.check()
            }
            _ => unreachable!("a renderbuffer has a proxy, and a buffer needs no other"),
        }
    }
}

/// The gaps between the buffer's rows are left as they are.
fn copy_rows(gl: &Scope, buffer: &PixelBuffer, layout: Layout, host: &mut [u8], way: Way) -> Result<()> {
    buffer.check_holds(gl, layout.extent())?;
    let piece = if layout.pitch() == layout.row_bytes() { host.len() } else { layout.row_bytes() };
    for (index, bytes) in host.chunks_mut(piece).enumerate() {
        let (offset, length) = ((index * layout.pitch()) as isize, bytes.len() as isize);
        // SAFETY: the buffer is bound there, and the slice has that many bytes.
        unsafe {
            match way {
                Way::ToCuda => {
                    gl.GetBufferSubData(gl::COPY_WRITE_BUFFER, offset, length, bytes.as_mut_ptr().cast())
                }
                Way::ToGl => gl.BufferSubData(gl::COPY_WRITE_BUFFER, offset, length, bytes.as_ptr().cast()),
            }
        }
    }
    gl.check()
}
