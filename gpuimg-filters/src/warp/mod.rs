//! Geometry: warps, which sample between pixels, and moves, which copy them.

mod moves;
mod remap;
mod rotate;
pub(crate) mod step;
mod tiles;
mod transform;

use std::sync::Arc;

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Layout, Pixel, Result};

pub use self::moves::{Crop, Flip, Pad, Transpose};
pub use self::remap::Remap;
pub use self::rotate::Rotate;
use self::tiles::TileWarp;
use self::transform::Transform;
use crate::color::weighted_by_alpha;

/// How a warp finds the value between pixels. None of these smooths an image that it shrinks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// The nearest pixel, bit for bit. Halves round up.
    Nearest,
    /// From the nearest 2x2 pixels.
    #[default]
    Linear,
    /// From the nearest 4x4, by OpenCV's cubic (a = -0.75).
    Cubic,
}

impl Interpolation {
    /// Along each axis.
    const fn taps(self) -> usize {
        1 << self as usize
    }
}

/// What every warp can be told.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sampling {
    interpolation: Interpolation,
    border: Border,
}

impl Sampling {
    const DEFAULT: Self = Self { interpolation: Interpolation::Linear, border: Border::constant(0.0) };
    /// For a matrix that takes each pixel to a pixel.
    const EXACT: Self = Self { interpolation: Interpolation::Nearest, ..Self::DEFAULT };

    /// Calls `push`, between the stages that weight by alpha if pixels are mixed.
    fn weighted(
        self,
        pipeline: &mut PipelineBuilder,
        push: impl FnOnce(&mut PipelineBuilder, Self) -> Result<()>,
    ) -> Result<()> {
        if self.interpolation == Interpolation::Nearest {
            return push(pipeline, self);
        }
        weighted_by_alpha(pipeline, self.border, |pipeline, border| push(pipeline, Self { border, ..self }))
    }

    fn push_warp(
        self,
        pipeline: &mut PipelineBuilder,
        to_source: Transform,
        (width, height): (usize, usize),
    ) -> Result<()> {
        self.weighted(pipeline, |pipeline, sampling| {
            let output = pipeline.pixels()?.with_size(width, height)?;
            pipeline.push_filter(Arc::new(TileWarp::new(to_source, sampling, output)?))
        })
    }
}

/// The setters of an operation that has a [`Sampling`].
macro_rules! sampling_setters {
    () => {
        /// It is linear unless set.
        #[must_use]
        pub const fn interpolation(mut self, interpolation: $crate::Interpolation) -> Self {
            self.sampling.interpolation = interpolation;
            self
        }

        /// What lies outside the source. It is a constant 0 unless set.
        #[must_use]
        pub const fn border(mut self, border: gpuimg_core::Border) -> Self {
            self.sampling.border = border;
            self
        }
    };
}
use sampling_setters;

fn with_sampler(source: Source) -> Source {
    source
        .header("warp/texel.cuh", include_str!("texel.cuh"))
        .header("warp/sampler.cuh", include_str!("sampler.cuh"))
}

fn checked_size(width: usize, height: usize) -> Result<(usize, usize)> {
    Layout::tight(u8::FORMAT, width, height).map(|_| (width, height))
}

/// An affine or perspective warp. As in OpenCV, the matrix takes the source's (x, y, 1) to the destination, and
/// pixels' centres are whole numbers. Another matrix needs no other kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    to_source: Transform,
    to_destination: Transform,
    size: Option<(usize, usize)>,
    sampling: Sampling,
}

impl Warp {
    /// By the two rows of an affine matrix.
    ///
    /// # Errors
    /// [`Error::Invalid`](gpuimg_core::Error::Invalid) if it is singular or not finite.
    pub fn affine(rows: [[f64; 3]; 2]) -> Result<Self> {
        Self::new(Transform::affine(rows))
    }

    /// By the three rows of a homography.
    ///
    /// # Errors
    /// As [`Warp::affine`].
    pub fn perspective(rows: [[f64; 3]; 3]) -> Result<Self> {
        Self::new(Transform { rows, is_perspective: true })
    }

    fn new(to_destination: Transform) -> Result<Self> {
        Ok(Self {
            to_source: to_destination.inverse()?,
            to_destination,
            size: None,
            sampling: Sampling::DEFAULT,
        })
    }

    /// The opposite warp, for a matrix that takes the destination to the source.
    #[must_use]
    pub const fn inverse(self) -> Self {
        Self { to_source: self.to_destination, to_destination: self.to_source, ..self }
    }

    /// The size of the result. It is the source's unless set.
    ///
    /// # Errors
    /// As [`Layout::tight`].
    pub fn size(self, width: usize, height: usize) -> Result<Self> {
        Ok(Self { size: Some(checked_size(width, height)?), ..self })
    }

    sampling_setters!();
}

impl Operation for Warp {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        self.sampling.push_warp(
            pipeline,
            self.to_source,
            self.size.unwrap_or((input.width(), input.height())),
        )
    }
}
