//! Correlation with any taps.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Result, Sample};

use super::engine::{Mask, Rule, Stencil};
use crate::Window;
use crate::linear::{SumOptions, total_weight};

/// Replaces each sample by a weighted sum of its window, as `cv2.filter2D` does.
///
/// This is correlation: the taps are not mirrored. The anchor is at half the width and the height, rounded
/// down. Sums are in `f32`, a tap of zero ignores its sample, and integer results round and saturate. The
/// border is [`Border::Reflect101`] unless set.
///
/// Under straight alpha, a filter whose taps sum to 1 weights colours by alpha, unless it has a delta or
/// changes the sample type. Any other filter makes a declared alpha channel opaque.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter2d {
    window: Window,
    taps: Arc<[f32]>,
    pub(super) options: SumOptions,
}

impl Filter2d {
    /// The longest side of a window.
    pub const MAX_SIDE: usize = 2047;

    /// A filter over `window`, such as `3` or `(5, 2)`, with `taps` row by row.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is from 1 to [`Filter2d::MAX_SIDE`], and there is one finite tap
    /// for each place.
    pub fn new(window: impl Into<Window>, taps: &[f32]) -> Result<Self> {
        let window = window.into().within(Self::MAX_SIDE)?;
        let area = window.width * window.height;
        if taps.len() != area {
            return Err(Error::Invalid(format!(
                "a {window} window cannot have {} taps: give {area}, row by row",
                taps.len()
            )));
        }
        if let Some(tap) = taps.iter().find(|tap| !tap.is_finite()) {
            return Err(Error::Invalid(format!("a tap cannot be {tap}: give finite numbers")));
        }
        Ok(Self { window, taps: taps.into(), options: SumOptions::DEFAULT })
    }

    /// The same filter, with `delta` added to each sum before it is rounded.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is finite.
    pub fn delta(mut self, delta: f32) -> Result<Self> {
        self.options.set_delta(delta).map(|()| self)
    }

    /// The same filter, with results of another sample type. They stay in the input's units.
    #[must_use]
    pub fn to(self, sample: Sample) -> Self {
        Self { options: SumOptions { sample: Some(sample), ..self.options }, ..self }
    }

    /// The same filter with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { options: SumOptions { border, ..self.options }, ..self }
    }

    fn push(
        &self,
        pipeline: &mut PipelineBuilder,
        SumOptions { delta, sample, border }: SumOptions,
    ) -> Result<()> {
        let format = pipeline.pixels()?.format();
        let tap = |x, y| Some(self.taps[y * self.window.width + x]).filter(|&tap: &f32| tap != 0.0);
        let rule = Rule::WeightedSum { result: sample.unwrap_or(format.sample()) };
        let stencil = Stencil::new(rule, [delta, 0.0], &Mask::from_fn(self.window, tap), border, format);
        pipeline.push_filter(Arc::new(stencil))
    }
}

impl Operation for Filter2d {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        self.options
            .push(pipeline, total_weight(&self.taps), |pipeline, options| self.push(pipeline, options))
    }

    fn treats_channels_apart(&self) -> bool {
        self.options.sample.is_none()
    }
}
