//! Each variant equals the reference for every border and pattern, at random sizes, pitches and offsets.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::{Border, Stream};
use gpuimg_filters::Median;
use gpuimg_reference::{Pattern, Raster, reference};
use libtest_mimic::Trial;

use super::variants::{self, Variant};
use super::{BORDERS, with_random_constant};
use crate::support::{Embedded, Target, for_each_case, needs, pick, trial};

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
            trial::new(module_path!(), name, move || {
                // The host's compiler takes seconds for each large network.
                if target == Target::Named
                    && variant.window.width * variant.window.height > 80
                    && variant.format.channels() > 1
                {
                    needs::gpu()?;
                }
                equals_the_reference(target, variant)
            })
        }
    };
    let others = [Target::Checking, Target::Oldest].map(|target| variants::spread().map(on(target)));
    others.into_iter().flatten().chain(variants::all().map(on(Target::Named))).collect()
}

fn equals_the_reference(target: Target, variant: Variant) -> Result<()> {
    let stream = target.stream()?;
    // Noise twice, since it alone shows nearly every misplaced sample.
    let patterns = Pattern::ALL.into_iter().chain([Pattern::Noise]);
    let random = patterns.flat_map(|pattern| BORDERS.map(|border| (pattern, border, Size::Random)));
    let single_pixel = BORDERS.map(|border| (Pattern::Noise, border, Size::Exactly(1, 1)));
    let blocks_both_ways = (Pattern::Noise, Border::Reflect101, blocks_both_ways(variant));
    let cases = single_pixel.into_iter().chain(random).chain([blocks_both_ways]);

    for_each_case((variant, target.suffix()), cases, |&(pattern, border, size), rng| {
        let (width, height) = match size {
            Size::Exactly(width, height) => (width, height),
            Size::Random => random_size(variant, rng),
        };
        let source = Raster::generate(pattern, variant.format, width, height, rng);
        let border = with_random_constant(border, variant.format.sample(), rng);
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
