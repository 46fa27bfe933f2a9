//! The blur that keeps edges.

use std::f64::consts::LOG2_E;
use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Border, Error, Result};

use super::engine::{Mask, Rule, Stencil};
use crate::color::weighted_by_alpha;

/// Replaces each pixel by a mean of the disc around it, as `cv2.bilateralFilter` does.
///
/// A pixel's weight is a Gaussian of its distance from the centre, times a Gaussian of its difference from the
/// centre's colour: the sum of the channels' absolute differences. The border is [`Border::Reflect101`] unless
/// set. Under straight alpha, colours are premultiplied both to compare and to average them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bilateral {
    radius: usize,
    color_sigma: f64,
    space_sigma: f64,
    border: Border,
}

impl Bilateral {
    /// The largest diameter.
    pub const MAX_DIAMETER: usize = 2047;

    /// A filter with `color_sigma` in the image's own units and `space_sigma` in pixels. As in OpenCV, the
    /// disc's radius is half of `diameter` rounded down, and at least 1.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `diameter` is from 1 to [`Bilateral::MAX_DIAMETER`], and both sigmas are
    /// finite and above 0.
    pub fn new(diameter: usize, color_sigma: f64, space_sigma: f64) -> Result<Self> {
        if !(1..=Self::MAX_DIAMETER).contains(&diameter) {
            return Err(Error::Invalid(format!(
                "the diameter cannot be {diameter}: give one from 1 to {}",
                Self::MAX_DIAMETER
            )));
        }
        for (name, sigma) in [("color", color_sigma), ("space", space_sigma)] {
            if !(sigma.is_finite() && sigma > 0.0) {
                return Err(Error::Invalid(format!(
                    "the {name} sigma cannot be {sigma}: give a finite number above 0"
                )));
            }
        }
        Ok(Self { radius: (diameter / 2).max(1), color_sigma, space_sigma, border: Border::Reflect101 })
    }

    /// The same filter with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    /// The base 2 logarithm of each weight in space, but for the centre's.
    fn mask(&self) -> Mask {
        Mask::from_fn((2 * self.radius + 1).into(), |x, y| {
            let squared_distance = x.abs_diff(self.radius).pow(2) + y.abs_diff(self.radius).pow(2);
            let logarithm = -0.5 * LOG2_E * squared_distance as f64 / self.space_sigma.powi(2);
            (1..=self.radius.pow(2)).contains(&squared_distance).then_some(logarithm as f32)
        })
    }
}

impl Operation for Bilateral {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        // Premultiplied colours come scaled by opaque alpha, so alpha and the sigma are scaled to match.
        let opaque =
            if input.alpha() == Alpha::Straight { input.format().sample().full_scale() } else { 1.0 };
        let color_scale = (0.5 * LOG2_E).sqrt() / (self.color_sigma * opaque);
        let settings = [(color_scale as f32).min(f32::MAX), opaque as f32];
        weighted_by_alpha(pipeline, self.border, |pipeline, border| {
            let format = pipeline.pixels()?.format();
            pipeline.push_filter(Arc::new(Stencil::new(
                Rule::Bilateral,
                settings,
                &self.mask(),
                border,
                format,
            )))
        })
    }
}
