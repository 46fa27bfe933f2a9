//! When a run is a graph, and what graphs hold.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use gpuimg_core::kernel::{Arch, Scratch, Source};
use gpuimg_core::pipeline::{Filter, Fusion, Replay};
use gpuimg_core::{Image, Spec, Stream, View, ViewMut};
use gpuimg_filters::{Algorithm, Median};
use libtest_mimic::Trial;

use super::{medians, small};
use crate::support::{Target, ensure_all, heap, needs, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        the_rule_counts_launches_and_memory,
        what_cannot_be_recorded_is_launched,
        many_streams_hold_bounded_memory,
    ];
    trials.extend(trials![a_warm_run_allocates_nothing]);
    trials
}

type Deed = fn(&Stream, ViewMut<'_>, usize) -> gpuimg_core::Result<()>;

/// A filter that sets its destination to 7 by a deed, which is told how many calls came before.
#[derive(Debug)]
struct Sevens {
    deed: Deed,
    calls: AtomicUsize,
}

// SAFETY: each deed writes all of `dst`. Those that do more than launch do only what a recording detects.
unsafe impl Filter for Sevens {
    fn output(&self, input: Spec) -> gpuimg_core::Result<Spec> {
        Ok(input)
    }

    fn fuses(&self, _: Arch, _: &Fusion) -> bool {
        false
    }

    unsafe fn launch(
        &self,
        stream: &Stream,
        _: View<'_>,
        dst: ViewMut<'_>,
        _: &Fusion,
    ) -> gpuimg_core::Result<()> {
        (self.deed)(stream, dst, self.calls.fetch_add(1, Ordering::Relaxed))
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, _: &Fusion) -> Vec<Source> {
        Vec::new()
    }
}

/// How many of three runs are graphs, of two medians and then `deed`.
fn replays_with(stream: &Stream, deed: Deed) -> Result<u64> {
    let mut steps = medians(small()?, 2)?;
    steps.push_filter(Arc::new(Sevens { deed, calls: AtomicUsize::new(0) }))?;
    let (pipeline, src) = (steps.build(stream.device()), blank(stream)?);
    let results: Vec<_> = (0..3).map(|_| pipeline.apply(stream, &src)).collect::<Result<_, _>>()?;
    results.into_iter().try_for_each(|result| ensure_all(stream, &result.typed()?, 7))?;
    Ok(pipeline.replays())
}

fn blank(stream: &Stream) -> Result<Image<u8>> {
    Ok(Image::new(stream, small()?.width(), small()?.height())?)
}

fn the_rule_counts_launches_and_memory(target: Target) -> Result<()> {
    let stream = target.own_stream()?;
    let cases = [(Replay::Auto, 1, 0), (Replay::Auto, 2, 1), (Replay::Always, 1, 1), (Replay::Never, 3, 0)];
    for (replay, launches, replays) in cases {
        let pipeline = medians(small()?, launches)?.build(stream.device()).replay(replay);
        pipeline.apply(&stream, &blank(&stream)?)?;
        ensure!(pipeline.replays() == replays, "{replay:?} with {launches} launches: {pipeline:?}");
        ensure!(replays > 0 || stream.device().stats().live_bytes == 0, "plain launches hold memory");
    }
    ensure!(replays_with(&stream, |stream, dst, _| stream.fill_bytes(dst, &[7]))? == 3);
    let hungry: Deed =
        |stream, dst, _| Scratch::new(stream, 129 << 20).and_then(|_| stream.fill_bytes(dst, &[7]));
    ensure!(replays_with(&stream, hungry)? == 0);
    Ok(())
}

fn what_cannot_be_recorded_is_launched(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let uploads: Deed =
        |stream, dst, _| stream.upload_bytes(&vec![7; dst.layout().extent()], dst.width(), dst);
    ensure!(replays_with(&stream, uploads)? == 0);
    let uses_other_memory: Deed = |stream, dst, _| {
        stream.fill(&mut Image::<u8>::new(&stream.device().stream()?, 1, 1)?, 0)?;
        stream.fill_bytes(dst, &[7])
    };
    ensure!(replays_with(&stream, uses_other_memory)? == 0);
    let launches_more: Deed = |stream, mut dst, calls| {
        (0..=calls as u8).rev().try_for_each(|left| stream.fill_bytes(dst.reborrow(), &[7 + left]))
    };
    ensure!(replays_with(&stream, launches_more)? == 1);
    Ok(())
}

fn many_streams_hold_bounded_memory(target: Target) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let (pipeline, src) = (medians(small()?, 3)?.build(&device), blank(&device.stream()?)?);
    let run_on_new_streams = |count| -> Result<usize> {
        (0..count).try_for_each(|_| pipeline.apply(&device.stream()?, &src).map(drop))?;
        Ok(device.stats().live_bytes)
    };
    let full = run_on_new_streams(8)?;
    ensure!(run_on_new_streams(300)? == full, "more streams hold more memory");
    ensure!(pipeline.replays() == 16, "stale graphs do not give way, once each: {pipeline:?}");
    drop((pipeline, src));
    ensure!(device.stats().live_bytes == 0, "memory is held after the drop");
    Ok(())
}

/// The host device allocates for each command.
fn a_warm_run_allocates_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.stream()?;
    let steps = medians(small()?, 3)?.then(Median::new(5)?.algorithm(Algorithm::Wavelet))?;
    let pipeline = steps.build(stream.device());
    let (mut here, mut there) = (blank(&stream)?, blank(&stream)?);
    pipeline.apply_into(&stream, &here, &mut there)?;
    let usage = heap::measure(|| {
        pipeline.apply_into(&stream, &there, &mut here)?;
        Ok(pipeline.apply_into(&stream, &here, &mut there)?)
    })?;
    ensure!(usage.allocations == 0 && pipeline.replays() == 3, "{usage:?} in {pipeline:?}");
    Ok(())
}
