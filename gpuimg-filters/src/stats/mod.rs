//! Numbers measured from an image, and the contrast operations that are built on its histogram.

mod contrast;
mod histogram;
mod integral;
mod pieces;
mod pyramid;
mod reduce;
mod statistic;

use gpuimg_core::Format;
use gpuimg_core::kernel::Source;

pub(crate) use self::contrast::{CLAHE_STEP, EQUALIZE_STEP, THRESHOLD_STEP};
pub use self::contrast::{Clahe, Equalize, Otsu, Threshold};
pub use self::histogram::Histogram;
pub use self::integral::{Integral, IntegralValue};
pub use self::pyramid::MeanPyramid;
pub use self::reduce::{Extreme, Extremes, Mean, MeanStd, MinMax, Moments, Sum, TileMeans};
pub use self::statistic::Statistic;

/// A kernel of this family, for images of `format`.
fn kernel_source(name: &'static str, text: &'static str, entry: &'static str, format: Format) -> Source {
    Source::new(name, text, entry)
        .header("stats/samples.cuh", include_str!("samples.cuh"))
        .header("stats/walk.cuh", include_str!("walk.cuh"))
        .define("SAMPLE", format.sample())
        .define("SAMPLES_PER_PIXEL", format.channels())
}
