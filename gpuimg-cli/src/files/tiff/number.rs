//! The kinds of number that a TIFF stores, and the sample type that holds each.

use anyhow::{Result, bail};
use gpuimg_core::Sample;
use tiff::tags::SampleFormat;

use super::super::convert::to_f32;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Native(Sample),
    I8,
    U32,
    I32,
    F64,
}

/// The TIFF name for the kind of number that a sample is.
pub fn sample_format(sample: Sample) -> SampleFormat {
    match sample {
        Sample::U8 | Sample::U16 => SampleFormat::Uint,
        Sample::I16 => SampleFormat::Int,
        Sample::F16 | Sample::F32 => SampleFormat::IEEEFP,
    }
}

impl Number {
    pub fn new(kind: SampleFormat, bits: usize) -> Result<Self> {
        let widened = if matches!(bits, 1 | 2 | 4) { 8 } else { bits };
        let matches = |&sample: &Sample| sample_format(sample) == kind && sample.bytes() * 8 == widened;
        if let Some(sample) = Sample::ALL.into_iter().find(matches) {
            return Ok(Self::Native(sample));
        }
        let kind = match (kind, bits) {
            (SampleFormat::Int, 8) => return Ok(Self::I8),
            (SampleFormat::Uint, 32) => return Ok(Self::U32),
            (SampleFormat::Int, 32) => return Ok(Self::I32),
            (SampleFormat::IEEEFP, 64) => return Ok(Self::F64),
            (SampleFormat::Uint, _) => "unsigned integers",
            (SampleFormat::Int, _) => "signed integers",
            (SampleFormat::IEEEFP, _) => "floats",
            _ => "complex or untyped values",
        };
        bail!("its samples are {bits}-bit {kind}: save it with 8, 16 or 32 bits")
    }

    pub fn sample(self) -> Sample {
        match self {
            Self::Native(sample) => sample,
            Self::I8 => Sample::I16,
            Self::U32 | Self::I32 | Self::F64 => Sample::F32,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Native(sample) => sample.bytes(),
            Self::I8 => 1,
            Self::U32 | Self::I32 => 4,
            Self::F64 => 8,
        }
    }

    /// Fills `samples` with the values of `stored`, unscaled.
    pub fn convert(self, stored: &[u8], samples: &mut [u8], may_round: bool) -> Result<()> {
        match self {
            Self::Native(_) => samples.copy_from_slice(stored),
            Self::I8 => {
                for (sample, &byte) in samples.as_chunks_mut().0.iter_mut().zip(stored) {
                    *sample = i16::from(byte.cast_signed()).to_ne_bytes();
                }
            }
            Self::U32 => to_f32(stored, samples, may_round, |bytes| u32::from_ne_bytes(bytes).into())?,
            Self::I32 => to_f32(stored, samples, may_round, |bytes| i32::from_ne_bytes(bytes).into())?,
            Self::F64 => to_f32(stored, samples, may_round, f64::from_ne_bytes)?,
        }
        Ok(())
    }
}
