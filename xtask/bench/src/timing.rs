//! The two clocks. Each gives the median of repeated runs, in microseconds.

use std::time::{Duration, Instant};

use anyhow::Result;
use gpuimg_core::Stream;
use gpuimg_core::kernel::{Arg, LaunchShape, Source};

/// About 60 us, which is several times what the host needs to queue a call and its events.
const SPIN_CYCLES: u32 = 100_000;

/// How often a call is repeated: as often as fits in the budget, within bounds.
#[derive(Clone, Copy)]
pub struct Runs {
    budget: Duration,
    fewest: usize,
    most: usize,
}

impl Runs {
    pub const MANY: Self = Self { budget: Duration::from_millis(100), fewest: 3, most: 101 };
    pub const FEW: Self = Self { budget: Duration::from_millis(4), fewest: 1, most: 7 };

    fn median(self, mut run: impl FnMut() -> Result<Duration>) -> Result<f64> {
        // The first run warms up, and the second says how many there is time for.
        run()?;
        let mut times = vec![run()?];
        for _ in 1..(self.budget.div_duration_f64(times[0]) as usize).clamp(self.fewest, self.most) | 1 {
            times.push(run()?);
        }
        times.sort();
        Ok(microseconds(times[times.len() / 2]))
    }
}

/// The device's time for everything that `call` queues: between two events, behind a spin kernel.
pub fn between_events(stream: &Stream, runs: Runs, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let spin = stream.device().kernel(&Source::new("spin.cu", include_str!("spin.cu"), "spin"))?;
    // One call at a time: with many queued, each reads up to a microsecond more.
    runs.median(|| {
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

pub fn median_of(run: impl FnMut() -> Result<Duration>) -> Result<f64> {
    Runs::MANY.median(run)
}
