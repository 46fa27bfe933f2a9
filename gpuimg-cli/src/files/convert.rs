//! Changes of sample type in which full scale maps to full scale.

use anyhow::Result;
use gpuimg_core::{Format, Sample, f16};
use rayon::prelude::*;

use super::picture::{Picture, color_channels};

/// The value of the sample that `bytes` starts with, where full scale is 1.
#[inline]
pub fn load(sample: Sample, bytes: &[u8]) -> f64 {
    match sample {
        Sample::U8 => f64::from(bytes[0]) / 255.0,
        Sample::U16 => f64::from(u16::from_ne_bytes([bytes[0], bytes[1]])) / 65535.0,
        Sample::I16 => f64::from(i16::from_ne_bytes([bytes[0], bytes[1]])) / 32767.0,
        Sample::F16 => f16::from_ne_bytes([bytes[0], bytes[1]]).to_f64(),
        Sample::F32 => f64::from(f32::from_ne_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
    }
}

/// The reverse of [`load`], into exactly one sample's bytes. Integers round and saturate, and NaN gives 0.
#[inline]
pub fn store(sample: Sample, value: f64, bytes: &mut [u8]) {
    match sample {
        Sample::U8 => bytes[0] = (value * 255.0 + 0.5) as u8,
        Sample::U16 => bytes.copy_from_slice(&((value * 65535.0 + 0.5) as u16).to_ne_bytes()),
        Sample::I16 => bytes.copy_from_slice(&((value * 32767.0).round() as i16).to_ne_bytes()),
        Sample::F16 => bytes.copy_from_slice(&f16::from_f64(value).to_ne_bytes()),
        Sample::F32 => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
    }
}

/// Converts to `format`, and counts the samples that had to be clipped. It has no more channels, or is RGB for gray.
pub fn to_format(picture: &Picture, format: Format) -> Result<(Picture, usize)> {
    let (from, to) = (picture.format.sample(), format.sample());
    let mut result = picture.zeroed_like(format, picture.width, picture.height)?;
    let row_bytes = result.row_bytes();
    let (is_gray, clips) = (color_channels(picture.format) < color_channels(format), to != Sample::F32);
    let convert_row = |(source, target): (&[u8], &mut [u8])| {
        let mut clipped = 0;
        let pixels = source.chunks_exact(picture.format.bytes()).zip(target.chunks_exact_mut(format.bytes()));
        for (source, target) in pixels {
            for (channel, target) in target.chunks_exact_mut(to.bytes()).enumerate() {
                let value = load(from, &source[if is_gray { 0 } else { channel * from.bytes() }..]);
                clipped += usize::from(clips && !(0.0..=1.0).contains(&value));
                store(to, value, target);
            }
        }
        clipped
    };
    let rows = picture.bytes.par_chunks(picture.row_bytes()).zip(result.bytes.par_chunks_mut(row_bytes));
    let clipped = rows.map(convert_row).sum();
    Ok((result, clipped))
}
