//! Filters that are a correlation down each column and then one along each row.

mod derivative;
mod engine;
mod gaussian;
mod separable;
pub(crate) mod step;

pub use self::derivative::{Axis, Derivative};
pub(crate) use self::derivative::{derivative_sample, sobel_taps};
pub use self::gaussian::{Gaussian, UnsharpMask};
pub(crate) use self::separable::AVERAGE_TOLERANCE;
pub use self::separable::SeparableFilter;
