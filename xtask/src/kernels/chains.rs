//! A manifest's entries that stand for whole command lines.

use std::str::FromStr;

use anyhow::{Result, ensure};
use gpuimg_core::{Color, Error, Format, Matrix, Primaries, Siting, Spec, Transfer, YuvFormat, YuvLayout};
use gpuimg_filters::{Chain, Destination, Step, VideoOptions};
use serde::Deserialize;

use super::manifest::Parsed;

/// All of the steps, in order, on each of the inputs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ChainEntry {
    steps: Vec<Parsed<Step>>,
    inputs: Vec<Parsed<Input>>,
    output: Option<Output>,
    out_format: Option<Parsed<YuvLayout>>,
    transfer: Option<Parsed<Transfer>>,
    primaries: Option<Parsed<Primaries>>,
}

#[derive(Clone, Copy)]
enum Input {
    Image(Format),
    Yuv(YuvLayout),
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Output {
    Image,
    Y4m,
    Raw,
}

impl ChainEntry {
    /// What the command would run for each input, with a label.
    pub fn chains(&self) -> Result<Vec<(String, Chain)>> {
        ensure!(!self.inputs.is_empty(), "it would compile nothing: give it at least one input");
        let steps = Vec::from_iter(self.steps.iter().map(|step| step.value.clone()));
        let mut chains = Vec::new();
        for input in &self.inputs {
            let words = Vec::from_iter(self.steps.iter().map(|step| &*step.text).chain([&*input.text]));
            for spec in input.value.specs()? {
                let (input, destination) = (spec.with_color(self.color(spec)), self.destination(spec)?);
                let chain = Step::at_any_size(input, |input| Chain::new(input, &steps, destination))?;
                let siting = spec.yuv_format().map(|yuv| format!(" {}", yuv.siting)).unwrap_or_default();
                chains.push((words.join(" ") + &siting, chain));
            }
        }
        Ok(chains)
    }

    fn color(&self, input: Spec) -> Color {
        input.color().overridden(value(&self.primaries), value(&self.transfer))
    }

    fn destination(&self, input: Spec) -> Result<Destination> {
        let output =
            self.output.unwrap_or(if input.yuv_format().is_some() { Output::Y4m } else { Output::Image });
        let layout = value(&self.out_format);
        if output == Output::Image {
            ensure!(
                layout.is_none(),
                "out-format applies to video: remove it, or set output to \"y4m\" or \"raw\""
            );
            return Ok(Destination::Image);
        }
        Ok(Destination::Video(VideoOptions {
            layout,
            planar: output == Output::Y4m,
            ..VideoOptions::default()
        }))
    }
}

fn value<T: Copy>(option: &Option<Parsed<T>>) -> Option<T> {
    option.as_ref().map(|parsed| parsed.value)
}

impl Input {
    /// One for each way of being that changes the kernels. The size, the matrix and the range do not.
    fn specs(self) -> Result<Vec<Spec>, Error> {
        match self {
            Self::Image(format) => Ok(vec![Spec::new(format, 1, 1)?]),
            Self::Yuv(layout) => {
                let sited =
                    |&siting| Spec::yuv(YuvFormat { siting, ..YuvFormat::new(layout, Matrix::Bt709) }, 1, 1);
                Siting::ALL.iter().map(sited).collect()
            }
        }
    }
}

impl FromStr for Input {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match (text.parse(), text.parse()) {
            (Ok(format), _) => Ok(Self::Image(format)),
            (_, Ok(layout)) => Ok(Self::Yuv(layout)),
            (Err(as_image), Err(as_yuv)) => Err(Error::Invalid(format!("{as_image}; and {as_yuv}"))),
        }
    }
}
