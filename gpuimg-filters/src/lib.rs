//! Exact, fast image operations for gpuimg.
//!
//! An operation is a small value with a checked constructor. `apply` returns a new image and `apply_into`
//! writes to a view; both only queue work. One operation can serve any number of threads and streams.
//!
//! ```
//! use gpuimg_core::{Device, Image};
//! use gpuimg_filters::Median;
//!
//! let stream = Device::best()?.stream()?;
//! let image = Image::from_pixels(&stream, 3, 3, &[1u8, 2, 3, 4, 5, 6, 7, 8, 9])?;
//! let filtered = Median::new(3)?.apply(&stream, &image)?;
//! assert_eq!(filtered.to_vec(&stream)?, [2, 3, 3, 4, 5, 6, 7, 7, 8]);
//! # Ok::<(), gpuimg_core::Error>(())
//! ```

mod arithmetic;
mod color;
mod kernel_step;
mod linear;
mod median;
mod resize;
mod runs;
mod sliding;
mod stats;
mod stencil;
mod step;
mod warp;
mod window;

pub use crate::arithmetic::{AbsDiff, Add, Blend, Lut, Multiply, Subtract};
pub use crate::color::*;
pub use crate::linear::{Axis, Derivative, Gaussian, SeparableFilter, UnsharpMask};
pub use crate::median::{Algorithm, Median, Percentile, RankFilter};
pub use crate::resize::{Batch, Placement, Resize, ResizeFilter, ToTensor};
pub use crate::sliding::{BoxBlur, Element, Morphology};
pub use crate::stats::*;
pub use crate::stencil::{Bilateral, Canny, Filter2d, Laplacian, Norm};
pub use crate::step::{Chain, Destination, Step, StepHelp, VideoOptions};
pub use crate::warp::{Crop, Flip, Interpolation, Pad, Remap, Rotate, Transpose, Warp};
pub use crate::window::Window;

/// About as many as a large GPU has. A launch of fewer blocks leaves some idle.
const MULTIPROCESSORS: usize = 128;

/// Runs the example of the manual's page on the median as a test.
#[cfg(doctest)]
#[doc = include_str!("../../docs/median.md")]
struct MedianManual;

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

/// Runs the examples of the page on pipelines.
#[cfg(doctest)]
#[doc = include_str!("../../docs/pipelines.md")]
struct PipelinesManual;

/// Runs the examples of the manual's page on kernels as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/kernels.md")]
struct KernelsManual;

/// Runs the examples of the manual's page on colour as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/colour.md")]
struct ColourManual;

/// Runs the examples of the manual's page on operations as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/operations.md")]
struct OperationsManual;
