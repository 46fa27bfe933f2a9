//! Results and ordering, with buffers, streams and threads that change from run to run.

use anyhow::{Result, ensure};
use fastrand::Rng;
use gpuimg_core::pipeline::{PipelineBuilder, Replay};
use gpuimg_core::{Image, Layout, Pipeline, Pixel, Stream};
use gpuimg_filters::{Algorithm, Median};
use gpuimg_reference::{Pattern, Raster};
use libtest_mimic::Trial;

use super::{medians, small};
use crate::support::{Embedded, Target, ensure_same, for_each_case, in_parallel, stall, trials};

pub fn trials() -> Vec<Trial> {
    trials![on Target::NAMED_AND_CHECKING =>
        any_view_gives_what_plain_launches_give,
        a_patch_leaves_queued_runs_alone,
        other_streams_are_ordered_around_it,
        threads_share_a_pipeline,
        it_may_be_dropped_in_flight,
    ]
}

/// A random source, and what plain launches make of it.
fn example(steps: &PipelineBuilder, stream: &Stream, rng: &mut Rng) -> Result<(Raster, Raster)> {
    let plain = steps.build(stream.device()).replay(Replay::Never);
    let spec = plain.input();
    let source = Raster::generate(Pattern::Noise, spec.format(), spec.width(), spec.height(), rng);
    let bytes = plain.apply(stream, &source.upload(stream)?)?.to_bytes(stream)?;
    Ok((source.clone(), Raster { bytes, ..source }))
}

fn ensure_is(stream: &Stream, image: &Image, expected: &Raster) -> Result<()> {
    ensure_same(&Raster { bytes: image.to_bytes(stream)?, layout: expected.layout }, expected)
}

fn ensure_replays(pipeline: &Pipeline, expected: u64) -> Result<()> {
    ensure!(pipeline.replays() == expected, "{} runs were graphs, not {expected}", pipeline.replays());
    Ok(())
}

fn any_view_gives_what_plain_launches_give(target: Target) -> Result<()> {
    let (stream, layout) = (target.stream()?, small()?);
    let wavelet = medians(layout, 1)?.then(Median::new(5)?.algorithm(Algorithm::Wavelet))?;
    for steps in [medians(layout, 1)?, medians(layout, 5)?, wavelet] {
        let pipeline = steps.build(stream.device()).replay(Replay::Always);
        for_each_case("views", 0..4, |_, rng| {
            let (source, expected) = example(&steps, &stream, rng)?;
            let src = Embedded::holding(&stream, &source, rng)?;
            // The second run changes only its destination.
            (0..2).try_for_each(|_| {
                let mut dst = Embedded::noise(&stream, layout, rng)?;
                pipeline.apply_into(&stream, src.view(), dst.view_mut())?;
                dst.ensure_holds(&stream, &expected)
            })
        })?;
        ensure_replays(&pipeline, 8)?;
    }
    Ok(())
}

fn a_patch_leaves_queued_runs_alone(target: Target) -> Result<()> {
    let (stream, steps, mut rng) = (target.stream()?, medians(small()?, 3)?, Rng::with_seed(1));
    let pipeline = steps.build(stream.device());
    let mut runs = Vec::new();
    for _ in 0..8 {
        let (source, expected) = example(&steps, &stream, &mut rng)?;
        runs.push((source.upload(&stream)?, source.upload(&stream)?, expected));
    }
    stall(&stream)?;
    runs.iter_mut().try_for_each(|(src, dst, _)| pipeline.apply_into(&stream, &*src, dst))?;
    runs.iter().try_for_each(|(_, dst, expected)| ensure_is(&stream, dst, expected))?;
    ensure_replays(&pipeline, 8)
}

fn other_streams_are_ordered_around_it(target: Target) -> Result<()> {
    let [before, during, after] = [target.stream()?, target.stream()?, target.stream()?];
    let steps = medians(small()?, 3)?;
    let pipeline = steps.build(during.device());
    for_each_case("order", 0..2, |_, rng| {
        let (source, expected) = example(&steps, &before, rng)?;
        let (original, mut src) = (source.upload(&before)?, expected.upload(&before)?);
        stall(&before)?;
        before.copy(&original, &mut src)?;
        let dst = pipeline.apply(&during, &src)?;
        after.fill_bytes(src.view_mut(), &[0])?;
        after.synchronize()?;
        ensure_is(&after, &dst, &expected)
    })?;
    ensure_replays(&pipeline, 2)
}

/// More streams than there are graphs, and two threads on each.
fn threads_share_a_pipeline(target: Target) -> Result<()> {
    let streams: Vec<_> = (0..10).map(|_| target.stream()).collect::<Result<_>>()?;
    let steps = medians(small()?, 3)?;
    let pipeline = steps.build(&target.device()?);
    in_parallel(streams.iter().chain(&streams), |thread, stream| {
        for_each_case(thread, 0..4, |_, rng| {
            let (source, expected) = example(&steps, stream, rng)?;
            ensure_is(stream, &pipeline.apply(stream, &source.upload(stream)?)?, &expected)
        })
    })?;
    ensure!((8..=64).contains(&pipeline.replays()), "{} runs were graphs", pipeline.replays());
    Ok(())
}

fn it_may_be_dropped_in_flight(target: Target) -> Result<()> {
    let (stream, layout) = (target.own_stream()?, Layout::tight(u8::FORMAT, 64, 16)?);
    let (other, steps) = (stream.device().stream()?, medians(layout, 3)?);
    let (source, expected) = example(&steps, &stream, &mut Rng::with_seed(1))?;
    let (src, pipeline) = (source.upload(&stream)?, steps.build(stream.device()));
    pipeline.apply(&stream, &src)?;
    stall(&stream)?;
    let dst = pipeline.apply(&stream, &src)?;
    ensure_replays(&pipeline, 2)?;
    drop((pipeline, src, stream));
    // These take the graph's memory from the pool, and must not lose what they write to it.
    let images: Vec<_> = (0..80).map(|_| source.upload(&other)).collect::<Result<_, _>>()?;
    ensure_is(&other, &dst, &expected)?;
    images.iter().try_for_each(|image| ensure_is(&other, image, &source))
}
