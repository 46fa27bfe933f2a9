//! The median, against the reference.

mod cases;
mod large;
mod properties;
mod variants;

use anyhow::Result;
use gpuimg_core::{Border, Pixel, Stream};
use gpuimg_filters::{Median, Window};
use gpuimg_tests::{Raster, reference};
use libtest_mimic::Trial;

use crate::support::{ensure_same, noise};

pub fn trials() -> Vec<Trial> {
    [large::trials(), properties::trials(), cases::trials()].into_iter().flatten().collect()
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

/// Fails unless the stream can still upload, filter and download.
pub fn ensure_works(stream: &Stream) -> Result<()> {
    ensure_equals_reference(stream, &noise(u8::FORMAT, 17, 13), 3, Border::Replicate)
}
