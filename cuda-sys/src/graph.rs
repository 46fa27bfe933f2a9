//! The types of the driver's graphs, from `cuda.h`. The functions are in [`Driver`](crate::driver::Driver).

use std::ffi::{c_uint, c_void};

use crate::driver::{CUcontext, CUfunction};

/// What a [`CUkernel`] points to.
#[repr(C)]
pub struct CUkern_st {
    _opaque: [u8; 0],
}
/// A kernel that belongs to no context.
pub type CUkernel = *mut CUkern_st;

/// What a [`CUgraph`] points to.
#[repr(C)]
pub struct CUgraph_st {
    _opaque: [u8; 0],
}
/// A description of work and its order.
pub type CUgraph = *mut CUgraph_st;

/// What a [`CUgraphNode`] points to.
#[repr(C)]
pub struct CUgraphNode_st {
    _opaque: [u8; 0],
}
/// One piece of work in a graph.
pub type CUgraphNode = *mut CUgraphNode_st;

/// What a [`CUgraphExec`] points to.
#[repr(C)]
pub struct CUgraphExec_st {
    _opaque: [u8; 0],
}
/// A graph that is ready to launch.
pub type CUgraphExec = *mut CUgraphExec_st;

/// A launch in a graph. The default is all zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_KERNEL_NODE_PARAMS {
    /// The kernel.
    pub func: CUfunction,
    /// Blocks along x.
    pub gridDimX: c_uint,
    /// Blocks along y.
    pub gridDimY: c_uint,
    /// Blocks along z.
    pub gridDimZ: c_uint,
    /// Threads of a block along x.
    pub blockDimX: c_uint,
    /// Threads of a block along y.
    pub blockDimY: c_uint,
    /// Threads of a block along z.
    pub blockDimZ: c_uint,
    /// Dynamic shared memory for each block.
    pub sharedMemBytes: c_uint,
    /// A pointer to each argument.
    pub kernelParams: *mut *mut c_void,
    /// The arguments in one buffer instead, or null.
    pub extra: *mut *mut c_void,
    /// The kernel, if `func` is null.
    pub kern: CUkernel,
    /// The context for `kern`.
    pub ctx: CUcontext,
}
