//! Statistics and contrast operations, a sample at a time.

use gpuimg_core::{Border, Layout, Rect};
use gpuimg_filters::{Extreme, Extremes, Moments, Window};

use crate::{Raster, real, reference};

fn channels(image: &Raster) -> std::ops::Range<usize> {
    0..image.layout.format().channels()
}

fn whole(layout: Layout) -> Rect {
    Rect::new(0, 0, layout.width(), layout.height())
}

/// In row order.
fn places(rect: Rect) -> impl Iterator<Item = (usize, usize)> {
    (rect.y..rect.y + rect.height).flat_map(move |y| (rect.x..rect.x + rect.width).map(move |x| (x, y)))
}

fn values(image: &Raster, rect: Rect, channel: usize) -> impl Iterator<Item = f64> {
    places(rect).map(move |(x, y)| image.value(x, y, channel))
}

/// With each addition's rounding error carried along.
fn careful_sum(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, lost) = values.fold((0.0, 0.0), |(sum, lost): (f64, f64), value| {
        let next = sum + value;
        let taken = next - sum;
        (next, lost + ((sum - (next - taken)) + (value - taken)))
    });
    if sum.is_finite() { sum + lost } else { sum }
}

/// Of each channel, in two passes.
pub fn moments(image: &Raster) -> Vec<Moments> {
    let all = whole(image.layout);
    let count = (all.width * all.height) as f64;
    let of_channel = |channel| {
        let sum = careful_sum(values(image, all, channel));
        let mean = sum / count;
        let squares = careful_sum(values(image, all, channel).map(|value| (value - mean).powi(2)));
        Moments { sum, mean, std: (squares / count).sqrt() }
    };
    channels(image).map(of_channel).collect()
}

/// Of each channel.
pub fn extremes(image: &Raster) -> Vec<Extremes> {
    let best = |channel, beats: fn(&f64, &f64) -> bool| {
        let samples = places(whole(image.layout)).map(|(x, y)| Extreme {
            value: image.value(x, y, channel),
            x: x as u32,
            y: y as u32,
        });
        samples
            .filter(|sample| !sample.value.is_nan())
            .reduce(|best, next| if beats(&next.value, &best.value) { next } else { best })
            .unwrap_or(Extreme { value: f64::NAN, x: 0, y: 0 })
    };
    channels(image)
        .map(|channel| Extremes { min: best(channel, f64::lt), max: best(channel, f64::gt) })
        .collect()
}

/// By row, column and channel.
pub fn tile_means(image: &Raster, tile: Window) -> Vec<f64> {
    let (width, height) = (image.layout.width(), image.layout.height());
    let grid = Rect::new(0, 0, width.div_ceil(tile.width), height.div_ceil(tile.height));
    let means = places(grid).flat_map(|(column, row)| {
        let (x, y) = (column * tile.width, row * tile.height);
        let rect = Rect::new(x, y, tile.width.min(width - x), tile.height.min(height - y));
        channels(image).map(move |c| careful_sum(values(image, rect, c)) / (rect.width * rect.height) as f64)
    });
    means.collect()
}

/// By channel and bin.
pub fn histogram(image: &Raster, bins: usize, low: f64, high: f64, includes_high: bool) -> Vec<u64> {
    let mut counts = vec![0; channels(image).len() * bins];
    // The products are exact.
    let starts = Vec::from_iter((0..bins).map(|bin| low * (bins - bin) as f64 + high * bin as f64));
    for channel in channels(image) {
        for value in values(image, whole(image.layout), channel) {
            if (low..high).contains(&value) || (includes_high && value == high) {
                counts[channel * bins + starts.partition_point(|&start| start <= value * bins as f64) - 1] +=
                    1;
            }
        }
    }
    counts
}

/// By row, column and channel, after a row and a column of zeros.
pub fn integral(image: &Raster) -> Vec<f64> {
    let (width, count) = (image.layout.width(), channels(image).len());
    let line = (width + 1) * count;
    let mut sums = vec![0.0; line * (image.layout.height() + 1)];
    for (y, channel) in (0..image.layout.height()).flat_map(|y| channels(image).map(move |c| (y, c))) {
        let mut along = 0.0;
        for x in 0..width {
            along += image.value(x, y, channel);
            let above = y * line + (x + 1) * count + channel;
            sums[above + line] = sums[above] + along;
        }
    }
    sums
}

fn top_level(image: &Raster) -> usize {
    image.layout.format().sample().full_scale() as usize
}

/// The count of each level in `rect`, where the image is reflected past its edges.
fn level_counts(image: &Raster, rect: Rect, channel: usize) -> Vec<u64> {
    let mut counts = vec![0; top_level(image) + 1];
    for (x, y) in places(rect) {
        counts[reference::padded(image, Border::Reflect101, x as isize, y as isize, channel) as usize] += 1;
    }
    counts
}

/// Takes each channel through the table that `table_of` makes of its counts.
fn through_tables(image: &Raster, table_of: impl Fn(&[u64]) -> Vec<u32>) -> Raster {
    let layout = image.layout;
    let tables = Vec::from_iter(channels(image).map(|c| table_of(&level_counts(image, whole(layout), c))));
    Raster::from_fn(layout.format(), layout.width(), layout.height(), |x, y, c| {
        tables[c][image.bits(x, y, c) as usize]
    })
}

/// The running sums of `counts`, scaled in `f32` so that their total is the top level.
fn spread(counts: &[u64]) -> Vec<u32> {
    let (top, mut sum) = ((counts.len() - 1) as f32, 0);
    let scale = top / counts.iter().sum::<u64>() as f32;
    let entry = |count: &u64| {
        sum += count;
        (sum as f32 * scale).round_ties_even().min(top) as u32
    };
    counts.iter().map(entry).collect()
}

/// Histogram equalization of each channel.
pub fn equalize(image: &Raster) -> Raster {
    through_tables(image, |counts| {
        let mut rest = counts.to_vec();
        rest.iter_mut().filter(|count| **count > 0).take(1).for_each(|darkest| *darkest = 0);
        if rest.iter().any(|&count| count > 0) { spread(&rest) } else { (0..counts.len() as u32).collect() }
    })
}

/// Otsu's threshold of each channel.
pub fn otsu(image: &Raster) -> Raster {
    through_tables(image, |counts| {
        let pixels: i128 = counts.iter().map(|&count| i128::from(count)).sum();
        let moment: i128 = (0..).zip(counts).map(|(level, &count)| level * i128::from(count)).sum();
        let (mut below, mut moment_below, mut best) = (0, 0, (0.0, 0));
        for (level, &count) in (0..).zip(counts) {
            below += i128::from(count);
            moment_below += level * i128::from(count);
            let variance =
                (moment * below - moment_below * pixels).pow(2) as f64 / (below * (pixels - below)) as f64;
            if variance > best.0 {
                best = (variance, level);
            }
        }
        (0..counts.len() as i128)
            .map(|level| if level > best.1 { counts.len() as u32 - 1 } else { 0 })
            .collect()
    })
}

/// CLAHE of each channel.
pub fn clahe(image: &Raster, limit: f64, grid: Window) -> Raster {
    let (format, width, height) = (image.layout.format(), image.layout.width(), image.layout.height());
    let divides = width % grid.width == 0 && height % grid.height == 0;
    let side = |pixels: usize, tiles: usize| {
        (if divides { pixels } else { pixels + tiles - pixels % tiles }) / tiles
    };
    let (tile_width, tile_height, levels) =
        (side(width, grid.width), side(height, grid.height), top_level(image) + 1);
    let most = ((limit * (tile_width * tile_height) as f64 / levels as f64) as u64).max(1);

    let table = |(column, row), channel| {
        let rect = Rect::new(column * tile_width, row * tile_height, tile_width, tile_height);
        let mut counts = level_counts(image, rect, channel);
        if limit > 0.0 {
            let excess = counts.iter().map(|count| count.saturating_sub(most)).sum::<u64>() as usize;
            counts.iter_mut().for_each(|count| *count = most.min(*count) + (excess / levels) as u64);
            let rest = excess % levels;
            counts.iter_mut().step_by(levels / rest.max(1)).take(rest).for_each(|count| *count += 1);
        }
        spread(&counts)
    };
    let tiles = places(Rect::new(0, 0, grid.width, grid.height));
    let tables = Vec::from_iter(tiles.map(|tile| Vec::from_iter(channels(image).map(|c| table(tile, c)))));

    let between = |pixel: usize, side: usize, tiles: usize, value: &dyn Fn(usize) -> f32| {
        let place = pixel as f32 * (1.0 / side as f32) - 0.5;
        let (tile, weight) = (place.floor(), place - place.floor());
        value(tile as usize) * (1.0 - weight) + value(((tile + 1.0) as usize).min(tiles - 1)) * weight
    };
    Raster::from_fn(format, width, height, |x, y, c| {
        let entry = |column: usize, row: usize| {
            tables[row * grid.width + column][c][image.bits(x, y, c) as usize] as f32
        };
        let along = |row| between(x, tile_width, grid.width, &|column: usize| entry(column, row));
        real::nearest(format.sample(), between(y, tile_height, grid.height, &along).into())
    })
}

/// The numbers of each result in turn, for comparing.
pub trait Numbers: Copy {
    /// Its fields, in order.
    fn numbers(self) -> impl IntoIterator<Item = f64>;
}

macro_rules! plain_numbers {
    ($($type:ty),+) => {$(
        impl Numbers for $type {
            fn numbers(self) -> impl IntoIterator<Item = f64> {
                [self as f64]
            }
        }
    )+};
}

plain_numbers!(u32, i32, u64, i64, f64);

impl Numbers for Moments {
    fn numbers(self) -> impl IntoIterator<Item = f64> {
        [self.sum, self.mean, self.std]
    }
}

impl Numbers for Extremes {
    fn numbers(self) -> impl IntoIterator<Item = f64> {
        [self.min, self.max].into_iter().flat_map(|end| [end.value, end.x.into(), end.y.into()])
    }
}

/// The numbers of all `values`.
pub fn numbers(values: &[impl Numbers]) -> Vec<f64> {
    values.iter().flat_map(|value| value.numbers()).collect()
}

/// Describes the first number that is further from the expected one than `slack` of that allows.
pub fn first_difference(found: &[f64], expected: &[f64], slack: impl Fn(f64) -> f64) -> Option<String> {
    if found.len() != expected.len() {
        return Some(format!("there are {} numbers, not {}", found.len(), expected.len()));
    }
    let agree =
        |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan()) || (b.is_finite() && (a - b).abs() <= slack(b));
    let index = found.iter().zip(expected).position(|(&a, &b)| !agree(a, b))?;
    Some(format!("number {index} is {:?}, not {:?}", found[index], expected[index]))
}
