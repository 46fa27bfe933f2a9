//! The wait for a median's first result, with no cache or bundle to take its kernel from.

use std::time::Instant;

use anyhow::Result;
use gpuimg_core::{Device, DeviceOptions};
use gpuimg_filters::Algorithm;

use crate::ops::{self, Case};
use crate::record::Row;
use crate::{Bench, device_side, timing};

/// One run. The process already has its context, and has loaded the compiler.
pub fn measure(bench: &Bench, case: &Case) -> Result<Row> {
    let mut options = DeviceOptions::from_env()?;
    (options.cache_dir, options.bundle) = (None, None);
    let stream = Device::open_with(bench.stream.device().info().selector, &options)?.stream()?;
    let start = Instant::now();
    device_side::run_once(
        ops::median(case, Algorithm::Auto)?.as_ref(),
        &stream,
        device_side::token(case.format),
    )?;
    Ok(case.row(bench, timing::microseconds(start.elapsed())))
}
