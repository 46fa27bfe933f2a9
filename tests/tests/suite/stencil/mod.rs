//! The 2D filter, the Laplacian, the bilateral filter and Canny.

mod bilateral;
mod canny;
mod filter2d;
mod pipelines;
mod refusals;

use std::fmt::Display;

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Border, Format, Sample};
use libtest_mimic::Trial;

use crate::support::{BORDERS, Target, finite_value, needs, ragged_width, trial, with_constant};

/// The samples that the reference may visit for one random size.
const MOST_TAPS: usize = 2_000_000;

pub fn trials() -> Vec<Trial> {
    let topics =
        [canny::trials(), filter2d::trials(), bilateral::trials(), pipelines::trials(), refusals::trials()];
    topics.into_iter().flatten().collect()
}

/// A trial of each format and variant in `listed`. The first `checked` also run in checking mode, and the last with
/// the oldest GPU's tuning. A GPU runs each of `everywhere` in every format too.
fn trials_of<V: Copy + Display + Send + 'static>(
    module: &str,
    listed: &[(&str, V)],
    checked: usize,
    everywhere: &[V],
    test: fn(Target, Format, V) -> Result<()>,
) -> Vec<Trial> {
    let mut trials = Vec::new();
    let ranges = [
        (Target::Named, listed),
        (Target::Checking, &listed[..checked]),
        (Target::Oldest, &listed[listed.len() - 1..]),
    ];
    for (target, variants) in ranges {
        trials.extend(variants.iter().map(|&(format, variant)| {
            let format: Format = format.parse().expect("a format");
            trial::new(module, format!("{format}_{variant}{}", target.suffix()), move || {
                test(target, format, variant)
            })
        }));
    }
    for (format, &variant) in Format::all().flat_map(|format| everywhere.iter().map(move |v| (format, v))) {
        trials.push(trial::new(module, format!("every_format::{format}_{variant}"), move || {
            needs::gpu().and_then(|_| test(Target::Named, format, variant))
        }));
    }
    trials
}

/// Each border at one pixel and at two random sizes, and one size that has several blocks each way.
fn cases() -> impl Iterator<Item = (Border, Option<(usize, usize)>)> {
    let sizes = [Some((1, 1)), None, None].into_iter();
    sizes.flat_map(|size| BORDERS.map(|border| (border, size))).chain([(Border::Reflect101, Some((263, 35)))])
}

/// A size at which the reference can afford `taps` for each pixel.
fn random_size(taps: usize, rng: &mut Rng) -> (usize, usize) {
    let width = ragged_width(rng);
    (width, rng.usize(1..=(MOST_TAPS / (width * taps)).clamp(2, 40)))
}

fn with_finite_constant(border: Border, sample: Sample, rng: &mut Rng) -> Border {
    with_constant(border, || finite_value(sample, rng))
}

/// No finite noise is larger than this.
fn largest_value(sample: Sample) -> f64 {
    if matches!(sample, Sample::F16 | Sample::F32) { 4.0 } else { sample.full_scale() + 1.0 }
}
