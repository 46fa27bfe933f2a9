//! Seeded random cases.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::Format;
use gpuimg_reference::{Pattern, Raster};

const SEED: &str = "GPUIMG_TESTS_SEED";

/// Runs `test` on each case with a generator that depends only on the seed, `label` and the case's number.
pub fn for_each_case<T: std::fmt::Debug>(
    label: impl Hash,
    cases: impl IntoIterator<Item = T>,
    mut test: impl FnMut(&T, &mut Rng) -> Result<()>,
) -> Result<()> {
    let seed: u64 = std::env::var(SEED).map_or(Ok(1), |text| text.parse()).context(SEED)?;
    cases.into_iter().enumerate().try_for_each(|(number, case)| {
        let mut hasher = DefaultHasher::new();
        (seed, &label, number).hash(&mut hasher);
        test(&case, &mut Rng::with_seed(hasher.finish()))
            .with_context(|| format!("case {number}, {case:?}, with {SEED}={seed}"))
    })
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Random bits, the same on every run.
pub fn noise(format: Format, width: usize, height: usize) -> Raster {
    Raster::generate(Pattern::Noise, format, width, height, &mut Rng::with_seed(1))
}
