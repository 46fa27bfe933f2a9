//! A user's code that faults gives an error, and everything can still be dropped.

use anyhow::{Context, Result};
use gpuimg_core::kernel::UserCode;
use gpuimg_core::pipeline::{FrameStream, PixelFunction};
use gpuimg_core::{Apply, PinnedImage, Sampling, Texture};
use libtest_mimic::Trial;

use super::two_medians;
use crate::support::{
    Target, Workspace, ensure_refused, in_parallel, needs, noise, npy, stall, trial, uniform,
};

const STRAY_WRITE: &str =
    "__device__ float4 point(float4 rgba) { *(volatile float*)0x100000000000ull = rgba.x; return rgba; }";
const POISONED: [&str; 2] = ["unusable after a fault", "restart the process"];

pub fn trials() -> Vec<Trial> {
    const MODULE: &str = module_path!();
    let on_gpu = [
        trial::new(MODULE, "the_command_reports_a_stray_write", || command_reports(gpu()?)),
        // A fault on a GPU ends every use of its context in the process.
        trial::in_child(MODULE, "a_stray_write_stops_every_thread", &[], || stops_every_thread(gpu()?)),
    ];
    let on_host = [
        trial::new(MODULE, "the_command_reports_a_stray_write::host_check", || {
            command_reports(Target::Checking)
        }),
        trial::new(MODULE, "a_stray_write_stops_every_thread::host_check", || {
            stops_every_thread(Target::Checking)
        }),
    ];
    // These can leave a GPU's OpenGL broken for later processes, so they run only with `--ignored`.
    on_gpu.map(|trial| trial.with_ignored_flag(true)).into_iter().chain(on_host).collect()
}

/// The plain host device would let the write end the process.
fn gpu() -> Result<Target> {
    needs::gpu().map(|_| Target::Named)
}

fn stops_every_thread(target: Target) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let (stream, other, pipeline) = (device.stream()?, device.stream()?, two_medians(&device, 64, 16)?);
    let texture = Texture::new(uniform(&stream, 7)?, Sampling::default())?;
    let (mut pinned, mut frames) =
        (PinnedImage::new(&device, 64, 16)?, FrameStream::new(&device, &pipeline)?);
    pipeline.apply(&stream, texture.image())?;
    // SAFETY: not kept, on purpose. A GPU and the checking mode both stop the write.
    let stray = unsafe { PixelFunction::new(UserCode::new("stray.cu", STRAY_WRITE)) }?;

    stall(&stream)?;
    let result = stray.apply(&stream, texture.image())?.typed::<u8>()?;
    // On a GPU, the fault may already have come.
    let download = other.download_async(&result, &mut pinned);
    let waited = download.and_then(|()| pinned.pixels().map(drop));
    ensure_refused(waited, &POISONED).context("a download on another stream")?;
    ensure_refused(frames.run(|_| Ok::<_, gpuimg_core::Error>(true), |_| Ok(())), &POISONED)?;
    in_parallel([&stream, &other, &stream, &other], |_, stream| {
        ensure_refused(pipeline.apply(stream, texture.image()), &POISONED)?;
        ensure_refused(result.to_vec(stream), &POISONED)
    })?;
    drop(frames);
    drop((texture, pinned, result, pipeline, stream, other));
    device.trim();
    assert_eq!((device.stats().live_bytes, device.stats().pooled_bytes), (0, 0));
    Ok(())
}

fn command_reports(target: Target) -> Result<()> {
    let (workspace, device) = (Workspace::new()?, target.device()?.info().selector);
    workspace.write("stray.cu", STRAY_WRITE)?;
    workspace.write("in.npy", npy(&noise("u8x1".parse()?, 64, 16)))?;
    workspace.fails(&format!("--device {device} run in.npy out.npy kernel:stray.cu"), 1, &POISONED)
}
