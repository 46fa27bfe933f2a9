//! NVIDIA's NPP, the peer that is timed beside us. The types are those of its `nppdefs.h`.

use std::ffi::{CStr, CString, c_int, c_uint, c_void};

use anyhow::{Result, ensure};
use cuda_sys::driver::*;
use cuda_sys::library::{Component, Library};
use gpuimg_core::{Format, Image, Layout, Rect, Sample, Stream, View};

use crate::gpu::Gpu;

/// Copies, filters, geometry, morphology and statistics.
const LIBRARIES: [&str; 5] = ["nppidei", "nppif", "nppig", "nppim", "nppist"];

pub const BORDER_REPLICATE: c_int = 2;
pub const MASK_SIZE_3_X_3: c_int = 200;
pub const ORIGIN: Point = Point { x: 0, y: 0 };

const CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: c_uint = 1;
const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: c_uint = 8;
const CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: c_uint = 39;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Size {
    pub width: c_int,
    pub height: c_int,
}

impl Size {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width: width as c_int, height: height as c_int }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Point {
    pub x: c_int,
    pub y: c_int,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct StreamContext {
    stream: *mut c_void,
    device: c_int,
    multiprocessors: c_int,
    threads_per_multiprocessor: c_int,
    threads_per_block: c_int,
    shared_bytes_per_block: usize,
    compute_major: c_int,
    compute_minor: c_int,
    stream_flags: c_uint,
    reserved: c_int,
}

/// NPP on one stream. Call them inside [`Gpu::in_context`].
pub struct Npp<'a> {
    libraries: Vec<Library>,
    pub stream: &'a Stream,
    pub context: StreamContext,
}

impl<'a> Npp<'a> {
    pub fn open(gpu: &Gpu, stream: &'a Stream) -> Result<Self> {
        let context = StreamContext {
            stream: stream.as_raw(),
            device: gpu.ordinal,
            multiprocessors: gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            threads_per_multiprocessor: gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            threads_per_block: gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            shared_bytes_per_block: gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)? as usize,
            compute_major: gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            compute_minor: gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            stream_flags: CU_STREAM_NON_BLOCKING,
            reserved: 0,
        };
        let major = gpu.cuda_major()?;
        let open = |base_name| Component { title: "NPP", base_name, pip_package: "nvidia-npp" }.open(major);
        Ok(Self { libraries: LIBRARIES.into_iter().map(open).collect::<Result<_, _>>()?, stream, context })
    }

    /// Finds a function by its whole name.
    pub fn symbol(&self, name: &CStr) -> *const c_void {
        let mut found = self.libraries.iter().map(|library| library.symbol(name));
        found.find(|symbol| !symbol.is_null()).unwrap_or_default()
    }

    /// Finds a function's form for `format`: `nppiName_8u_C3R_Ctx` for `nppiName` and u8x3.
    pub fn lookup(&self, format: Format) -> impl Fn(&CStr) -> *const c_void {
        let sample = match format.sample() {
            Sample::U8 => "8u",
            Sample::U16 => "16u",
            Sample::I16 => "16s",
            Sample::F16 => "16f",
            Sample::F32 => "32f",
        };
        move |stem| {
            let name = format!("{}_{sample}_C{}R_Ctx", stem.to_string_lossy(), format.channels());
            self.symbol(&CString::new(name).expect("the parts have no NUL"))
        }
    }

    /// At least `bytes` of device memory, with no gaps.
    pub fn scratch(&self, bytes: usize) -> Result<Image<u8>> {
        const ROW_BYTES: usize = 1 << 20;
        Ok(Image::new(self.stream, ROW_BYTES, bytes.div_ceil(ROW_BYTES).max(1))?)
    }
}

/// A view's address and pitch, as NPP takes them.
pub fn rows(view: View<'_>) -> (u64, c_int) {
    (view.address(), view.layout().pitch() as c_int)
}

/// An image without `margin`'s columns and rows at each edge.
pub fn interior(layout: Layout, (left, top): (usize, usize)) -> Rect {
    Rect::new(left, top, layout.width().saturating_sub(2 * left), layout.height().saturating_sub(2 * top))
}

pub fn check(status: c_int) -> Result<()> {
    ensure!(status == 0, "NPP returned status {status}");
    Ok(())
}
