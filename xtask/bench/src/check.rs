//! Compares an output with the reference code, at a sample of its pixels.

use anyhow::{Result, ensure};
use gpuimg_tests::Raster;
use rayon::prelude::*;

use crate::ops::Work;

/// As many pixels are checked as the reference can do in this many taps, within these bounds.
const TAPS: usize = 30_000_000;
const FEWEST_PIXELS: usize = 4;
const MOST_PIXELS: usize = 4000;
/// How far from an edge still counts as near it.
const MARGIN: usize = 10;

/// Fails at a sample that differs. The corners are checked, and over half of the rest are near an edge.
pub fn against_reference(work: &dyn Work, src: &Raster, output: &Raster) -> Result<()> {
    let (width, height) = (output.layout.width(), output.layout.height());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut coordinate = |side: usize| match rng.u8(..6) {
        0 => rng.usize(..side.min(MARGIN)),
        1 => side - 1 - rng.usize(..side.min(MARGIN)),
        _ => rng.usize(..side),
    };
    let corners = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)];
    let random = (0..(TAPS / work.reference_taps()).clamp(FEWEST_PIXELS, MOST_PIXELS))
        .map(|_| (coordinate(width), coordinate(height)));
    Vec::from_iter(corners.into_iter().chain(random)).into_par_iter().try_for_each(|(x, y)| {
        for channel in 0..output.layout.format().channels() {
            let (found, expected) = (output.bits(x, y, channel), work.expected(src, (x, y, channel)));
            ensure!(
                work.accepts(found, expected),
                "channel {channel} at ({x}, {y}) is {found:#x}, and should be {expected:#x}"
            );
        }
        Ok(())
    })
}
