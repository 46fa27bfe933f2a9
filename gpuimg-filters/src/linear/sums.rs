//! What the separable filter and the 2D filter share, apart from their taps.

use gpuimg_core::pipeline::PipelineBuilder;
use gpuimg_core::{Border, Error, Result, Sample};

use crate::color::{make_opaque, weighted_by_alpha};
use crate::step::{Arguments, number};

/// How far from 1 the weights of an average may sum.
const AVERAGE_TOLERANCE: f64 = 1e-3;

/// What a weighted sum starts from, the type that it is rounded to, and what it finds outside the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SumOptions {
    pub delta: f32,
    /// The input's, unless set.
    pub sample: Option<Sample>,
    pub border: Border,
}

impl SumOptions {
    pub const DEFAULT: Self = Self { delta: 0.0, sample: None, border: Border::Reflect101 };

    /// A step's `scale`, which is for its taps, and its `delta`, `to` and border.
    pub fn parse(arguments: &mut Arguments<'_>) -> Result<(f64, Self)> {
        let scale = arguments.option("scale").map_or(Ok(1.0), number)?;
        let mut options = Self::DEFAULT;
        options.set_delta(arguments.option("delta").map_or(Ok(0.0), number)?)?;
        options.sample = arguments.option("to").map(str::parse).transpose()?;
        options.border = arguments.border(options.border)?;
        Ok((scale, options))
    }

    pub fn set_delta(&mut self, delta: f32) -> Result<()> {
        if !delta.is_finite() {
            return Err(Error::Invalid(format!("delta cannot be {delta}: give a finite number")));
        }
        self.delta = delta;
        Ok(())
    }

    /// Pushes `filter`, whose weights sum to `total`. An average weights colours by alpha, and anything else leaves
    /// the image opaque.
    pub fn push(
        self,
        pipeline: &mut PipelineBuilder,
        total: f64,
        filter: impl FnOnce(&mut PipelineBuilder, Self) -> Result<()>,
    ) -> Result<()> {
        let input = pipeline.pixels()?.format().sample();
        let keeps_values = self.delta == 0.0 && self.sample.unwrap_or(input) == input;
        if keeps_values && (total - 1.0).abs() <= AVERAGE_TOLERANCE {
            weighted_by_alpha(pipeline, self.border, |pipeline, border| {
                filter(pipeline, Self { sample: None, border, ..self })
            })
        } else {
            filter(pipeline, self)?;
            make_opaque(pipeline)
        }
    }
}

pub(crate) fn total_weight(taps: &[f32]) -> f64 {
    taps.iter().copied().map(f64::from).sum()
}

pub(crate) fn scaled_taps(taps: &[f64], scale: f64) -> Vec<f32> {
    taps.iter().map(|tap| (tap * scale) as f32).collect()
}
