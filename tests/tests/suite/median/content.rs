//! The pictures that algorithms which look at the data must get right.

use std::sync::LazyLock;

use fastrand::Rng;
use gpuimg_core::{Format, Sample};
use gpuimg_reference::{Pattern, Raster};

use crate::support::{PHOTOGRAPH, decode_rgb};

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Photo,
    /// A dark sky with a few samples far above it.
    HotPixels,
    /// Values that differ only in their last bits, with a carry between some of them.
    NarrowBand,
    MadeUp(Pattern),
}

impl Content {
    pub const ALL: [Self; 7] = [
        Self::MadeUp(Pattern::Noise),
        Self::Photo,
        Self::HotPixels,
        Self::NarrowBand,
        Self::MadeUp(Pattern::Flat),
        Self::MadeUp(Pattern::TwoValued),
        Self::MadeUp(Pattern::Extremes),
    ];

    pub fn generate(self, format: Format, (width, height): (usize, usize), rng: &mut Rng) -> Raster {
        static PHOTO: LazyLock<Raster> = LazyLock::new(|| decode_rgb(PHOTOGRAPH).expect("a photograph"));
        let sample = format.sample();
        match self {
            Self::Photo => Raster::from_fn(format, width, height, |x, y, channel| {
                let byte = PHOTO.bits(x % PHOTO.layout.width(), y % PHOTO.layout.height(), channel % 3);
                from_level(sample, (byte << 8) as u16 + rng.u16(..256))
            }),
            Self::HotPixels => Raster::from_fn(format, width, height, |_, _, _| {
                from_level(sample, if rng.u8(..50) == 0 { u16::MAX } else { rng.u16(1000..2000) })
            }),
            Self::NarrowBand => {
                let middle = sample.encode(64.0).expect("every type holds it");
                Raster::from_fn(format, width, height, |_, _, _| middle - 20 + rng.u32(..40))
            }
            Self::MadeUp(pattern) => Raster::generate(pattern, format, width, height, rng),
        }
    }
}

/// The bits of a 16-bit level in the type's usual range. Floats cross zero.
fn from_level(sample: Sample, level: u16) -> u32 {
    match sample {
        Sample::U8 => (level >> 8).into(),
        Sample::U16 => level.into(),
        Sample::I16 => (level ^ 0x8000).into(),
        Sample::F16 | Sample::F32 => {
            sample.encode(f32::from(level) / 65535.0 - 0.25).expect("a float holds it")
        }
    }
}
