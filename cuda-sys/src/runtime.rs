//! The calls of `cuda_runtime_api.h` through which runtime-API programs share memory and streams.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::driver::CUstream;
use crate::library::Component;
use crate::{LoadError, function_table};

/// A stream. The runtime's streams are the driver's.
pub type cudaStream_t = CUstream;

/// The status of a runtime call.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct cudaError_t(pub u32);

impl cudaError_t {
    /// The call succeeded.
    pub const SUCCESS: Self = Self(0);
}

/// A copy within host memory.
pub const cudaMemcpyHostToHost: c_uint = 0;
/// An upload.
pub const cudaMemcpyHostToDevice: c_uint = 1;
/// A download.
pub const cudaMemcpyDeviceToHost: c_uint = 2;
/// A copy within device memory.
pub const cudaMemcpyDeviceToDevice: c_uint = 3;
/// A copy whose direction follows from its addresses.
pub const cudaMemcpyDefault: c_uint = 4;

function_table! {
    /// The runtime's functions.
    pub struct Runtime: extern "system" in "the CUDA runtime" {
        fn cudaRuntimeGetVersion(version: *mut c_int) -> cudaError_t;
        fn cudaGetErrorString(error: cudaError_t) -> *const c_char;
        fn cudaSetDevice(ordinal: c_int) -> cudaError_t;

        fn cudaMallocPitch(
            address: *mut *mut c_void, pitch: *mut usize, row_bytes: usize, rows: usize,
        ) -> cudaError_t;
        fn cudaFree(address: *mut c_void) -> cudaError_t;
        fn cudaMemcpy2DAsync(
            dst: *mut c_void, dst_pitch: usize, src: *const c_void, src_pitch: usize,
            row_bytes: usize, rows: usize, kind: c_uint, stream: cudaStream_t,
        ) -> cudaError_t;

        fn cudaStreamCreate(stream: *mut cudaStream_t) -> cudaError_t;
        fn cudaStreamDestroy(stream: cudaStream_t) -> cudaError_t;
        fn cudaStreamSynchronize(stream: cudaStream_t) -> cudaError_t;
    }
}

impl Runtime {
    /// Loads the newest runtime whose major version is at most `max_major`.
    ///
    /// [`library`](crate::library) lists the places searched.
    pub fn load(max_major: u32) -> Result<Self, LoadError> {
        let library = Component::RUNTIME.open(max_major)?;
        // SAFETY: the signatures are those of the runtime's header, and the library is never unloaded.
        unsafe { Self::from_lookup(|name| library.symbol(name)) }
            .map_err(|error| error.in_file(library.path()))
    }
}
