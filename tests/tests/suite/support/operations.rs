//! What the tests of any operation need: inputs, borders, a run between guards, and a comparison.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gpuimg_core::pipeline::Operation;
use gpuimg_core::{Border, Format, Pipeline, Planes, Sample, Stream};
use gpuimg_reference::{Raster, real};

use super::{Embedded, pick};

pub const BORDERS: [Border; 5] =
    [Border::Replicate, Border::Reflect, Border::Reflect101, Border::Wrap, Border::constant(0.0)];

/// A finite value that the type holds: any for integers, and from -4 to 4 for floats.
pub fn finite_value(sample: Sample, rng: &mut Rng) -> f32 {
    let bits = match sample {
        Sample::F16 | Sample::F32 => real::nearest(sample, rng.f64() * 8.0 - 4.0),
        _ => rng.u32(..1 << (8 * sample.bytes())),
    };
    real::value_of(sample, bits) as f32
}

pub fn finite_noise(format: Format, width: usize, height: usize, rng: &mut Rng) -> Raster {
    let sample = format.sample();
    Raster::from_fn(format, width, height, |_, _, _| real::nearest(sample, finite_value(sample, rng).into()))
}

/// `border`, with any constant drawn by `value`.
pub fn with_constant(border: Border, mut value: impl FnMut() -> f32) -> Border {
    match border {
        Border::Constant(_) => Border::Constant([(); 4].map(|()| value())),
        other => other,
    }
}

pub fn with_finite_constant(border: Border, sample: Sample, rng: &mut Rng) -> Border {
    with_constant(border, || finite_value(sample, rng))
}

/// No finite noise is larger than this.
pub fn largest_value(sample: Sample) -> f64 {
    if matches!(sample, Sample::F16 | Sample::F32) { 4.0 } else { sample.full_scale() + 1.0 }
}

/// An image from its rows, written as in `[1 2; 3 4]` without the brackets.
pub fn raster(format: &str, rows: &str) -> Raster {
    let format: Format = format.parse().unwrap();
    let rows: Vec<Vec<f64>> = rows
        .split(';')
        .map(|row| row.split_whitespace().map(|value| value.parse().unwrap()).collect())
        .collect();
    Raster::from_fn(format, rows[0].len() / format.channels(), rows.len(), |x, y, channel| {
        real::nearest(format.sample(), rows[y][x * format.channels() + channel])
    })
}

/// A width that is tiny, or near a multiple of the width of a run, a warp or a block.
pub fn ragged_width(rng: &mut Rng) -> usize {
    match rng.usize(..4) {
        0 => rng.usize(1..=9),
        _ => {
            pick(rng, &[4, 16, 64, 112, 120, 128, 256]) * rng.usize(1..=2)
                + pick(rng, &[0, 1, 2, 3, 3, 3, 4, 5, 6])
                - 3
        }
    }
}

/// `operation`'s result, from and to random offsets and pitches. Fails if it writes anything else.
pub fn run_embedded(
    stream: &Stream,
    operation: impl Operation,
    source: &Raster,
    rng: &mut Rng,
) -> Result<Raster> {
    run_embedded_with(stream, operation, source, &[], rng)
}

/// As [`run_embedded`], with further sources.
pub fn run_embedded_with(
    stream: &Stream,
    operation: impl Operation,
    source: &Raster,
    further: &[&Raster],
    rng: &mut Rng,
) -> Result<Raster> {
    let src = Embedded::holding(stream, source, rng)?;
    let further: Vec<_> =
        further.iter().map(|raster| Embedded::holding(stream, raster, rng)).collect::<Result<_>>()?;
    let planes =
        further.iter().try_fold(Planes::from(src.view()), |planes, next| planes.with_source(next.view()))?;
    let pipeline = Pipeline::builder(*planes.spec()).then(operation)?.build(stream.device());
    let mut dst = Embedded::noise(stream, pipeline.output().planes().next().unwrap(), rng)?;
    pipeline.apply_into(stream, planes, dst.view_mut())?;
    src.ensure_holds(stream, source).context("the source changed")?;
    let result = Raster::download(stream, dst.view())?;
    dst.ensure_holds(stream, &result).map(|()| result)
}

/// Fails unless each sample is the rounding of a number within `slack` of `exact(x, y, channel)`.
pub fn ensure_near(found: &Raster, slack: f64, exact: impl Fn(usize, usize, usize) -> f64) -> Result<()> {
    let format = found.layout.format();
    for y in 0..found.layout.height() {
        for (x, channel) in
            (0..found.layout.width()).flat_map(|x| (0..format.channels()).map(move |c| (x, c)))
        {
            let exact = exact(x, y, channel);
            ensure!(
                real::is_near(format.sample(), found.bits(x, y, channel), exact, slack),
                "the {found:?} has {} at ({x}, {y}), channel {channel}, for {exact} within {slack}",
                found.value(x, y, channel)
            );
        }
    }
    Ok(())
}
