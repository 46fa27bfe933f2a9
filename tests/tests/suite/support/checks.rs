//! Assertions whose messages say what differs.

use anyhow::{Result, bail, ensure};
use gpuimg_core::{Image, Stream};
use gpuimg_reference::Raster;

/// Fails unless the images are equal bit for bit.
pub fn ensure_same(found: &Raster, expected: &Raster) -> Result<()> {
    ensure!(found.layout == expected.layout, "found a {found:?}, expected a {expected:?}");
    let Some(byte) = found.bytes.iter().zip(&expected.bytes).position(|(a, b)| a != b) else { return Ok(()) };
    let (format, width) = (found.layout.format(), found.layout.width());
    let (pixel, channel) = (byte / format.bytes(), byte % format.bytes() / format.sample().bytes());
    let (x, y) = (pixel % width, pixel / width);
    bail!(
        "the {found:?} first differs at ({x}, {y}), channel {channel}: found {:#x}, expected {:#x}",
        found.bits(x, y, channel),
        expected.bits(x, y, channel)
    )
}

/// Fails unless every pixel is `expected`, as `stream` sees them.
pub fn ensure_all(stream: &Stream, image: &Image<u8>, expected: u8) -> Result<()> {
    let pixels = image.to_vec(stream)?;
    let Some(index) = pixels.iter().position(|&pixel| pixel != expected) else { return Ok(()) };
    bail!("pixel {index} of the {image:?} is {}, not {expected}", pixels[index])
}

pub fn ensure_says(text: &str, phrases: &[&str]) -> Result<()> {
    let missing: Vec<_> = phrases.iter().filter(|phrase| !text.contains(**phrase)).collect();
    ensure!(missing.is_empty(), "{missing:?} is not in:\n{text}");
    Ok(())
}

/// Fails unless `result` is an error whose message has every one of `phrases`.
pub fn ensure_refused<T>(result: Result<T, impl ToString>, phrases: &[&str]) -> Result<()> {
    match result {
        Ok(_) => bail!("it succeeded, where an error with {phrases:?} is due"),
        Err(error) => ensure_says(&error.to_string(), phrases),
    }
}
