//! Living beside other CUDA code in one process.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::thread;

use anyhow::{Result, ensure};
use cuda_sys::driver::{CUcontext, CUresult, Driver};
use cuda_sys::runtime::{Runtime, cudaError_t, cudaMemcpyDeviceToHost, cudaMemcpyHostToDevice};
use gpuimg_core::{Border, Image, Layout, Pixel, Stream};
use gpuimg_filters::Median;
use gpuimg_reference::reference;
use libtest_mimic::Trial;

use crate::median::ensure_works;
use crate::support::needs::{self, Need};
use crate::support::{Target, ensure_refused, ensure_same, noise, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        memory_and_a_stream_of_the_runtime_api_are_shared,
        the_current_context_is_left_as_found,
        a_host_pointer_is_refused,
        a_stream_that_is_being_captured_is_refused,
        the_default_stream_works_and_the_per_thread_one_is_refused,
    ]
}

/// A new thread has no current context, and takes the one that it is given away with it.
fn on_a_new_thread(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    thread::scope(|scope| scope.spawn(work).join().expect("no panic"))
}

fn memory_and_a_stream_of_the_runtime_api_are_shared() -> Result<()> {
    let (ordinal, device) = (needs::gpu()?, Target::Named.device()?);
    on_a_new_thread(|| {
        let cuda = Runtime::load(needs::driver_major()?).map_err(|error| Need::Gpu.missing(error))?;
        let ok = |status: cudaError_t| assert_eq!(status, cudaError_t::SUCCESS);
        let source = noise(<[u8; 3]>::FORMAT, 333, 41);
        let mut result = source.clone();
        let (row_bytes, rows) = (source.layout.row_bytes(), source.layout.height());
        let (mut raw_stream, mut src, mut pitch) = (null_mut(), null_mut(), 0);

        // SAFETY: each pointer is to a live local or to memory of `rows` by `row_bytes`. All work on that
        // memory is on one stream, and is complete before the memory and the stream are released.
        unsafe {
            ok((cuda.cudaSetDevice)(ordinal as i32));
            ok((cuda.cudaStreamCreate)(&mut raw_stream));
            ok((cuda.cudaMallocPitch)(&mut src, &mut pitch, row_bytes, 2 * rows));
            let dst = src.byte_add(rows * pitch);
            let copy = |to, to_pitch, from: *const c_void, from_pitch, kind| {
                ok((cuda.cudaMemcpy2DAsync)(
                    to, to_pitch, from, from_pitch, row_bytes, rows, kind, raw_stream,
                ));
            };
            let (stream, layout) =
                (Stream::from_raw(&device, raw_stream.cast())?, source.layout.with_pitch(pitch)?);
            let wrap = |address: *mut c_void| Image::from_raw(&device, address as u64, layout, ());

            copy(src, pitch, source.bytes.as_ptr().cast(), row_bytes, cudaMemcpyHostToDevice);
            Median::new(5)?.apply_into(&stream, &wrap(src)?, &mut wrap(dst)?)?;
            copy(result.bytes.as_mut_ptr().cast(), row_bytes, dst, pitch, cudaMemcpyDeviceToHost);

            drop(stream);
            ok((cuda.cudaStreamSynchronize)(raw_stream));
            ok((cuda.cudaStreamDestroy)(raw_stream));
            ok((cuda.cudaFree)(src));
        }
        ensure_same(&result, &reference::median(&source, 5.into(), Border::Replicate))?;
        ensure_works(&device.stream()?)
    })
}

fn the_current_context_is_left_as_found() -> Result<()> {
    let ordinal = needs::gpu()?;
    on_a_new_thread(|| {
        let driver = Driver::load()?;
        let ok = |status: CUresult| assert_eq!(status, CUresult::SUCCESS);
        let ensure_left = |found: CUcontext| {
            ensure_works(&Target::Named.own_stream()?)?;
            let mut current = null_mut();
            // SAFETY: the pointer is to a live handle.
            ok(unsafe { (driver.cuCtxGetCurrent)(&mut current) });
            ensure!(current == found, "the current context was {found:?} and is {current:?}");
            Ok(())
        };
        ensure_left(null_mut())?;

        let (mut device, mut primary) = (0, null_mut());
        // SAFETY: each pointer is to a live handle, and the push and the retain are balanced.
        unsafe {
            ok((driver.cuDeviceGet)(&mut device, ordinal as i32));
            ok((driver.cuDevicePrimaryCtxRetain)(&mut primary, device));
            ok((driver.cuCtxPushCurrent)(primary));
            ensure_left(primary)?;
            ok((driver.cuCtxPopCurrent)(&mut primary));
            ok((driver.cuDevicePrimaryCtxRelease)(device));
        }
        ensure_left(null_mut())
    })
}

fn a_host_pointer_is_refused() -> Result<()> {
    needs::gpu()?;
    let (stream, pixels) = (Target::Named.stream()?, vec![0u8; 64]);
    let layout = Layout::tight(u8::FORMAT, 8, 8)?;
    // SAFETY: the image is never used.
    let wrapped = unsafe { Image::from_raw(stream.device(), pixels.as_ptr() as u64, layout, pixels) };
    ensure_refused(wrapped, &["not device memory", "upload"])?;
    ensure_works(&stream)
}

fn the_default_stream_works_and_the_per_thread_one_is_refused() -> Result<()> {
    const PER_THREAD: *mut c_void = std::ptr::without_provenance_mut(2);
    needs::gpu()?;
    let device = Target::Named.device()?;
    // SAFETY: CUDA's built-in streams are always live.
    let [default, per_thread] = [null_mut(), PER_THREAD].map(|raw| unsafe { Stream::from_raw(&device, raw) });
    ensure_refused(per_thread, &["cudaStreamPerThread", "pass a created stream"])?;
    ensure_works(&default?)
}

fn a_stream_that_is_being_captured_is_refused() -> Result<()> {
    const RELAXED: u32 = 2;
    cuda_sys::function_table! {
        #[allow(non_snake_case)]
        struct Capture: extern "system" in "the CUDA driver" {
            fn cuStreamBeginCapture as cuStreamBeginCapture_v2(stream: *mut c_void, mode: u32) -> CUresult;
            fn cuStreamEndCapture(stream: *mut c_void, graph: *mut cuda_sys::graph::CUgraph) -> CUresult;
        }
    }

    needs::gpu()?;
    let (owner, library) = (Target::Named.stream()?, cuda_sys::library::open_driver()?);
    let (raw, mut graph) = (owner.as_raw(), null_mut());
    // SAFETY: the signatures are those of cuda.h, `owner` keeps the stream alive, and the pointer is to a handle.
    unsafe {
        let capture = Capture::from_lookup(|name| library.symbol(name))?;
        let stream = Stream::from_raw(owner.device(), raw)?;
        let (src, mut dst) = (Image::<u8>::new(&stream, 8, 8)?, Image::<u8>::new(&stream, 8, 8)?);
        assert_eq!((capture.cuStreamBeginCapture)(raw, RELAXED), CUresult::SUCCESS);
        let copied = stream.copy(&src, &mut dst);
        assert_eq!((capture.cuStreamEndCapture)(raw, &mut graph), CUresult::SUCCESS);
        assert_eq!((Driver::load()?.cuGraphDestroy)(graph), CUresult::SUCCESS);
        ensure_refused(copied, &["being captured", "outside the capture"])?;
        ensure_works(&stream)
    }
}
