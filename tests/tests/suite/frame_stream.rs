//! A frame stream gives each frame's result in order, in bounded memory, and stops cleanly.

use std::sync::mpsc;
use std::time::Duration;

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
        on_two_threads_a_result_waits_for_no_later_frame,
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

/// Runs both ways, by whether there is a `second_thread`.
fn run(
    frames: &mut FrameStream<'_>,
    second_thread: bool,
    fill: impl FnMut(&mut [u8]) -> Result<bool>,
    take: impl FnMut(&[u8]) -> Result<()> + Send,
) -> Result<usize> {
    if second_thread { frames.run_on_two_threads(fill, take) } else { frames.run(fill, take) }
}

/// Streams `count` random frames both ways, and compares each result with a run of its own.
fn ensure_streams(
    device: &Device,
    pipeline: &Pipeline,
    frames: &mut FrameStream<'_>,
    count: u64,
) -> Result<()> {
    let (stream, mut input) = (device.stream()?, vec![0; pipeline.input().packed_bytes()]);
    let mut results = Vec::new();
    for (second_thread, mut seeds) in [(false, 0..count), (true, count..2 * count)] {
        let fill = |bytes: &mut [u8]| Ok(seeds.next().map(|seed| Rng::with_seed(seed).fill(bytes)).is_some());
        let streamed = run(frames, second_thread, fill, |bytes| {
            results.push(bytes.to_vec());
            Ok(())
        })?;
        ensure!(streamed as u64 == count, "{streamed} of {count} frames were run");
    }
    ensure!(results.len() as u64 == 2 * count, "there are {} results", results.len());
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
    for second_thread in [false, true] {
        let (mut values, mut results) = (1..=5, Vec::new());
        let outcome = run(
            &mut FrameStream::new(&device, &pipeline)?,
            second_thread,
            |bytes| values.next().map(|value| bytes.fill(value)).map(|()| true).ok_or(anyhow!("cut short")),
            |bytes| {
                results.extend_from_slice(bytes);
                Ok(())
            },
        );
        ensure!(outcome.is_err_and(|error| error.to_string() == "cut short"), "the error was lost");
        ensure!(results == [1, 2, 3, 4, 5], "the results are {results:?}");
    }
    Ok(())
}

fn on_two_threads_a_result_waits_for_no_later_frame(target: Target) -> Result<()> {
    let device = target.device()?;
    let pipeline = Pipeline::builder(Spec::new(u8::FORMAT, 1, 1)?).build(&device);
    // Each frame is made from the result before it.
    let (results, last) = mpsc::channel();
    results.send(0)?;
    let fill = |bytes: &mut [u8]| {
        bytes[0] = last.recv_timeout(Duration::from_secs(60))? + 1;
        anyhow::Ok(bytes[0] <= 5)
    };
    let count = FrameStream::new(&device, &pipeline)?
        .run_on_two_threads(fill, |bytes| Ok(results.send(bytes[0])?))?;
    ensure!(count == 5, "{count} frames were run");
    Ok(())
}

fn a_failed_take_leaves_it_fit_to_run_or_drop(target: Target) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let pipeline = video(&device, 37, 21)?;
    // The second stream gets the first one's memory while work on it is still queued.
    for _ in 0..2 {
        let mut frames = FrameStream::new(&device, &pipeline)?;
        for second_thread in [true, false] {
            ensure_streams(&device, &pipeline, &mut frames, 5)?;
            let outcome = run(&mut frames, second_thread, |_| Ok(true), |_| Err(anyhow!("disk full")));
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
