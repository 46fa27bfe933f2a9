//! A frame stream gives each frame's result in order, in bounded memory, and stops cleanly.

use anyhow::{Result, anyhow, ensure};
use fastrand::Rng;
use gpuimg_core::pipeline::FrameStream;
use gpuimg_core::{Device, Frame, Matrix, Pipeline, Pixel, Sample, Spec, Storage, YuvFormat, YuvLayout};
use gpuimg_filters::{Median, Split, ToRgb};
use libtest_mimic::Trial;

use crate::support::{Target, ensure_refused, heap, needs, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        results_come_in_order,
        memory_is_bounded,
        a_failed_fill_comes_after_the_earlier_results,
        a_failed_take_leaves_it_fit_to_run_or_drop,
    ];
    trials.extend(trials![further_sources_are_refused, a_warm_frame_allocates_nothing]);
    trials
}

/// Planes at both ends, and enough kernels between them for a graph.
fn video(device: &Device, width: usize, height: usize) -> Result<Pipeline> {
    let rgb = Pipeline::builder(Spec::yuv(YuvFormat::new(YuvLayout::I420, Matrix::Bt709), width, height)?)
        .then(ToRgb::new(Sample::U8))?;
    Ok(rgb.then(Median::new(3)?)?.then(Split)?.build(device))
}

/// Streams `count` random frames, and compares each result with a run of its own.
fn ensure_streams(
    device: &Device,
    pipeline: &Pipeline,
    frames: &mut FrameStream<'_>,
    count: u64,
) -> Result<()> {
    let (stream, mut input) = (device.stream()?, vec![0; pipeline.input().packed_bytes()]);
    let (mut seeds, mut results) = (0..count, Vec::new());
    let streamed = frames.run(
        |bytes| anyhow::Ok(seeds.next().map(|seed| Rng::with_seed(seed).fill(bytes)).is_some()),
        |bytes| {
            results.push(bytes.to_vec());
            Ok(())
        },
    )?;
    ensure!([streamed, results.len()] == [count as usize; 2], "{streamed} of {count} frames were run");
    for (seed, result) in (0..).zip(results) {
        Rng::with_seed(seed).fill(&mut input);
        let frame = Frame::from_bytes(&stream, *pipeline.input(), &input)?;
        let expected = pipeline.apply_frame(&stream, &frame)?.to_bytes(&stream)?;
        ensure!(result == expected, "frame {seed} of {count} differs, for {}", pipeline.input());
    }
    Ok(())
}

/// Streams `count` frames of whatever the buffers hold.
fn run_blind(frames: &mut FrameStream<'_>, count: usize) -> Result<()> {
    let mut left = 0..count;
    frames.run(|_| Ok(left.next().is_some()), |_| Ok(())).map(drop)
}

fn results_come_in_order(target: Target) -> Result<()> {
    let device = target.device()?;
    for (width, height, counts) in [(1, 1, &[4][..]), (37, 21, &[0, 1, 2, 3, 4, 11]), (301, 199, &[4])] {
        let pipeline = video(&device, width, height)?;
        let mut frames = FrameStream::new(&device, &pipeline)?;
        counts.iter().try_for_each(|&count| ensure_streams(&device, &pipeline, &mut frames, count))?;
    }
    Ok(())
}

fn memory_is_bounded(target: Target) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let pipeline = video(&device, 37, 21)?;
    let mut frames = FrameStream::new(&device, &pipeline)?;
    run_blind(&mut frames, 1)?;
    let held = || [device.stats().live_bytes, device.stats().pooled_bytes, device.stats().kernels_compiled];
    let warm = held();
    run_blind(&mut frames, 100)?;
    ensure!(held() == warm, "{warm:?} became {:?}", held());
    drop(frames);
    drop(pipeline);
    ensure!(device.stats().live_bytes == 0, "memory is held after the drop");
    Ok(())
}

fn a_failed_fill_comes_after_the_earlier_results(target: Target) -> Result<()> {
    let device = target.device()?;
    let pipeline = Pipeline::builder(Spec::new(u8::FORMAT, 1, 1)?).build(&device);
    let (mut values, mut results) = (1..=5, Vec::new());
    let outcome = FrameStream::new(&device, &pipeline)?.run(
        |bytes| values.next().map(|value| bytes.fill(value)).map(|()| true).ok_or(anyhow!("cut short")),
        |bytes| {
            results.extend_from_slice(bytes);
            Ok(())
        },
    );
    ensure!(outcome.is_err_and(|error| error.to_string() == "cut short"), "the error was lost");
    ensure!(results == [1, 2, 3, 4, 5], "the results are {results:?}");
    Ok(())
}

fn a_failed_take_leaves_it_fit_to_run_or_drop(target: Target) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let pipeline = video(&device, 37, 21)?;
    // The second stream gets the first one's memory while work on it is still queued.
    for _ in 0..2 {
        let mut frames = FrameStream::new(&device, &pipeline)?;
        for _ in 0..2 {
            ensure_streams(&device, &pipeline, &mut frames, 5)?;
            let outcome = frames.run(|_| Ok(true), |_| Err(anyhow!("disk full")));
            ensure!(outcome.is_err_and(|error| error.to_string() == "disk full"), "the error was lost");
        }
    }
    Ok(())
}

fn further_sources_are_refused() -> Result<()> {
    let device = Target::Named.device()?;
    let spec =
        Spec::new(u8::FORMAT, 8, 8)?.with_storage(Storage::WithSources([Some(u8::FORMAT), None, None]));
    ensure_refused(
        FrameStream::new(&device, &Pipeline::builder(spec).build(&device)),
        &["one frame at a time"],
    )
}

/// The host device allocates for each command.
fn a_warm_frame_allocates_nothing() -> Result<()> {
    needs::gpu()?;
    let device = Target::Named.device()?;
    let pipeline = video(&device, 640, 480)?;
    let mut frames = FrameStream::new(&device, &pipeline)?;
    run_blind(&mut frames, 200)?;
    let usage = heap::measure(|| run_blind(&mut frames, 200))?;
    ensure!(usage.allocations == 0, "{usage:?}");
    Ok(())
}
