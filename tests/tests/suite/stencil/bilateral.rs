//! The bilateral filter equals its definition.

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Border, Format, Pixel};
use gpuimg_filters::{Bilateral, StraightAlpha};
use gpuimg_reference::{Raster, stencil};
use libtest_mimic::Trial;

use super::{cases, largest_value, random_size, trials_of, with_finite_constant};
use crate::support::{Target, ensure_near, ensure_same, finite_noise, for_each_case, run_embedded, trials};

/// Formats and diameters.
const VARIANTS: &[(&str, usize)] =
    &[("u8x3", 9), ("u8x1", 5), ("i16x2", 2), ("f32x1", 15), ("u16x1", 35), ("f16x4", 7)];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of(module_path!(), VARIANTS, 1, &[9], equals_the_reference);
    trials.extend(trials![
        a_tiny_sigma_changes_nothing,
        a_nan_spreads_over_its_disc_and_no_further,
        straight_alpha_weights_the_colours,
    ]);
    trials
}

fn equals_the_reference(target: Target, format: Format, diameter: usize) -> Result<()> {
    let (stream, largest) = (target.stream()?, largest_value(format.sample()));
    for_each_case((format, diameter), cases(), |&(border, size), rng| {
        let border = with_finite_constant(border, format.sample(), rng);
        let taps = 4 * (diameter * format.channels()).pow(2);
        let (width, height) = size.unwrap_or_else(|| random_size(taps, rng));
        let source = finite_noise(format, width, height, rng);
        let sigmas = [largest * (0.02 + rng.f64()), diameter as f64 * (0.1 + rng.f64())];
        let found = run_embedded(
            &stream,
            Bilateral::new(diameter, sigmas[0], sigmas[1])?.border(border),
            &source,
            rng,
        )?;
        ensure_near(&found, 2e-6 * largest, |x, y, c| {
            stencil::bilateral_at(&source, diameter / 2, sigmas, border, (x, y, c))
        })
    })
}

fn a_tiny_sigma_changes_nothing() -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case("tiny", [(1e-300, 3.0), (1.0, 1e-300)], |&(color, space), rng| {
        let source = finite_noise(f32::FORMAT, 31, 9, rng);
        ensure_same(&run_embedded(&stream, Bilateral::new(9, color, space)?, &source, rng)?, &source)
    })
}

fn a_nan_spreads_over_its_disc_and_no_further() -> Result<()> {
    let image = |radius: usize| {
        let is_near =
            move |x: usize, y: usize| x.abs_diff(20).pow(2) + y.abs_diff(12).pow(2) <= radius.pow(2);
        Raster::from_fn(f32::FORMAT, 40, 25, |x, y, _| if is_near(x, y) { f32::NAN } else { 0.3 }.to_bits())
    };
    let (stream, expected) = (Target::Named.stream()?, image(5));
    let found = run_embedded(&stream, Bilateral::new(11, 0.1, 3.0)?, &image(0), &mut Rng::with_seed(1))?;
    ensure_near(&found, 0.0, |x, y, c| expected.value(x, y, c))
}

fn straight_alpha_weights_the_colours() -> Result<()> {
    let (stream, mut rng, sigmas) = (Target::Named.stream()?, Rng::with_seed(1), [90.0, 2.0]);
    let source = finite_noise(<[u8; 2]>::FORMAT, 45, 12, &mut rng);
    let premultiplied = Raster::from_fn(<[f32; 2]>::FORMAT, 45, 12, |x, y, c| {
        ((source.value(x, y, c) * if c == 0 { source.fraction(x, y, 1) } else { 1.0 }) as f32).to_bits()
    });
    let found =
        run_embedded(&stream, StraightAlpha(Bilateral::new(7, sigmas[0], sigmas[1])?), &source, &mut rng)?;
    ensure_near(&found, 1e-2, |x, y, c| {
        let mean = |c| stencil::bilateral_at(&premultiplied, 3, sigmas, Border::Reflect101, (x, y, c));
        if c == 0 { 255.0 * mean(0) / mean(1) } else { mean(1) }
    })
}
