//! Sums, means, standard deviations and extremes. `kernel.cu` explains the idea.

mod engine;
mod tile_means;

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arg, Source, Variant};
use gpuimg_core::{Format, Layout, Result, Stream, View};

use self::engine::{Accumulator, Reduction};
pub use self::tile_means::TileMeans;
use super::pieces::Tiling;
use super::statistic::{Queue, Statistic};

/// The sum of each channel: exact for integers, and added in `f64` for floats. A NaN makes it NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sum;

/// The mean of each channel: its [`Sum`] over the number of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mean;

/// The [`Moments`] of each channel, in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeanStd;

/// The [`Extremes`] of each channel. NaN is skipped, and both zeros count as +0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MinMax;

/// What [`MeanStd`] finds in one channel.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    /// As [`Sum`].
    pub sum: f64,
    /// As [`Mean`].
    pub mean: f64,
    /// The population's standard deviation. It is NaN if any sample is not finite.
    pub std: f64,
}

/// What [`MinMax`] finds in one channel. If that is all NaN, both are NaN at (0, 0).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Extremes {
    /// The least sample.
    pub min: Extreme,
    /// The greatest sample.
    pub max: Extreme,
}

/// A value, and the first pixel in row order that has it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Extreme {
    /// The value.
    pub value: f64,
    /// The column in the view.
    pub x: u32,
    /// The row in the view.
    pub y: u32,
}

macro_rules! reduction {
    ($statistic:ty, $value:ty, $accumulator:ident, averages: $averages:literal) => {
        impl Statistic for $statistic {
            type Value = $value;

            fn result_len(&self, layout: &Layout) -> Result<usize> {
                Ok(layout.format().channels())
            }

            fn sources(&self, format: Format) -> Vec<Source> {
                vec![Reduction { format, accumulator: Accumulator::$accumulator }.source()]
            }
        }

        impl Queue for $statistic {
            unsafe fn queue(&self, stream: &Stream, src: View<'_>, dst: Arg<'_>) -> Result<()> {
                let reduction = Reduction { format: src.format(), accumulator: Accumulator::$accumulator };
                // SAFETY: `dst` has this accumulator's value for each channel of the one tile.
                unsafe { reduction.launch(stream, src, Tiling::whole(src.layout()), $averages, dst) }
            }
        }
    };
}

reduction!(Sum, f64, Sums, averages: false);
reduction!(Mean, f64, Sums, averages: true);
reduction!(MeanStd, Moments, SumsAndSquares, averages: false);
reduction!(MinMax, Extremes, Extremes, averages: false);
