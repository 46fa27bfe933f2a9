//! The CUDA backend: each method is one or two driver calls.

mod context;
mod discovery;
#[cfg(test)]
mod tests;
mod texture;

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::time::Duration;

use cuda_sys::driver::*;
use cuda_sys::launch::*;
use parking_lot::Mutex;
use smallvec::SmallVec;

use self::context::Context;
use self::discovery::System;
use super::{Backend, Health, Launch, RawEvent, RawKernel, RawStream, RawTexture, Space, Transfer};
use crate::kernel::{Arch, Compiler, Nvrtc, NvrtcTarget};
use crate::memory::Span;
use crate::{DeviceInfo, Error, Layout, Result, Sampling};

/// `CU_STREAM_PER_THREAD`: one handle that means a different stream on each thread.
const PER_THREAD_STREAM: RawStream = RawStream(2);

/// Calls a driver function that must succeed, or may also give the status after `unless`.
macro_rules! call {
    ($cuda:expr, $name:ident($($argument:expr),*) $(unless $tolerated:ident)?) => {
        call!(@with $cuda.context, stringify!($name), |driver| (driver.$name)($($argument),*) $(, $tolerated)?)
    };
    (@with $context:expr, $name:expr, $call:expr) => { $context.call($name, $call) };
    (@with $context:expr, $name:expr, $call:expr, $tolerated:ident) => {
        $context.call_unless($name, CUresult::$tolerated, $call)
    };
}

// After the macro, which they use.
mod array;
mod graph;

pub(crate) struct Cuda {
    info: DeviceInfo,
    ordinal: usize,
    hardware: Arch,
    cuda_major: u32,
    shared_memory_limit: c_int,
    compiler: OnceLock<Result<NvrtcTarget>>,
    modules: Mutex<Vec<usize>>,
    context: Context,
}

impl Cuda {
    pub fn list() -> Result<Vec<DeviceInfo>> {
        Ok(System::get()?.gpus()?.into_iter().map(|(_, info)| info).collect())
    }

    pub fn open(ordinal: usize, pretend: Option<Arch>) -> Result<Self> {
        Self::open_on(System::get()?, ordinal, pretend)
    }

    fn open_on(system: &'static System, ordinal: usize, pretend: Option<Arch>) -> Result<Self> {
        let gpus = system.gpus()?;
        let Some((device, mut info)) = gpus.get(ordinal).cloned() else {
            return Err(Error::Invalid(format!(
                "there is no cuda:{ordinal}: the last GPU is cuda:{}",
                gpus.len() - 1
            )));
        };
        let hardware = info.arch;
        if hardware < Arch::OLDEST {
            return Err(Error::Unsupported(format!(
                "{info} is {hardware}, and gpuimg needs {} or later: choose another GPU, or the device \"host\"",
                Arch::OLDEST
            )));
        }
        info.arch = pretend.unwrap_or(hardware);
        if info.arch > hardware {
            return Err(Error::Invalid(format!(
                "{info} is {hardware} and cannot run {} code: unset GPUIMG_ARCH",
                info.arch
            )));
        }
        let shared_memory_limit = match pretend {
            Some(arch) => arch.shared_memory() as c_int,
            None => system.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
        };
        Ok(Self {
            info,
            ordinal,
            hardware,
            cuda_major: system.cuda_major,
            shared_memory_limit,
            compiler: OnceLock::new(),
            modules: Mutex::default(),
            context: Context::retain(&system.driver, device)?,
        })
    }
}

impl RawStream {
    fn cuda(self) -> CUstream {
        self.0 as CUstream
    }
}

impl RawEvent {
    fn cuda(self) -> CUevent {
        self.0 as CUevent
    }
}

impl Backend for Cuda {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn health(&self) -> &Health {
        &self.context.health
    }

    fn cuda_major(&self) -> Option<u32> {
        (self.info.arch == self.hardware).then_some(self.cuda_major)
    }

    fn cuda(&self) -> Result<&Cuda> {
        Ok(self)
    }

    fn allocate(&self, space: Space, bytes: usize) -> Result<Option<u64>> {
        let (mut device, mut host) = (0, null_mut());
        // SAFETY: each pointer is to a live local.
        Ok(unsafe {
            match space {
                Space::Device => {
                    call!(self, cuMemAlloc(&mut device, bytes) unless OUT_OF_MEMORY)?.then_some(device)
                }
                Space::Pinned => call!(self, cuMemHostAlloc(&mut host, bytes, 0) unless OUT_OF_MEMORY)?
                    .then_some(host as u64),
            }
        })
    }

    unsafe fn free(&self, space: Space, address: u64, _bytes: usize) {
        // SAFETY: the caller's contract.
        let _ = self.context.enter(|driver| unsafe {
            match space {
                Space::Device => (driver.cuMemFree)(address),
                Space::Pinned => (driver.cuMemFreeHost)(address as *mut c_void),
            }
        });
    }

    fn check_foreign_address(&self, address: u64) -> Result<u64> {
        let (mut kind, mut ordinal, mut start, mut bytes): (c_uint, c_int, u64, usize) = (0, 0, 0, 0);
        let mut names = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut values: [*mut c_void; 4] = [
            (&raw mut kind).cast(),
            (&raw mut ordinal).cast(),
            (&raw mut start).cast(),
            (&raw mut bytes).cast(),
        ];
        // SAFETY: each value has its attribute's type. An unknown address gives zeros, not an error.
        unsafe { call!(self, cuPointerGetAttributes(4, names.as_mut_ptr(), values.as_mut_ptr(), address)) }?;
        if kind != CU_MEMORYTYPE_DEVICE {
            return Err(Error::Invalid(format!(
                "{address:#x} is not device memory: check the pointer, pitch and size, or upload host memory instead"
            )));
        }
        if ordinal as usize != self.ordinal {
            return Err(Error::DeviceMismatch {
                what: "memory",
                owner: format!("cuda:{ordinal}"),
                user: self.info.to_string(),
            });
        }
        Ok(start + bytes as u64)
    }

    fn create_stream(&self) -> Result<RawStream> {
        let mut stream = null_mut();
        // SAFETY: the pointer is to a live handle.
        unsafe { call!(self, cuStreamCreate(&mut stream, CU_STREAM_NON_BLOCKING)) }?;
        Ok(RawStream(stream as usize))
    }

    fn check_foreign_stream(&self, stream: RawStream) -> Result<()> {
        if stream == PER_THREAD_STREAM {
            return Err(Error::Invalid(
                "cudaStreamPerThread differs from thread to thread: pass a created stream".into(),
            ));
        }
        let mut context = null_mut();
        // SAFETY: the stream is live, and the pointer is to a live handle.
        unsafe { call!(self, cuStreamGetCtx(stream.cuda(), &mut context)) }?;
        if context != self.context.raw {
            return Err(Error::Invalid(format!(
                "the stream is not of the primary context of {}: create it there",
                self.info
            )));
        }
        Ok(())
    }

    fn is_capturing(&self, stream: RawStream) -> Result<bool> {
        let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the stream is live, and the pointer is to a live integer.
        unsafe { call!(self, cuStreamIsCapturing(stream.cuda(), &mut status)) }?;
        Ok(status != CU_STREAM_CAPTURE_STATUS_NONE)
    }

    fn stream_id(&self, stream: RawStream) -> Result<u64> {
        let mut id = 0;
        // SAFETY: the stream is live, and the pointer is to a live integer.
        unsafe { call!(self, cuStreamGetId(stream.cuda(), &mut id)) }.map(|()| id)
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the call has no arguments.
        unsafe { call!(self, cuCtxSynchronize()) }
    }

    fn destroy_stream(&self, stream: RawStream) {
        // SAFETY: the handle is live (the trait's contract, here and below).
        let _ = self.context.enter(|driver| unsafe { (driver.cuStreamDestroy)(stream.cuda()) });
    }

    fn stream_is_idle(&self, stream: RawStream) -> Result<bool> {
        // SAFETY: the handle is live.
        unsafe { call!(self, cuStreamQuery(stream.cuda()) unless NOT_READY) }
    }

    fn synchronize_stream(&self, stream: RawStream) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { call!(self, cuStreamSynchronize(stream.cuda())) }
    }

    fn create_event(&self, timed: bool) -> Result<RawEvent> {
        let mut event = null_mut();
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
        // SAFETY: the pointer is to a live handle.
        unsafe { call!(self, cuEventCreate(&mut event, flags)) }?;
        Ok(RawEvent(event as usize))
    }

    fn destroy_event(&self, event: RawEvent) {
        // SAFETY: the handle is live.
        let _ = self.context.enter(|driver| unsafe { (driver.cuEventDestroy)(event.cuda()) });
    }

    fn record(&self, event: RawEvent, stream: RawStream) -> Result<()> {
        // SAFETY: the handles are live.
        unsafe { call!(self, cuEventRecord(event.cuda(), stream.cuda())) }
    }

    fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        // SAFETY: the handles are live.
        unsafe { call!(self, cuStreamWaitEvent(stream.cuda(), event.cuda(), 0)) }
    }

    fn event_is_complete(&self, event: RawEvent) -> Result<bool> {
        // SAFETY: the handle is live.
        unsafe { call!(self, cuEventQuery(event.cuda()) unless NOT_READY) }
    }

    fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { call!(self, cuEventSynchronize(event.cuda())) }
    }

    fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration> {
        let mut milliseconds = 0.0;
        // SAFETY: the handles are live, and the pointer is to a live float.
        unsafe { call!(self, cuEventElapsedTime(&mut milliseconds, start.cuda(), end.cuda())) }?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }

    unsafe fn copy(
        &self,
        stream: RawStream,
        Transfer { from: (from_space, from), to: (to_space, to) }: Transfer,
    ) -> Result<()> {
        let memory_type =
            |space| if space == Space::Device { CU_MEMORYTYPE_DEVICE } else { CU_MEMORYTYPE_HOST };
        let copy = CUDA_MEMCPY3D {
            srcMemoryType: memory_type(from_space),
            dstMemoryType: memory_type(to_space),
            ..copy_between(from, to)
        };
        // SAFETY: the caller's contract.
        unsafe { call!(self, cuMemcpy3DAsync(&copy, stream.cuda())) }
    }

    unsafe fn set_bytes(&self, stream: RawStream, address: u64, bytes: usize, value: u8) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { call!(self, cuMemsetD8Async(address, value, bytes, stream.cuda())) }
    }

    fn create_texture(&self, address: u64, layout: Layout, sampling: Sampling) -> Result<RawTexture> {
        let (resource, mut raw) = (texture::resource(address, layout), 0);
        let description = texture::description(sampling, layout.format().sample());
        // SAFETY: each pointer is to a live local, and the last may be null.
        unsafe { call!(self, cuTexObjectCreate(&mut raw, &resource, &description, null())) }?;
        Ok(RawTexture(raw))
    }

    fn destroy_texture(&self, texture: RawTexture) {
        // SAFETY: the handle is live.
        let _ = self.context.enter(|driver| unsafe { (driver.cuTexObjectDestroy)(texture.0) });
    }

    fn compiler(&self) -> Result<&dyn Compiler> {
        let find =
            || Nvrtc::load(self.cuda_major).and_then(|nvrtc| nvrtc.for_gpu(self.info.arch, self.hardware));
        Ok(self.compiler.get_or_init(find).as_ref().map_err(Error::clone)?)
    }

    unsafe fn load(&self, binary: &[u8], _entry: &str) -> Result<RawKernel> {
        let symbol = NvrtcTarget::symbol(binary)?;
        let (mut module, mut function, mut static_bytes) = (null_mut(), null_mut(), 0);
        // SAFETY: the binary is a cubin or terminated PTX, and each pointer is to a live local.
        unsafe {
            call!(self, cuModuleLoadData(&mut module, binary.as_ptr().cast()))?;
            self.modules.lock().push(module as usize);
            call!(self, cuModuleGetFunction(&mut function, module, symbol.as_ptr()))?;
            call!(
                self,
                cuFuncGetAttribute(&mut static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function)
            )?;
            let dynamic_bytes = self.shared_memory_limit - static_bytes;
            call!(
                self,
                cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_bytes)
            )?;
        }
        Ok(RawKernel(function as usize))
    }

    unsafe fn read_global(&self, kernel: RawKernel, name: &CStr, into: &mut [u8]) -> Result<()> {
        let (mut module, mut address) = (null_mut(), 0);
        // SAFETY: the caller's contract, and each pointer is to a live local or may be null.
        unsafe {
            call!(self, cuFuncGetModule(&mut module, kernel.0 as CUfunction))?;
            call!(self, cuModuleGetGlobal(&mut address, null_mut(), module, name.as_ptr()))?;
            call!(self, cuMemcpyDtoH(into.as_mut_ptr().cast(), address, into.len()))
        }
    }

    unsafe fn launch(&self, stream: RawStream, launch: &Launch<'_>) -> Result<()> {
        let mut parameters = parameter_pointers(launch);
        let (function, shape) = (launch.kernel.0 as CUfunction, launch.shape);
        let ([gx, gy, gz], [bx, by, bz], shared) = (shape.grid, shape.block, shape.shared_bytes);
        let parameters = parameters.as_mut_ptr();
        if launch.is_early {
            let mut value = CUlaunchAttributeValue { pad: [0; 64] };
            value.programmaticStreamSerializationAllowed = 1;
            let id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            let mut attribute = CUlaunchAttribute { id, pad: [0; 4], value };
            let config = CUlaunchConfig {
                gridDimX: gx,
                gridDimY: gy,
                gridDimZ: gz,
                blockDimX: bx,
                blockDimY: by,
                blockDimZ: bz,
                sharedMemBytes: shared,
                hStream: stream.cuda(),
                attrs: &mut attribute,
                numAttrs: 1,
            };
            // SAFETY: the caller's contract. The driver copies the configuration and the parameters.
            return unsafe { call!(self, cuLaunchKernelEx(&config, function, parameters, null_mut())) };
        }
        // SAFETY: the caller's contract. The driver copies the parameters before it returns.
        unsafe {
            call!(
                self,
                cuLaunchKernel(
                    function,
                    gx,
                    gy,
                    gz,
                    bx,
                    by,
                    bz,
                    shared,
                    stream.cuda(),
                    parameters,
                    null_mut()
                )
            )
        }
    }
}

/// All but the memory types. It is the 3D copy, because the 2D one may refuse pitches that cuMemAllocPitch did
/// not choose.
fn copy_between(from: Span, to: Span) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D {
        srcHost: from.address as *const c_void,
        srcDevice: from.address,
        srcPitch: from.pitch,
        srcHeight: from.rows,
        dstHost: to.address as *mut c_void,
        dstDevice: to.address,
        dstPitch: to.pitch,
        dstHeight: to.rows,
        WidthInBytes: from.row_bytes,
        Height: from.rows,
        Depth: 1,
        ..Default::default()
    }
}

fn parameter_pointers(launch: &Launch<'_>) -> SmallVec<[*mut c_void; 16]> {
    launch.parameters.iter().map(|bytes| bytes.as_ptr().cast_mut().cast()).collect()
}

impl Drop for Cuda {
    fn drop(&mut self) {
        let modules = std::mem::take(self.modules.get_mut());
        // This covers launches that no image's ledger does.
        if !modules.is_empty() && self.synchronize().is_ok() {
            for module in modules {
                // SAFETY: no kernel is running, and no handle to one is left.
                let _ = self.context.enter(|driver| unsafe { (driver.cuModuleUnload)(module as CUmodule) });
            }
        }
    }
}
