//! Operations that give each level of an image a new one: by a threshold, or by its histogram.

mod levels;
mod step;

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Error, Result};

use self::levels::{Curve, Levels};
pub(crate) use self::step::{CLAHE_STEP, EQUALIZE_STEP, THRESHOLD_STEP};
use crate::Window;

/// Makes samples above a level full scale, and all others, NaN too, zero. Declared alpha is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    level: f32,
}

impl Threshold {
    /// `level` is in the image's own units.
    ///
    /// # Errors
    /// [`Error::Invalid`] for NaN.
    pub fn new(level: f32) -> Result<Self> {
        if level.is_nan() {
            return Err(Error::Invalid("a threshold cannot be NaN: give a number".into()));
        }
        Ok(Self { level })
    }
}

impl Operation for Threshold {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let source =
            Source::new("stats/contrast/threshold.cuh", include_str!("threshold.cuh"), "gpuimg::Threshold");
        let input = pipeline.pixels()?;
        // SAFETY: the stage only computes, sets every channel, and has the level as its one field.
        let code =
            unsafe { Code::new(source).instantiate(input.alpha() != Alpha::None) }.parameters(&self.level);
        pipeline.push_exact_stage(code, input)
    }
}

/// A [`Threshold`] for each channel of `u8` or `u16`, at the lowest level that gives the greatest variance
/// between the two classes. A channel of one value is split at 0. Declared alpha is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Otsu;

impl Operation for Otsu {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        Levels::push(pipeline, Curve::Otsu)
    }
}

/// Histogram equalization of each channel of `u8` or `u16`, as `cv2.equalizeHist`. Declared alpha is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Equalize;

impl Operation for Equalize {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        Levels::push(pipeline, Curve::Equalize)
    }
}

/// Contrast-limited adaptive histogram equalization of each channel of `u8` or `u16`, as OpenCV's. Declared
/// alpha is kept. The default is OpenCV's: a limit of 40, on a grid of 8 by 8.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clahe {
    limit: f64,
    grid: Window,
}

impl Clahe {
    /// The most tiles along a side.
    pub const MAX_GRID_SIDE: usize = 1024;

    /// `limit` is the most that a level counts for, as a multiple of a level's mean count; 0 means no limit.
    /// `grid` is the number of tiles across and down.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a limit that is negative or NaN, or a side of the grid that is zero or too long.
    pub fn new(limit: f64, grid: impl Into<Window>) -> Result<Self> {
        let grid = grid.into();
        if limit.is_nan() || limit < 0.0 {
            return Err(Error::Invalid(format!(
                "CLAHE's limit cannot be {limit}: give a positive number, or 0 for no limit"
            )));
        }
        if ![grid.width, grid.height].iter().all(|side| (1..=Self::MAX_GRID_SIDE).contains(side)) {
            return Err(Error::Invalid(format!(
                "CLAHE's grid cannot be {grid}: give from 1 to {} tiles a side",
                Self::MAX_GRID_SIDE
            )));
        }
        Ok(Self { limit, grid })
    }
}

impl Default for Clahe {
    fn default() -> Self {
        Self { limit: 40.0, grid: 8.into() }
    }
}

impl Operation for Clahe {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        Levels::push(pipeline, Curve::Clahe(*self))
    }
}
