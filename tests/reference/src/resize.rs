//! Resizing as OpenCV and Pillow define it, one output at a time in `f64`.

use std::f64::consts::PI;

use gpuimg_filters::ResizeFilter;

use crate::Raster;

/// One direction of a resize.
#[derive(Clone, Copy, Debug)]
pub struct Direction {
    /// The source's pixels.
    pub pixels: usize,
    /// The source's pixels for each output.
    pub scale: f64,
    /// The centre of the first output, where source pixel i covers i to i + 1.
    pub first_centre: f64,
}

/// A filter, across and down.
#[derive(Clone, Copy, Debug)]
pub struct Resizing(pub ResizeFilter, pub [Direction; 2]);

/// Far less than any distance between two positions, and far more than their rounding errors.
const NUDGE: f64 = 1e-8;

impl Resizing {
    /// From one width and height to another.
    pub fn new(filter: ResizeFilter, from: (usize, usize), to: (usize, usize)) -> Self {
        let direction = |pixels: usize, outputs: usize| {
            let scale = pixels as f64 / outputs as f64;
            Direction { pixels, scale, first_centre: scale / 2.0 }
        };
        Self(filter, [direction(from.0, to.0), direction(from.1, to.1)])
    }

    /// From `source` to another width and height.
    pub fn of(filter: ResizeFilter, source: &Raster, to: (usize, usize)) -> Self {
        Self::new(filter, (source.layout.width(), source.layout.height()), to)
    }

    /// The output at (x, y), from the value of the source at any position.
    pub fn at(&self, x: usize, y: usize, source: impl Fn(usize, usize) -> f64) -> f64 {
        let (columns, rows) = (self.taps(self.1[0], x), self.taps(self.1[1], y));
        let row = |y: usize| columns.iter().map(|&(x, weight)| weight * source(x, y)).sum::<f64>();
        rows.iter().map(|&(y, weight)| weight * row(y)).sum()
    }

    /// The pixels that count for one output, with their weights.
    fn taps(&self, Direction { pixels, scale, first_centre }: Direction, index: usize) -> Vec<(usize, f64)> {
        let centre = (first_centre + index as f64 * scale).min(pixels as f64);
        let (left, stretch) = (centre - scale / 2.0, scale.max(1.0));
        let enlarges = self.1.iter().any(|direction| direction.scale < 1.0);
        let weight = |i: f64| {
            let distance = (i + 0.5 - centre).abs();
            let is_inside = (0.0..pixels as f64).contains(&i);
            match self.0 {
                ResizeFilter::Nearest => f64::from(i == (centre + NUDGE).floor()),
                ResizeFilter::Linear => (1.0 - distance).max(0.0),
                ResizeFilter::Cubic => keys(distance, -0.75),
                ResizeFilter::Area if enlarges => {
                    let first = (left + NUDGE).floor();
                    let second = (1.0 - (first + 1.0 - left) / scale).max(0.0);
                    f64::from(i == first) * (1.0 - second) + f64::from(i == first + 1.0) * second
                }
                _ if !is_inside => 0.0,
                ResizeFilter::Area => ((left + scale).min(i + 1.0) - left.max(i)).max(0.0),
                ResizeFilter::Triangle => (1.0 - distance / stretch).max(0.0),
                ResizeFilter::CatmullRom => keys(distance / stretch, -0.5),
                ResizeFilter::Lanczos if distance >= 3.0 * stretch => 0.0,
                ResizeFilter::Lanczos => sinc(distance / stretch) * sinc(distance / stretch / 3.0),
            }
        };
        let near = (centre - 3.0 * stretch - 1.0) as isize..=(centre + 3.0 * stretch + 1.0) as isize;
        let taps = near.map(|i| (i.clamp(0, pixels as isize - 1) as usize, weight(i as f64)));
        let taps = Vec::from_iter(taps.filter(|(_, weight)| weight.abs() > 1e-12));
        let sum: f64 = taps.iter().map(|(_, weight)| weight).sum();
        taps.into_iter().map(|(i, weight)| (i, weight / sum)).collect()
    }
}

fn keys(x: f64, a: f64) -> f64 {
    match x {
        ..1.0 => (a + 2.0) * x.powi(3) - (a + 3.0) * x.powi(2) + 1.0,
        ..2.0 => a * (x.powi(3) - 5.0 * x.powi(2) + 8.0 * x - 4.0),
        _ => 0.0,
    }
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}
