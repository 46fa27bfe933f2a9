//! Statistics, the contrast operations, and `gpuimg stats`.

mod cases;
mod command;
mod contrast;
mod large;
mod properties;
mod streams;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use gpuimg_core::{Format, Sample, Stream};
use gpuimg_filters::Statistic;
use gpuimg_reference::stats::{Numbers, first_difference, numbers};
use gpuimg_reference::{Pattern, Raster};
use libtest_mimic::Trial;

use crate::support::{Embedded, finite_noise, pick, ragged_width};

pub fn trials() -> Vec<Trial> {
    let topics = [
        properties::trials(),
        contrast::trials(),
        large::trials(),
        cases::trials(),
        streams::trials(),
        command::trials(),
    ];
    topics.into_iter().flatten().collect()
}

fn has_floats(format: Format) -> bool {
    matches!(format.sample(), Sample::F16 | Sample::F32)
}

/// Any content. The first cases are large enough for several blocks: in rows, in columns, and narrow.
fn picture(format: Format, case: usize, rng: &mut Rng) -> Raster {
    let pixels = 70_000 / format.bytes();
    let (width, height) = match case {
        0 => (rng.usize(250..300), pixels / 250),
        1 => (pixels + rng.usize(..40), rng.usize(1..=2)),
        2 => (rng.usize(1..40), pixels / 40),
        _ => (ragged_width(rng), rng.usize(1..40)),
    };
    match rng.bool() {
        true => finite_noise(format, width, height, rng),
        false => Raster::generate(pick(rng, &Pattern::ALL), format, width, height, rng),
    }
}

/// The greatest finite magnitude in a float image, which bounds rounding errors; 0 for integers, which have none.
fn float_scale(image: &Raster) -> f64 {
    let (format, width) = (image.layout.format(), image.layout.width());
    let samples = 0..if has_floats(format) { width * image.layout.height() * format.channels() } else { 0 };
    let value = |i: usize| {
        image.value(i / format.channels() % width, i / format.channels() / width, i % format.channels())
    };
    samples.map(|i| value(i).abs()).filter(|value| value.is_finite()).fold(0.0, f64::max)
}

/// The statistic of `image`, from a random offset and pitch.
fn measure_embedded<S: Statistic>(
    stream: &Stream,
    statistic: &S,
    image: &Raster,
    rng: &mut Rng,
) -> Result<Vec<S::Value>> {
    let src = Embedded::holding(stream, image, rng)?;
    statistic.measure(stream, src.view()).with_context(|| format!("of a {image:?} at {:?}", src.placement()))
}

fn ensure_numbers(
    found: &[impl Numbers],
    expected: &[impl Numbers],
    slack: impl Fn(f64) -> f64,
) -> Result<()> {
    match first_difference(&numbers(found), &numbers(expected), slack) {
        Some(difference) => bail!(difference),
        None => Ok(()),
    }
}

fn exactly(_: f64) -> f64 {
    0.0
}
