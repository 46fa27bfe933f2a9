//! Histograms of equal bins. `kernel.cu` explains the idea.

mod counter;

use std::ops::{Bound, RangeBounds};

use gpuimg_core::kernel::{Arg, Source, Table, Variant};
use gpuimg_core::{Error, Format, Layout, Result, Sample, Stream, View};

pub(super) use self::counter::Counter;
use self::counter::Rule;
use super::pieces::Tiling;
use super::statistic::{Queue, Statistic};

/// The narrowest range. Its inverse is still a float.
const LEAST_SPAN: f64 = 1e-37;

/// How many samples of each channel lie in each of some equal bins, indexed by channel and bin. A sample on the
/// edge between two bins is in the upper. NaN and samples outside the range are not counted.
#[derive(Clone, Debug)]
pub struct Histogram {
    bins: usize,
    low: f32,
    high: f32,
    includes_high: bool,
    /// The least float in each bin, and the least above the last.
    edges: Table,
}

impl Histogram {
    /// The most bins.
    pub const MAX_BINS: usize = 1 << 16;

    /// `bins` over `range`, in the image's own units. `0.0..256.0` leaves the end out, as OpenCV does, and
    /// `0.0..=1.0` counts it in the last bin, as NumPy does.
    ///
    /// # Errors
    /// [`Error::Invalid`] for no bins or too many, or for a range that is empty or not finite.
    pub fn new(bins: usize, range: impl RangeBounds<f32>) -> Result<Self> {
        if !(1..=Self::MAX_BINS).contains(&bins) {
            return Err(Error::Invalid(format!(
                "a histogram cannot have {bins} bins: give from 1 to {}",
                Self::MAX_BINS
            )));
        }
        let (low, high, includes_high) = match (range.start_bound(), range.end_bound()) {
            (Bound::Included(&low), Bound::Excluded(&high)) => (low, high, false),
            (Bound::Included(&low), Bound::Included(&high)) => (low, high, true),
            _ => return Err(Error::Invalid("a histogram's range needs both ends: write 0.0..256.0".into())),
        };
        let span = f64::from(high) - f64::from(low);
        if !(LEAST_SPAN..=f32::MAX.into()).contains(&span) {
            return Err(Error::Invalid(format!(
                "a histogram cannot range from {low:?} to {high:?}: the end must lie {LEAST_SPAN:e} to {:e} above the start",
                f32::MAX
            )));
        }

        let edge = |bin: usize| {
            let exact = (f64::from(low) * (bins - bin) as f64 + f64::from(high) * bin as f64) / bins as f64;
            if f64::from(exact as f32) < exact { (exact as f32).next_up() } else { exact as f32 }
        };
        let end = if includes_high { high.next_up() } else { high };
        let edges = Table::new(&Vec::from_iter((0..bins).map(edge).chain([end])));
        Ok(Self { bins, low, high, includes_high, edges })
    }

    /// `bins` over all values of an integer type, or over 0 to 1, with both ends, for floats.
    ///
    /// # Errors
    /// [`Error::Invalid`] for no bins or too many.
    pub fn full_range(bins: usize, sample: Sample) -> Result<Self> {
        match sample {
            Sample::U8 => Self::new(bins, 0.0..256.0),
            Sample::U16 => Self::new(bins, 0.0..65536.0),
            Sample::I16 => Self::new(bins, -32768.0..32768.0),
            Sample::F16 | Sample::F32 => Self::new(bins, 0.0..=1.0),
        }
    }

    fn counter(&self, format: Format) -> Counter<'_> {
        let span = f64::from(self.high) - f64::from(self.low);
        let width = span / self.bins as f64;
        let is_whole = !matches!(format.sample(), Sample::F16 | Sample::F32)
            && !self.includes_high
            && self.low.fract() == 0.0
            && self.low.abs() <= 65536.0;
        let rule = match (0..=16).find(|shift| is_whole && width == f64::from(1 << shift)) {
            Some(shift) => Rule::Shift(shift),
            None => Rule::Edges { edges: &self.edges, inverse_span: span.recip() as f32 },
        };
        Counter { format, bins: self.bins, low: self.low, rule }
    }
}

impl Statistic for Histogram {
    type Value = u64;

    fn result_len(&self, layout: &Layout) -> Result<usize> {
        Ok(layout.format().channels() * self.bins)
    }

    fn sources(&self, format: Format) -> Vec<Source> {
        vec![self.counter(format).kernel().source()]
    }
}

impl Queue for Histogram {
    unsafe fn queue(&self, stream: &Stream, src: View<'_>, dst: Arg<'_>) -> Result<()> {
        // SAFETY: `dst` has the bins of each channel of the one tile.
        unsafe { self.counter(src.format()).launch(stream, src, Tiling::whole(src.layout()), dst) }
    }
}
