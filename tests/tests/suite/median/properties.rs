//! Each variant equals the reference for every border and pattern, at random sizes, pitches and offsets.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::{Border, Sample, Stream};
use gpuimg_filters::Median;
use gpuimg_tests::{Pattern, Raster, reference};
use libtest_mimic::Trial;

use super::variants::{self, Variant};
use crate::support::{Embedded, Target, for_each_case, pick, trial};

/// The widths of runs, warps and blocks, near whose multiples the ragged ends are.
const WIDTH_STEPS: [usize; 7] = [4, 16, 112, 120, 128, 240, 480];
/// The window samples that the reference may visit for one random size.
const MOST_TAPS: usize = 400_000;

#[derive(Clone, Copy, Debug)]
enum Size {
    Exactly(usize, usize),
    Random,
}

pub fn trials() -> Vec<Trial> {
    let on = |target: Target| {
        move |variant: Variant| {
            let name = format!("{variant}{}", target.suffix());
            trial::new(module_path!(), name, move || equals_the_reference(target, variant))
        }
    };
    let others = [Target::Checking, Target::Oldest].map(|target| variants::spread().map(on(target)));
    others.into_iter().flatten().chain(variants::all().map(on(Target::Named))).collect()
}

fn equals_the_reference(target: Target, variant: Variant) -> Result<()> {
    let stream = target.stream()?;
    let borders =
        [Border::Replicate, Border::Reflect, Border::Reflect101, Border::Wrap, Border::constant(0.0)];
    // Noise twice, since it alone shows nearly every misplaced sample.
    let patterns = Pattern::ALL.into_iter().chain([Pattern::Noise]);
    let random = patterns.flat_map(|pattern| borders.map(|border| (pattern, border, Size::Random)));
    let single_pixel = borders.map(|border| (Pattern::Noise, border, Size::Exactly(1, 1)));
    let blocks_both_ways = (Pattern::Noise, Border::Reflect101, blocks_both_ways(variant));
    let cases = single_pixel.into_iter().chain(random).chain([blocks_both_ways]);

    for_each_case((variant, target.suffix()), cases, |&(pattern, border, size), rng| {
        let (width, height) = match size {
            Size::Exactly(width, height) => (width, height),
            Size::Random => random_size(variant, rng),
        };
        let source = Raster::generate(pattern, variant.format, width, height, rng);
        let border = match border {
            Border::Constant(_) => {
                Border::Constant([(); 4].map(|()| random_value(variant.format.sample(), rng)))
            }
            other => other,
        };
        check(&stream, variant, border, &source, rng)
    })
}

fn check(stream: &Stream, variant: Variant, border: Border, source: &Raster, rng: &mut Rng) -> Result<()> {
    let src = Embedded::holding(stream, source, rng)?;
    let mut dst = Embedded::noise(stream, source.layout, rng)?;
    let (from, to) = (src.placement(), dst.placement());
    let mut run = || {
        Median::new(variant.window)?.border(border).apply_into(stream, src.view(), dst.view_mut())?;
        dst.ensure_holds(stream, &reference::median(source, variant.window, border))?;
        src.ensure_holds(stream, source).context("the source changed")
    };
    run().with_context(|| format!("{border:?} of a {source:?}\nfrom {from:?}\nto {to:?}"))
}

/// Larger than a block both ways, whatever the reference then costs. Small windows have the widest blocks.
fn blocks_both_ways(variant: Variant) -> Size {
    if variant.window.width.max(variant.window.height) <= 7 {
        Size::Exactly(997, 35)
    } else {
        Size::Exactly(139, 35)
    }
}

fn random_size(Variant { format, window }: Variant, rng: &mut Rng) -> (usize, usize) {
    let width = match rng.usize(..4) {
        0 => rng.usize(1..=window.width + 2),
        _ => pick(rng, &WIDTH_STEPS) * rng.usize(1..=2) + pick(rng, &[0, 1, 2, 3, 3, 3, 4, 5, 6]) - 3,
    };
    let most_height = pick(rng, &[3, 18, 40]);
    let affordable = MOST_TAPS / (width * format.channels() * window.width * window.height);
    (width, rng.usize(1..=most_height.min(affordable).max(2)))
}

/// A constant that the type holds: one of its extremes, or any.
fn random_value(sample: Sample, rng: &mut Rng) -> f32 {
    let (any, extremes): (f32, &[f32]) = match sample {
        Sample::U8 => (rng.u8(..).into(), &[0.0, 255.0]),
        Sample::U16 => (rng.u16(..).into(), &[0.0, 65535.0]),
        Sample::I16 => (rng.i16(..).into(), &[-32768.0, -1.0, 32767.0]),
        Sample::F16 | Sample::F32 => {
            (rng.f32() * 8.0 - 4.0, &[-0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN])
        }
    };
    if rng.usize(..3) == 0 { pick(rng, extremes) } else { any }
}
