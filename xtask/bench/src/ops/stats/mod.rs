//! Statistics, and the contrast operations.

mod peers;

use std::sync::OnceLock;

use anyhow::Result;
use gpuimg_core::{Apply, Layout, Sample, Stream, View, ViewMut};
use gpuimg_filters::{
    Clahe, Equalize, Histogram, Integral, Mean, MeanStd, MinMax, Otsu, Statistic, TileMeans,
};
use gpuimg_reference::Raster;
use gpuimg_reference::stats::{self, Numbers, numbers};

use super::{Case, Method, Op, Work};
use crate::statistics::{MakePeer, Measured, Measurement};

const REDUCED: &[(&[&str], &[usize])] = &[(&["u8x1", "u8x3", "u8x4", "u16x1", "f32x1"], &[])];
const BYTES: &[(&[&str], &[usize])] = &[(&["u8x1"], &[])];
const BINS: usize = 256;

pub const OPS: &[Op] = &[
    Op { name: "mean", rows: REDUCED, method: Method::Statistic(mean) },
    Op {
        name: "minmax",
        rows: REDUCED,
        method: Method::Statistic(|_| {
            measured(MinMax, |src| numbers(&stats::extremes(src)), Some(peers::min_max))
        }),
    },
    Op {
        name: "meanstd",
        rows: BYTES,
        method: Method::Statistic(|_| {
            measured(MeanStd, |src| numbers(&stats::moments(src)), Some(peers::mean_std))
        }),
    },
    Op { name: "tile-means", rows: &[(&["u8x1"], &[16, 256])], method: Method::Statistic(tile_means) },
    Op { name: "histogram", rows: BYTES, method: Method::Statistic(histogram) },
    Op { name: "integral", rows: BYTES, method: Method::Statistic(integral) },
    Op { name: "equalize", rows: BYTES, method: Method::Device(|_| contrast(Equalize, stats::equalize)) },
    Op { name: "otsu", rows: BYTES, method: Method::Device(|_| contrast(Otsu, stats::otsu)) },
    Op {
        name: "clahe",
        rows: BYTES,
        method: Method::Device(|_| contrast(Clahe::default(), |src| stats::clahe(src, 40.0, 8.into()))),
    },
];

fn measured(
    statistic: impl Statistic<Value: Numbers> + 'static,
    expected: impl Fn(&Raster) -> Vec<f64> + 'static,
    npp: Option<MakePeer>,
) -> Result<Box<dyn Measurement>> {
    Ok(Box::new(Measured { statistic, expected: Box::new(expected), npp }))
}

fn mean(_: &Case) -> Result<Box<dyn Measurement>> {
    let expected = |src: &Raster| stats::tile_means(src, Layout::MAX_SIDE.into());
    measured(Mean, expected, Some(peers::mean))
}

fn tile_means(case: &Case) -> Result<Box<dyn Measurement>> {
    let tile = case.window()?;
    measured(TileMeans::new(tile)?, move |src| stats::tile_means(src, tile), None)
}

fn histogram(case: &Case) -> Result<Box<dyn Measurement>> {
    let sample = case.format.sample();
    let (low, high, includes_high) = match sample {
        Sample::F16 | Sample::F32 => (0.0, 1.0, true),
        Sample::I16 => (-32768.0, 32768.0, false),
        Sample::U8 | Sample::U16 => (0.0, sample.full_scale() + 1.0, false),
    };
    let expected = move |src: &Raster| numbers(&stats::histogram(src, BINS, low, high, includes_high));
    measured(Histogram::full_range(BINS, sample)?, expected, Some(peers::histogram))
}

/// To the narrowest type that a 4K picture allows.
fn integral(case: &Case) -> Result<Box<dyn Measurement>> {
    match case.format.sample() {
        Sample::U8 => measured(Integral::<u32>::new(), stats::integral, Some(peers::integral)),
        Sample::U16 | Sample::I16 => measured(Integral::<i64>::new(), stats::integral, None),
        Sample::F16 | Sample::F32 => measured(Integral::<f64>::new(), stats::integral, None),
    }
}

struct Contrast<T> {
    operation: T,
    reference: fn(&Raster) -> Raster,
    /// Each sample depends on the whole picture, so all are worked out at once.
    expected: OnceLock<Raster>,
}

fn contrast(operation: impl Apply, reference: fn(&Raster) -> Raster) -> Result<Box<dyn Work>> {
    Ok(Box::new(Contrast { operation, reference, expected: OnceLock::new() }))
}

impl<T: Apply> Work for Contrast<T> {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.operation.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        self.expected.get_or_init(|| (self.reference)(src)).bits(x, y, channel)
    }

    fn reference_taps(&self) -> usize {
        1
    }
}
