//! Equalization, CLAHE and thresholds equal the reference bit for bit, alone and in pipelines.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::pipeline::Replay;
use gpuimg_core::{Apply, Format, Pipeline, Pixel, Sample};
use gpuimg_filters::{Clahe, Convert, Equalize, Otsu, Step, StraightAlpha, Threshold, Window};
use gpuimg_reference::{Raster, real, stats};
use libtest_mimic::Trial;

use super::picture;
use crate::support::{
    Target, ensure_refused, ensure_same, for_each_case, needs, noise, pick, raster, run_embedded, trial,
    trials,
};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_threshold_is_strict_and_takes_nan_as_below,
        declared_alpha_is_kept,
        a_pipeline_equals_its_steps_and_replays,
        bad_input_is_refused
    ];
    let runs = [
        ("u8x1", Target::Named, false),
        ("u8x2", Target::Named, false),
        ("u16x1", Target::Named, false),
        ("u8x1", Target::Checking, false),
        ("u8x3", Target::Named, true),
        ("u8x4", Target::Named, true),
        ("u16x3", Target::Named, true),
        ("u8x3", Target::Oldest, true),
        ("u16x1", Target::Oldest, true),
    ];
    trials.extend(runs.map(|(format, target, needs_gpu)| {
        trial::new(module_path!(), format!("equals_the_reference::{format}{}", target.suffix()), move || {
            if needs_gpu {
                needs::gpu()?;
            }
            equals_the_reference(target, format.parse()?)
        })
    }));
    trials
}

/// Noise in a narrow range that drifts across the image, so that tiles differ and levels are clipped.
fn dull(format: Format, width: usize, height: usize, rng: &mut Rng) -> Raster {
    let unit = if format.sample() == Sample::U8 { 1 } else { 9 };
    Raster::from_fn(format, width, height, |x, y, c| {
        (90 * x / width + 70 * y / height + 9 * c) as u32 * unit + rng.u32(5..25)
    })
}

fn equals_the_reference(target: Target, format: Format) -> Result<()> {
    let (stream, is_quick) = (target.stream()?, target != Target::Checking && needs::gpu().is_ok());
    let most_tiles = if format.sample() == Sample::U8 { 9 } else { 3 };
    for_each_case(("contrast", format), 0..if is_quick { 24 } else { 5 }, |&case, rng| {
        let mut image = picture(format, case % 8, rng);
        let (width, height) = (image.layout.width(), image.layout.height());
        let mut grid = Window::from((rng.usize(1..=most_tiles), rng.usize(1..=most_tiles)));
        if case % 8 == 0 {
            grid = (2, 1).into();
        }
        match case % 3 {
            0 => {
                image = dull(
                    format,
                    width.next_multiple_of(grid.width),
                    height.next_multiple_of(grid.height),
                    rng,
                )
            }
            1 => image = dull(format, width, height, rng),
            _ => {}
        }
        let limit = pick(rng, &[0.0, 0.1, 2.0, 3.7, 40.0, 5000.0]);
        ensure_same(&run_embedded(&stream, Equalize, &image, rng)?, &stats::equalize(&image))
            .context("equalize")?;
        ensure_same(&run_embedded(&stream, Otsu, &image, rng)?, &stats::otsu(&image)).context("Otsu")?;
        ensure_same(
            &run_embedded(&stream, Clahe::new(limit, grid)?, &image, rng)?,
            &stats::clahe(&image, limit, grid),
        )
        .with_context(|| format!("CLAHE at {limit} on {grid}"))
    })
}

fn a_threshold_is_strict_and_takes_nan_as_below() -> Result<()> {
    let (stream, mut rng) = (Target::Named.stream()?, Rng::with_seed(1));
    let cases = [
        ("u8x1", "threshold:127", "0 127 128 255", "0 0 255 255"),
        ("u8x1", "threshold:127.5", "0 127 128 255", "0 0 255 255"),
        ("u8x1", "threshold:-1", "0 255", "255 255"),
        ("u8x1", "threshold:OTSU", "10 12 200 210", "0 0 255 255"),
        ("u8x1", "threshold:otsu", "7 7", "255 255"),
        ("u8x1", "equalize", "7 7", "7 7"),
        ("f32x1", "threshold:0.1", "NaN -inf 0.1 0.11 inf", "0 0 0 1 1"),
    ];
    cases.into_iter().try_for_each(|(format, step, from, to)| {
        let found = run_embedded(&stream, step.parse::<Step>()?, &raster(format, from), &mut rng)?;
        ensure_same(&found, &raster(format, to)).context(step)
    })
}

fn declared_alpha_is_kept() -> Result<()> {
    let (stream, mut rng) = (Target::Named.stream()?, Rng::with_seed(1));
    let image = dull("u8x2".parse()?, 70, 33, &mut rng);
    let with_old_alpha = |changed: Raster| {
        Raster::from_fn(image.layout.format(), 70, 33, |x, y, c| [&changed, &image][c].bits(x, y, c))
    };
    let found = run_embedded(&stream, StraightAlpha(Equalize), &image, &mut rng)?;
    ensure_same(&found, &with_old_alpha(stats::equalize(&image)))?;
    let found = run_embedded(&stream, StraightAlpha(Otsu), &image, &mut rng)?;
    ensure_same(&found, &with_old_alpha(run_embedded(&stream, Otsu, &image, &mut rng)?))?;
    for (step, expected) in [
        ("threshold:128", raster("u8x2", "0 100  255 255")),
        ("lut:255/0", raster("u8x2", "245 100  55 255")),
        ("lut:255/0,type=u16", raster("u16x2", "245 25700  55 65535")),
    ] {
        let (step, source) = (StraightAlpha(step.parse::<Step>()?), raster("u8x2", "10 100  200 255"));
        ensure_same(&run_embedded(&stream, step, &source, &mut rng)?, &expected)?;
    }
    let found = run_embedded(&stream, StraightAlpha(Clahe::default()), &image, &mut rng)?;
    ensure_same(&found, &with_old_alpha(stats::clahe(&image, 40.0, 8.into())))
}

fn a_pipeline_equals_its_steps_and_replays() -> Result<()> {
    let (stream, mut rng) = (Target::Named.stream()?, Rng::with_seed(1));
    let sources = [dull(u8::FORMAT, 400, 200, &mut rng), noise(u8::FORMAT, 400, 200)];
    let builder = Pipeline::builder(sources[0].layout).then(Equalize)?.then(Clahe::new(2.0, 3)?)?;
    let pipeline = builder.then(Threshold::new(99.0)?)?.then(Convert(Sample::F32))?.build(stream.device());
    let pipeline = pipeline.replay(Replay::Always);
    assert_eq!(pipeline.passes(), 2);
    for source in sources.iter().cycle().take(3) {
        let before = stats::clahe(&stats::equalize(source), 2.0, 3.into());
        let is_above = |x, y, c| real::nearest(Sample::F32, (before.bits(x, y, c) > 99).into());
        let found = Raster::download(&stream, &pipeline.apply(&stream, &source.upload(&stream)?)?)?;
        ensure_same(&found, &Raster::from_fn(f32::FORMAT, 400, 200, is_above))?;
    }
    assert_eq!(pipeline.replays(), 3);

    // The histogram must be that of an earlier stage's result.
    let after_stage = Pipeline::builder(sources[0].layout).then(Threshold::new(99.0)?)?.then(Equalize)?;
    assert_eq!(after_stage.build(stream.device()).passes(), 2);
    Ok(())
}

fn bad_input_is_refused() -> Result<()> {
    let steps = [
        ("clahe:-1", "cannot be -1"),
        ("clahe:nan", "cannot be NaN"),
        ("clahe,grid=0x8", "0x8"),
        ("clahe,grid=2000", "1024"),
        ("threshold:nan", "NaN"),
        ("threshold:high", "or otsu"),
        ("threshold", "after a colon"),
        ("equalize:2", "takes no value"),
    ];
    steps.into_iter().try_for_each(|(step, phrase)| ensure_refused(step.parse::<Step>(), &[phrase]))?;

    let stream = Target::Named.stream()?;
    let [floats, words] = [f32::FORMAT, u16::FORMAT].map(|format| noise(format, 4, 4).upload(&stream));
    ensure_refused(Equalize.apply(&stream, &floats?), &["f32x1", "convert:u8"])?;
    ensure_refused(Clahe::new(2.0, 1000)?.apply(&stream, &words?), &["1000x1000", "coarser"])
}
