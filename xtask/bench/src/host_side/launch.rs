//! What a warm median call costs the host, beside a bare launch of an empty kernel with the same parameters.

use std::ptr::null_mut;

use anyhow::Result;
use gpuimg_core::kernel::{Nvrtc, Source};
use gpuimg_core::{Image, Stream};
use gpuimg_filters::Median;

use crate::device_side::TOKEN_SIDE;
use crate::gpu::Gpu;
use crate::ops::Case;
use crate::record::Row;
use crate::{Bench, timing};

/// Calls between two readings of the clock: too few to fill the driver's queue.
const BATCH: usize = 100;

pub fn measure(bench: &Bench, case: &Case) -> Result<Row> {
    let (median, stream) = (Median::new(case.window()?)?, &bench.stream);
    let src = Image::with_format(stream, case.format, TOKEN_SIDE, TOKEN_SIDE)?;
    let mut dst = median.apply(stream, &src)?;
    let us = per_call(stream, || Ok(median.apply_into(stream, &src, &mut dst)?))?;
    let raw_us = bench.gpu.as_ref().map(|gpu| gpu.in_context(|| bare_launch(gpu, stream))).transpose()?;
    Ok(Row { raw_us, ..case.row(bench, us) })
}

fn per_call(stream: &Stream, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    Ok(timing::on_host(stream, || (0..BATCH).try_for_each(|_| call()))? / BATCH as f64)
}

/// The module stays loaded until the process ends.
fn bare_launch(gpu: &Gpu, stream: &Stream) -> Result<f64> {
    let source = Source::new("empty.cu", include_str!("empty.cu"), "empty");
    // `stream`'s device may be posing as an older one, whose machine code would not load.
    let hardware = gpuimg_core::Device::gpus()?[gpu.ordinal as usize].arch;
    let (cubin, _) = Nvrtc::load(gpu.cuda_major()?)?.cubin(hardware, &source)?;
    let (driver, mut module, mut function) = (&gpu.driver, null_mut(), null_mut());
    // SAFETY: the cubin is fresh from the compiler, and each pointer is to a live local.
    unsafe {
        gpu.check((driver.cuModuleLoadData)(&mut module, cubin.as_ptr().cast()))?;
        gpu.check((driver.cuModuleGetFunction)(&mut function, module, c"empty".as_ptr()))?;
    }
    let mut zeros = [0u64; 8];
    let (mut parameters, raw) = ([zeros.as_mut_ptr().cast(); 3], stream.as_raw().cast());
    per_call(stream, || {
        let parameters = parameters.as_mut_ptr();
        // SAFETY: `zeros` is longer than each of the three parameters, and the kernel touches no memory.
        gpu.check(unsafe {
            (driver.cuLaunchKernel)(function, 1, 1, 1, 32, 1, 1, 0, raw, parameters, null_mut())
        })
    })
}
