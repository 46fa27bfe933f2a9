//! Between straight and premultiplied alpha.

use std::sync::Arc;

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Border, Error, Result, Sample, Spec};

use super::{ScaleOffset, Swizzle};
use crate::step::{StepHelp, StepKind};

pub(crate) const PREMULTIPLY_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "premultiply",
        summary: "Multiplies the colours by alpha",
        example: "premultiply",
    },
    parse: |_| Ok(Arc::new(Premultiply)),
};

pub(crate) const UNPREMULTIPLY_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "unpremultiply",
        summary: "Divides the colours by alpha",
        example: "unpremultiply",
    },
    parse: |_| Ok(Arc::new(Unpremultiply)),
};

/// Multiplies the colours by alpha, the last of two or four channels. Values are taken as they are, whatever
/// their transfer function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Premultiply;

impl Operation for Premultiply {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        push(pipeline, "gpuimg::Premultiply", Alpha::Premultiplied)
    }
}

/// Divides the colours by alpha, the last of two or four channels. Integers saturate. Where alpha is zero,
/// negative or NaN, finite colours become 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unpremultiply;

impl Operation for Unpremultiply {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        push(pipeline, "gpuimg::Unpremultiply", Alpha::Straight)
    }
}

fn with_alpha(pipeline: &PipelineBuilder) -> Result<Spec> {
    let input = pipeline.pixels()?;
    if input.format().channels() % 2 == 1 {
        return Err(Error::Invalid(format!(
            "a {} image has no alpha: give it 2 or 4 channels, or leave this step out",
            input.format()
        )));
    }
    Ok(input)
}

fn push(pipeline: &mut PipelineBuilder, stage: &'static str, result: Alpha) -> Result<()> {
    let output = with_alpha(pipeline)?.with_alpha(result);
    // SAFETY: both stages only compute, set every channel, and have no fields.
    let code = unsafe { Code::new(Source::new("color/alpha.cuh", include_str!("alpha.cuh"), stage)) };
    pipeline.push_stage(code, output)
}

/// An operation on an image that is declared to have straight alpha, for when the input's
/// [`Spec`](gpuimg_core::Spec) does not say so. Blurs, resizes and warps then weight colours by alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StraightAlpha<T>(pub T);

impl<T: Operation> Operation for StraightAlpha<T> {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        pipeline.push_relabel(with_alpha(pipeline)?.with_alpha(Alpha::Straight))?;
        self.0.add_to(pipeline)
    }
}

/// Pushes an operation that averages pixels and keeps the format. Under straight alpha, `average` gets
/// premultiplied `f32` pixels and a border to match, so that hidden colour stays hidden.
pub(crate) fn weighted_by_alpha(
    pipeline: &mut PipelineBuilder,
    mut border: Border,
    average: impl FnOnce(&mut PipelineBuilder, Border) -> Result<()>,
) -> Result<()> {
    let input = pipeline.pixels()?;
    if input.alpha() != Alpha::Straight {
        return average(pipeline, border);
    }
    border.to_arg(input.format())?;
    if let Border::Constant(values) = &mut border {
        let (colors, alpha) = values.split_at_mut(input.format().channels() - 1);
        colors.iter_mut().for_each(|color| *color *= alpha[0]);
    }
    // Values stay in the image's own units, which the division by alpha cancels.
    let cast = |sample| ScaleOffset::new(1.0, 0.0).to(sample);
    cast(Sample::F32).add_to(pipeline)?;
    Premultiply.add_to(pipeline)?;
    average(pipeline, border)?;
    Unpremultiply.add_to(pipeline)?;
    cast(input.format().sample()).add_to(pipeline)
}

/// Sets a declared alpha channel to full scale. A difference or a derivative of opaque alpha is 0, which would hide
/// the result.
pub(crate) fn make_opaque(pipeline: &mut PipelineBuilder) -> Result<()> {
    let input = pipeline.pixels()?;
    if input.alpha() == Alpha::None {
        return Ok(());
    }
    Swizzle::new(if input.format().channels() == 2 { "r1" } else { "rgb1" })?.add_to(pipeline)?;
    pipeline.push_relabel(input)
}
