//! Compares an output with the reference code, at a sample of its pixels.

use anyhow::{Result, ensure};
use gpuimg_core::Sample;
use gpuimg_reference::{Raster, real};
use rayon::prelude::*;

use crate::ops::Work;

/// As many pixels are checked as the reference can do in this many taps, within these bounds.
const TAPS: usize = 30_000_000;
const FEWEST_PIXELS: usize = 4;
pub const MOST_PIXELS: usize = 4000;
/// How far from an edge still counts as near it.
const MARGIN: usize = 10;

/// Whether two samples differ by no more than a step of an integer or of `f16`, or than `f32` sums do.
pub fn is_close(sample: Sample, found: u32, expected: u32) -> bool {
    let slack = match sample {
        Sample::F32 => 1e-5,
        Sample::F16 => 1e-3,
        _ => 1.0,
    };
    (real::value_of(sample, found) - real::value_of(sample, expected)).abs() <= slack
}

/// The corners and `count` more pixels, over half of them near an edge.
pub fn sample_pixels(width: usize, height: usize, count: usize) -> Vec<(usize, usize)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut coordinate = |side: usize| match rng.u8(..6) {
        0 => rng.usize(..side.min(MARGIN)),
        1 => side - 1 - rng.usize(..side.min(MARGIN)),
        _ => rng.usize(..side),
    };
    let corners = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)];
    corners.into_iter().chain((0..count).map(|_| (coordinate(width), coordinate(height)))).collect()
}

/// What the reference gives at some pixels: the place, and each channel's bits.
pub struct ExpectedPixels(Vec<((usize, usize), Vec<u32>)>);

impl ExpectedPixels {
    pub fn at(work: &dyn Work, src: &Raster, places: Vec<(usize, usize)>) -> Result<Self> {
        let channels = work.output(src.layout)?.format().channels();
        let pixel =
            |(x, y)| ((x, y), (0..channels).map(|channel| work.expected(src, (x, y, channel))).collect());
        Ok(Self(places.into_iter().map(pixel).collect()))
    }

    /// Fails at a sample that differs. `output` gives the bits of a pixel's channels.
    pub fn compare(&self, work: &dyn Work, output: impl Fn(usize, usize) -> Result<Vec<u32>>) -> Result<()> {
        for &((x, y), ref expected) in &self.0 {
            for (channel, (found, &expected)) in output(x, y)?.into_iter().zip(expected).enumerate() {
                ensure!(
                    work.accepts(found, expected),
                    "channel {channel} at ({x}, {y}) is {found:#x}, and should be {expected:#x}"
                );
            }
        }
        Ok(())
    }
}

/// The bits of a pixel's channels.
pub fn pixel_bits(image: &Raster, x: usize, y: usize) -> Vec<u32> {
    (0..image.layout.format().channels()).map(|channel| image.bits(x, y, channel)).collect()
}

/// Fails at a sample that differs, leaving out `skipped` columns and rows at each edge.
pub fn against_reference(
    work: &dyn Work,
    src: &Raster,
    output: &Raster,
    skipped: (usize, usize),
) -> Result<()> {
    let (width, height) = (output.layout.width() - 2 * skipped.0, output.layout.height() - 2 * skipped.1);
    let count = (TAPS / work.reference_taps()).clamp(FEWEST_PIXELS, MOST_PIXELS);
    sample_pixels(width, height, count).into_par_iter().try_for_each(|(x, y)| {
        ExpectedPixels::at(work, src, vec![(x + skipped.0, y + skipped.1)])?
            .compare(work, |x, y| Ok(pixel_bits(output, x, y)))
    })
}
