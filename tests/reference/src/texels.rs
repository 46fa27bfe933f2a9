//! A texture's values on the host, and plain reductions of them.

use gpuimg_core::{Rect, Sample};

use crate::Raster;

/// Red, green, blue and alpha for each pixel. A normalised format keeps its integers, so that sums are exact.
pub struct Texels {
    /// The number of columns.
    pub width: usize,
    /// Row by row.
    pub values: Vec<[f64; 4]>,
    /// The number that stands for 1.0 in each channel.
    pub full_scale: [f64; 4],
}

impl Texels {
    /// All of the picture.
    pub fn whole(&self) -> Rect {
        Rect::new(0, 0, self.width, self.values.len() / self.width)
    }

    /// The sum of each channel over `region`.
    pub fn sum(&self, region: Rect) -> [f64; 4] {
        std::array::from_fn(|channel| self.total(region, channel) / self.full_scale[channel])
    }

    /// The mean of each channel over `region`.
    pub fn mean(&self, region: Rect) -> [f64; 4] {
        let pixels = (region.width * region.height) as f64;
        std::array::from_fn(|channel| self.total(region, channel) / (pixels * self.full_scale[channel]))
    }

    /// Each channel over `region`, folded by `f64::min` or `f64::max`.
    pub fn extreme(&self, region: Rect, pick: fn(f64, f64) -> f64) -> [f64; 4] {
        std::array::from_fn(|channel| {
            self.channel(region, channel).fold(f64::NAN, pick) / self.full_scale[channel]
        })
    }

    /// The largest magnitude in each channel, which the error of single-precision sums is relative to.
    pub fn magnitude(&self) -> [f64; 4] {
        self.extreme(self.whole(), |a, b| a.abs().max(b.abs()))
    }

    fn total(&self, region: Rect, channel: usize) -> f64 {
        let values = || self.channel(region, channel);
        match values().all(|value| value.fract() == 0.0 && value.abs() <= u32::MAX.into()) {
            true => values().map(|value| value as i128).sum::<i128>() as f64,
            false => values().sum(),
        }
    }

    fn channel(&self, region: Rect, channel: usize) -> impl Iterator<Item = f64> {
        let rows = self.values.chunks(self.width).skip(region.y).take(region.height);
        rows.flat_map(move |row| &row[region.x..][..region.width]).map(move |pixel| pixel[channel])
    }
}

/// The mean over `region` of a normalised or floating-point texture that holds `raster`.
pub fn mean_of_raster(raster: &Raster, region: Rect) -> [f64; 4] {
    let format = raster.layout.format();
    // A signed normalised format has two codes for -1.
    let least = if format.sample() == Sample::I16 { -1.0 } else { f64::NEG_INFINITY };
    let mut mean = [0.0, 0.0, 0.0, 1.0];
    for (channel, mean) in mean.iter_mut().enumerate().take(format.channels()) {
        let row =
            |y| (region.x..region.x + region.width).map(move |x| raster.fraction(x, y, channel).max(least));
        let sum: f64 = (region.y..region.y + region.height).flat_map(row).sum();
        *mean = sum / (region.width * region.height) as f64;
    }
    mean
}

/// The tiles of a grid of `columns` by `rows` over `region`, row by row.
pub fn grid(region: Rect, columns: usize, rows: usize) -> Vec<Rect> {
    let edges = |length: usize, count: usize| Vec::from_iter((0..=count).map(|index| index * length / count));
    between(region, edges(region.width, columns), edges(region.height, rows))
}

/// The tiles of `width` by `height` over `region`, row by row.
pub fn tiles(region: Rect, width: usize, height: usize) -> Vec<Rect> {
    let edges = |length: usize, side: usize| Vec::from_iter((0..length).step_by(side).chain([length]));
    between(region, edges(region.width, width), edges(region.height, height))
}

fn between(region: Rect, xs: Vec<usize>, ys: Vec<usize>) -> Vec<Rect> {
    let tile =
        |x: &[usize], y: &[usize]| Rect::new(region.x + x[0], region.y + y[0], x[1] - x[0], y[1] - y[0]);
    ys.windows(2).flat_map(|y| xs.windows(2).map(move |x| tile(x, y))).collect()
}
