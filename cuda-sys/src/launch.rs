//! The types of a launch with attributes, from `cuda.h`. The function is in [`Driver`](crate::driver::Driver).

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::driver::CUstream;

/// The kernel may start before the one ahead of it in the stream has ended.
pub const CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: c_uint = 6;

/// A launch's shape, stream and attributes.
#[repr(C)]
pub struct CUlaunchConfig {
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
    /// The stream.
    pub hStream: CUstream,
    /// The attributes.
    pub attrs: *mut CUlaunchAttribute,
    /// How many there are.
    pub numAttrs: c_uint,
}

/// One attribute of a launch.
#[repr(C)]
pub struct CUlaunchAttribute {
    /// A `CU_LAUNCH_ATTRIBUTE_*`, which picks the member of `value`.
    pub id: c_uint,
    /// Unused.
    pub pad: [c_char; 4],
    /// The value.
    pub value: CUlaunchAttributeValue,
}

/// Some members of an attribute's value.
#[repr(C)]
pub union CUlaunchAttributeValue {
    /// Gives the union its size.
    pub pad: [c_char; 64],
    /// Gives the union its alignment.
    pub accessPolicyWindow: CUaccessPolicyWindow,
    /// For [`CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`]: not 0 to allow it.
    pub programmaticStreamSerializationAllowed: c_int,
}

/// Memory with its own policy in the L2 cache.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CUaccessPolicyWindow {
    /// Its start.
    pub base_ptr: *mut c_void,
    /// Its length.
    pub num_bytes: usize,
    /// The fraction of it that has `hitProp`.
    pub hitRatio: f32,
    /// The policy of that fraction.
    pub hitProp: c_uint,
    /// The policy of the rest.
    pub missProp: c_uint,
}
