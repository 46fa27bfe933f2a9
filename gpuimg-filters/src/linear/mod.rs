//! Filters that are a correlation down each column and then one along each row.

mod derivative;
mod engine;
mod gaussian;
mod separable;
pub(crate) mod step;
mod sums;

pub use self::derivative::{Axis, Derivative};
pub(crate) use self::derivative::{derivative_sample, sobel_taps};
pub use self::gaussian::{Gaussian, UnsharpMask};
pub use self::separable::SeparableFilter;
pub(crate) use self::sums::{SumOptions, scaled_taps, total_weight};
