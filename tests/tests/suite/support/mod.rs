//! What the topics share.

mod checks;
mod command;
mod embedded;
pub mod heap;
mod kernels;
pub mod needs;
#[allow(dead_code)]
mod operations;
mod photograph;
mod random;
mod target;
mod threads;
pub mod trial;
mod variants;

pub use self::checks::{ensure_all, ensure_refused, ensure_same, ensure_says};
pub use self::command::{Workspace, npy};
pub use self::embedded::{Embedded, wrap};
pub use self::kernels::{launch_spin, spin, stall, uniform};
pub use self::operations::*;
pub use self::photograph::{PHOTOGRAPH, decode_rgb};
pub use self::random::{for_each_case, noise, pick};
pub use self::target::Target;
pub use self::threads::in_parallel;
pub(crate) use self::trial::trials;
pub use self::variants::trials_of;

/// A path that leads to nothing, for variables that name a library or a program.
pub const NOWHERE: &str = "/nonexistent/gpuimg";
