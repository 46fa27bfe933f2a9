//! An image in host memory, and the limit on its size.

use anyhow::{Context, Result, ensure};
use gpuimg_core::Format;
use rayon::prelude::*;

use super::Metadata;
use super::convert::load;
use super::memory::zeroed_bytes;

/// The most bytes of pixels that a file may claim.
const MAX_BYTES: u128 = 1 << 36;

/// Tight rows, native byte order, interleaved channels: gray, gray and alpha, RGB or RGBA.
/// The channels of a `.npy` file are plain data.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub format: Format,
    pub width: usize,
    pub height: usize,
    pub bytes: Vec<u8>,
    pub metadata: Metadata,
}

impl Picture {
    /// Refuses a size that is empty, absurd or more than memory holds.
    pub(super) fn zeroed(format: Format, width: usize, height: usize) -> Result<Self> {
        let bytes = zeroed_bytes(byte_count(format, width, height)?)
            .with_context(|| format!("the image is {width}x{height} pixels of {format}"))?;
        Ok(Self { format, width, height, bytes, metadata: Metadata::default() })
    }

    /// A zeroed picture of another shape that has this one's metadata.
    pub(super) fn zeroed_like(&self, format: Format, width: usize, height: usize) -> Result<Self> {
        Ok(Self { metadata: self.metadata.clone(), ..Self::zeroed(format, width, height)? })
    }

    /// Whether a pixel has colour and no alpha, as a flame has where alpha is premultiplied.
    pub fn has_light_without_alpha(&self) -> bool {
        let sample = self.format.sample();
        self.format.channels().is_multiple_of(2)
            && self.bytes.par_chunks_exact(self.format.bytes()).any(|pixel| {
                let mut values = pixel.rchunks_exact(sample.bytes()).map(|bytes| load(sample, bytes));
                values.next() == Some(0.0) && values.any(|color| color > 0.0)
            })
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.width * self.format.bytes()
    }

    /// The ICC profile, unless it is for gray and the pixels are RGB or the reverse: readers reject that.
    pub(super) fn icc_profile(&self) -> Option<&[u8]> {
        let color_space = if color_channels(self.format) == 1 { b"GRAY" } else { b"RGB " };
        self.metadata.icc_profile.as_deref().filter(|profile| profile.get(16..20) == Some(color_space))
    }

    /// The width and height in the type of a file format's header, whose largest side is `limit`.
    pub(super) fn size_within<T: TryFrom<usize>>(&self, limit: usize) -> Result<(T, T)> {
        let Self { width, height, .. } = *self;
        let side = |pixels| T::try_from(pixels).ok().filter(|_| pixels <= limit);
        side(width).zip(side(height)).with_context(|| {
            format!(
                "the image is {width}x{height} and this format holds {limit} pixels a side: choose another"
            )
        })
    }
}

/// The number of channels before alpha.
pub(super) fn color_channels(format: Format) -> usize {
    if format.channels() < 3 { 1 } else { 3 }
}

/// The size of an image's pixels, unless it is zero or absurd.
pub(super) fn byte_count(format: Format, width: usize, height: usize) -> Result<usize> {
    let bytes = (width as u128 * height as u128).saturating_mul(format.bytes() as u128);
    ensure!(bytes > 0, "the image is {width}x{height}: it needs at least one pixel");
    ensure!(
        bytes <= MAX_BYTES,
        "{width}x{height} pixels of {format} are over the limit of {} GiB: \
         the file is damaged, or the image must be split",
        MAX_BYTES >> 30
    );
    Ok(usize::try_from(bytes)?)
}
