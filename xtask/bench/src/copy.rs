//! A plain copy kernel: about the least that touching an image can cost.

use anyhow::Result;
use gpuimg_core::Image;
use gpuimg_core::kernel::{Arg, LaunchShape, Source};

use crate::buffers::Buffers;
use crate::trial::Trial;

const THREADS: usize = 256;
/// What one thread moves.
type Chunk = [f32; 4];

/// Microseconds to copy `bytes` on the device.
pub fn measure(trial: &Trial<'_>, bytes: usize) -> Result<f64> {
    let (stream, trial) = (trial.stream, &trial.plain());
    let kernel = stream.device().kernel(&Source::new("copy.cu", include_str!("copy.cu"), "copy"))?;
    // Rows of 4 KiB get no padding, so the copy is of one run of memory.
    let rows = bytes.div_ceil(THREADS * size_of::<Chunk>());
    let image = Image::<Chunk>::new(stream, THREADS, rows)?.into_dynamic();
    let shape = LaunchShape::tiles(1, rows, [THREADS as u32, 1]);
    Buffers::new(trial, &image, *image.layout())?.time(trial, |src, dst| {
        // SAFETY: these are `copy`'s parameters, and each view has one aligned chunk for each thread.
        Ok(unsafe { stream.launch(&kernel, shape, &[Arg::read(src), Arg::write(dst)]) }?)
    })
}
