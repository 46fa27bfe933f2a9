//! Resizing, and frames to tensors.

mod cases;
mod planes;
mod properties;
mod tensor;

use fastrand::Rng;
use gpuimg_core::Sample;
use gpuimg_filters::ResizeFilter;
use libtest_mimic::Trial;

use crate::support::{pick, ragged_width};

pub fn trials() -> Vec<Trial> {
    [properties::trials(), tensor::trials(), planes::trials(), cases::trials()]
        .into_iter()
        .flatten()
        .collect()
}

fn filters() -> [ResizeFilter; 7] {
    ResizeFilter::NAMED.map(|(_, filter)| filter)
}

/// How far an unrounded result may be from the exact one, in the image's own units.
fn slack(sample: Sample) -> f64 {
    match sample {
        Sample::U8 => 0.06,
        Sample::U16 | Sample::I16 => 0.05,
        Sample::F16 | Sample::F32 => 1e-5,
    }
}

/// A side for a `side` to shrink to: often a whole fraction of it, or nearly.
fn smaller(side: usize, rng: &mut Rng) -> usize {
    let whole = side / pick(rng, &[1, 2, 3, 4]);
    let any = rng.usize(1..=side);
    pick(rng, &[whole, whole.saturating_sub(1), any, any / 8]).max(1)
}

/// A size of up to a few tiles each way.
fn large_size(rng: &mut Rng) -> (usize, usize) {
    (ragged_width(rng) * pick(rng, &[1, 1, 2]), pick(rng, &[1, 2, 5, 12, 19, 36, 70]))
}
