//! How an image's pixels correspond to a surface's texels.

use crate::{Format, Sample};

/// The channel of opaque alpha, in `gpuimg::Swizzle`.
const OPAQUE: usize = 5;

/// What a surface's texels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelFormat {
    /// Their samples and channels.
    pub format: Format,
    /// Whether they are plain integers, which take a pixel's own values and saturate. Otherwise full scale
    /// maps to full scale.
    pub is_integer: bool,
}

/// The order of an image's channels and rows, against a surface's.
///
/// Where the counts of channels differ, gray fills red, green and blue, missing alpha is opaque, and channels
/// to spare are dropped from the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mapping {
    /// Whether the image's first three channels are blue, green and red, as in OpenCV.
    pub is_bgr: bool,
    /// Whether the image's first row is the surface's last.
    pub is_flipped: bool,
}

impl Mapping {
    /// Channels and rows keep their order.
    pub const RGB: Self = Self { is_bgr: false, is_flipped: false };
    /// The image is BGR or BGRA.
    pub const BGR: Self = Self { is_bgr: true, is_flipped: false };

    /// The same, upside down: OpenGL draws a texture's first row at the bottom.
    #[must_use]
    pub const fn flipped(self) -> Self {
        Self { is_flipped: !self.is_flipped, ..self }
    }

    /// The pixel's channel for each of a texel's `stored` channels, of which `texel` count.
    pub(super) fn to_texel(self, pixel: usize, texel: usize, stored: usize) -> Vec<usize> {
        let source = |channel| if channel < texel { source(channel, pixel, texel) } else { OPAQUE };
        (0..stored).map(|channel| self.in_image(source(channel), pixel)).collect()
    }

    /// The texel's channel for each of a pixel's.
    pub(super) fn to_pixel(self, texel: usize, pixel: usize) -> Vec<usize> {
        (0..pixel).map(|channel| source(self.in_image(channel, pixel), texel, pixel)).collect()
    }

    /// Between RGB order and that of an image of `channels`, either way.
    fn in_image(self, channel: usize, channels: usize) -> usize {
        if self.is_bgr && channels >= 3 && channel < 3 { 2 - channel } else { channel }
    }
}

impl TexelFormat {
    /// What a sample is multiplied by, between the texels' type and a pixel's.
    pub(super) fn scale(self, from: Sample, to: Sample) -> f32 {
        if self.is_integer { 1.0 } else { (to.full_scale() / from.full_scale()) as f32 }
    }
}

/// Which of `from` channels gives `channel` of `to`.
fn source(channel: usize, from: usize, to: usize) -> usize {
    match (from, channel) {
        (1 | 2, 0..=2) if to >= 3 => 0,
        (2, 3) => 1,
        _ if channel < from => channel,
        _ => OPAQUE,
    }
}
