//! Arithmetic between two images, and lookup tables. All are point stages.
//!
//! The second image is the input's next [further source](gpuimg_core::Storage::WithSources).

mod lut;
pub(crate) mod step;

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Error, Result};

pub use self::lut::Lut;
use crate::color::make_opaque;

/// `a + b`, where `b` is the next [further source](gpuimg_core::Storage::WithSources), of the same format and size:
/// `Add.apply(&stream, (&a, &b))`. Integers saturate, and alpha is a channel like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Add;

impl Operation for Add {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        Blend([1.0, 1.0, NO_OFFSET]).add_to(pipeline)
    }
}

/// `a - b`, as for [`Add`]. A declared alpha channel becomes opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtract;

impl Operation for Subtract {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        Blend([1.0, -1.0, NO_OFFSET]).add_to(pipeline)?;
        make_opaque(pipeline)
    }
}

/// `|a - b|`, as for [`Subtract`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AbsDiff;

impl Operation for AbsDiff {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        push_binary(pipeline, "gpuimg::AbsoluteDifference", &[])?;
        make_opaque(pipeline)
    }
}

/// `a * b * scale`, as for [`Add`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Multiply(Option<f32>);

impl Multiply {
    /// The product of fractions of full scale, so that white changes nothing.
    pub const fn new() -> Self {
        Self(None)
    }

    /// The product in the images' own units, times `scale`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless that is finite.
    pub fn scaled(scale: f32) -> Result<Self> {
        finite(scale, "a product's scale").map(|scale| Self(Some(scale)))
    }
}

impl Operation for Multiply {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let full_scale = pipeline.pixels()?.format().sample().full_scale();
        push_binary(pipeline, "gpuimg::ScaledProduct", &[self.0.unwrap_or(full_scale.recip() as f32)])
    }
}

/// A weighted sum of two images, as for [`Add`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend([f32; 3]);

/// The only number whose sum with each zero is that zero.
const NO_OFFSET: f32 = -0.0;

impl Blend {
    /// `a * (1 - weight) + b * weight`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the weight is finite.
    pub fn new(weight: f32) -> Result<Self> {
        Self::weighted(1.0 - finite(weight, "a blend's weight")?, weight, 0.0)
    }

    /// `a * first + b * second + offset`, in the images' own units.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless all are finite.
    pub fn weighted(first: f32, second: f32, offset: f32) -> Result<Self> {
        let [first, second] = [first, second].map(|weight| finite(weight, "a blend's weight"));
        let offset = if offset == 0.0 { NO_OFFSET } else { finite(offset, "a blend's offset")? };
        Ok(Self([first?, second?, offset]))
    }
}

impl Operation for Blend {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        push_binary(pipeline, "gpuimg::WeightedSum", &self.0)
    }
}

/// Gives both zeros as one, since they compare equal and so must give equal results.
fn finite(value: f32, what: &str) -> Result<f32> {
    if value.is_finite() {
        Ok(value + 0.0)
    } else {
        Err(Error::Invalid(format!("{what} cannot be {value}: give a finite number")))
    }
}

fn source(stage: &'static str) -> Source {
    Source::new("arithmetic/stages.cuh", include_str!("stages.cuh"), stage)
}

fn push_binary(pipeline: &mut PipelineBuilder, stage: &'static str, fields: &[f32]) -> Result<()> {
    let input = pipeline.pixels()?;
    if let Some(other) = pipeline.further_sources().next().filter(|&other| other != input.format()) {
        return Err(Error::Invalid(format!(
            "arithmetic takes two images of one format, and these are {} and {other}: convert one first",
            input.format()
        )));
    }
    // SAFETY: these stages only compute and set every channel, and each caller gives its stage's fields.
    let code = unsafe { Code::new(source(stage)) };
    pipeline.push_binary_stage(fields.iter().fold(code, Code::parameters), input)
}
