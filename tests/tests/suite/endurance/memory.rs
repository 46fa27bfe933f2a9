//! Running out of memory, and never creeping towards that.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use cuda_sys::driver::CUresult;
use gpuimg_core::pipeline::FrameStream;
use gpuimg_core::{Device, Error, Image, PinnedImage, Pixel, Sampling, Selector, Stream, Texture};
use gpuimg_filters::{Algorithm, Median};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use super::{alone, median_of, two_medians};
use crate::support::{Target, ensure_refused, ensure_same, needs, noise, trials};

const MEBIBYTE: usize = 1 << 20;
const FRAMES: usize = 100_000;
/// A leak of 42 bytes a frame would exceed it.
const SLACK_BYTES: usize = 4 * MEBIBYTE;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING => work_resumes_after_a_memory_limit];
    trials.extend([
        alone("work_resumes_after_the_gpu_is_full", work_resumes_after_the_gpu_is_full),
        alone("memory_is_flat_over_100000_frames", memory_is_flat),
    ]);
    trials
}

cuda_sys::function_table! {
    #[allow(non_snake_case, dead_code)]
    struct Gauge: extern "system" in "the CUDA driver" {
        fn cuMemGetInfo as cuMemGetInfo_v2(free: *mut usize, total: *mut usize) -> CUresult;
    }
}

/// What the driver says is in use on the GPU, by any process. The host device has only the process's memory.
fn gpu_bytes(device: &Device) -> Result<usize> {
    if !matches!(device.info().selector, Selector::Cuda(_)) {
        return Ok(0);
    }
    let (library, mut free, mut total) = (cuda_sys::library::open_driver()?, 0, 0);
    // SAFETY: the signature is that of `cuda.h`, and the pointers are to live integers.
    unsafe {
        let gauge = Gauge::from_lookup(|name| library.symbol(name))?;
        device.call_driver("cuMemGetInfo", || (gauge.cuMemGetInfo)(&mut free, &mut total))?;
    }
    Ok(total - free)
}

fn resident_bytes() -> Result<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    Ok(kibibytes.context("there is no VmRSS")?.trim().parse::<usize>()? << 10)
}

/// Images that take all the memory, down to pieces of `least_rows` KiB. Their clearing is still queued.
fn fill_memory(stream: &Stream, least_rows: usize) -> Result<Vec<Image<u8>>> {
    let (mut images, mut rows) = (Vec::new(), 1 << 22);
    while rows >= least_rows {
        match Image::new(stream, 1024, rows) {
            Ok(image) => images.push(image),
            Err(Error::OutOfMemory { .. }) => rows /= 2,
            Err(error) => bail!("{error:?}"),
        }
    }
    Ok(images)
}

/// Calls that need a result, a frame between passes or scratch are refused, and then work.
fn runs_out_and_resumes(device: &Device, side: usize) -> Result<()> {
    let (stream, other) = (device.stream()?, device.stream()?);
    let source = noise(u8::FORMAT, side, side);
    let (once, src) = (median_of(&source), source.upload(&stream)?);
    let (twice, mut dst) = (median_of(&once), source.upload(&stream)?);
    let (median, wavelet) = (Median::new(3)?, Median::new(3)?.algorithm(Algorithm::Wavelet));
    // Loads the kernels, for which a full GPU has no room either.
    wavelet.apply(&stream, &median.apply(&stream, &src)?)?;
    let held = device.stats().live_bytes;

    for _ in 0..2 {
        let (pipeline, ballast) =
            (two_medians(device, side, side)?, fill_memory(&other, side * side / 2048)?);
        let refusal = ["out of device memory", "drop images"];
        ensure_refused(median.apply(&stream, &src), &refusal)?;
        ensure_refused(pipeline.apply_into(&stream, &src, &mut dst), &refusal)?;
        ensure_refused(wavelet.apply_into(&stream, &src, &mut dst), &refusal)?;
        median.apply_into(&stream, &src, &mut dst)?;
        ensure_same(&Raster::download(&stream, &dst)?, &once).context("while memory is full")?;

        drop(ballast);
        pipeline.apply_into(&stream, &src, &mut dst)?;
        ensure_same(&Raster::download(&stream, &dst)?, &twice)?;
        ensure_same(&Raster::download(&stream, &wavelet.apply(&stream, &src)?)?, &once)?;
    }
    assert_eq!(device.stats().live_bytes, held);
    Ok(())
}

fn work_resumes_after_a_memory_limit(target: Target) -> Result<()> {
    runs_out_and_resumes(&target.own_device(|options| options.memory_limit = Some(4 * MEBIBYTE))?, 64)
}

fn work_resumes_after_the_gpu_is_full() -> Result<()> {
    needs::gpu()?;
    let device = Target::Named.own_device(|_| {})?;
    let before = gpu_bytes(&device)?;
    // The driver hands out small blocks from pages of 2 MiB, so these images are larger than that.
    runs_out_and_resumes(&device, 2048)?;
    device.trim();
    let after = gpu_bytes(&device)?;
    // Loaded kernels and their stacks stay.
    ensure!(after <= before + 256 * MEBIBYTE, "{before} bytes in use became {after}");
    Ok(())
}

/// Each frame goes through a frame stream. Every fourth also has a stream, images, a texture and an event of its own.
fn memory_is_flat() -> Result<()> {
    let (device, source) = (Target::Named.own_device(|_| {})?, noise(u8::FORMAT, 32, 8));
    let (pipeline, median, once) = (two_medians(&device, 32, 8)?, Median::new(3)?, median_of(&source));
    let (mut frames, twice) = (FrameStream::new(&device, &pipeline)?, median_of(&once));
    let by_hand = || {
        let stream = device.stream()?;
        let texture = Texture::new(median.apply(&stream, &source.upload(&stream)?)?, Sampling::default())?;
        let mut pinned = PinnedImage::with_format(&device, u8::FORMAT, 32, 8)?;
        stream.download_async(texture.image(), &mut pinned)?;
        stream.record()?;
        ensure!(pinned.bytes()? == once.bytes, "a frame is wrong");
        Ok(())
    };
    let mut usage_after = |count: usize| {
        let mut left = 0..count;
        let fill = |frame: &mut [u8]| {
            let Some(number) = left.next() else { return Ok(false) };
            frame.copy_from_slice(&source.bytes);
            if number % 4 == 0 { by_hand().map(|()| true) } else { Ok(true) }
        };
        frames
            .run(fill, |frame| (frame == twice.bytes).then_some(()).context("a streamed frame is wrong"))?;
        let stats = device.stats();
        anyhow::Ok([resident_bytes()?, gpu_bytes(&device)?, stats.live_bytes + stats.pooled_bytes])
    };
    let (warm, last) = (usage_after(FRAMES / 20)?, usage_after(FRAMES)?);
    let report = format!("bytes in the process, the GPU and the pool: {warm:?}, then {last:?}");
    eprintln!("{report}");
    ensure!(warm.iter().zip(last).all(|(warm, last)| last <= warm + SLACK_BYTES), report);
    Ok(())
}
