//! Assertions whose messages say what differs.

use anyhow::{Result, bail, ensure};
use gpuimg_tests::Raster;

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
