//! The 2D filter and the Laplacian equal their definitions.

use std::fmt;

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Apply, Border, Format, Pixel, Sample};
use gpuimg_filters::{Filter2d, Laplacian, Step, Window};
use gpuimg_reference::{Raster, stencil};
use libtest_mimic::Trial;

use super::{cases, largest_value, random_size, trials_of, with_finite_constant};
use crate::support::{
    Target, ensure_near, ensure_same, finite_noise, for_each_case, needs, raster, run_embedded, trials,
};

#[derive(Clone, Copy, Debug, Hash)]
enum Kind {
    /// A tap at every place.
    Full(usize, usize),
    /// The same, with results of this type.
    Converting(usize, usize, Sample),
    /// A few taps, in a new window of up to this side for each case.
    Sparse(usize),
    Laplacian(usize),
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(width, height) => write!(f, "{width}x{height}"),
            Self::Converting(width, height, sample) => write!(f, "{width}x{height}_to_{sample}"),
            Self::Sparse(side) => write!(f, "sparse_{side}"),
            Self::Laplacian(size) => write!(f, "laplacian_{size}"),
        }
    }
}

const VARIANTS: &[(&str, Kind)] = &[
    ("u8x3", Kind::Sparse(90)),
    ("i16x2", Kind::Converting(4, 2, Sample::F16)),
    ("u8x1", Kind::Full(3, 3)),
    ("u8x1", Kind::Full(12, 15)),
    ("u8x3", Kind::Full(5, 5)),
    ("u16x1", Kind::Full(37, 34)),
    ("f32x1", Kind::Sparse(300)),
    ("f16x4", Kind::Converting(1, 6, Sample::U8)),
    ("u8x1", Kind::Laplacian(1)),
    ("u8x1", Kind::Laplacian(7)),
    ("f32x3", Kind::Laplacian(3)),
    ("f32x4", Kind::Full(17, 16)),
];

pub fn trials() -> Vec<Trial> {
    let mut trials =
        trials_of(module_path!(), VARIANTS, 2, &[Kind::Full(5, 5), Kind::Sparse(40)], equals_the_reference);
    trials.extend(trials![
        taps_are_not_mirrored,
        large_laplacians_cancel,
        a_nan_spreads_only_to_the_taps_that_see_it,
        a_large_mean_of_a_flat_image_does_not_drift,
        an_image_may_be_higher_than_a_grid,
    ]);
    trials
}

fn equals_the_reference(target: Target, format: Format, kind: Kind) -> Result<()> {
    let stream = target.stream()?;
    for_each_case((format, kind), cases(), |&(border, size), rng| {
        let border = with_finite_constant(border, format.sample(), rng);
        let (window, taps) = random_taps(kind, rng);
        let (width, height) = size.unwrap_or_else(|| random_size(taps.len() * format.channels(), rng));
        let source = finite_noise(format, width, height, rng);
        let largest = largest_value(format.sample());
        if let Kind::Laplacian(size) = kind {
            let found = run_embedded(&stream, Laplacian::new(size)?.border(border), &source, rng)?;
            let (result, slack) =
                if format.sample() == Sample::U8 { (Sample::I16, 0.0) } else { (Sample::F32, 1e-5) };
            assert_eq!(found.layout.format().sample(), result);
            return ensure_near(&found, slack, |x, y, c| {
                stencil::laplacian_at(&source, size, border, (x, y, c))
            });
        }
        let (delta, gain) = (rng.f32() * largest as f32 / 4.0, taps.iter().map(|tap| tap.abs()).sum::<f32>());
        let mut filter = Filter2d::new(window, &taps)?.delta(delta)?.border(border);
        if let Kind::Converting(.., sample) = kind {
            filter = filter.to(sample);
        }
        let found = run_embedded(&stream, filter, &source, rng)?;
        ensure_near(&found, 1e-6 * largest * f64::from(gain + 1.0), |x, y, c| {
            f64::from(delta) + stencil::products(&source, window, &taps, border, (x, y, c)).sum::<f64>()
        })
    })
}

/// Taps of both signs, most of whose sums do not saturate.
fn random_taps(kind: Kind, rng: &mut Rng) -> (Window, Vec<f32>) {
    let (width, height, count) = match kind {
        Kind::Full(width, height) | Kind::Converting(width, height, _) => (width, height, width * height),
        Kind::Laplacian(size) => (size + 2, size + 2, 0),
        // At least one side is too long to unroll.
        Kind::Sparse(side) if rng.bool() => (rng.usize(10..=side), rng.usize(1..=40), rng.usize(1..60)),
        Kind::Sparse(side) => (rng.usize(1..=40), rng.usize(10..=side), rng.usize(1..60)),
    };
    let tap = |i| if i < count { (rng.f32() * 3.0 - 1.0) / count as f32 } else { 0.0 };
    let mut taps = Vec::from_iter((0..width * height).map(tap));
    rng.shuffle(&mut taps);
    ((width, height).into(), taps)
}

fn taps_are_not_mirrored() -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, raster("u8x1", "0 0 0; 0 2 0; 0 0 0"));
    let step: Step = "filter2d:2/4/6//8/10/12//14/16/18,scale=0.5,delta=1,border=constant".parse()?;
    let found = Raster::download(&stream, &step.apply(&stream, &source.upload(&stream)?)?)?;
    ensure_same(&found, &raster("u8x1", "19 17 15; 13 11 9; 7 5 3"))
}

fn large_laplacians_cancel() -> Result<()> {
    let (stream, rng) = (Target::Named.stream()?, &mut Rng::with_seed(1));
    let flat = Raster::from_fn(u8::FORMAT, 9, 5, |_, _, _| 201);
    for size in [13, Laplacian::MAX_SIZE] {
        ensure_near(&run_embedded(&stream, Laplacian::new(size)?, &flat, rng)?, 0.0, |_, _, _| 0.0)?;
    }
    // A dot of 1 keeps every sum exact.
    let dot = Raster::from_fn(u8::FORMAT, 40, 30, |x, y, _| 200 + u32::from((x, y) == (0, 3)));
    [Border::Replicate, Border::Reflect101, Border::Wrap, Border::constant(200.0)].into_iter().try_for_each(
        |border| {
            let found = run_embedded(&stream, Laplacian::new(13)?.border(border), &dot, rng)?;
            ensure_near(&found, 0.0, |x, y, c| stencil::laplacian_at(&dot, 13, border, (x, y, c)))
        },
    )
}

fn a_nan_spreads_only_to_the_taps_that_see_it() -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case("nan", [f32::NAN, f32::INFINITY], |value, rng| {
        let (window, taps) = random_taps(Kind::Sparse(20), rng);
        let source =
            Raster::from_fn(
                f32::FORMAT,
                140,
                50,
                |x, y, _| if (x, y) == (126, 30) { value.to_bits() } else { 0 },
            );
        let found = run_embedded(&stream, Filter2d::new(window, &taps)?.border(Border::Wrap), &source, rng)?;
        ensure_near(&found, 0.0, |x, y, c| {
            stencil::products(&source, window, &taps, Border::Wrap, (x, y, c)).sum()
        })
    })
}

fn a_large_mean_of_a_flat_image_does_not_drift() -> Result<()> {
    const SIDE: usize = 301;
    let (stream, source) = (Target::Named.stream()?, raster("u16x1", "65001 65001; 65001 65001"));
    let filter = Filter2d::new(SIDE, &vec![1.0 / (SIDE * SIDE) as f32; SIDE * SIDE])?;
    ensure_same(&Raster::download(&stream, &filter.apply(&stream, &source.upload(&stream)?)?)?, &source)
}

fn an_image_may_be_higher_than_a_grid() -> Result<()> {
    const HEIGHT: usize = 2_200_000;
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let rows = |row: [f32; 3]| Raster::from_fn(f32::FORMAT, 3, HEIGHT, |x, _, _| row[x].to_bits());
    let source = rows([1.0, 2.0, 4.0]).upload(&stream)?;
    // The second is not symmetric, and so goes through the tile.
    for taps in [&[-1.0, 0.0, 1.0][..], &[0.0, -1.0, 0.0, 1.0]] {
        let filter = Filter2d::new((taps.len(), 1), taps)?.border(Border::Replicate);
        ensure_same(&Raster::download(&stream, &filter.apply(&stream, &source)?)?, &rows([1.0, 3.0, 2.0]))?;
    }
    Ok(())
}
