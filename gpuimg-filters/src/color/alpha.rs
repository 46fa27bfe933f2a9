//! Between straight and premultiplied alpha.

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Error, Result};

/// Multiplies the colours by alpha, the last of two or four channels. Values are taken as they are, whatever
/// their transfer function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Premultiply;

impl Operation for Premultiply {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        push(pipeline, "gpuimg::Premultiply")
    }
}

/// Divides the colours by alpha, the last of two or four channels. Integers saturate. Where alpha is zero,
/// negative or NaN, finite colours become 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unpremultiply;

impl Operation for Unpremultiply {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        push(pipeline, "gpuimg::Unpremultiply")
    }
}

fn push(pipeline: &mut PipelineBuilder, stage: &'static str) -> Result<()> {
    let input = pipeline.pixels()?;
    if input.format().channels() % 2 == 1 {
        return Err(Error::Invalid(format!(
            "a {} image has no alpha: give it 2 or 4 channels, or leave this step out",
            input.format()
        )));
    }
    // SAFETY: both stages only compute, set every channel, and have no fields.
    let code = unsafe { Code::new(Source::new("color/alpha.cuh", include_str!("alpha.cuh"), stage)) };
    pipeline.push_stage(code, input)
}
