//! The median and percentiles, against the reference.

mod any_window;
mod cases;
mod content;
mod large;
mod percentile;
mod properties;
mod scratch;
mod variants;

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Border, Pixel, Sample, Stream};
use gpuimg_filters::{Median, Window};
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use crate::support::{BORDERS, ensure_same, noise, pick, with_constant};

pub fn trials() -> Vec<Trial> {
    [
        large::trials(),
        any_window::trials(),
        properties::trials(),
        percentile::trials(),
        scratch::trials(),
        cases::trials(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The device's median, through images of the library's own pitch.
fn filtered(stream: &Stream, source: &Raster, window: impl Into<Window>, border: Border) -> Result<Raster> {
    let result = Median::new(window)?.border(border).apply(stream, &source.upload(stream)?)?;
    Ok(Raster::download(stream, &result)?)
}

fn ensure_equals_reference(
    stream: &Stream,
    source: &Raster,
    window: impl Into<Window>,
    border: Border,
) -> Result<()> {
    let window = window.into();
    ensure_same(&filtered(stream, source, window, border)?, &reference::median(source, window, border))
}

fn with_random_constant(border: Border, sample: Sample, rng: &mut Rng) -> Border {
    with_constant(border, || random_value(sample, rng))
}

/// A constant that the type holds: one of its extremes, or any.
fn random_value(sample: Sample, rng: &mut Rng) -> f32 {
    let (any, extremes): (f32, &[f32]) = match sample {
        Sample::U8 => (rng.u8(..).into(), &[0.0, 255.0]),
        Sample::U16 => (rng.u16(..).into(), &[0.0, 65535.0]),
        Sample::I16 => (rng.i16(..).into(), &[-32768.0, -1.0, 32767.0]),
        Sample::F16 | Sample::F32 => {
            (rng.f32() * 8.0 - 4.0, &[-0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN])
        }
    };
    if rng.usize(..3) == 0 { pick(rng, extremes) } else { any }
}

/// Fails unless the stream can still upload, filter and download.
pub fn ensure_works(stream: &Stream) -> Result<()> {
    ensure_equals_reference(stream, &noise(u8::FORMAT, 17, 13), 3, Border::Replicate)
}
