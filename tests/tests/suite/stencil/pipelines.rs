//! Stencils fuse with point stages, replay as graphs, and allocate nothing once warm.

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::pipeline::Replay;
use gpuimg_core::{Apply, Image, Pipeline, Pixel};
use gpuimg_filters::{Filter2d, Step, StraightAlpha};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use crate::support::{Target, ensure_same, finite_noise, heap, needs, raster, run_embedded, trials};

/// Too wide to unroll.
const WIDE_FILTER: &str = "filter2d:1/0/0/0/0/0/0/0/0/2//0/3/0/0/0/0/0/0/0/1,scale=0.125";

pub fn trials() -> Vec<Trial> {
    trials![
        a_fused_chain_equals_its_steps,
        warm_calls_allocate_nothing,
        an_average_keeps_hidden_colour_hidden
    ]
}

fn a_fused_chain_equals_its_steps() -> Result<()> {
    let stream = Target::Named.stream()?;
    let source = finite_noise(<[u8; 3]>::FORMAT, 261, 70, &mut Rng::with_seed(1)).upload(&stream)?;
    let filters = ["bilateral:5,color=40,space=2", WIDE_FILTER, "canny:100,high=400"];
    for filter in filters.map(|text| format!("{text},border=constant,value=9")) {
        let steps: Vec<Step> =
            ["gray", &filter, "convert:f32"].iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        let builder =
            steps.iter().try_fold(Pipeline::builder(*source.layout()), |builder, step| builder.then(step))?;
        let pipeline = builder.build(stream.device()).replay(Replay::Always);
        assert_eq!(pipeline.passes(), 1, "{filter}");
        let first = steps[0].apply(&stream, &source)?;
        let apart = steps[1..].iter().try_fold(first, |image, step| step.apply(&stream, &image))?;
        let fused = pipeline.apply(&stream, &source)?;
        ensure_same(&Raster::download(&stream, &fused)?, &Raster::download(&stream, &apart)?)?;
    }
    Ok(())
}

fn warm_calls_allocate_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let (src, mut dst) = (Image::<u8>::new(&stream, 40, 30)?, Image::<u8>::new(&stream, 40, 30)?);
    for text in ["bilateral:5,color=40,space=2", WIDE_FILTER, "canny:100,high=400"] {
        let pipeline = Pipeline::builder(*src.layout()).then(text.parse::<Step>()?)?.build(stream.device());
        let mut call = || Ok(pipeline.apply_into(&stream, &src, &mut dst)?);
        (0..3).try_for_each(|_| call())?;
        let usage = heap::measure(call)?;
        assert_eq!(usage.allocations, 0, "{text}");
    }
    Ok(())
}

fn an_average_keeps_hidden_colour_hidden() -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, raster("u8x2", "40 200  255 0  80 100"));
    let mean = StraightAlpha(Filter2d::new((2, 1), &[0.5, 0.5])?);
    ensure_same(
        &run_embedded(&stream, mean, &source, &mut Rng::with_seed(1))?,
        &raster("u8x2", "40 100  40 100  80 50"),
    )
}
