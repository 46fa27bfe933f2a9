//! Operations on each sample by itself.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Format, Result, Sample};

use super::affine::Affine;
use crate::step::{StepHelp, StepKind, number};

pub(crate) const CONVERT_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "convert",
        summary: "To u8, u16, i16, f16 or f32 samples; full scale maps to full scale",
        example: "convert:f32",
    },
    parse: |arguments| Ok(Arc::new(Convert(arguments.value("a sample type")?.parse()?))),
};

pub(crate) const SCALE_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "scale",
        summary: "Multiplies every sample, in the image's own units; takes offset= to add, and type= to store as",
        example: "scale:1.5,offset=-10",
    },
    parse: |arguments| {
        let (scale, offset) =
            (number(arguments.value("a factor")?)?, arguments.option("offset").map_or(Ok(0.0), number)?);
        Ok(Arc::new(ScaleOffset {
            sample: arguments.option("type").map(str::parse).transpose()?,
            ..ScaleOffset::new(scale, offset)
        }))
    },
};

/// Changes the sample type. Full scale maps to full scale, which is 1.0 for floats. Integers are rounded
/// and saturate, and take NaN as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convert(pub Sample);

impl Operation for Convert {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let (from, channels) = (input.format().sample(), input.format().channels());
        if from == self.0 {
            return pipeline.push_relabel(input);
        }
        let affine = Affine::diagonal(channels, |_| self.0.full_scale() / from.full_scale());
        affine.push(pipeline, input.with_format(Format::new(self.0, channels)?))
    }
}

/// Gives `sample * scale + offset`, in the images' own units. Integers are rounded and saturate.
#[derive(Clone, Copy, Debug)]
pub struct ScaleOffset {
    scales: [f32; 4],
    offsets: [f32; 4],
    sample: Option<Sample>,
}

impl ScaleOffset {
    /// The same for every channel.
    pub const fn new(scale: f32, offset: f32) -> Self {
        Self::per_channel([scale; 4], [offset; 4])
    }

    /// Each channel's own.
    pub const fn per_channel(scales: [f32; 4], offsets: [f32; 4]) -> Self {
        Self { scales, offsets, sample: None }
    }

    /// Stores the result as `sample`, with no further scaling.
    #[must_use]
    pub const fn to(self, sample: Sample) -> Self {
        Self { sample: Some(sample), ..self }
    }
}

/// By bits, since the two zeros give different results.
impl PartialEq for ScaleOffset {
    fn eq(&self, other: &Self) -> bool {
        let bits = |of: &Self| ([of.scales, of.offsets].map(|values| values.map(f32::to_bits)), of.sample);
        bits(self) == bits(other)
    }
}

impl Operation for ScaleOffset {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let format = Format::new(self.sample.unwrap_or(input.format().sample()), input.format().channels())?;
        let offsets = self.offsets.map(|offset| Some(offset.into()));
        let affine =
            Affine { offsets, ..Affine::diagonal(format.channels(), |channel| self.scales[channel].into()) };
        affine.push(pipeline, input.with_format(format))
    }
}
