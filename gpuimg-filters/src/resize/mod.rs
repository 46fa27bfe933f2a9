//! Resizing, and frames to tensors. `axis` gives the weights. `enlarge` applies them where neither side shrinks,
//! and otherwise `shrink` and `tensor` do, through an `engine`.

mod axis;
mod direct;
mod engine;
mod enlarge;
mod lines;
mod resampler;
mod shrink;
mod step;
mod tensor;
mod words;

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Result};

use self::axis::Axis;
use self::resampler::Resampler;
pub(crate) use self::step::{RESIZE_STEP, TENSOR_STEP};
pub use self::tensor::{Batch, Placement, ToTensor};
use crate::color::{keep_to_codes, weighted_by_alpha};

/// Keeps the weights of one axis to about 100 MB.
const LONGEST_SIDE: usize = 1 << 22;

/// How a resize weights the source's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ResizeFilter {
    /// The pixel under the output's centre.
    Nearest,
    /// Two by two pixels at any ratio, as OpenCV's `INTER_LINEAR`.
    Linear,
    /// Four by four pixels at any ratio, as OpenCV's `INTER_CUBIC`.
    Cubic,
    /// The mean of what the output covers, as OpenCV's `INTER_AREA`. If either side grows, at most two by two
    /// pixels count, as there.
    Area,
    /// Antialiased linear, as Pillow's `BILINEAR`.
    Triangle,
    /// Antialiased cubic, as Pillow's `BICUBIC`.
    CatmullRom,
    /// Antialiased with three lobes, as Pillow's `LANCZOS`.
    #[default]
    Lanczos,
}

impl ResizeFilter {
    /// Each filter, with its name in a step.
    pub const NAMED: [(&str, Self); 7] = [
        ("nearest", Self::Nearest),
        ("linear", Self::Linear),
        ("cubic", Self::Cubic),
        ("area", Self::Area),
        ("triangle", Self::Triangle),
        ("catmull-rom", Self::CatmullRom),
        ("lanczos", Self::Lanczos),
    ];

    /// The most taps along an axis that does not shrink.
    const fn taps(self) -> usize {
        match self {
            Self::Nearest | Self::Linear | Self::Area | Self::Triangle => 2,
            Self::Cubic | Self::CatmullRom => 4,
            Self::Lanczos => 6,
        }
    }

    /// The most taps at any ratio, where there is a limit.
    fn most_taps(self) -> Option<usize> {
        matches!(self, Self::Nearest | Self::Linear | Self::Cubic).then_some(self.taps())
    }
}

/// Stretches an image to another size. Integers are rounded and saturate once, at the end. Colours are
/// weighted by alpha where that is [straight](crate::StraightAlpha).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resize {
    width: usize,
    height: usize,
    filter: ResizeFilter,
}

impl Resize {
    /// To `width` by `height`, with [`ResizeFilter::Lanczos`].
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is from 1 to 4,194,304.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        check_size("to", width, height).map(|()| Self { width, height, filter: ResizeFilter::default() })
    }

    /// With another filter.
    #[must_use]
    pub const fn filter(self, filter: ResizeFilter) -> Self {
        Self { filter, ..self }
    }

    /// Across and down, for what `pipeline` gives so far.
    fn axes(&self, pipeline: &PipelineBuilder) -> [Axis; 2] {
        let (frame, plane) = pipeline.plane_of().unwrap_or((pipeline.spec(), 0));
        let [across, down] =
            [Axis::whole(frame.width(), self.width), Axis::whole(frame.height(), self.height)];
        let Some(yuv) = frame.yuv_format().filter(|_| plane > 0) else { return [across, down] };
        let (steps, is_cosited) = (yuv.layout.subsampling(), yuv.siting.is_cosited());
        [
            Axis { step: steps.0, is_cosited: is_cosited.0, ..across },
            Axis { step: steps.1, is_cosited: is_cosited.1, ..down },
        ]
    }
}

impl Operation for Resize {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        check_size("from", input.width(), input.height())?;
        let filter = Arc::new(Resampler::new(self.axes(pipeline), self.filter));
        if self.filter == ResizeFilter::Nearest {
            return pipeline.push_filter(filter);
        }
        weighted_by_alpha(pipeline, Border::Replicate, |pipeline, _| pipeline.push_filter(filter))?;
        keep_to_codes(pipeline)
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}

fn check_size(direction: &str, width: usize, height: usize) -> Result<()> {
    if [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "cannot resize {direction} {width}x{height}: make each side from 1 to {LONGEST_SIDE}"
    )))
}
