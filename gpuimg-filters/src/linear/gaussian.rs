//! The Gaussian blur, and the unsharp mask that is made from it.

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Border, Error, Result, Sample};

use super::SeparableFilter;
use super::engine::{Correlation, Finish};
use crate::Window;
use crate::color::weighted_by_alpha;

/// OpenCV's taps, in 256ths, for the sizes 1 to 9 when the sigma is left to the size.
const FIXED_TAPS: [&[u16]; 5] = [
    &[256],
    &[64, 128, 64],
    &[16, 64, 96, 64, 16],
    &[8, 28, 56, 72, 56, 28, 8],
    &[4, 13, 30, 51, 60, 51, 30, 13, 4],
];

/// Blurs each channel with a Gaussian, as `cv2.GaussianBlur` does.
///
/// Unless a size is set, the window reaches 3 sigmas each way for `u8`, and 4 for other types. The border is
/// [`Border::Reflect101`] unless set. Under straight alpha, colours are weighted by alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    /// Along x and y. Where there are none, there is a size.
    sigmas: Option<[f64; 2]>,
    size: Option<Window>,
    border: Border,
}

impl Gaussian {
    /// The largest sigma whose default window fits [`SeparableFilter::MAX_TAPS`].
    pub const MAX_SIGMA: f64 = 2047.0;

    /// A blur of `sigma` pixels.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is finite and above 0. Past [`Gaussian::MAX_SIGMA`], the blur is refused
    /// when it is used, unless it has a [size](Gaussian::size).
    pub fn new(sigma: f64) -> Result<Self> {
        Self::per_axis(sigma, sigma)
    }

    /// A blur with one sigma along x and another along y.
    ///
    /// # Errors
    /// As [`Gaussian::new`].
    pub fn per_axis(sigma_x: f64, sigma_y: f64) -> Result<Self> {
        let sigmas = [sigma_x, sigma_y];
        match sigmas.iter().find(|&&sigma| !(sigma > 0.0 && sigma.is_finite())) {
            Some(sigma) => {
                Err(Error::Invalid(format!("sigma cannot be {sigma:?}: give a finite number above 0")))
            }
            None => Ok(Self { sigmas: Some(sigmas), size: None, border: Border::Reflect101 }),
        }
    }

    /// The blur that OpenCV gives for `size` and a sigma of 0. Sides up to 9 have fixed taps, and a longer
    /// one has the sigma `0.15 * side + 0.35`.
    ///
    /// # Errors
    /// As [`Gaussian::size`].
    pub fn of_size(size: impl Into<Window>) -> Result<Self> {
        Self { sigmas: None, size: None, border: Border::Reflect101 }.size(size)
    }

    /// The same blur, cut off at a window such as `5` or `(5, 3)`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is odd and at most [`SeparableFilter::MAX_TAPS`].
    pub fn size(self, size: impl Into<Window>) -> Result<Self> {
        let size = size.into();
        if [size.width, size.height].iter().any(|side| side % 2 == 0 || *side > SeparableFilter::MAX_TAPS) {
            return Err(Error::Invalid(format!(
                "a Gaussian's window cannot be {size}: each side must be odd, from 1 to {}",
                SeparableFilter::MAX_TAPS
            )));
        }
        Ok(Self { size: Some(size), ..self })
    }

    /// The same blur with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    fn push(&self, pipeline: &mut PipelineBuilder, finish: Finish) -> Result<()> {
        let too_wide = self.sigmas.into_iter().flatten().find(|&sigma| sigma > Self::MAX_SIGMA);
        if let (Some(sigma), None) = (too_wide, self.size) {
            return Err(Error::Invalid(format!(
                "sigma cannot be {sigma:?} without a size: give at most {}, or set a size",
                Self::MAX_SIGMA
            )));
        }
        let sample = pipeline.pixels()?.format().sample();
        let [across, down] = [0, 1].map(|axis| {
            let side = self.size.map(|size| [size.width, size.height][axis]);
            match (self.sigmas.map(|sigmas| sigmas[axis]), side) {
                (Some(sigma), _) => bell(sigma, side.unwrap_or_else(|| default_side(sigma, sample))),
                (None, _) => taps_of_side(side.unwrap_or(1)),
            }
        });
        let correlation = Correlation { across: &across, down: &down };
        weighted_by_alpha(pipeline, self.border, |pipeline, border| {
            correlation.push(pipeline, border, finish)
        })
    }
}

fn default_side(sigma: f64, sample: Sample) -> usize {
    let sigmas_across = if sample == Sample::U8 { 6.0 } else { 8.0 };
    (sigma * sigmas_across + 1.0).round_ties_even() as usize | 1
}

fn taps_of_side(side: usize) -> Vec<f32> {
    match FIXED_TAPS.get(side / 2) {
        Some(taps) => taps.iter().map(|&tap| f32::from(tap) / 256.0).collect(),
        None => bell(0.15 * side as f64 + 0.35, side),
    }
}

/// `side` samples of a Gaussian, which sum to 1.
fn bell(sigma: f64, side: usize) -> Vec<f32> {
    let heights = (0..side).map(|i| (-0.5 * (i.abs_diff(side / 2) as f64 / sigma).powi(2)).exp());
    let sum: f64 = heights.clone().sum();
    heights.map(|height| (height / sum) as f32).collect()
}

impl Operation for Gaussian {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        self.push(pipeline, Finish::Round { sample: None, delta: 0.0 })
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}

/// Sharpens each channel: `sample + amount * (sample - blurred)`, where the blur is not rounded.
///
/// Under straight alpha, colours are weighted by alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnsharpMask {
    blur: Gaussian,
    amount: f32,
    threshold: f32,
}

impl UnsharpMask {
    /// Adds `amount` times the detail that `blur` removes. An amount of 1 doubles it, and a negative one softens.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `amount` is finite.
    pub fn new(blur: Gaussian, amount: f32) -> Result<Self> {
        if !amount.is_finite() {
            return Err(Error::Invalid(format!(
                "the amount cannot be {amount}: give a finite number, such as 1"
            )));
        }
        Ok(Self { blur, amount, threshold: 0.0 })
    }

    /// The same mask, which leaves alone a sample that is nearer than `threshold` to its blur, in the image's
    /// own units. Under straight alpha, a pixel whose alpha is sharpened has its colours sharpened too.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is finite and not negative.
    pub fn threshold(self, threshold: f32) -> Result<Self> {
        if !(threshold.is_finite() && threshold >= 0.0) {
            return Err(Error::Invalid(format!(
                "the threshold cannot be {threshold}: give a finite number from 0 up"
            )));
        }
        Ok(Self { threshold, ..self })
    }
}

impl Operation for UnsharpMask {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let mut thresholds = [self.threshold; 4];
        let alpha_leads = input.alpha() == Alpha::Straight && self.threshold > 0.0;
        if alpha_leads {
            // The filter sees colours times alpha, with both in the image's own units.
            let (format, colors) = (input.format(), input.format().channels() - 1);
            thresholds[..colors].fill(self.threshold * format.sample().full_scale() as f32);
        }
        self.blur.push(pipeline, Finish::Sharpen { amount: self.amount, thresholds, alpha_leads })
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}
