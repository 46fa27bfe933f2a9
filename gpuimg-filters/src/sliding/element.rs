//! The shapes that morphology works with.

use std::sync::Arc;

use gpuimg_core::{Error, Result};

use super::engine::{LONGEST_SIDE, Stairs, WIDEST_STAIRS};
use crate::Window;

/// A structuring element: the places around a pixel that [`Morphology`](crate::Morphology) looks at.
///
/// Its anchor is at half its width and height, rounded down, so an even one reaches further left and up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    window: Window,
    pub(super) places: Places,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Places {
    /// A union of rectangles with the same anchor, that [can be stairs](Stairs::can_be).
    Rectangles(Arc<[Window]>),
    /// Whether each place is set, row by row.
    Any(Arc<[bool]>),
}

impl Element {
    /// The longest side of a rectangle.
    pub const MAX_RECTANGLE_SIDE: usize = LONGEST_SIDE;
    /// The longest side of a cross, an ellipse or a mask.
    pub const MAX_SIDE: usize = WIDEST_STAIRS;

    /// All of `window`, such as `5` or `(4, 3)`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is from 1 to [`Element::MAX_RECTANGLE_SIDE`].
    pub fn rectangle(window: impl Into<Window>) -> Result<Self> {
        let window = window.into().within(Self::MAX_RECTANGLE_SIDE)?;
        Ok(Self { window, places: Places::Rectangles([window].into()) })
    }

    /// The anchor's row and column in `window`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is from 1 to [`Element::MAX_SIDE`].
    pub fn cross(window: impl Into<Window>) -> Result<Self> {
        let window = window.into().within(Self::MAX_SIDE)?;
        Ok(Self::of_row_widths(window, |distance| if distance == 0 { window.width } else { 1 }))
    }

    /// The filled ellipse that `cv::getStructuringElement` draws in `window`.
    ///
    /// # Errors
    /// As [`Element::cross`].
    pub fn ellipse(window: impl Into<Window>) -> Result<Self> {
        let window = window.into().within(Self::MAX_SIDE)?;
        let [across, down] = [window.width, window.height].map(|side| (side / 2) as f64);
        let scale = 1.0 / (down * down).max(1.0);
        Ok(Self::of_row_widths(window, |distance| {
            let reach = across * ((down * down - (distance * distance) as f64) * scale).sqrt();
            (2 * reach.round_ties_even() as usize + 1).min(window.width)
        }))
    }

    /// The places of `window` that are set in `mask`, which goes row by row.
    ///
    /// # Errors
    /// As [`Element::cross`], and [`Error::Invalid`] unless there is a value for each place and one is set.
    pub fn mask(window: impl Into<Window>, mask: &[bool]) -> Result<Self> {
        let window = window.into().within(Self::MAX_SIDE)?;
        let Window { width, height } = window;
        if mask.len() != width * height {
            return Err(Error::Invalid(format!(
                "a {window} mask cannot have {} values: give {}, row by row",
                mask.len(),
                width * height
            )));
        }
        if !mask.contains(&true) {
            return Err(Error::Invalid(format!("the {window} mask is empty: set at least one place")));
        }
        // Any mask that is a union of rectangles takes their faster ways.
        let row_width = |distance: usize| {
            mask[(height / 2 - distance) * width..][..width].iter().filter(|&&set| set).count()
        };
        let union = Self::of_row_widths(window, row_width);
        let is_same = |(i, &set): (usize, &bool)| union.contains(i % width, i / width) == set;
        Ok(match &union.places {
            Places::Rectangles(rectangles)
                if Stairs::can_be(rectangles) && mask.iter().enumerate().all(is_same) =>
            {
                union
            }
            _ => Self { window, places: Places::Any(mask.into()) },
        })
    }

    /// Its width and height.
    pub fn window(&self) -> Window {
        self.window
    }

    /// Whether it has the place in column `x` and row `y` of its window.
    pub fn contains(&self, x: usize, y: usize) -> bool {
        let Window { width, height } = self.window;
        let spans = |at: usize, outer: usize, side: usize| (at + side / 2).wrapping_sub(outer / 2) < side;
        (x < width && y < height)
            && match &self.places {
                Places::Any(mask) => mask[y * width + x],
                Places::Rectangles(rectangles) => {
                    let widest = rectangles.partition_point(|each| !spans(y, height, each.height));
                    rectangles.get(widest).is_some_and(|each| spans(x, width, each.width))
                }
            }
    }

    /// The element whose rows at each distance from the anchor's have that `width`.
    fn of_row_widths(window: Window, width: impl Fn(usize) -> usize) -> Self {
        let rows = (0..=window.height / 2)
            .map(|distance| Window { width: width(distance), height: (2 * distance + 1).min(window.height) });
        let rows = Vec::from_iter(rows.take_while(|row| row.width > 0));
        let tallest = rows.chunk_by(|a, b| a.width == b.width).map(|alike| alike[alike.len() - 1]);
        Self { window, places: Places::Rectangles(tallest.collect()) }
    }
}
