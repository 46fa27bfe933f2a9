//! Separable filters, the Gaussian, derivatives and the unsharp mask.

mod cases;
mod large;
mod pipelines;
mod properties;
mod refusals;

use anyhow::Result;
use fastrand::Rng;
use gpuimg_filters::Step;
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use crate::support::{Target, run_embedded};

pub fn trials() -> Vec<Trial> {
    let topics =
        [large::trials(), properties::trials(), pipelines::trials(), cases::trials(), refusals::trials()];
    topics.into_iter().flatten().collect()
}

/// The result of one step on the named device.
fn run(step: &str, source: &Raster) -> Result<Raster> {
    run_embedded(&Target::Named.stream()?, step.parse::<Step>()?, source, &mut Rng::with_seed(1))
}
