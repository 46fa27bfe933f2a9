//! Rotation about the centre, on a canvas that grows.

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Error, Result};

use super::{Flip, Sampling, Transform, sampling_setters};

/// A side that rounding has lengthened by less than this gets no further pixel.
const SLACK: f64 = 1e-6;

/// Turns an image anticlockwise, on the smallest canvas that holds all of it. A multiple of 90 degrees only moves
/// pixels, whatever the interpolation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotate {
    degrees: f64,
    sampling: Sampling,
}

impl Rotate {
    /// By `degrees`; a negative angle is clockwise.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless that is finite.
    pub fn new(degrees: f64) -> Result<Self> {
        if !degrees.is_finite() {
            return Err(Error::Invalid(format!(
                "an image cannot turn by {degrees} degrees: give a finite angle"
            )));
        }
        Ok(Self { degrees: degrees % 360.0, sampling: Sampling::DEFAULT })
    }

    sampling_setters!();
}

impl Operation for Rotate {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let ((sin, cos), sampling) = match self.degrees {
            0.0 => return pipeline.push_relabel(input),
            180.0 | -180.0 => return Flip::Both.add_to(pipeline),
            90.0 | -270.0 => ((1.0, 0.0), Sampling::EXACT),
            270.0 | -90.0 => ((-1.0, 0.0), Sampling::EXACT),
            other => (other.to_radians().sin_cos(), self.sampling),
        };
        let (width, height) = (input.width() as f64, input.height() as f64);
        let side = |along: f64, across: f64| (along * cos.abs() + across * sin.abs() - SLACK).ceil();
        let (new_width, new_height) = (side(width, height), side(height, width));
        let centre = |side: f64| (side - 1.0) / 2.0;
        let row =
            |a: f64, b: f64, side| [a, b, centre(side) - a * centre(new_width) - b * centre(new_height)];
        let to_source = Transform::affine([row(cos, -sin, width), row(sin, cos, height)]);
        sampling.push_warp(pipeline, to_source, (new_width as usize, new_height as usize))
    }

    /// Other angles fill the corners with a colour.
    fn treats_channels_apart(&self) -> bool {
        self.degrees % 90.0 == 0.0
    }
}
