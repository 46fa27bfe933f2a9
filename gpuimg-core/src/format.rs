//! What a pixel is: a run-time [`Format`], and the Rust types that stand for one.

use std::fmt;
use std::str::FromStr;

use bytemuck::Pod;
use half::f16;

use crate::{Error, Result};

/// The type of one channel of one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sample {
    /// Unsigned, 8 bits.
    U8,
    /// Unsigned, 16 bits.
    U16,
    /// Signed, 16 bits.
    I16,
    /// IEEE 754 half precision.
    F16,
    /// IEEE 754 single precision.
    F32,
}

impl Sample {
    /// Every sample type.
    pub const ALL: [Self; 5] = [Self::U8, Self::U16, Self::I16, Self::F16, Self::F32];

    /// The size of one sample.
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }

    /// The name in Rust, in device code and on the command line, such as `u8`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::F16 => "f16",
            Self::F32 => "f32",
        }
    }

    /// The value of white, and of opaque alpha: the type's maximum, or 1.0 for floats.
    pub const fn full_scale(self) -> f64 {
        match self {
            Self::U8 => 255.0,
            Self::U16 => 65535.0,
            Self::I16 => 32767.0,
            Self::F16 | Self::F32 => 1.0,
        }
    }

    /// The bits of the sample that holds `value`, in the low end of a word. `f16` rounds to nearest.
    ///
    /// # Errors
    /// [`Error::Unrepresentable`] if the value is out of the type's range, or a fraction for an integer type.
    pub fn encode(self, value: f32) -> Result<u32> {
        let (bits, fits) = match self {
            Self::U8 => (u32::from(value as u8), f32::from(value as u8) == value),
            Self::U16 => (u32::from(value as u16), f32::from(value as u16) == value),
            Self::I16 => (u32::from(value as i16 as u16), f32::from(value as i16) == value),
            Self::F16 => {
                let rounded = f16::from_f32(value);
                (u32::from(rounded.to_bits()), rounded.is_finite() == value.is_finite())
            }
            Self::F32 => (value.to_bits(), true),
        };
        if fits { Ok(bits) } else { Err(Error::Unrepresentable { value, sample: self }) }
    }

    pub(crate) const fn range(self) -> &'static str {
        match self {
            Self::U8 => "a whole number from 0 to 255",
            Self::U16 => "a whole number from 0 to 65535",
            Self::I16 => "a whole number from -32768 to 32767",
            Self::F16 => "a number from -65504 to 65504",
            Self::F32 => "any number",
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Sample {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sample = Self::ALL.into_iter().find(|sample| sample.name().eq_ignore_ascii_case(text));
        sample.ok_or_else(|| {
            Error::Invalid(format!("{text:?} is not a sample type: choose from u8, u16, i16, f16, f32"))
        })
    }
}

/// A sample type and 1 to 4 interleaved channels. Written and parsed as `u8x3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    sample: Sample,
    channels: u8,
}

impl Format {
    /// The format with `channels` samples a pixel.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there are 1 to 4 channels.
    #[inline]
    pub fn new(sample: Sample, channels: usize) -> Result<Self> {
        match channels {
            1..=4 => Ok(Self { sample, channels: channels as u8 }),
            _ => Err(Error::Invalid(format!("an image has 1 to 4 channels, not {channels}"))),
        }
    }

    /// All twenty formats.
    pub fn all() -> impl Iterator<Item = Self> {
        Sample::ALL.into_iter().flat_map(|sample| (1..=4).map(move |channels| Self { sample, channels }))
    }

    /// The type of each channel.
    pub const fn sample(self) -> Sample {
        self.sample
    }

    /// The number of channels.
    pub const fn channels(self) -> usize {
        self.channels as usize
    }

    /// The size of one pixel.
    pub const fn bytes(self) -> usize {
        self.sample.bytes() * self.channels()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}", self.sample, self.channels))
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|format| format.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            Error::Invalid(format!(
                "{text:?} is not a format: write u8, u16, i16, f16 or f32, then x and 1 to 4 channels, as in u8x3"
            ))
        })
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A Rust type that is one pixel: a sample type such as `u8`, or an array of 1 to 4 such as `[f32; 3]`.
pub trait Pixel: Pod + Send + Sync + sealed::Sealed {
    /// The format that this type stands for.
    const FORMAT: Format;
}

/// Stands in for a [`Pixel`] type where the format is known only at run time.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

macro_rules! pixels {
    ($($type:ty: $sample:ident),*) => {$(
        pixels!(@one $type, $sample, 1);
        pixels!(@one [$type; 1], $sample, 1);
        pixels!(@one [$type; 2], $sample, 2);
        pixels!(@one [$type; 3], $sample, 3);
        pixels!(@one [$type; 4], $sample, 4);
    )*};
    (@one $type:ty, $sample:ident, $channels:literal) => {
        impl sealed::Sealed for $type {}
        impl Pixel for $type {
            const FORMAT: Format = Format { sample: Sample::$sample, channels: $channels };
        }
    };
}
pixels!(u8: U8, u16: U16, i16: I16, f16: F16, f32: F32);
