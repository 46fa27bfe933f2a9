//! Correlation with any taps along each axis.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Result, Sample};

use super::engine::{Correlation, Finish};
use super::{SumOptions, total_weight};

/// Correlates each channel with one list of taps along x and another along y, as `cv2.sepFilter2D` does.
///
/// The taps are not mirrored, and the anchor is at half of each length, rounded down. Sums are in `f32`, and
/// integer results round and saturate. The border is [`Border::Reflect101`] unless set.
///
/// Under straight alpha, a filter whose weights sum to 1 weights colours by alpha, unless it has a delta or
/// changes the sample type. Any other filter makes a declared alpha channel opaque.
#[derive(Clone, Debug, PartialEq)]
pub struct SeparableFilter {
    across: Arc<[f32]>,
    down: Arc<[f32]>,
    pub(super) options: SumOptions,
}

impl SeparableFilter {
    /// The most taps along an axis.
    pub const MAX_TAPS: usize = 16_383;
    /// The largest magnitude of a tap.
    pub const MAX_WEIGHT: f32 = 1e12;

    /// A filter with the taps `across`, from left to right, and `down`, from top to bottom.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each has from 1 to [`Self::MAX_TAPS`] taps, none beyond [`Self::MAX_WEIGHT`].
    pub fn new(across: &[f32], down: &[f32]) -> Result<Self> {
        if let Some(taps) = [across, down].iter().find(|taps| !(1..=Self::MAX_TAPS).contains(&taps.len())) {
            return Err(Error::Invalid(format!(
                "an axis cannot have {} taps: give it from 1 to {}",
                taps.len(),
                Self::MAX_TAPS
            )));
        }
        if let Some(tap) = across.iter().chain(down).find(|tap| tap.is_nan() || tap.abs() > Self::MAX_WEIGHT)
        {
            return Err(Error::Invalid(format!(
                "a tap cannot be {tap:e}: give numbers from -{0:e} to {0:e}",
                Self::MAX_WEIGHT
            )));
        }
        Ok(Self { across: across.into(), down: down.into(), options: SumOptions::DEFAULT })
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
}

impl Operation for SeparableFilter {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let correlation = Correlation { across: &self.across, down: &self.down };
        let total = total_weight(&self.across) * total_weight(&self.down);
        self.options.push(pipeline, total, |pipeline, SumOptions { delta, sample, border }| {
            correlation.push(pipeline, border, Finish::Round { sample, delta })
        })
    }

    fn treats_channels_apart(&self) -> bool {
        self.options.sample.is_none()
    }
}
