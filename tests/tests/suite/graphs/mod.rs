//! A pipeline that replays as a graph gives what plain launches give.

mod choice;
mod replay;

use anyhow::Result;
use gpuimg_core::pipeline::PipelineBuilder;
use gpuimg_core::{Layout, Pipeline, Pixel};
use gpuimg_filters::Median;
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    replay::trials().into_iter().chain(choice::trials()).collect()
}

fn small() -> Result<Layout> {
    Ok(Layout::tight(u8::FORMAT, 45, 23)?)
}

/// One kernel for each of `count`.
fn medians(layout: Layout, count: usize) -> Result<PipelineBuilder> {
    Ok((0..count).try_fold(Pipeline::builder(layout), |steps, _| steps.then(Median::new(3)?))?)
}
