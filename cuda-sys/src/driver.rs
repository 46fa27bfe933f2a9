//! The CUDA driver API, from `cuda.h`.

use std::ffi::{CStr, c_char, c_int, c_uchar, c_uint, c_ulonglong, c_void};
use std::ptr;

use crate::graph::{CUDA_KERNEL_NODE_PARAMS, CUgraph, CUgraphExec, CUgraphNode};
use crate::launch::CUlaunchConfig;
use crate::texture::{
    CUDA_ARRAY_DESCRIPTOR, CUDA_RESOURCE_DESC, CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC, CUsurfObject,
    CUtexObject,
};
use crate::{LoadError, function_table, library};

/// A GPU.
pub type CUdevice = c_int;
/// An address in device memory.
pub type CUdeviceptr = u64;

/// What a [`CUcontext`] points to.
#[repr(C)]
pub struct CUctx_st {
    _opaque: [u8; 0],
}
/// A context.
pub type CUcontext = *mut CUctx_st;

/// What a [`CUstream`] points to.
#[repr(C)]
pub struct CUstream_st {
    _opaque: [u8; 0],
}
/// A stream.
pub type CUstream = *mut CUstream_st;

/// What a [`CUevent`] points to.
#[repr(C)]
pub struct CUevent_st {
    _opaque: [u8; 0],
}
/// An event.
pub type CUevent = *mut CUevent_st;

/// What a [`CUmodule`] points to.
#[repr(C)]
pub struct CUmod_st {
    _opaque: [u8; 0],
}
/// A loaded cubin or PTX program.
pub type CUmodule = *mut CUmod_st;

/// What a [`CUfunction`] points to.
#[repr(C)]
pub struct CUfunc_st {
    _opaque: [u8; 0],
}
/// A kernel in a module.
pub type CUfunction = *mut CUfunc_st;

/// What a [`CUarray`] points to.
#[repr(C)]
pub struct CUarray_st {
    _opaque: [u8; 0],
}
/// Texture storage with an opaque layout.
pub type CUarray = *mut CUarray_st;

/// The status of a driver call. The constants drop C's `CUDA_` and `CUDA_ERROR_` prefixes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CUresult(pub u32);

impl CUresult {
    /// The call succeeded.
    pub const SUCCESS: Self = Self(0);
    /// An argument is out of range.
    pub const INVALID_VALUE: Self = Self(1);
    /// There is not enough memory.
    pub const OUT_OF_MEMORY: Self = Self(2);
    /// The loaded library is a toolkit's link-time stub, not a driver.
    pub const STUB_LIBRARY: Self = Self(34);
    /// There is no CUDA GPU.
    pub const NO_DEVICE: Self = Self(100);
    /// Device memory has an uncorrectable error.
    pub const ECC_UNCORRECTABLE: Self = Self(214);
    /// An NVLink transfer had an uncorrectable error.
    pub const NVLINK_UNCORRECTABLE: Self = Self(220);
    /// The GPU contained a hardware or peer-access fault.
    pub const CONTAINED: Self = Self(226);
    /// The queried work has not finished.
    pub const NOT_READY: Self = Self(600);
    /// A kernel accessed an invalid address.
    pub const ILLEGAL_ADDRESS: Self = Self(700);
    /// The watchdog stopped a kernel.
    pub const LAUNCH_TIMEOUT: Self = Self(702);
    /// An assertion in a kernel failed.
    pub const ASSERT: Self = Self(710);
    /// A kernel overflowed or corrupted its stack.
    pub const HARDWARE_STACK_ERROR: Self = Self(714);
    /// A kernel reached an illegal instruction.
    pub const ILLEGAL_INSTRUCTION: Self = Self(715);
    /// A kernel accessed a misaligned address.
    pub const MISALIGNED_ADDRESS: Self = Self(716);
    /// A kernel gave an instruction an address in the wrong memory space.
    pub const INVALID_ADDRESS_SPACE: Self = Self(717);
    /// A kernel's program counter wrapped.
    pub const INVALID_PC: Self = Self(718);
    /// A kernel raised some other exception.
    pub const LAUNCH_FAILED: Self = Self(719);
    /// A kernel exited with tensor memory still allocated.
    pub const TENSOR_MEMORY_LEAK: Self = Self(721);
    /// The Multi-Process Service ended this client.
    pub const MPS_CLIENT_TERMINATED: Self = Self(810);
    /// A device outside CUDA signalled an error.
    pub const EXTERNAL_DEVICE: Self = Self(911);

    /// Whether this is a device fault, after which all CUDA work in the context fails.
    pub const fn is_fatal(self) -> bool {
        matches!(
            self,
            Self::ECC_UNCORRECTABLE
                | Self::NVLINK_UNCORRECTABLE
                | Self::CONTAINED
                | Self::ILLEGAL_ADDRESS
                | Self::LAUNCH_TIMEOUT
                | Self::ASSERT
                | Self::HARDWARE_STACK_ERROR
                | Self::ILLEGAL_INSTRUCTION
                | Self::MISALIGNED_ADDRESS
                | Self::INVALID_ADDRESS_SPACE
                | Self::INVALID_PC
                | Self::LAUNCH_FAILED
                | Self::TENSOR_MEMORY_LEAK
                | Self::MPS_CLIENT_TERMINATED
                | Self::EXTERNAL_DEVICE
        )
    }
}

/// The stream does not synchronise with the null stream.
pub const CU_STREAM_NON_BLOCKING: c_uint = 1;
/// The stream runs its work, and is not capturing it for a graph.
pub const CU_STREAM_CAPTURE_STATUS_NONE: c_uint = 0;
/// The event records the time.
pub const CU_EVENT_DEFAULT: c_uint = 0;
/// The event does not record the time, which makes it cheaper.
pub const CU_EVENT_DISABLE_TIMING: c_uint = 2;
/// Host memory.
pub const CU_MEMORYTYPE_HOST: c_uint = 1;
/// Device memory.
pub const CU_MEMORYTYPE_DEVICE: c_uint = 2;
/// An array.
pub const CU_MEMORYTYPE_ARRAY: c_uint = 3;

/// The number of multiprocessors.
pub const CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: c_uint = 16;
/// The major part of the compute capability.
pub const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: c_uint = 75;
/// The minor part of the compute capability.
pub const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: c_uint = 76;
/// The most shared memory, in bytes, that a block can opt in to.
pub const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_uint = 97;

/// A kernel's static shared memory.
pub const CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: c_uint = 1;
/// The most dynamic shared memory that a launch of a kernel may ask for.
pub const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_uint = 8;

/// The `CU_MEMORYTYPE_*` of the memory, as a `c_uint`.
pub const CU_POINTER_ATTRIBUTE_MEMORY_TYPE: c_uint = 2;
/// The device that the memory belongs to, as a `c_int`.
pub const CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: c_uint = 9;
/// Where the allocation starts.
pub const CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: c_uint = 11;
/// The allocation's size.
pub const CU_POINTER_ATTRIBUTE_RANGE_SIZE: c_uint = 12;

/// A pitched copy. The default is all zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_MEMCPY3D {
    /// The source's first byte within a row.
    pub srcXInBytes: usize,
    /// The source's first row.
    pub srcY: usize,
    /// The source's first slice.
    pub srcZ: usize,
    /// Must be 0.
    pub srcLOD: usize,
    /// A `CU_MEMORYTYPE_*`, which picks one of the next three fields.
    pub srcMemoryType: c_uint,
    /// The source, in host memory.
    pub srcHost: *const c_void,
    /// The source, in device memory.
    pub srcDevice: CUdeviceptr,
    /// The source, as an array.
    pub srcArray: CUarray,
    /// Must be null.
    pub reserved0: *mut c_void,
    /// Bytes from one source row to the next.
    pub srcPitch: usize,
    /// Rows from one source slice to the next.
    pub srcHeight: usize,
    /// The destination's first byte within a row.
    pub dstXInBytes: usize,
    /// The destination's first row.
    pub dstY: usize,
    /// The destination's first slice.
    pub dstZ: usize,
    /// Must be 0.
    pub dstLOD: usize,
    /// A `CU_MEMORYTYPE_*`, which picks one of the next three fields.
    pub dstMemoryType: c_uint,
    /// The destination, in host memory.
    pub dstHost: *mut c_void,
    /// The destination, in device memory.
    pub dstDevice: CUdeviceptr,
    /// The destination, as an array.
    pub dstArray: CUarray,
    /// Must be null.
    pub reserved1: *mut c_void,
    /// Bytes from one destination row to the next.
    pub dstPitch: usize,
    /// Rows from one destination slice to the next.
    pub dstHeight: usize,
    /// Bytes to copy from each row.
    pub WidthInBytes: usize,
    /// Rows to copy from each slice.
    pub Height: usize,
    /// Slices to copy.
    pub Depth: usize,
}

function_table! {
    /// The driver's functions. Fields are named as in C source and bound to the versioned symbol.
    pub struct Driver: extern "system" in "the CUDA driver" {
        fn cuInit(flags: c_uint) -> CUresult;
        fn cuDriverGetVersion(version: *mut c_int) -> CUresult;
        fn cuGetErrorName(error: CUresult, name: *mut *const c_char) -> CUresult;
        fn cuGetErrorString(error: CUresult, text: *mut *const c_char) -> CUresult;

        fn cuDeviceGetCount(count: *mut c_int) -> CUresult;
        fn cuDeviceGet(device: *mut CUdevice, ordinal: c_int) -> CUresult;
        fn cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice) -> CUresult;
        fn cuDeviceGetAttribute(value: *mut c_int, attribute: c_uint, device: CUdevice) -> CUresult;
        fn cuDeviceTotalMem as cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice) -> CUresult;
        fn cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice) -> CUresult;
        fn cuDevicePrimaryCtxRelease as cuDevicePrimaryCtxRelease_v2(device: CUdevice) -> CUresult;

        fn cuCtxGetCurrent(context: *mut CUcontext) -> CUresult;
        fn cuCtxPushCurrent as cuCtxPushCurrent_v2(context: CUcontext) -> CUresult;
        fn cuCtxPopCurrent as cuCtxPopCurrent_v2(context: *mut CUcontext) -> CUresult;
        fn cuCtxSynchronize() -> CUresult;

        fn cuMemAlloc as cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize) -> CUresult;
        fn cuMemFree as cuMemFree_v2(address: CUdeviceptr) -> CUresult;
        fn cuMemHostAlloc(address: *mut *mut c_void, bytes: usize, flags: c_uint) -> CUresult;
        fn cuMemFreeHost(address: *mut c_void) -> CUresult;
        fn cuMemcpy3DAsync as cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream) -> CUresult;
        fn cuMemcpyHtoDAsync as cuMemcpyHtoDAsync_v2(
            dst: CUdeviceptr, src: *const c_void, bytes: usize, stream: CUstream,
        ) -> CUresult;
        fn cuMemcpyDtoH as cuMemcpyDtoH_v2(dst: *mut c_void, src: CUdeviceptr, bytes: usize) -> CUresult;
        fn cuMemcpyDtoHAsync as cuMemcpyDtoHAsync_v2(
            dst: *mut c_void, src: CUdeviceptr, bytes: usize, stream: CUstream,
        ) -> CUresult;
        fn cuMemsetD8Async(dst: CUdeviceptr, value: c_uchar, bytes: usize, stream: CUstream) -> CUresult;
        fn cuPointerGetAttributes(
            count: c_uint, attributes: *mut c_uint, values: *mut *mut c_void, address: CUdeviceptr,
        ) -> CUresult;

        fn cuStreamCreate(stream: *mut CUstream, flags: c_uint) -> CUresult;
        fn cuStreamDestroy as cuStreamDestroy_v2(stream: CUstream) -> CUresult;
        fn cuStreamQuery(stream: CUstream) -> CUresult;
        fn cuStreamSynchronize(stream: CUstream) -> CUresult;
        fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) -> CUresult;
        fn cuStreamGetId(stream: CUstream, id: *mut c_ulonglong) -> CUresult;
        fn cuStreamIsCapturing(stream: CUstream, status: *mut c_uint) -> CUresult;
        fn cuStreamGetCtx(stream: CUstream, context: *mut CUcontext) -> CUresult;

        fn cuEventCreate(event: *mut CUevent, flags: c_uint) -> CUresult;
        fn cuEventDestroy as cuEventDestroy_v2(event: CUevent) -> CUresult;
        fn cuEventRecord(event: CUevent, stream: CUstream) -> CUresult;
        fn cuEventQuery(event: CUevent) -> CUresult;
        fn cuEventSynchronize(event: CUevent) -> CUresult;
        // CUDA 13's header maps this name to `_v2`, which a 12.0 driver lacks.
        fn cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent) -> CUresult;

        fn cuGraphCreate(graph: *mut CUgraph, flags: c_uint) -> CUresult;
        fn cuGraphDestroy(graph: CUgraph) -> CUresult;
        fn cuGraphAddKernelNode as cuGraphAddKernelNode_v2(
            node: *mut CUgraphNode, graph: CUgraph, dependencies: *const CUgraphNode, count: usize,
            launch: *const CUDA_KERNEL_NODE_PARAMS,
        ) -> CUresult;
        fn cuGraphInstantiateWithFlags(executable: *mut CUgraphExec, graph: CUgraph, flags: u64) -> CUresult;
        fn cuGraphExecKernelNodeSetParams as cuGraphExecKernelNodeSetParams_v2(
            executable: CUgraphExec, node: CUgraphNode, launch: *const CUDA_KERNEL_NODE_PARAMS,
        ) -> CUresult;
        fn cuGraphExecDestroy(executable: CUgraphExec) -> CUresult;
        fn cuGraphLaunch(executable: CUgraphExec, stream: CUstream) -> CUresult;

        fn cuTexObjectCreate(
            texture: *mut CUtexObject, resource: *const CUDA_RESOURCE_DESC,
            description: *const CUDA_TEXTURE_DESC, view: *const CUDA_RESOURCE_VIEW_DESC,
        ) -> CUresult;
        fn cuTexObjectDestroy(texture: CUtexObject) -> CUresult;
        fn cuSurfObjectCreate(surface: *mut CUsurfObject, resource: *const CUDA_RESOURCE_DESC) -> CUresult;
        fn cuSurfObjectDestroy(surface: CUsurfObject) -> CUresult;
        fn cuArrayGetDescriptor as cuArrayGetDescriptor_v2(descriptor: *mut CUDA_ARRAY_DESCRIPTOR, array: CUarray) -> CUresult;

        fn cuModuleLoadData(module: *mut CUmodule, image: *const c_void) -> CUresult;
        fn cuModuleUnload(module: CUmodule) -> CUresult;
        fn cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char) -> CUresult;
        fn cuModuleGetGlobal as cuModuleGetGlobal_v2(
            address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char,
        ) -> CUresult;
        fn cuFuncGetModule(module: *mut CUmodule, function: CUfunction) -> CUresult;
        fn cuFuncGetAttribute(value: *mut c_int, attribute: c_uint, function: CUfunction) -> CUresult;
        fn cuFuncSetAttribute(function: CUfunction, attribute: c_uint, value: c_int) -> CUresult;
        fn cuLaunchKernel(
            function: CUfunction,
            grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
            block_x: c_uint, block_y: c_uint, block_z: c_uint,
            shared_bytes: c_uint, stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void,
        ) -> CUresult;
        fn cuLaunchKernelEx(
            config: *const CUlaunchConfig, function: CUfunction, arguments: *mut *mut c_void, extra: *mut *mut c_void,
        ) -> CUresult;
    }
}

impl Driver {
    /// Loads the installed driver, or the file that `GPUIMG_CUDA_DRIVER` names. Does not call `cuInit`.
    pub fn load() -> Result<Self, LoadError> {
        let library = library::open_driver()?;
        // SAFETY: the signatures are those of the driver's header, and the library is never unloaded.
        unsafe { Self::from_lookup(|name| library.symbol(name)) }
            .map_err(|error| error.in_file(library.path()))
    }

    /// A status as `CUDA_ERROR_NAME: text`, or as a number if the driver does not know it.
    pub fn describe(&self, status: CUresult) -> String {
        let ask = |function: unsafe extern "system" fn(CUresult, *mut *const c_char) -> CUresult| {
            let mut text = ptr::null();
            // SAFETY: `text` is valid for the write, and any status may be asked about.
            let known = unsafe { function(status, &mut text) } == CUresult::SUCCESS && !text.is_null();
            // SAFETY: on success the driver gives a static C string.
            known.then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
        };
        match (ask(self.cuGetErrorName), ask(self.cuGetErrorString)) {
            (Some(name), Some(text)) => format!("{name}: {text}"),
            _ => format!("CUDA error {}", status.0),
        }
    }
}
