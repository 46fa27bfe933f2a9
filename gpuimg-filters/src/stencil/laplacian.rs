//! The sum of the second derivatives.

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Rect, Result, Sample};

use super::Filter2d;
use crate::linear::{derivative_sample, sobel_taps};
use crate::{Crop, Pad, SeparableFilter};

/// Up to this size, sums of `u8` are exact in `f32`. Larger taps would not cancel on a flat image.
const LARGEST_DIRECT_SIZE: usize = 9;

/// The sum of each channel's second derivatives along x and y, as `cv2.Laplacian` gives it.
///
/// The result of `u8` is `i16`, which saturates, and that of other types is `f32`. The border is
/// [`Border::Reflect101`] unless set. A declared alpha channel becomes opaque.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Laplacian {
    size: usize,
    border: Border,
}

impl Laplacian {
    /// The largest aperture.
    pub const MAX_SIZE: usize = 31;

    /// The Laplacian with OpenCV's aperture `size`. Size 1 has the taps `[0 1 0; 1 -4 1; 0 1 0]`, and a larger
    /// one adds two Sobel derivatives of that size.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `size` is odd and at most [`Laplacian::MAX_SIZE`].
    pub fn new(size: usize) -> Result<Self> {
        if size.is_multiple_of(2) || size > Self::MAX_SIZE {
            return Err(Error::Invalid(format!(
                "the Laplacian's size cannot be {size}: give an odd number from 1 to {}",
                Self::MAX_SIZE
            )));
        }
        Ok(Self { size, border: Border::Reflect101 })
    }

    /// The same filter with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    fn filter(&self) -> Result<Filter2d> {
        let side = self.size.max(3);
        let derivative = sobel_taps(2, side);
        let smoothing = if self.size == 1 { vec![0.0, 1.0, 0.0] } else { sobel_taps(0, side) };
        let tap = |x: usize, y: usize| (derivative[x] * smoothing[y] + smoothing[x] * derivative[y]) as f32;
        Filter2d::new(side, &Vec::from_iter((0..side * side).map(|i| tap(i % side, i / side))))
    }
}

impl Operation for Laplacian {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let result = derivative_sample(input.format().sample());
        if self.size <= LARGEST_DIRECT_SIZE {
            return self.filter()?.to(result).border(self.border).add_to(pipeline);
        }
        // The taps are those of size 3, smoothed. Taking the differences first cancels while the values are small.
        // The padding lets both passes see one border.
        let reach = self.size / 2;
        let smoothing = Vec::from_iter(sobel_taps(0, self.size - 2).into_iter().map(|tap| tap as f32));
        Pad::new(reach, reach, reach, reach)?.border(self.border).add_to(pipeline)?;
        Self::new(3)?.filter()?.to(Sample::F32).add_to(pipeline)?;
        SeparableFilter::new(&smoothing, &smoothing)?.to(result).add_to(pipeline)?;
        Crop::new(Rect::new(reach, reach, input.width(), input.height()))?.add_to(pipeline)
    }
}
