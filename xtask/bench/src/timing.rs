//! The two clocks. Each gives the median of repeated runs, in microseconds.

use std::time::{Duration, Instant};

use anyhow::Result;
use gpuimg_core::kernel::{Arg, LaunchShape, Source};
use gpuimg_core::{Stream, View, ViewMut};

use crate::buffers::Buffers;

/// About 60 us, which is several times what the host needs to queue a call and its events.
const SPIN_CYCLES: u32 = 100_000;
/// Slow work is repeated only as often as fits in this.
const BUDGET: Duration = Duration::from_millis(100);
const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 101;

/// The device's time for everything that `call` queues: between two events, behind a spin kernel.
pub fn on_device(
    stream: &Stream,
    buffers: &mut Buffers,
    call: impl Fn(View<'_>, ViewMut<'_>) -> Result<()>,
) -> Result<f64> {
    between_events(stream, || buffers.rotate().and_then(|(src, dst)| call(src, dst)))
}

/// As [`on_device`], for a call that rotates its own buffers.
pub fn between_events(stream: &Stream, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let spin = stream.device().kernel(&Source::new("spin.cu", include_str!("spin.cu"), "spin"))?;
    // One call at a time: with many queued, each reads up to a microsecond more.
    median_of(|| {
        // SAFETY: this is `spin`'s parameter, and it touches no memory.
        unsafe { stream.launch(&spin, LaunchShape::tiles(1, 1, [1, 1]), &[Arg::value(&SPIN_CYCLES)]) }?;
        let start = stream.record()?;
        call()?;
        Ok(stream.record()?.since(&start)?)
    })
}

/// The host's time in `call`, which starts on an idle stream.
pub fn on_host(stream: &Stream, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let us = median_of(|| {
        stream.synchronize()?;
        let start = Instant::now();
        call().map(|()| start.elapsed())
    })?;
    stream.synchronize()?;
    Ok(us)
}

pub fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

pub fn median_of(mut run: impl FnMut() -> Result<Duration>) -> Result<f64> {
    // The first run warms up, and the second says how many more there is time for.
    run()?;
    let runs = (BUDGET.div_duration_f64(run()?) as usize).clamp(FEWEST_RUNS, MOST_RUNS);
    let mut times: Vec<Duration> = (0..runs).map(|_| run()).collect::<Result<_>>()?;
    times.sort();
    Ok(microseconds(times[times.len() / 2]))
}
