//! The Sobel and Scharr derivatives.

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Result, Sample};

use super::SeparableFilter;

/// A direction in an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// From left to right.
    X,
    /// From top to bottom.
    Y,
}

/// A smoothed derivative of each channel, as `cv2.Sobel` and `cv2.Scharr` give it.
///
/// The result of `u8` is `i16`, which saturates, and that of other types is `f32`. The border is
/// [`Border::Reflect101`] unless set. A declared alpha channel becomes opaque.
#[derive(Clone, Debug, PartialEq)]
pub struct Derivative(SeparableFilter);

impl Derivative {
    /// The largest Sobel aperture.
    pub const MAX_SIZE: usize = 31;

    /// The Sobel derivative of order `dx` along x and `dy` along y, over `size` pixels each way. Size 1 takes
    /// three pixels along an axis that has an order, and does not smooth.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `size` is odd and at most [`Derivative::MAX_SIZE`], some order is above 0, and
    /// each is less than the pixels that it takes.
    pub fn sobel(dx: usize, dy: usize, size: usize) -> Result<Self> {
        if size.is_multiple_of(2) || size > Self::MAX_SIZE {
            return Err(Error::Invalid(format!(
                "a Sobel derivative's size cannot be {size}: give an odd number from 1 to {}",
                Self::MAX_SIZE
            )));
        }
        let highest = size.max(3) - 1;
        if !(1..=highest).contains(&dx.max(dy)) {
            return Err(Error::Invalid(format!(
                "a Sobel derivative of size {size} cannot have the orders {dx} and {dy}: the higher must be from 1 \
                 to {highest}"
            )));
        }
        let [across, down] = [dx, dy].map(|order| {
            let taps = sobel_taps(order, if order > 0 { size.max(3) } else { size });
            Vec::from_iter(taps.into_iter().map(|tap| tap as f32))
        });
        SeparableFilter::new(&across, &down).map(Self)
    }

    /// The 3x3 Scharr derivative along `axis`, whose response depends less on an edge's direction.
    pub fn scharr(axis: Axis) -> Self {
        let (difference, smoothing) = (&[-1.0, 0.0, 1.0], &[3.0, 10.0, 3.0]);
        let (across, down) = if axis == Axis::X { (difference, smoothing) } else { (smoothing, difference) };
        Self(SeparableFilter::new(across, down).expect("three small taps are valid"))
    }

    /// The same derivative with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self(self.0.border(border))
    }
}

/// The `side` taps of a binomial smoothing and `order` differences.
pub(crate) fn sobel_taps(order: usize, side: usize) -> Vec<f64> {
    (1..side).fold(vec![1.0], |taps, step| {
        let sign = if step <= order { -1.0 } else { 1.0 };
        let pairs = [0.0].iter().chain(&taps).zip(taps.iter().chain(&[0.0]));
        pairs.map(|(left, right)| left + sign * right).collect()
    })
}

/// The type of a derivative of `input` samples.
pub(crate) fn derivative_sample(input: Sample) -> Sample {
    if input == Sample::U8 { Sample::I16 } else { Sample::F32 }
}

impl Operation for Derivative {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let sample = derivative_sample(pipeline.pixels()?.format().sample());
        self.0.clone().to(sample).add_to(pipeline)
    }
}
