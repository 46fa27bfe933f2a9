//! The steps of arithmetic and lookup tables.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Error, Format, Result, Sample};

use super::lut::length_for;
use super::{AbsDiff, Add, Blend, Lut, Multiply, Subtract, finite};
use crate::step::{StepHelp, StepKind, number, number_rows};

pub(crate) const ADD: StepKind = StepKind {
    help: StepHelp {
        name: "add",
        summary: "Adds a further image of the same format and size",
        example: "add",
    },
    parse: |_| Ok(Arc::new(Add)),
};

pub(crate) const SUBTRACT: StepKind = StepKind {
    help: StepHelp { name: "subtract", summary: "Subtracts a further image", example: "subtract" },
    parse: |_| Ok(Arc::new(Subtract)),
};

pub(crate) const ABSDIFF: StepKind = StepKind {
    help: StepHelp {
        name: "absdiff",
        summary: "The absolute difference from a further image",
        example: "absdiff",
    },
    parse: |_| Ok(Arc::new(AbsDiff)),
};

pub(crate) const MULTIPLY: StepKind = StepKind {
    help: StepHelp {
        name: "multiply",
        summary: "Multiplies by a further image and by SCALE, which by default is 1 over full scale",
        example: "multiply:0.01",
    },
    parse: |arguments| {
        let scaled = arguments.optional_value().map(|scale| Multiply::scaled(number(scale)?));
        Ok(Arc::new(scaled.transpose()?.unwrap_or_default()))
    },
};

pub(crate) const BLEND: StepKind = StepKind {
    help: StepHelp {
        name: "blend",
        summary: "Mixes in a further image with weight W; takes first=, which is 1 - W by default, and offset=",
        example: "blend:0.25",
    },
    parse: |arguments| {
        let weight = finite(number(arguments.value("a weight")?)?, "a blend's weight")?;
        let first = arguments.option("first").map_or(Ok(1.0 - weight), number)?;
        Ok(Arc::new(Blend::weighted(first, weight, arguments.option("offset").map_or(Ok(0.0), number)?)?))
    },
};

pub(crate) const LUT: StepKind = StepKind {
    help: StepHelp {
        name: "lut",
        summary: "Looks integers up on a curve through evenly spaced values, or one for each channel with // between; takes the result's type=",
        example: "lut:0/100/180/230/255",
    },
    parse: |arguments| {
        let channels: Vec<Vec<f32>> = number_rows(arguments.value("values with / between them")?)?;
        if channels.len() > 4 || channels.iter().any(|values| values.len() < 2) {
            return Err(Error::Invalid(
                "lut takes 1 to 4 curves of at least 2 values: write them as 255/0 or 0/255//255/0//0/128"
                    .into(),
            ));
        }
        channels.iter().flatten().try_for_each(|&value| finite(value, "a curve's value").map(drop))?;
        Ok(Arc::new(Curves { channels, sample: arguments.option("type").map(str::parse).transpose()? }))
    },
};

/// A table for whichever type comes in. Each channel's values lie evenly from the least sample to the greatest,
/// with straight lines between them.
#[derive(Debug)]
struct Curves {
    channels: Vec<Vec<f32>>,
    sample: Option<Sample>,
}

impl Operation for Curves {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?.format();
        let (length, sample) = (length_for(input)?, self.sample.unwrap_or(input.sample()));
        let encode = |value: f64| {
            sample.encode(if matches!(sample, Sample::F16 | Sample::F32) {
                value
            } else {
                value.round_ties_even()
            } as f32)
        };
        self.channels.iter().flatten().try_for_each(|&value| encode(value.into()).map(drop))?;
        let mut bytes = Vec::new();
        for index in 0..length {
            for values in &self.channels {
                let place = (index * (values.len() - 1)) as f64 / (length - 1) as f64;
                let [below, above] =
                    [place.floor(), place.ceil()].map(|knot| f64::from(values[knot as usize]));
                bytes.extend(
                    &encode(below + (above - below) * place.fract())?.to_le_bytes()[..sample.bytes()],
                );
            }
        }
        Lut::from_bytes(Format::new(sample, self.channels.len())?, &bytes)?.add_to(pipeline)
    }
}
