//! Kernels: CUDA C++ source, compiled on first use for either device, cached, and launched on views.
//!
//! This is the layer that operations are built on, in `gpuimg-filters` or in your own crate. For a kernel of
//! your own, start with [`UserCode`] and [`UserKernel`], which check its arguments.
//!
//! ```
//! use gpuimg_core::kernel::{Arg, LaunchShape, Source};
//! use gpuimg_core::{Device, Image};
//!
//! let text = r#"
//!     #include "gpuimg/plane.cuh"
//!     extern "C" __global__ void ramp(gpuimg::Plane dst) { dst.row(0)[threadIdx.x] = threadIdx.x; }
//! "#;
//! let stream = Device::best()?.stream()?;
//! let kernel = stream.device().kernel(&Source::new("ramp.cu", text, "ramp"))?;
//! let mut image = Image::<u8>::new(&stream, 4, 1)?;
//! // SAFETY: the argument matches the parameter, and four threads write four pixels.
//! unsafe { stream.launch(&kernel, LaunchShape::tiles(1, 1, [4, 1]), &[Arg::write(&mut image)])? };
//! assert_eq!(image.to_vec(&stream)?, [0, 1, 2, 3]);
//! # Ok::<(), gpuimg_core::Error>(())
//! ```

mod arch;
mod bundle;
mod cache;
mod code;
mod launch;
mod nvrtc;
mod registry;
mod scratch;
mod seal;
mod signature;
mod source;
mod table;
pub(crate) mod text;
mod user;
mod workspace;

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

pub use self::arch::Arch;
pub use self::bundle::{Bundle, Resources};
pub use self::code::UserCode;
pub(crate) use self::launch::Plane;
pub use self::launch::{Arg, LaunchShape};
pub use self::nvrtc::Nvrtc;
pub(crate) use self::nvrtc::NvrtcTarget;
pub(crate) use self::registry::Registry;
pub use self::scratch::Scratch;
pub(crate) use self::signature::{CallCheck, Given, RustType};
pub use self::source::Source;
pub(crate) use self::source::is_in_prelude;
pub use self::table::Table;
pub(crate) use self::table::Tables;
pub use self::user::UserKernel;
pub use self::workspace::Workspace;
use crate::Result;
use crate::backend::{Backend, RawKernel};

/// A small value that names one specialisation of a kernel, so that a warm lookup builds no source.
pub trait Variant: Clone + Eq + Hash + Send + Sync + 'static {
    /// The source. Equal variants must give equal source, on every machine.
    fn source(&self) -> Source;
}

/// A compiled kernel on one device, from [`Device::kernel`](crate::Device::kernel).
#[derive(Clone)]
pub struct Kernel {
    backend: Arc<dyn Backend>,
    raw: RawKernel,
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel on {}", self.backend.info())
    }
}

/// The sources of this crate's own kernels, which belong in every [`Bundle`].
pub fn core_sources() -> Vec<Source> {
    vec![crate::transfer::Fill.source()]
}

/// Turns source into what one backend loads.
pub(crate) trait Compiler: Send + Sync {
    /// Its name, version and place, for people.
    fn description(&self) -> String;
    /// Everything besides the source that the binary depends on.
    fn fingerprint(&self) -> String;
    fn compile(&self, source: &Source) -> Result<Vec<u8>>;
}
