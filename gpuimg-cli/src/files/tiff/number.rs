//! TIFF's names for kinds of number.

use anyhow::{Result, bail};
use gpuimg_core::Sample;
use tiff::tags::SampleFormat;

use super::super::number::Number;

pub fn sample_format(sample: Sample) -> SampleFormat {
    match sample {
        Sample::U8 | Sample::U16 => SampleFormat::Uint,
        Sample::I16 => SampleFormat::Int,
        Sample::F16 | Sample::F32 => SampleFormat::IEEEFP,
    }
}

pub fn stored_number(kind: SampleFormat, bits: usize) -> Result<Number> {
    let widened = if matches!(bits, 1 | 2 | 4) { 8 } else { bits };
    let matches = |&sample: &Sample| sample_format(sample) == kind && sample.bytes() * 8 == widened;
    if let Some(sample) = Sample::ALL.into_iter().find(matches) {
        return Ok(Number::Native(sample));
    }
    let kind = match (kind, bits) {
        (SampleFormat::Int, 8) => return Ok(Number::I8),
        (SampleFormat::Uint, 32) => return Ok(Number::U32),
        (SampleFormat::Int, 32) => return Ok(Number::I32),
        (SampleFormat::Uint, 64) => return Ok(Number::U64),
        (SampleFormat::Int, 64) => return Ok(Number::I64),
        (SampleFormat::IEEEFP, 64) => return Ok(Number::F64),
        (SampleFormat::Uint, _) => "unsigned integers",
        (SampleFormat::Int, _) => "signed integers",
        (SampleFormat::IEEEFP, _) => "floats",
        _ => "complex or untyped values",
    };
    bail!("its samples are {bits}-bit {kind}: save it with 8, 16 or 32 bits")
}
