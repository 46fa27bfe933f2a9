//! Where the time went, for `--time`.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use gpuimg_core::DeviceStats;

use crate::report::say;

#[derive(Clone, Copy)]
pub enum Phase {
    Opening,
    Reading,
    /// All that is waited for on the device, with the kernels' first use.
    Computing,
    Writing,
}

static NANOSECONDS: [AtomicU64; 4] = [const { AtomicU64::new(0) }; 4];

thread_local! {
    /// This thread's time in all phases.
    static COUNTED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

impl Phase {
    /// Time that `work` gives to another phase is left out.
    pub fn measure<T>(self, work: impl FnOnce() -> T) -> T {
        let (start, before) = (Instant::now(), COUNTED.get());
        let result = work();
        self.add(start.elapsed().saturating_sub(COUNTED.get() - before));
        result
    }

    pub fn add(self, time: Duration) {
        COUNTED.set(COUNTED.get() + time);
        NANOSECONDS[self as usize].fetch_add(time.as_nanos() as u64, Relaxed);
    }

    fn spent(self) -> Duration {
        Duration::from_nanos(NANOSECONDS[self as usize].load(Relaxed))
    }
}

/// `device` is `None` if the run opened none.
pub fn report(whole: Duration, device: Option<DeviceStats>) {
    let line = |time: Duration, what: &str| say(format_args!("{:9.1} ms  {what}", time.as_secs_f64() * 1e3));
    line(whole, "in all; the parts overlap, and each is summed over threads");
    line(Phase::Reading.spent(), "reading and decoding");
    if let Some(DeviceStats { kernel_loading_time, kernels_compiled, .. }) = device {
        line(Phase::Opening.spent(), "opening the device");
        line(
            kernel_loading_time,
            &format!("loading kernels, of which {kernels_compiled} had to be compiled"),
        );
        line(Phase::Computing.spent().saturating_sub(kernel_loading_time), "waiting for transfers and steps");
    }
    line(Phase::Writing.spent(), "encoding and writing");
}
