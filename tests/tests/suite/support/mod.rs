//! What the topics share.

mod checks;
mod embedded;
pub mod needs;
mod random;
mod target;
pub mod trial;

pub use self::checks::ensure_same;
pub use self::embedded::Embedded;
pub use self::random::{for_each_case, pick};
pub use self::target::Target;
pub(crate) use self::trial::trials;
