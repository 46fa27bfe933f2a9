//! Core.
mod format;
pub use format::*;
pub use half::f16;
/// Error.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{value} does not fit {sample}: give {}", sample.range())]
    Unrepresentable { value: f32, sample: Sample },
}
/// Result.
pub type Result<T, E = Error> = std::result::Result<T, E>;
