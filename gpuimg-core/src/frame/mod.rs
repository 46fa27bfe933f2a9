//! Frames: pixels in one or more images, with a description of what they are.

mod pinned;
mod planes;
mod spec;
mod yuv;

use smallvec::SmallVec;

pub(crate) use self::pinned::PinnedFrame;
pub use self::planes::{Planes, PlanesMut};
pub use self::spec::{Spec, Storage};
pub use self::yuv::{Siting, Upsampling, YuvFormat, YuvLayout};
use crate::{Error, Image, Layout, Result, Stream, ViewMut};

pub(crate) const MOST_PLANES: usize = 4;

/// A frame that owns its planes: a YUV frame, a planar image, or one image with its colour.
#[derive(Debug)]
pub struct Frame {
    spec: Spec,
    planes: SmallVec<[Image; MOST_PLANES]>,
}

impl Frame {
    /// A frame whose every byte is zero.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn new(stream: &Stream, spec: Spec) -> Result<Self> {
        Self::with_each(spec, |plane| {
            Image::with_format(stream, plane.format(), plane.width(), plane.height())
        })
    }

    /// A frame of existing images, each with its own pitch.
    ///
    /// # Errors
    /// As [`Planes::new`].
    pub fn from_planes(spec: Spec, planes: impl IntoIterator<Item = Image>) -> Result<Self> {
        let planes: SmallVec<[Image; MOST_PLANES]> = planes.into_iter().collect();
        Planes::new(spec, planes.iter().map(Image::view))?;
        Ok(Self { spec, planes })
    }

    /// Uploads planes that follow each other with no gaps, in native byte order.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there are [`Spec::packed_bytes`] of them.
    pub fn from_bytes(stream: &Stream, spec: Spec, mut bytes: &[u8]) -> Result<Self> {
        if bytes.len() != spec.packed_bytes() {
            return Err(Error::Invalid(format!(
                "{spec} has {} bytes, not {}",
                spec.packed_bytes(),
                bytes.len()
            )));
        }
        Self::with_each(spec, |plane| {
            Image::from_bytes(stream, plane, bytes.split_off(..plane.extent()).unwrap_or_default())
        })
    }

    /// Downloads the planes, packed as for [`Frame::from_bytes`]. Blocks until they are there.
    pub fn to_bytes(&self, stream: &Stream) -> Result<Vec<u8>> {
        let mut bytes = crate::transfer::zeroed(self.spec.packed_bytes())?;
        let mut offset = 0;
        for (image, plane) in self.planes.iter().zip(self.spec.planes()) {
            stream.download_bytes(image, &mut bytes[offset..], plane.pitch())?;
            offset += plane.extent();
        }
        Ok(bytes)
    }

    /// What the frame is.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The planes, in the order of [`Spec::planes`].
    pub fn planes(&self) -> &[Image] {
        &self.planes
    }

    /// The planes, to write.
    pub fn planes_mut(&mut self) -> impl Iterator<Item = ViewMut<'_>> {
        self.planes.iter_mut().map(Image::view_mut)
    }

    /// The planes themselves.
    pub fn into_planes(self) -> impl Iterator<Item = Image> {
        self.planes.into_iter()
    }

    /// The one image of an interleaved frame.
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other.
    pub fn into_image(self) -> Result<Image> {
        let spec = self.spec;
        let image = self.into_planes().next().filter(|_| spec.storage() == Storage::Interleaved);
        image.ok_or_else(|| Error::Invalid(format!("{spec} is not one image: keep it as a Frame")))
    }

    /// For a pass that writes all of it.
    pub(crate) fn unwritten(stream: &Stream, spec: Spec) -> Result<Self> {
        Self::with_each(spec, |plane| Image::allocate(stream, plane))
    }

    fn with_each(spec: Spec, plane: impl FnMut(Layout) -> Result<Image>) -> Result<Self> {
        Self::from_planes(spec, spec.planes().map(plane).collect::<Result<SmallVec<[Image; MOST_PLANES]>>>()?)
    }
}
