//! Plain reference code, and the host images that it works on. The suite and the benchmark check against it.

pub mod color_space;
pub mod frame;
pub mod linear;
mod raster;
pub mod real;
pub mod reference;
pub mod resize;
pub mod sliding;
pub mod stats;
pub mod stencil;
pub mod texels;
pub mod warp;

pub use raster::{Pattern, Raster};
