//! Crop, pad, flip, transpose and quarter turns copy every bit.

use anyhow::{Context, Result};
use gpuimg_core::{Apply, Border, Format, Image, Pixel, Rect};
use gpuimg_filters::{Crop, Flip, Pad, Rotate, Transpose};
use gpuimg_reference::{Pattern, Raster, reference};
use libtest_mimic::Trial;

use super::{format, step};
use crate::support::{
    BORDERS, Target, ensure_same, finite_value, for_each_case, needs, noise, pick, ragged_width,
    run_embedded, trial, trials, with_constant,
};

/// From a pixel of the result to the source's.
type Origin<'a> = &'a dyn Fn(isize, isize) -> (isize, isize);

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![an_image_may_be_higher_than_a_grid, an_image_may_pass_four_gibibytes];
    for (target, name) in [(Target::Named, "u8x1"), (Target::Named, "f16x3"), (Target::Checking, "u8x3")] {
        let title = format!("pixels_are_copied::{name}{}", target.suffix());
        trials.push(trial::new(module_path!(), title, move || pixels_are_copied(target, format(name))));
    }
    trials.extend(["u8x2", "u8x3", "u8x4", "u16x1", "i16x4", "f32x1", "f32x3", "f32x4"].map(|name| {
        trial::new(module_path!(), format!("other_formats::{name}"), move || {
            needs::gpu().and_then(|_| pixels_are_copied(Target::Named, format(name)))
        })
    }));
    trials
}

fn pixels_are_copied(target: Target, format: Format) -> Result<()> {
    let stream = target.stream()?;
    let rounds = if target == Target::Checking { 1 } else { 3 };
    for_each_case(format, BORDERS.repeat(rounds), |&border, rng| {
        let (width, height) = (ragged_width(rng), pick(rng, &[1, 2, 9, 67]));
        let source = Raster::generate(
            pick(rng, &[Pattern::Noise, Pattern::Noise, Pattern::Extremes]),
            format,
            width,
            height,
            rng,
        );
        let border = with_constant(border, || finite_value(format.sample(), rng));
        let ensure_from = |found: Raster, (width, height), from: Origin<'_>| {
            let expected = Raster::from_fn(format, width, height, |x, y, c| {
                let (x, y) = from(x as isize, y as isize);
                reference::padded(&source, border, x, y, c)
            });
            ensure_same(&found, &expected)
        };

        let (left, top) = (rng.usize(..width), rng.usize(..height));
        let size = (rng.usize(1..=width - left), rng.usize(1..=height - top));
        let found = run_embedded(&stream, Crop::new(Rect::new(left, top, size.0, size.1))?, &source, rng)?;
        ensure_from(found, size, &|x, y| (x + left as isize, y + top as isize)).context("crop")?;

        let [left, top, right, bottom] = [(); 4].map(|()| pick(rng, &[0, 1, 5, 16, 37]));
        let found = run_embedded(&stream, Pad::new(left, top, right, bottom)?.border(border), &source, rng)?;
        let size = (left + width + right, top + height + bottom);
        ensure_from(found, size, &|x, y| (x - left as isize, y - top as isize)).context("pad")?;

        let (right, bottom) = (width as isize - 1, height as isize - 1);
        let (same, turned) = ((width, height), (height, width));
        let moves: [(_, _, Origin<'_>); 7] = [
            ("flip:x", same, &|x, y| (right - x, y)),
            ("flip:y", same, &|x, y| (x, bottom - y)),
            ("flip:xy", same, &|x, y| (right - x, bottom - y)),
            ("rotate:-540,filter=cubic", same, &|x, y| (right - x, bottom - y)),
            ("transpose", turned, &|x, y| (y, x)),
            ("rotate:90", turned, &|x, y| (right - y, x)),
            ("rotate:630,filter=cubic", turned, &|x, y| (y, bottom - x)),
        ];
        moves.into_iter().try_for_each(|(text, size, from)| {
            ensure_from(run_embedded(&stream, step(text), &source, rng)?, size, from).context(text)
        })
    })
}

fn an_image_may_be_higher_than_a_grid() -> Result<()> {
    // The host would take minutes over the tiles' unused columns.
    needs::gpu()?;
    const HEIGHT: usize = 4_400_000;
    let (stream, source) = (Target::Named.own_stream()?, noise(u8::FORMAT, 3, HEIGHT));
    let lying = Transpose.apply(&stream, &source.upload(&stream)?)?;
    let mirrored = Rotate::new(90.0)?.apply(&stream, &lying)?;
    ensure_same(&Raster::download(&stream, &Flip::Y.apply(&stream, &mirrored)?)?, &source)
}

fn an_image_may_pass_four_gibibytes() -> Result<()> {
    const SIDE: usize = 66_000;
    const PERIOD: usize = 251;
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let memory = stream.device().info().memory.unwrap_or_default();
    if memory < 3 * SIDE * SIDE {
        return Err(needs::Skipped(format!("needs 13 GB, and the GPU has {memory} bytes")).into());
    }
    let period = Raster::from_fn(u8::FORMAT, PERIOD, PERIOD, |x, y, _| ((x + y) % PERIOD) as u32);
    let tile = Pad::new(0, 0, SIDE - PERIOD, SIDE - PERIOD)?.border(Border::Wrap);
    let mut first = tile.apply(&stream, &period.upload(&stream)?)?;
    let ensure_corners = |image: &Image, value: &dyn Fn(usize, usize) -> usize| {
        [(0, 0), (SIDE - 70, 0), (0, SIDE - 70), (SIDE - 70, SIDE - 70)].into_iter().try_for_each(
            |(left, top)| {
                let expected =
                    Raster::from_fn(u8::FORMAT, 70, 70, |x, y, _| (value(left + x, top + y) % PERIOD) as u32);
                ensure_same(
                    &Raster::download(&stream, image.region(Rect::new(left, top, 70, 70))?)?,
                    &expected,
                )
            },
        )
    };

    let flipped = Flip::Both.apply(&stream, &first)?;
    assert_eq!(flipped.region(Rect::new(0, 0, 1, 1))?.to_bytes(&stream)?, [223]);
    ensure_corners(&flipped, &|x, y| 2 * (SIDE - 1) - x - y)?;
    Rotate::new(90.0)?.apply_into(&stream, &flipped, &mut first)?;
    ensure_corners(&first, &|x, y| y + SIDE - 1 - x)
}
