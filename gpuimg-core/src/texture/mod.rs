//! Texture objects: images that kernels read through `tex2D`, with the hardware's filtering and borders.

mod sampling;

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::sampling::TEXTURE_ALIGNMENT;
pub use self::sampling::{AddressMode, Sampling, TextureFilter};
use crate::backend::{Backend, RawTexture};
use crate::kernel::Plane;
use crate::memory::{Memory, Owner};
use crate::stream::Access;
use crate::{Border, Image, Result, View, ViewMut};

/// A texture object over an image, which it owns or borrows. Pass it with
/// [`Arg::texture`](crate::kernel::Arg::texture).
///
/// It shares the image's memory, and a launch that uses it is ordered like any other read. It may be dropped
/// while such work is still queued.
pub struct Texture<I> {
    /// Stands for the texture object, so that its ledger delays the object's release.
    object: Memory,
    arg: TextureArg,
    texels: I,
}

/// What a [`Texture`] can be made over: an [`Image`], a reference to one, or a [`View`].
pub trait Texels: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        /// The same pixels each time.
        fn texels(&self) -> crate::View<'_>;
    }
}

macro_rules! texels {
    ($($holder:ty => $view:expr),*) => {$(
        impl<P> Texels for $holder {}
        impl<P> sealed::Sealed for $holder {
            fn texels(&self) -> View<'_> {
                $view(self).into_dynamic()
            }
        }
    )*};
}
texels!(Image<P> => Image::view, &Image<P> => Image::view, View<'_, P> => View::clone);

/// A texture as a kernel sees it: `gpuimg::Texture`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TextureArg {
    plane: Plane,
    handle: u64,
    sample: u32,
    channels: u32,
    address_modes: [u32; 2],
    is_linear: u16,
    has_normalized_coordinates: u16,
    has_normalized_reads: u32,
}

/// Destroys a texture object when dropped.
struct Object(Arc<dyn Backend>, RawTexture);

impl Drop for Object {
    fn drop(&mut self) {
        self.0.destroy_texture(self.1);
    }
}

impl<I: Texels> Texture<I> {
    /// Makes the texture object. Give it the image itself to keep one object across frames.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for three channels, a view that is too large or not aligned
    /// as a whole image is, or a `sampling` that does not suit.
    pub fn new(texels: I, sampling: Sampling) -> Result<Self> {
        let view = texels.texels();
        sampling.check(view)?;
        let (device, format) = (view.device(), view.format());
        let raw = device.backend().create_texture(view.address(), *view.layout(), sampling)?;
        let object = Memory::foreign(
            device,
            view.address(),
            Owner::Boxed(Box::new(Object(device.backend().clone(), raw))),
        );
        let arg = TextureArg {
            plane: Plane::new(view),
            handle: raw.0,
            sample: format.sample() as u32,
            channels: format.channels() as u32,
            address_modes: sampling.address.map(|mode| border(mode).mode()),
            is_linear: (sampling.filter == TextureFilter::Linear).into(),
            has_normalized_coordinates: sampling.normalized_coordinates.into(),
            has_normalized_reads: sampling.normalized_reads.into(),
        };
        Ok(Self { object, arg, texels })
    }

    /// Ends the texture object, and gives back what it was made over.
    pub fn into_inner(self) -> I {
        self.texels
    }

    /// The kernel's argument, and its uses of the pixels and of the object.
    pub(crate) fn read(&self) -> (&TextureArg, [Access<'_>; 2]) {
        let pixels = self.texels.texels().read();
        let object = Access { memory: &self.object, ..pixels };
        (&self.arg, [pixels, object])
    }
}

impl<P> Texture<Image<P>> {
    /// The image.
    pub fn image(&self) -> &Image<P> {
        &self.texels
    }

    /// The image, to write the next frame into.
    pub fn view_mut(&mut self) -> ViewMut<'_, P> {
        self.texels.view_mut()
    }
}

impl<I: Texels> fmt::Debug for Texture<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture over {:?}", self.texels.texels())
    }
}

fn border(mode: AddressMode) -> Border {
    match mode {
        AddressMode::Clamp => Border::Replicate,
        AddressMode::Zero => Border::constant(0.0),
        AddressMode::Wrap => Border::Wrap,
        AddressMode::Mirror => Border::Reflect,
    }
}
