//! The definitions that operations must equal, written as plainly as possible.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use gpuimg_core::{Border, Sample, f16};
use gpuimg_filters::Window;

use crate::Raster;

/// The sample at (x, y), which may lie any distance outside the image.
pub fn padded(image: &Raster, border: Border, x: isize, y: isize, channel: usize) -> u32 {
    let layout = image.layout;
    match (fold(x, layout.width(), border), fold(y, layout.height(), border), border) {
        (Some(x), Some(y), _) => image.bits(x, y, channel),
        (.., Border::Constant(values)) => {
            layout.format().sample().encode(values[channel]).expect("a constant that fits")
        }
        _ => unreachable!("only a constant border has no pixel"),
    }
}

/// Walks a coordinate back into the image, one reflection or wrap at a time.
pub(crate) fn fold(mut i: isize, size: usize, border: Border) -> Option<usize> {
    let last = size as isize - 1;
    while i < 0 || i > last {
        i = match border {
            Border::Constant(_) => return None,
            Border::Replicate => i.clamp(0, last),
            Border::Wrap => i.rem_euclid(size as isize),
            Border::Reflect if i < 0 => -1 - i,
            Border::Reflect => 2 * last + 1 - i,
            Border::Reflect101 if last == 0 => 0,
            Border::Reflect101 if i < 0 => -i,
            Border::Reflect101 => 2 * last - i,
        };
    }
    Some(i as usize)
}

/// The order of samples: by value, with -0 below +0, then positive NaNs, then negative NaNs.
pub fn compare(sample: Sample, a: u32, b: u32) -> Ordering {
    let is_negative_nan = |value: f32| value.is_nan() && value.is_sign_negative();
    match sample {
        Sample::U8 | Sample::U16 => a.cmp(&b),
        Sample::I16 => (a as i16).cmp(&(b as i16)),
        Sample::F16 => {
            let (a, b) = (f16::from_bits(a as u16), f16::from_bits(b as u16));
            is_negative_nan(a.to_f32()).cmp(&is_negative_nan(b.to_f32())).then(a.total_cmp(&b))
        }
        Sample::F32 => {
            let (a, b) = (f32::from_bits(a), f32::from_bits(b));
            is_negative_nan(a).cmp(&is_negative_nan(b)).then(a.total_cmp(&b))
        }
    }
}

/// The coordinates of a window along one axis.
fn span(centre: usize, side: usize) -> impl Iterator<Item = isize> {
    (0..side as isize).map(move |i| centre as isize + i - side as isize / 2)
}

/// The sample of 0-based `rank` in the window about (x, y).
pub fn rank_at(
    image: &Raster,
    window: Window,
    rank: usize,
    border: Border,
    (x, y, channel): (usize, usize, usize),
) -> u32 {
    let row = |y| span(x, window.width).map(move |x| padded(image, border, x, y, channel));
    let mut samples: Vec<u32> = span(y, window.height).flat_map(row).collect();
    *samples.select_nth_unstable_by(rank, |&a, &b| compare(image.layout.format().sample(), a, b)).1
}

/// As [`rank_at`], for a window far larger than the image: each pixel is taken once, with how often it occurs.
pub fn rank_by_counts_at(
    image: &Raster,
    window: Window,
    rank: usize,
    border: Border,
    (x, y, channel): (usize, usize, usize),
) -> u32 {
    let occurrences = |centre, side, size| {
        let mut counts = BTreeMap::new();
        span(centre, side).for_each(|i| {
            *counts.entry(fold(i, size, border).map_or(-1, |i| i as isize)).or_insert(0_usize) += 1
        });
        counts
    };
    let (columns, rows) = (
        occurrences(x, window.width, image.layout.width()),
        occurrences(y, window.height, image.layout.height()),
    );
    let row = |(&y, &down)| {
        columns.iter().map(move |(&x, &across)| (padded(image, border, x, y, channel), across * down))
    };
    let mut samples: Vec<(u32, usize)> = rows.iter().flat_map(row).collect();
    samples.sort_unstable_by(|a, b| compare(image.layout.format().sample(), a.0, b.0));
    let mut seen = 0;
    let reaches_rank = |(_, count): &(u32, usize)| {
        seen += count;
        seen > rank
    };
    samples.into_iter().find(reaches_rank).expect("a rank within the window").0
}

/// The median of the window about one sample.
pub fn median_at(image: &Raster, window: Window, border: Border, at: (usize, usize, usize)) -> u32 {
    rank_at(image, window, window.width * window.height / 2, border, at)
}

/// The median filter.
pub fn median(image: &Raster, window: Window, border: Border) -> Raster {
    rank(image, window, window.width * window.height / 2, border)
}

/// The filter that takes one rank of each window.
pub fn rank(image: &Raster, window: Window, rank: usize, border: Border) -> Raster {
    let layout = image.layout;
    Raster::from_fn(layout.format(), layout.width(), layout.height(), |x, y, channel| {
        rank_at(image, window, rank, border, (x, y, channel))
    })
}
