//! The box blur and morphology, by their definitions.

use std::cmp::Ordering;
use std::ops::Range;

use gpuimg_core::{Border, Sample};
use gpuimg_filters::{Element, Window};

use crate::{Raster, real, reference};

/// The pixels that the windows about `centres` cover along an axis of `size`; `None` where there is none.
fn covered(centres: Range<usize>, side: usize, size: usize, border: Option<Border>) -> Vec<Option<usize>> {
    let border = border.unwrap_or(Border::constant(0.0));
    (centres.start..centres.end + side - 1)
        .map(|i| reference::fold(i as isize - side as isize / 2, size, border))
        .collect()
}

/// The sample in a column and a row from [`covered`], or `None` outside an image with no border.
fn sample(
    image: &Raster,
    border: Option<Border>,
    x: Option<usize>,
    y: Option<usize>,
    channel: usize,
) -> Option<f64> {
    match x.zip(y) {
        Some((x, y)) => Some(image.value(x, y, channel)),
        None => border.map(|constant| real::padded(image, constant, -1, -1, channel)),
    }
}

/// The samples under the places of the window about (x, y) that `is_set`.
fn under(
    image: &Raster,
    window: Window,
    border: Option<Border>,
    (x, y, channel): (usize, usize, usize),
    is_set: impl Fn(usize, usize) -> bool,
) -> impl Iterator<Item = f64> {
    let columns = covered(x..x + 1, window.width, image.layout.width(), border);
    let rows = covered(y..y + 1, window.height, image.layout.height(), border);
    let set = places(window).filter(move |&(column, row)| is_set(column, row));
    set.flat_map(move |(column, row)| sample(image, border, columns[column], rows[row], channel))
}

fn places(window: Window) -> impl Iterator<Item = (usize, usize)> {
    (0..window.height).flat_map(move |row| (0..window.width).map(move |column| (column, row)))
}

/// Each window's rows combined, and then those results: a function of (x, y, channel).
fn by_rows(
    image: &Raster,
    window: Window,
    border: Option<Border>,
    combine: impl Fn(f64, f64) -> f64,
) -> impl Fn(usize, usize, usize) -> f64 {
    let (width, height) = (image.layout.width(), image.layout.height());
    let columns = covered(0..width, window.width, width, border);
    let row = |y, channel| {
        let padded = Vec::from_iter(columns.iter().map(|&x| sample(image, border, x, y, channel)));
        Vec::from_iter(padded.windows(window.width).map(|row| row.iter().flatten().copied().reduce(&combine)))
    };
    let plane = |channel| Vec::from_iter((0..height).map(Some).chain([None]).map(|y| row(y, channel)));
    let rows = covered(0..height, window.height, height, border);
    let planes = Vec::from_iter((0..image.layout.format().channels()).map(plane));
    move |x, y, channel| {
        rows[y..][..window.height]
            .iter()
            .flat_map(|y| planes[channel][y.unwrap_or(height)][x])
            .reduce(&combine)
            .expect("the anchor")
    }
}

/// The mean of the window about one sample.
pub fn mean_at(image: &Raster, window: Window, border: Border, at: (usize, usize, usize)) -> f64 {
    under(image, window, Some(border), at, |_, _| true).sum::<f64>() / (window.width * window.height) as f64
}

/// [`mean_at`] for every sample.
pub fn means(image: &Raster, window: Window, border: Border) -> impl Fn(usize, usize, usize) -> f64 {
    let sum = by_rows(image, window, Some(border), |a, b| a + b);
    move |x, y, channel| sum(x, y, channel) / (window.width * window.height) as f64
}

/// `mean` as integers round it, with halves going up. Floats keep it.
pub fn halves_up(sample: Sample, mean: f64) -> f64 {
    if matches!(sample, Sample::F16 | Sample::F32) { mean } else { (mean + 0.5).floor() }
}

/// Erosion or dilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    /// Erosion.
    Least,
    /// Dilation.
    Greatest,
}

impl Extreme {
    /// The result for one sample. A window with nothing in it gives an infinity.
    pub fn at(
        self,
        image: &Raster,
        element: &Element,
        border: Option<Border>,
        at: (usize, usize, usize),
    ) -> f64 {
        let found = under(image, element.window(), border, at, |x, y| element.contains(x, y))
            .reduce(|a, b| self.of(a, b));
        found.unwrap_or(if self == Self::Least { f64::INFINITY } else { f64::NEG_INFINITY })
    }

    /// The results for a whole image. Each NaN in it is the same one.
    pub fn of_image(self, image: &Raster, element: &Element, border: Option<Border>) -> Raster {
        let (layout, window) = (image.layout, element.window());
        let raster = |value: &dyn Fn(usize, usize, usize) -> f64| {
            Raster::from_fn(layout.format(), layout.width(), layout.height(), |x, y, channel| {
                with_one_nan(layout.format().sample(), value(x, y, channel))
            })
        };
        if !places(window).all(|(column, row)| element.contains(column, row)) {
            return raster(&|x, y, channel| self.at(image, element, border, (x, y, channel)));
        }
        raster(&by_rows(image, window, border, |a, b| self.of(a, b)))
    }

    fn of(self, a: f64, b: f64) -> f64 {
        let order = a.is_nan().cmp(&b.is_nan()).then(a.total_cmp(&b));
        if (order == Ordering::Less) == (self == Self::Least) { a } else { b }
    }
}

/// The bits nearest `value`, which are the same for every NaN.
pub fn with_one_nan(sample: Sample, value: f64) -> u32 {
    real::nearest(sample, if value.is_nan() { f64::NAN } else { value })
}
