//! Exhausted memory, faulting kernels, many threads and long runs.
//!
//! Trials named `alone` fill the GPU, measure it or take long, so they run only with `--ignored`, one at a time.

mod faults;
mod memory;
mod threads;

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use gpuimg_core::{Border, Device, Pipeline, Pixel, Spec};
use gpuimg_filters::Median;
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use crate::support::trial;

pub fn trials() -> Vec<Trial> {
    [memory::trials(), threads::trials(), faults::trials()].into_iter().flatten().collect()
}

fn alone(name: &str, test: fn() -> Result<()>) -> Trial {
    static TURN: Mutex<()> = Mutex::new(());
    let in_turn = move || {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        test()
    };
    trial::new(module_path!(), format!("alone::{name}"), in_turn).with_ignored_flag(true)
}

/// Two kernels, so that it runs as a graph and has a frame between them.
fn two_medians(device: &Device, width: usize, height: usize) -> Result<Pipeline> {
    let median = Median::new(3)?;
    Ok(Pipeline::builder(Spec::new(u8::FORMAT, width, height)?).then(median)?.then(median)?.build(device))
}

fn median_of(source: &Raster) -> Raster {
    reference::median(source, 3.into(), Border::Replicate)
}
