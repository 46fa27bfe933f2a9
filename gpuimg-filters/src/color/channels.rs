//! Operations that choose, mix and regroup channels.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Error, Format, Result, Storage};

use super::affine::Affine;
use crate::step::{StepHelp, StepKind};

pub(crate) const GRAY_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "gray",
        summary: "To one gray channel, with OpenCV's weights; a file's alpha is kept",
        example: "gray",
    },
    parse: |_| Ok(Arc::new(GrayWithDeclaredAlpha)),
};

#[derive(Debug)]
struct GrayWithDeclaredAlpha;

impl Operation for GrayWithDeclaredAlpha {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        Gray { keeps_alpha: pipeline.spec().alpha() != Alpha::None, ..Gray::new() }.add_to(pipeline)
    }
}

pub(crate) const SWIZZLE_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "swizzle",
        summary: "Picks each channel: r, g, b or a for the first to the fourth, 0 for zero or 1 for full scale",
        example: "swizzle:rgb1",
    },
    parse: |arguments| Ok(Arc::new(Swizzle::new(arguments.value("channels")?)?)),
};

pub(crate) const BGR_STEP: StepKind = StepKind {
    help: StepHelp { name: "bgr", summary: "Swaps red and blue, if there are any", example: "bgr" },
    parse: |_| Ok(Arc::new(SwapRedAndBlue)),
};

#[derive(Debug)]
struct SwapRedAndBlue;

impl Operation for SwapRedAndBlue {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        match pipeline.pixels()?.format().channels() {
            channels @ 3.. => pipeline.push_swizzle(&[2, 1, 0, 3][..channels]),
            _ => Ok(()),
        }
    }
}

/// The order of the colour channels. A fourth is always alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChannelOrder {
    /// Red first.
    #[default]
    Rgb,
    /// Blue first, as in OpenCV.
    Bgr,
}

impl ChannelOrder {
    /// The channels that hold red, green and blue.
    pub(super) const fn channels(self) -> [usize; 3] {
        match self {
            Self::Rgb => [0, 1, 2],
            Self::Bgr => [2, 1, 0],
        }
    }
}

/// Gives one channel, `0.299 R + 0.587 G + 0.114 B`, as OpenCV does. An image that is gray stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gray {
    order: ChannelOrder,
    keeps_alpha: bool,
}

impl Gray {
    /// From RGB, dropping any alpha.
    pub fn new() -> Self {
        Self::default()
    }

    /// From channels in another order.
    #[must_use]
    pub const fn order(self, order: ChannelOrder) -> Self {
        Self { order, ..self }
    }

    /// Keeps alpha, if there is any, as a second channel.
    #[must_use]
    pub const fn keep_alpha(self) -> Self {
        Self { keeps_alpha: true, ..self }
    }
}

impl Operation for Gray {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let channels = input.format().channels();
        let alpha = (self.keeps_alpha && channels % 2 == 0).then_some(channels - 1);
        let output =
            input.with_format(Format::new(input.format().sample(), 1 + usize::from(alpha.is_some()))?);
        if output == input {
            return pipeline.push_relabel(input);
        }
        let mut affine = Affine::diagonal(1, |_| 1.0);
        if channels >= 3 {
            self.order
                .channels()
                .into_iter()
                .zip([0.299, 0.587, 0.114])
                .for_each(|(channel, weight)| affine.weights[0][channel] = Some(weight));
        }
        alpha.into_iter().for_each(|alpha| affine.weights[1][alpha] = Some(1.0));
        affine.push(pipeline, output)
    }
}

/// Rearranges, repeats, drops or adds channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle {
    /// Indices into `NAMES`.
    sources: [Option<usize>; 4],
}

impl Swizzle {
    const NAMES: &str = "rgba01";

    /// One letter for each output channel: `r`, `g`, `b` or `a` for the first to fourth input channel, `0`
    /// for zero or `1` for full scale. So `"bgr"` swaps red and blue, and `"rgb1"` adds opaque alpha.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there are 1 to 4 of those.
    pub fn new(pattern: &str) -> Result<Self> {
        let mut letters = pattern.chars().map(|letter| Self::NAMES.find(letter.to_ascii_lowercase()));
        if pattern.is_empty() || pattern.len() > 4 || letters.clone().any(|source| source.is_none()) {
            return Err(Error::Invalid(format!(
                "{pattern:?} is not a swizzle: give 1 to 4 of r, g, b, a, 0 and 1, as in bgr1"
            )));
        }
        Ok(Self { sources: std::array::from_fn(|_| letters.next().flatten()) })
    }
}

impl Operation for Swizzle {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        pipeline.push_swizzle(&Vec::from_iter(self.sources.into_iter().flatten()))
    }
}

/// Ends a pipeline with each channel in a plane of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split;

impl Operation for Split {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        pipeline.push_relabel(pipeline.pixels()?.with_storage(Storage::Planar))
    }
}

/// Interleaves the planes of a [`Storage::Planar`] frame. Any other step does so too, on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merge;

impl Operation for Merge {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        pipeline.push_relabel(pipeline.pixels()?)
    }
}
