//! Correlation with any taps along each axis.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Result, Sample};

use super::engine::{Correlation, Finish};
use crate::color::weighted_by_alpha;

/// How far from 1 the weights of an average may sum.
pub(crate) const AVERAGE_TOLERANCE: f64 = 1e-3;

/// Correlates each channel with one list of taps along x and another along y, as `cv2.sepFilter2D` does.
///
/// The taps are not mirrored, and the anchor is at half of each length, rounded down. Sums are in `f32`, and
/// integer results round and saturate. The border is [`Border::Reflect101`] unless set.
///
/// Under straight alpha, a filter whose weights sum to 1 weights colours by alpha, unless it has a delta or
/// changes the sample type.
#[derive(Clone, Debug, PartialEq)]
pub struct SeparableFilter {
    across: Arc<[f32]>,
    down: Arc<[f32]>,
    delta: f32,
    sample: Option<Sample>,
    border: Border,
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
        Ok(Self {
            across: across.into(),
            down: down.into(),
            delta: 0.0,
            sample: None,
            border: Border::Reflect101,
        })
    }

    /// The same filter, with `delta` added to each sum before it is rounded.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is finite.
    pub fn delta(self, delta: f32) -> Result<Self> {
        if !delta.is_finite() {
            return Err(Error::Invalid(format!("delta cannot be {delta}: give a finite number")));
        }
        Ok(Self { delta, ..self })
    }

    /// The same filter, with results of another sample type. They stay in the input's units.
    #[must_use]
    pub fn to(self, sample: Sample) -> Self {
        Self { sample: Some(sample), ..self }
    }

    /// The same filter with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    fn is_average_of(&self, input: Sample) -> bool {
        let sum = |taps: &[f32]| taps.iter().copied().map(f64::from).sum::<f64>();
        let is_normalised = (sum(&self.across) * sum(&self.down) - 1.0).abs() <= AVERAGE_TOLERANCE;
        is_normalised && self.delta == 0.0 && self.sample.unwrap_or(input) == input
    }
}

impl Operation for SeparableFilter {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let correlation = Correlation { across: &self.across, down: &self.down };
        let finish = |sample| Finish::Round { sample, delta: self.delta };
        if self.is_average_of(pipeline.pixels()?.format().sample()) {
            weighted_by_alpha(pipeline, self.border, |pipeline, border| {
                correlation.push(pipeline, border, finish(None))
            })
        } else {
            correlation.push(pipeline, self.border, finish(self.sample))
        }
    }

    fn treats_channels_apart(&self) -> bool {
        self.sample.is_none()
    }
}
