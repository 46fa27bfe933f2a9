//! The device of a run: opened once, and only if it is needed.

use std::sync::{Mutex, Once, OnceLock, PoisonError};

use anyhow::{Context, Result};
use gpuimg_core::{Device, DeviceStats, Selector, Stream};
use gpuimg_filters::Chain;

use crate::budget::Budget;
use crate::files::ensure_memory;
use crate::input::Sources;
use crate::report::say;
use crate::timing::Phase;

/// Of inputs and results on the device at once.
const MOST_BYTES: usize = 256 << 20;
/// These keep the bus busy both ways, and each more would need scratch of its own.
const MOST_FRAMES: usize = 4;

pub struct Runner {
    selector: Selector,
    device: OnceLock<gpuimg_core::Result<Device>>,
    named: Once,
    budget: Budget,
    idle_streams: Mutex<Vec<Stream>>,
}

impl Runner {
    pub fn new(selector: Selector) -> Self {
        Self {
            selector,
            device: OnceLock::new(),
            named: Once::new(),
            budget: Budget::new(MOST_BYTES),
            idle_streams: Mutex::default(),
        }
    }

    /// Says nothing, so that it can be called ahead of need.
    pub fn open(&self) -> &gpuimg_core::Result<Device> {
        self.device.get_or_init(|| Phase::Opening.measure(|| Device::open(self.selector)))
    }

    pub fn device(&self) -> Result<&Device> {
        let device = self.open().as_ref().map_err(Clone::clone)?;
        self.named.call_once(|| say(format_args!("device: {device}")));
        Ok(device)
    }

    /// Why the device did not open, if that has been tried.
    pub fn failure(&self) -> Option<&gpuimg_core::Error> {
        self.device.get()?.as_ref().err()
    }

    pub fn stats(&self) -> Option<DeviceStats> {
        self.device.get()?.as_ref().ok().map(Device::stats)
    }

    /// Runs one frame, from packed planes to packed planes.
    pub fn apply(&self, chain: &Chain, bytes: &[u8], further: &Sources) -> Result<Vec<u8>> {
        let result_bytes = chain.pipeline.spec().packed_bytes();
        ensure_memory(result_bytes).with_context(|| format!("the result is {}", chain.pipeline.spec()))?;
        let (device, share) = (self.device()?, self.budget.join());
        let idle = || self.idle_streams.lock().unwrap_or_else(PoisonError::into_inner);
        Phase::Computing.measure(|| {
            share.grow_to((bytes.len() + result_bytes).max(MOST_BYTES / MOST_FRAMES));
            let stream = idle().pop();
            let stream = stream.map_or_else(|| device.stream(), Ok)?;
            let frame = further.upload_after(&stream, chain.input, bytes)?;
            let result = chain.pipeline.build(device).apply_frame(&stream, &frame)?.to_bytes(&stream)?;
            idle().push(stream);
            Ok(result)
        })
    }
}
