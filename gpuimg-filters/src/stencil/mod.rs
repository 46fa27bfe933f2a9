//! Filters on a two-dimensional neighbourhood that does not separate into rows and columns.

mod bilateral;
mod canny;
mod engine;
mod extreme;
mod filter2d;
mod laplacian;
pub(crate) mod step;

pub use self::bilateral::Bilateral;
pub use self::canny::{Canny, Norm};
pub(crate) use self::extreme::{masked_maximum, masked_minimum};
pub use self::filter2d::Filter2d;
pub use self::laplacian::Laplacian;
