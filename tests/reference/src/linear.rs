//! Separable filters by their definitions, in `f64`.

use gpuimg_core::Border;
use gpuimg_filters::Window;

use crate::Raster;
use crate::real::padded;

/// The taps of each axis. The weight of a place in the window is the product of its two.
#[derive(Clone, Debug)]
pub struct Taps {
    /// From left to right.
    pub across: Vec<f64>,
    /// From top to bottom.
    pub down: Vec<f64>,
}

impl Taps {
    /// A Gaussian over `window`, whose weights sum to 1.
    pub fn gaussian(sigmas: [f64; 2], window: Window) -> Self {
        let bell = |sigma: f64, side: usize| {
            let height = |i: usize| (-(i as f64 - (side / 2) as f64).powi(2) / (2.0 * sigma * sigma)).exp();
            let sum: f64 = (0..side).map(height).sum();
            (0..side).map(|i| height(i) / sum).collect()
        };
        Self { across: bell(sigmas[0], window.width), down: bell(sigmas[1], window.height) }
    }

    /// The weighted sum of the window about one sample.
    pub fn correlate_at(
        &self,
        image: &Raster,
        border: Border,
        (x, y, channel): (usize, usize, usize),
    ) -> f64 {
        weighted(&self.down, y, |row| self.row_sum(image, border, (x, row, channel)))
    }

    /// As [`Taps::correlate_at`] for every (x, y, channel), with each row of a window summed only once.
    pub fn correlate(&self, image: &Raster, border: Border) -> impl Fn(usize, usize, usize) -> f64 + use<> {
        let (layout, down) = (image.layout, self.down.clone());
        let (channels, top) = (layout.format().channels(), -(down.len() as isize / 2));
        let sums = |row| {
            Vec::from_iter(
                (0..layout.width() * channels)
                    .map(|i| self.row_sum(image, border, (i / channels, row, i % channels))),
            )
        };
        let rows = Vec::from_iter((top..).take(layout.height() + down.len() - 1).map(sums));
        move |x, y, channel| weighted(&down, y, |row| rows[(row - top) as usize][x * channels + channel])
    }

    /// The sum of the weights' magnitudes.
    pub fn gain(&self) -> f64 {
        [&self.across, &self.down].map(|taps| taps.iter().map(|tap| tap.abs()).sum::<f64>()).iter().product()
    }

    fn row_sum(&self, image: &Raster, border: Border, (x, row, channel): (usize, isize, usize)) -> f64 {
        weighted(&self.across, x, |column| padded(image, border, column, row, channel))
    }
}

fn weighted(taps: &[f64], anchor: usize, value: impl Fn(isize) -> f64) -> f64 {
    taps.iter().zip(anchor as isize - taps.len() as isize / 2..).map(|(tap, i)| tap * value(i)).sum()
}
