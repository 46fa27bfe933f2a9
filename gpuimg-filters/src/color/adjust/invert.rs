//! The negative of an image.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Result};

use crate::color::affine::Affine;
use crate::step::{StepHelp, StepKind};

pub(super) const STEP: StepKind = StepKind {
    help: StepHelp { name: "invert", summary: "The negative: white less each colour", example: "invert" },
    parse: |_| Ok(Arc::new(Invert)),
};

/// Gives full scale less each sample. Declared alpha is kept, and integers saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invert;

impl Operation for Invert {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let format = input.format();
        let colors = format.channels() - usize::from(input.alpha() != Alpha::None);
        let mut affine =
            Affine::diagonal(format.channels(), |channel| if channel < colors { -1.0 } else { 1.0 });
        for channel in 0..colors {
            match input.alpha() {
                // White is then the pixel's alpha.
                Alpha::Premultiplied => affine.weights[channel][colors] = Some(1.0),
                _ => affine.offsets[channel] = Some(format.sample().full_scale()),
            }
        }
        affine.push(pipeline, input)
    }
}
