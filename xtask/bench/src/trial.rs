//! How thoroughly a call is timed on the device, and where its pixels lie.

use std::cell::Cell;

use anyhow::Result;
use gpuimg_core::Stream;

use crate::buffers::{self, Placement};
use crate::timing::{self, Runs};
use crate::{Bench, check};

/// Besides the corners.
pub const BRIEFLY_CHECKED_PIXELS: usize = 16;
/// With these, images from 1080p up still leave the L2 cache between uses.
const MOST_BRIEF_PAIRS: usize = 64;

pub struct Trial<'a> {
    pub stream: &'a Stream,
    pub placement: Placement,
    pub is_brief: bool,
    /// If there is one, it gets the bytes that one call borrows from the pool.
    pub scratch_bytes: Option<Cell<usize>>,
}

/// A call's time, and what the check of its output said.
pub struct Timed {
    pub us: f64,
    /// Read and written.
    pub moved_bytes: usize,
    pub verdict: Result<()>,
}

impl<'a> Trial<'a> {
    /// The method of the recorded rows.
    pub fn full(bench: &'a Bench) -> Self {
        Self { stream: &bench.stream, placement: bench.args.placement, is_brief: false, scratch_bytes: None }
    }

    /// The same on aligned images, for the time alone.
    pub fn plain(&self) -> Self {
        Self { placement: Placement::default(), scratch_bytes: None, ..*self }
    }

    /// How many sources and destinations, of `bytes` together, to rotate through.
    pub fn pair_count(&self, bytes: usize) -> usize {
        buffers::pair_count(bytes).min(if self.is_brief { MOST_BRIEF_PAIRS } else { usize::MAX })
    }

    pub fn checked_pixels(&self) -> usize {
        if self.is_brief { BRIEFLY_CHECKED_PIXELS } else { check::MOST_PIXELS }
    }

    /// Microseconds for `call`, which rotates its own buffers.
    pub fn time(&self, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
        if let Some(bytes) = &self.scratch_bytes {
            // The first call may make things that later ones keep. What the second asks for is scratch.
            call()?;
            let requested = || self.stream.device().stats().requested_bytes;
            let before = requested();
            call()?;
            bytes.set((requested() - before) as usize);
        }
        timing::between_events(self.stream, if self.is_brief { Runs::FEW } else { Runs::MANY }, call)
    }
}
