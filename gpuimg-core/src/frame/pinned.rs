//! A packed frame in pinned host memory.

use super::{Frame, Spec};
use crate::{Device, PinnedImage, Pixel, Result, Stream, View, ViewMut};

/// The bytes lie in gapless lines of this length, since one line could not hold a large frame.
const LINE_BYTES: usize = 1 << 16;

/// Planes that follow each other with no gaps. Its accessors wait as [`PinnedImage`]'s do.
#[derive(Debug)]
pub(crate) struct PinnedFrame {
    spec: Spec,
    lines: PinnedImage,
}

impl PinnedFrame {
    pub fn new(device: &Device, spec: Spec) -> Result<Self> {
        let bytes = spec.packed_bytes();
        let (width, height) = (bytes.min(LINE_BYTES), bytes.div_ceil(LINE_BYTES));
        Ok(Self { spec, lines: PinnedImage::with_format(device, u8::FORMAT, width, height)? })
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        Ok(&self.lines.bytes()?[..self.spec.packed_bytes()])
    }

    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        Ok(&mut self.lines.bytes_mut()?[..self.spec.packed_bytes()])
    }

    /// Queues a copy to a frame of the same spec.
    pub fn upload(&self, stream: &Stream, dst: &mut Frame) -> Result<()> {
        self.planes().zip(dst.planes_mut()).try_for_each(|(src, dst)| stream.copy(src?, dst))
    }

    /// Queues a copy from a frame of the same spec.
    pub fn download(&mut self, stream: &Stream, src: &Frame) -> Result<()> {
        // The planes are disjoint parts of `self`, which is borrowed exclusively.
        src.planes().iter().zip(self.planes()).try_for_each(|(src, dst)| stream.copy(src, ViewMut::new(dst?)))
    }

    fn planes(&self) -> impl Iterator<Item = Result<View<'_>>> {
        self.spec.planes().scan(0, |offset, plane| {
            let start = std::mem::replace(offset, *offset + plane.extent());
            Some(self.lines.view().reinterpret(start, plane))
        })
    }
}
