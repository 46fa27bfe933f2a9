//! Gamma correction.

use std::sync::Arc;

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Error, Result};

use crate::step::{StepHelp, StepKind, number};

pub(super) const STEP: StepKind = StepKind {
    help: StepHelp {
        name: "gamma",
        summary: "Raises each colour to the power 1 / G, so a G over 1 brightens",
        example: "gamma:2.2",
    },
    parse: |arguments| Ok(Arc::new(Gamma::new(number(arguments.value("a number")?)?)?)),
};

/// Raises each sample, as a fraction of full scale, to the power `1 / gamma`. A negative one keeps its sign, and
/// declared alpha is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    exponent: f32,
}

impl Gamma {
    /// Over 1 brightens, and under 1 darkens.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is from 0.1 to 10.
    pub fn new(gamma: f32) -> Result<Self> {
        if !(0.1..=10.0).contains(&gamma) {
            return Err(Error::Invalid(format!("gamma cannot be {gamma}: give a number from 0.1 to 10")));
        }
        Ok(Self { exponent: gamma.recip() })
    }
}

impl Operation for Gamma {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let source = Source::new("color/adjust/gamma.cuh", include_str!("gamma.cuh"), "gpuimg::Gamma")
            .header("color/fast_math.cuh", include_str!("../fast_math.cuh"));
        let flags = format!("{}, {}", input.alpha() != Alpha::None, input.alpha() == Alpha::Premultiplied);
        // SAFETY: the stage only computes and sets every channel. These are its template arguments, and its field.
        let code = unsafe { Code::new(source).instantiate(flags) }.parameters(&self.exponent);
        pipeline.push_stage(code, input)
    }
}
