//! Random taps, images, borders and views, against the reference.

use std::fmt;

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Border, Format, Sample};
use gpuimg_filters::{Gaussian, SeparableFilter, UnsharpMask, Window};
use gpuimg_reference::linear::Taps;
use gpuimg_reference::{Raster, real};
use libtest_mimic::Trial;

use crate::support::{
    BORDERS, Target, ensure_near, finite_noise, finite_value, for_each_case, largest_value, ragged_width,
    run_embedded, trials_of, with_finite_constant,
};

/// The products that the reference may sum for one random size.
const MOST_PRODUCTS: usize = 400_000;
/// The error of sums in `f32`, as a share of the largest that the taps can give.
const PRECISION: f64 = 2e-6;

/// Windows that share their kernels: each side is drawn from its range.
#[derive(Clone, Copy)]
struct Windows {
    widths: (usize, usize),
    heights: (usize, usize),
    result: Option<Sample>,
}

const fn fixed(width: usize, height: usize) -> Windows {
    Windows { widths: (width, width), heights: (height, height), result: None }
}

const TILE: Windows = Windows { widths: (18, 41), heights: (18, 41), result: None };
const LONG: Windows = Windows { widths: (18, 24), heights: (193, 290), result: None };
const LONG_ACROSS: Windows = Windows { widths: (193, 290), heights: (3, 3), result: None };

impl Windows {
    const fn to(self, sample: Sample) -> Self {
        Self { result: Some(sample), ..self }
    }

    fn draw(self, rng: &mut Rng) -> Window {
        let [width, height] = [self.widths, self.heights].map(|(least, most)| rng.usize(least..=most));
        Window { width, height }
    }
}

impl fmt::Display for Windows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.widths.1, self.heights.1)?;
        self.result.map_or(Ok(()), |sample| write!(f, "_to_{sample}"))
    }
}

pub fn trials() -> Vec<Trial> {
    let filters = [
        ("u8x1", TILE),
        ("u16x3", LONG),
        ("u8x3", fixed(5, 5)),
        ("u8x1", fixed(17, 17)),
        ("u16x2", fixed(4, 2).to(Sample::F16)),
        ("i16x1", fixed(9, 1).to(Sample::U8)),
        ("u8x4", fixed(13, 17)),
        ("f32x1", fixed(3, 3)),
        ("f32x4", TILE.to(Sample::I16)),
        ("f16x2", Windows { widths: (4, 4), heights: (18, 192), result: None }),
        ("f32x1", LONG_ACROSS),
        ("u8x1", Windows { widths: (769, 800), ..LONG_ACROSS }),
        ("f32x1", TILE),
    ];
    let masks = [("u8x3", TILE), ("u16x1", fixed(5, 5)), ("i16x2", LONG), ("f32x1", fixed(3, 3))];
    let module = |topic| format!("{}::{topic}", module_path!());
    let everywhere = [fixed(5, 5), fixed(13, 15), TILE];
    let mut trials = trials_of(&module("filter"), &filters, 3, &everywhere, filter_equals_reference);
    trials.extend(trials_of(&module("unsharp"), &masks, 1, &[], mask_equals_reference));
    trials
}

#[derive(Clone, Copy, Debug)]
enum Size {
    OnePixel,
    Random,
    /// With several blocks each way, and some that touch no edge.
    Large,
}

fn cases() -> impl Iterator<Item = (Border, Size)> {
    let small = [Size::OnePixel, Size::Random, Size::Random].map(|size| BORDERS.map(|border| (border, size)));
    small.into_iter().flatten().chain([(Border::Reflect101, Size::Large)])
}

fn image(format: Format, size: Size, window: Window, rng: &mut Rng) -> Raster {
    let (width, height) = match size {
        Size::OnePixel => (1, 1),
        Size::Random => {
            let width = ragged_width(rng).min((MOST_PRODUCTS / (window.width * window.height)).max(9));
            (width, rng.usize(1..=(MOST_PRODUCTS / (width * window.width)).clamp(2, 70)))
        }
        Size::Large if window.width > 128 => (window.width + 100, 70),
        Size::Large if window.height > 128 => (100, window.height + 70),
        Size::Large => (560 / format.channels().min(2), window.height + 34),
    };
    finite_noise(format, width, height, rng)
}

fn filter_equals_reference(target: Target, format: Format, windows: Windows) -> Result<()> {
    let (stream, sample) = (target.stream()?, format.sample());
    let result = windows.result.unwrap_or(sample);
    for_each_case((format, windows.to_string()), cases(), |&(border, size), rng| {
        let window = windows.draw(rng);
        // Most results lie within their type's range, and some saturate.
        let scale = largest_value(result) / largest_value(sample);
        let [across, down] = [(window.width, scale), (window.height, 1.0)].map(|(side, scale)| {
            Vec::from_iter((0..side).map(|_| ((rng.f64() * 4.0 - 0.9) * scale / side as f64) as f32))
        });
        let delta = if rng.bool() { 0.0 } else { finite_value(result, rng) / 4.0 };
        let (source, border) = (image(format, size, window, rng), with_finite_constant(border, sample, rng));
        let filter = SeparableFilter::new(&across, &down)?.delta(delta)?.to(result).border(border);

        let [across, down] = [across, down].map(|taps| taps.into_iter().map(f64::from).collect());
        let taps = Taps { across, down };
        let sums = taps.correlate(&source, border);
        let slack = PRECISION * (taps.gain() * largest_value(sample) + f64::from(delta.abs()));
        let found = run_embedded(&stream, filter, &source, rng)?;
        ensure_near(&found, slack, |x, y, channel| sums(x, y, channel) + f64::from(delta))
    })
}

fn mask_equals_reference(target: Target, format: Format, windows: Windows) -> Result<()> {
    let (stream, sample) = (target.stream()?, format.sample());
    for_each_case(format, cases(), |&(border, size), rng| {
        let window = windows.draw(rng);
        let window = Window { width: window.width | 1, height: window.height | 1 };
        let sigmas = [window.width, window.height].map(|side| side as f64 * (0.1 + rng.f64() / 4.0));
        let (amount, threshold) = (rng.f32() * 2.0 - 0.5, finite_value(sample, rng).abs() / 4.0);
        let (source, border) = (image(format, size, window, rng), with_finite_constant(border, sample, rng));
        let blur = Gaussian::per_axis(sigmas[0], sigmas[1])?.size(window)?.border(border);
        let mask = UnsharpMask::new(blur, amount)?.threshold(threshold)?;

        let blurred = Taps::gaussian(sigmas, window).correlate(&source, border);
        let slack = 2.0 * PRECISION * largest_value(sample);
        let found = run_embedded(&stream, mask, &source, rng)?;
        ensure_near(&found, slack, |x, y, channel| {
            let original = source.value(x, y, channel);
            let detail = original - blurred(x, y, channel);
            // Right at the threshold, either answer will do.
            let is_kept = real::nearest(sample, original) == found.bits(x, y, channel);
            let threshold = f64::from(threshold) + if is_kept { slack } else { -slack };
            if detail.abs() < threshold { original } else { original + f64::from(amount) * detail }
        })
    })
}
