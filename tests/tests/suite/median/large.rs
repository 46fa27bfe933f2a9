//! Sizes past the limits of a grid and of 32 bits, and whole pictures on both devices.

use anyhow::{Context, Result};
use gpuimg_core::{Border, Image, Pixel, Rect};
use gpuimg_filters::Median;
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use super::{ensure_equals_reference, filtered, variants};
use crate::support::{Target, ensure_same, needs, noise, trial, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![an_image_may_be_higher_than_a_grid, an_image_may_pass_four_gibibytes];
    trials.extend(variants::spread().map(|variant| {
        trial::new(module_path!(), format!("the_gpu_equals_the_host::{variant}"), move || {
            needs::gpu()?;
            let source = noise(variant.format, 1283, 131);
            let on = |target: Target| filtered(&target.stream()?, &source, variant.window, Border::Reflect);
            ensure_same(&on(Target::Named)?, &on(Target::Host)?)
        })
    }));
    trials
}

fn an_image_may_be_higher_than_a_grid() -> Result<()> {
    needs::gpu()?;
    let (stream, source) = (Target::Named.own_stream()?, noise(f32::FORMAT, 3, 2_200_000));
    ensure_equals_reference(&stream, &source, 3, Border::Replicate)
}

fn an_image_may_pass_four_gibibytes() -> Result<()> {
    const SIDE: usize = 66_000;
    const PATCH: usize = 48;
    const BACKGROUND: u8 = 100;
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let memory = stream.device().info().memory.unwrap_or_default();
    if memory < 3 * SIDE * SIDE {
        return Err(needs::Skipped(format!("needs 13 GB, and the GPU has {memory} bytes")).into());
    }

    let mut first = Image::<u8>::new(&stream, SIDE, SIDE)?;
    stream.fill(&mut first, BACKGROUND)?;
    let (pitch, last) = (first.layout().pitch(), SIDE - PATCH);
    let across =
        |offset: usize| ((offset % pitch).saturating_sub(PATCH / 2).min(last), offset / pitch - PATCH / 2);
    let patches = [(0, 0), across(1 << 31), across(1 << 32), (0, last), (last, last)];
    let patch = noise(u8::FORMAT, PATCH, PATCH);
    for (x, y) in patches {
        stream.upload(&patch.bytes, first.region_mut(Rect::new(x, y, PATCH, PATCH))?)?;
    }
    let mut second = Image::new(&stream, SIDE, SIDE)?;
    stream.copy(&first, &mut second)?;
    // With the background as the border, a patch has the same surroundings wherever it lies.
    let border = Border::constant(BACKGROUND.into());
    Median::new(3)?.border(border).apply_into(&stream, &second, &mut first)?;

    let ensure_at = |(x, y), expected: &Raster| {
        let found = Raster::download(&stream, first.region(Rect::new(x, y, PATCH, PATCH))?.into_dynamic())?;
        ensure_same(&found, expected).with_context(|| format!("in the region at ({x}, {y})"))
    };
    let filtered_patch = reference::median(&patch, 3.into(), border);
    patches.into_iter().try_for_each(|corner| ensure_at(corner, &filtered_patch))?;
    let background = Raster::from_fn(u8::FORMAT, PATCH, PATCH, |_, _, _| BACKGROUND.into());
    [(last, 0), (SIDE / 2, last)].into_iter().try_for_each(|corner| ensure_at(corner, &background))
}
