//! From a frame to the input of a neural network, in one kernel.

mod batch;
mod kernel;

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Error, Format, Rect, Result, Sample, Spec, Storage};

pub use self::batch::Batch;
use self::kernel::TensorPass;
use super::{ResizeFilter, check_size};
use crate::{ChannelOrder, Merge};

/// A plan's tables are made before any memory is asked for, and take seconds for frames that could never have it.
const MOST_PIXELS: u64 = 1 << 36;
/// Far beyond any network's input, and planned in a moment.
const LONGEST_SIDE: usize = 1 << 16;

/// Crops, resizes and normalises a YUV frame or an image into planes of floats, such as a slot of a [`Batch`].
///
/// Colour gives three planes and gray one. A second or fourth channel is dropped, after weighting the others if
/// it is straight alpha. Each value is `(fraction - mean) / deviation`, where `fraction` is the resized colour
/// with full scale as 1. Nothing is rounded on the way. From `u8`, `u16` and YUV, it is clamped to 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToTensor {
    width: usize,
    height: usize,
    filter: ResizeFilter,
    crop: Option<Rect>,
    pad: Option<[f32; 3]>,
    mean: [f32; 3],
    deviation: [f32; 3],
    order: ChannelOrder,
    source_order: ChannelOrder,
    sample: Sample,
}

/// Which part of a frame lands where in a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The crop, or the whole frame.
    pub frame: Rect,
    /// All of the tensor that is not padding.
    pub tensor: Rect,
}

impl Placement {
    /// The point of the frame that lands at (`x`, `y`) of the tensor, such as a corner of a detected box. Pixel i
    /// covers i to i + 1.
    pub fn to_frame(&self, x: f64, y: f64) -> (f64, f64) {
        let Self { frame, tensor } = self;
        (
            frame.x as f64 + (x - tensor.x as f64) * frame.width as f64 / tensor.width as f64,
            frame.y as f64 + (y - tensor.y as f64) * frame.height as f64 / tensor.height as f64,
        )
    }
}

impl ToTensor {
    /// Stretches the whole frame to `width` by `height` with [`ResizeFilter::Linear`], into `f32` planes of red,
    /// green and blue from 0 to 1.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is from 1 to 65,536.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        if ![width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            return Err(Error::Invalid(format!(
                "a tensor cannot be {width}x{height}: make each side from 1 to {LONGEST_SIDE}"
            )));
        }
        Ok(Self {
            width,
            height,
            filter: ResizeFilter::Linear,
            crop: None,
            pad: None,
            mean: [0.0; 3],
            deviation: [1.0; 3],
            order: ChannelOrder::Rgb,
            source_order: ChannelOrder::Rgb,
            sample: Sample::F32,
        })
    }

    /// With another filter.
    #[must_use]
    pub const fn filter(self, filter: ResizeFilter) -> Self {
        Self { filter, ..self }
    }

    /// Takes only this part of the frame, at any position, odd too.
    #[must_use]
    pub const fn crop(self, crop: Rect) -> Self {
        Self { crop: Some(crop), ..self }
    }

    /// Keeps the picture's shape and centres it. The rest of each plane gets its `pad`, a fraction of full scale
    /// that is normalised like the picture.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the values are finite.
    pub fn letterbox(self, pad: [f32; 3]) -> Result<Self> {
        check("pad", pad, "finite", f32::is_finite).map(|()| Self { pad: Some(pad), ..self })
    }

    /// Each plane's mean and standard deviation, in fractions of full scale.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the means are finite, and the deviations finite and above zero.
    pub fn normalize(self, mean: [f32; 3], deviation: [f32; 3]) -> Result<Self> {
        check("mean", mean, "finite", f32::is_finite)?;
        check("standard deviation", deviation, "finite and above 0", |value| {
            value.is_normal() && value > 0.0
        })?;
        Ok(Self { mean, deviation, ..self })
    }

    /// The order of the tensor's planes, which is also that of the means, deviations and pads.
    #[must_use]
    pub const fn order(self, order: ChannelOrder) -> Self {
        Self { order, ..self }
    }

    /// The order of an image's channels. It does not apply to YUV.
    #[must_use]
    pub const fn source_order(self, source_order: ChannelOrder) -> Self {
        Self { source_order, ..self }
    }

    /// The tensor's type.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is `f32` or `f16`.
    pub fn sample(self, sample: Sample) -> Result<Self> {
        match sample {
            Sample::F32 | Sample::F16 => Ok(Self { sample, ..self }),
            _ => Err(Error::Invalid(format!("a tensor cannot be of {sample}: choose f32 or f16"))),
        }
    }

    /// Where a frame of `width` by `height` lands. A letterboxed side is rounded to the nearest pixel, and an odd
    /// row or column of padding comes last.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the crop is empty or not inside the frame, or the frame has over 4,194,304 pixels a
    /// side or 2^36 in all.
    pub fn placement(&self, width: usize, height: usize) -> Result<Placement> {
        let frame = self.crop.unwrap_or(Rect::new(0, 0, width, height));
        frame.check_inside(width, height)?;
        // The whole frame's size, since the tables hold positions in it.
        check_size("from", width, height)?;
        check_pixels(width, height)?;
        let scaled = |side: usize, to: usize, from: usize| ((2 * side * to + from) / (2 * from)).max(1);
        let (width, height) = match self.pad {
            None => (self.width, self.height),
            Some(_) if frame.width * self.height >= frame.height * self.width => {
                (self.width, scaled(frame.height, self.width, frame.width))
            }
            Some(_) => (scaled(frame.width, self.height, frame.height), self.height),
        };
        let tensor = Rect::new((self.width - width) / 2, (self.height - height) / 2, width, height);
        Ok(Placement { frame, tensor })
    }

    /// The tensor that it makes of `input`: what a [`Batch`] is a number of.
    pub fn output(&self, input: impl Into<Spec>) -> Spec {
        let input = input.into();
        let format = Format::new(self.sample, colors_of(input)).expect("there are one or three colours");
        let sized = input.with_format(format).with_size(self.width, self.height);
        sized.expect("the size is checked").with_storage(Storage::Planar)
    }
}

impl Operation for ToTensor {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        if pipeline.spec().yuv_format().is_none() {
            Merge.add_to(pipeline)?;
        }
        let input = pipeline.spec();
        let pass = TensorPass::new(self, input, pipeline.chosen_upsampling())?;
        pipeline.push_frame_filter(Arc::new(pass), self.output(input))
    }
}

fn colors_of(input: Spec) -> usize {
    if input.format().channels() < 3 { 1 } else { 3 }
}

fn check_pixels(width: usize, height: usize) -> Result<()> {
    if width as u64 * height as u64 <= MOST_PIXELS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a tensor cannot come from {width}x{height}: make that at most {MOST_PIXELS} pixels in all"
    )))
}

fn check(name: &str, values: [f32; 3], rule: &str, obeys: fn(f32) -> bool) -> Result<()> {
    match values.into_iter().find(|&value| !obeys(value)) {
        Some(value) => Err(Error::Invalid(format!("a tensor's {name} cannot be {value}: make it {rule}"))),
        None => Ok(()),
    }
}
