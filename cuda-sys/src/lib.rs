//! Function tables for the CUDA [`driver`], the CUDA [`runtime`] and [`nvrtc`], loaded at run time.
//!
//! Nothing here needs CUDA in order to build. One set of tables serves CUDA 12.0 to 13.x, so each binds
//! only symbols that 12.0 exports. The declarations are handwritten, and `cargo xtask bindings` proves
//! them against NVIDIA's headers.
//!
//! ```no_run
//! use cuda_sys::driver::{CUresult, Driver};
//!
//! let driver = Driver::load()?;
//! // SAFETY: `cuInit` takes no pointers.
//! let status = unsafe { (driver.cuInit)(0) };
//! if status != CUresult::SUCCESS {
//!     eprintln!("{}", driver.describe(status));
//! }
//! # Ok::<(), cuda_sys::LoadError>(())
//! ```

// Names are spelled as in NVIDIA's headers, so that its documentation applies as it stands.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

pub mod driver;
mod error;
pub mod graph;
pub mod launch;
pub mod library;
pub mod nvrtc;
pub mod runtime;
mod table;
pub mod texture;

pub use error::LoadError;
pub use table::Binding;
