//! The kinds of number that files store, and the sample type that holds each.

use std::fmt::Display;

use anyhow::{Result, ensure};
use gpuimg_core::Sample;
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Native(Sample),
    Bool,
    I8,
    U32,
    I32,
    U64,
    I64,
    F64,
}

impl Number {
    pub fn sample(self) -> Sample {
        match self {
            Self::Native(sample) => sample,
            Self::Bool => Sample::U8,
            Self::I8 => Sample::I16,
            Self::U32 | Self::I32 | Self::U64 | Self::I64 | Self::F64 => Sample::F32,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Native(sample) => sample.bytes(),
            Self::Bool | Self::I8 => 1,
            Self::U32 | Self::I32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Fills `samples` with the values of `stored`, unscaled. True is full scale.
    pub fn convert(self, stored: &[u8], samples: &mut [u8], may_round: bool) -> Result<()> {
        match self {
            Self::Native(_) => samples.copy_from_slice(stored),
            Self::Bool => {
                samples.iter_mut().zip(stored).for_each(|(sample, &byte)| *sample = byte.min(1) * 255)
            }
            Self::I8 => {
                for (sample, &byte) in samples.as_chunks_mut().0.iter_mut().zip(stored) {
                    *sample = i16::from(byte.cast_signed()).to_ne_bytes();
                }
            }
            Self::U32 => to_f32(stored, samples, may_round, |bytes| f64::from(u32::from_ne_bytes(bytes)))?,
            Self::I32 => to_f32(stored, samples, may_round, |bytes| f64::from(i32::from_ne_bytes(bytes)))?,
            Self::U64 => to_f32(stored, samples, may_round, |bytes| i128::from(u64::from_ne_bytes(bytes)))?,
            Self::I64 => to_f32(stored, samples, may_round, |bytes| i128::from(i64::from_ne_bytes(bytes)))?,
            Self::F64 => to_f32(stored, samples, may_round, f64::from_ne_bytes)?,
        }
        Ok(())
    }
}

/// A type that holds a stored number exactly.
pub trait Wide: Copy + Display {
    /// The nearest f32, and whether it is equal.
    fn narrow(self) -> (f32, bool);
}

impl Wide for f64 {
    fn narrow(self) -> (f32, bool) {
        (self as f32, f64::from(self as f32) == self || self.is_nan())
    }
}

impl Wide for i128 {
    fn narrow(self) -> (f32, bool) {
        (self as f32, self as f32 as i128 == self)
    }
}

/// Fills `samples` with the values of `stored`, unscaled. Refuses one that would change, unless it `may_round`.
pub fn to_f32<const BYTES: usize, T: Wide>(
    stored: &[u8],
    samples: &mut [u8],
    may_round: bool,
    value: impl Fn([u8; BYTES]) -> T + Sync,
) -> Result<()> {
    samples.as_chunks_mut().0.par_iter_mut().zip(stored.as_chunks().0).try_for_each(|(sample, &bytes)| {
        let value = value(bytes);
        let (nearest, is_equal) = value.narrow();
        ensure!(
            may_round || is_equal,
            "it holds {value}, which f32, the widest sample type, does not: add --round to take the nearest values"
        );
        *sample = nearest.to_ne_bytes();
        Ok(())
    })
}
