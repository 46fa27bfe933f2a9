//! Small pieces of device work.

use anyhow::Result;
use gpuimg_core::kernel::{Arg, LaunchShape, Source};
use gpuimg_core::{Device, Image, Stream};

/// Many, because each poll of a deferred stream runs one of its commands.
const SPINS: usize = 256;
const CYCLES_PER_SPIN: u32 = 150_000;

pub fn spin() -> Source {
    Source::new("spin.cu", include_str!("../kernels/spin.cu"), "spin")
}

/// Queues `device`'s copy of [`spin`] on `stream`.
pub fn launch_spin(stream: &Stream, device: &Device, shape: LaunchShape) -> gpuimg_core::Result<()> {
    // SAFETY: the argument matches the parameter, and the kernel touches no memory.
    unsafe { stream.launch(&device.kernel(&spin())?, shape, &[Arg::value(&CYCLES_PER_SPIN)]) }
}

/// Queues slow work that touches no image, so that what follows on `stream` stays in flight.
pub fn stall(stream: &Stream) -> Result<()> {
    (0..SPINS).try_for_each(|_| Ok(launch_spin(stream, stream.device(), LaunchShape::tiles(1, 1, [1, 1]))?))
}

/// A small image of `value`, with no work left in flight.
pub fn uniform(stream: &Stream, value: u8) -> Result<Image<u8>> {
    let mut image = Image::new(stream, 64, 16)?;
    stream.fill(&mut image, value)?;
    stream.synchronize()?;
    Ok(image)
}
