//! The one error type. Each message names the value, the limit and the cure.

use crate::{Format, Sample};

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Only [`Error::Poisoned`] leaves the device unusable.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is outside what the call accepts.
    #[error("{0}")]
    Invalid(String),

    /// A number that the sample type cannot hold.
    #[error("{value} does not fit in {sample}: give {}", sample.range())]
    Unrepresentable {
        /// The number.
        value: f32,
        /// The type it was meant for.
        sample: Sample,
    },

    /// Two images that must be the same size are not.
    #[error(
        "an image is {}x{} where {}x{} is needed: allocate it at that size or take a region",
        found.0, found.1, expected.0, expected.1
    )]
    SizeMismatch {
        /// The width and height needed.
        expected: (usize, usize),
        /// The width and height given.
        found: (usize, usize),
    },

    /// Two formats that must be the same are not.
    #[error("an image is {found} where {expected} is needed: use the same format for both")]
    FormatMismatch {
        /// The format needed.
        expected: Format,
        /// The format given.
        found: Format,
    },

    /// An image, kernel or event was used with a stream of another device.
    #[error(
        "the {what} belongs to {owner}, but the stream to another device, {user}: create both from one Device"
    )]
    DeviceMismatch {
        /// What was passed.
        what: &'static str,
        /// The device that it belongs to.
        owner: String,
        /// The stream's device.
        user: String,
    },

    /// A call would write memory that it also reads or writes through another view.
    #[error("the destination overlaps another image of the same call in memory: write to a separate image")]
    Overlap,

    /// An allocation failed even after the pool gave back all it held.
    #[error(
        "out of {space} memory: cannot allocate {requested} bytes with {in_use} in use; drop images or use smaller ones"
    )]
    OutOfMemory {
        /// `device`, `pinned` or `host`.
        space: &'static str,
        /// The bytes asked for.
        requested: usize,
        /// The bytes that this device's live images hold.
        in_use: usize,
    },

    /// There is no CUDA driver, or it sees no GPU.
    #[error("no CUDA GPU: {0}; to run without one, choose the device \"host\" (GPUIMG_DEVICE=host)")]
    NoGpu(String),

    /// The GPU or its driver cannot run gpuimg.
    #[error("{0}")]
    Unsupported(String),

    /// A kernel is needed, and NVRTC or the host's C++ compiler is missing.
    #[error("{0}")]
    NoCompiler(String),

    /// A kernel's source did not compile.
    #[error("{name} did not compile:\n{log}")]
    Compile {
        /// The source's file name.
        name: String,
        /// The compiler's messages.
        log: String,
    },

    /// A bundle is damaged, or does not suit this machine.
    #[error("{0}")]
    Bundle(String),

    /// A call into CUDA or the operating system failed.
    #[error("{call} failed: {cause}")]
    System {
        /// What was being done.
        call: &'static str,
        /// The reason given.
        cause: String,
    },

    /// A kernel faulted. Every later call on the device returns this.
    #[error("the device is unusable after a fault: {0}; fix the kernel and restart the process")]
    Poisoned(String),
}

impl Error {
    /// For `map_err`: the failure of `call`.
    pub(crate) fn during<E: ToString>(call: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::System { call, cause: cause.to_string() }
    }
}
