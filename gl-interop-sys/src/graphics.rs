//! The CUDA driver's graphics entry points, from `cuda.h` and `cudaGL.h`.

use std::ffi::c_uint;

use cuda_sys::driver::{CUarray, CUdevice, CUdeviceptr, CUresult, CUstream};
use cuda_sys::{LoadError, function_table, library};

/// What a [`CUgraphicsResource`] points to.
#[repr(C)]
pub struct CUgraphicsResource_st {
    _opaque: [u8; 0],
}
/// An OpenGL object that is registered with CUDA.
pub type CUgraphicsResource = *mut CUgraphicsResource_st;

/// CUDA may read and write the resource.
pub const CU_GRAPHICS_REGISTER_FLAGS_NONE: c_uint = 0;
/// The resource's array can back a surface.
pub const CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST: c_uint = 4;

/// Every GPU that the current OpenGL context uses.
pub const CU_GL_DEVICE_LIST_ALL: c_uint = 1;

function_table! {
    /// The driver's graphics functions. Fields are named as in C source and bound to the versioned symbol.
    pub struct Graphics: extern "system" in "the CUDA driver" {
        fn cuGLGetDevices as cuGLGetDevices_v2(
            count: *mut c_uint, devices: *mut CUdevice, capacity: c_uint, list: c_uint,
        ) -> CUresult;
        fn cuGraphicsGLRegisterImage(
            resource: *mut CUgraphicsResource, image: c_uint, target: c_uint, flags: c_uint,
        ) -> CUresult;
        fn cuGraphicsGLRegisterBuffer(resource: *mut CUgraphicsResource, buffer: c_uint, flags: c_uint) -> CUresult;
        fn cuGraphicsUnregisterResource(resource: CUgraphicsResource) -> CUresult;

        fn cuGraphicsMapResources(count: c_uint, resources: *mut CUgraphicsResource, stream: CUstream) -> CUresult;
        fn cuGraphicsUnmapResources(count: c_uint, resources: *mut CUgraphicsResource, stream: CUstream) -> CUresult;
        fn cuGraphicsSubResourceGetMappedArray(
            array: *mut CUarray, resource: CUgraphicsResource, layer: c_uint, level: c_uint,
        ) -> CUresult;
        fn cuGraphicsResourceGetMappedPointer as cuGraphicsResourceGetMappedPointer_v2(
            address: *mut CUdeviceptr, bytes: *mut usize, resource: CUgraphicsResource,
        ) -> CUresult;
    }
}

impl Graphics {
    /// Loads from the same driver as [`Driver::load`](cuda_sys::driver::Driver::load).
    pub fn load() -> Result<Self, LoadError> {
        let library = library::open_driver()?;
        // SAFETY: the signatures are those of the driver's headers, and the library is never unloaded.
        unsafe { Self::from_lookup(|name| library.symbol(name)) }
    }
}
