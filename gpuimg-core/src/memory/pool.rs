//! Keeps dropped allocations, each with its ledger, so that a warm loop never calls the allocator.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Ledger;
use crate::backend::{Backend, Space};
use crate::stream::Timeline;
use crate::{Error, Result};

/// What a pool keeps where the size of its memory is unknown or shared with the whole system.
const HOST_KEEP_BYTES: usize = 1 << 30;
const MOST_KEPT_BLOCKS: usize = 1024;
/// A host that runs ahead of the device gets new blocks until this much of one size is in flight.
pub(crate) const IN_FLIGHT_BYTES: usize = 64 << 20;
const IN_FLIGHT_BLOCKS: std::ops::RangeInclusive<usize> = 3..=64;

pub(super) struct Block {
    pub address: u64,
    pub bytes: usize,
    pub ledger: Ledger,
}

pub(crate) struct Pool {
    backend: Arc<dyn Backend>,
    space: Space,
    keep_bytes: usize,
    limit_bytes: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    kept: VecDeque<Block>,
    kept_bytes: usize,
    live_bytes: usize,
    requested_bytes: u64,
}

impl State {
    fn remove(&mut self, index: usize) -> Option<Block> {
        self.kept.remove(index).inspect(|block| self.kept_bytes -= block.bytes)
    }

    /// The best kept block of `bytes` for a user on `timeline`, or for the host.
    fn choose(&mut self, bytes: usize, timeline: Option<&Arc<Timeline>>) -> Option<usize> {
        let fits = |block: &Block| block.bytes == bytes;
        let in_stream_order =
            |block: &Block| timeline.is_some_and(|timeline| block.ledger.is_only_on(timeline));
        if let Some(index) = self.kept.iter().rposition(|block| fits(block) && in_stream_order(block)) {
            return Some(index);
        }
        if let Some(index) = self.kept.iter_mut().position(|block| fits(block) && block.ledger.is_idle()) {
            return Some(index);
        }
        // A busy block is safe too, by its ledger, but its next user waits.
        let enough = (IN_FLIGHT_BYTES / bytes).clamp(*IN_FLIGHT_BLOCKS.start(), *IN_FLIGHT_BLOCKS.end());
        self.kept
            .iter()
            .position(fits)
            .filter(|_| self.kept.iter().filter(|block| fits(block)).count() >= enough)
    }
}

impl Pool {
    pub fn new(backend: Arc<dyn Backend>, space: Space, limit_bytes: Option<usize>) -> Self {
        let memory = backend.info().memory.filter(|_| space == Space::Device);
        Self {
            keep_bytes: memory.map_or(HOST_KEEP_BYTES, |memory| memory / 4),
            limit_bytes: limit_bytes.unwrap_or(usize::MAX),
            backend,
            space,
            state: Mutex::default(),
        }
    }

    /// `make_room` is called, and the pool emptied, before it gives up.
    pub(super) fn take(
        &self,
        requested: usize,
        timeline: Option<&Arc<Timeline>>,
        make_room: impl FnOnce(),
    ) -> Result<Block> {
        self.backend.health().check()?;
        let bytes = size_class(requested);
        {
            let mut state = self.state.lock();
            state.requested_bytes = state.requested_bytes.wrapping_add(requested as u64);
            if let Some(mut block) = state.choose(bytes, timeline).and_then(|index| state.remove(index)) {
                state.live_bytes += bytes;
                block.ledger.change_owner();
                return Ok(block);
            }
        }
        self.shed();
        if let Some(block) = self.allocate(bytes)? {
            return Ok(block);
        }
        make_room();
        self.trim();
        // The last try drops the rounding, which alone may be what does not fit.
        self.allocate(requested)?.ok_or_else(|| Error::OutOfMemory {
            space: if self.space == Space::Device { "device" } else { "pinned" },
            requested,
            in_use: self.usage().0,
        })
    }

    pub(super) fn give_back(&self, block: Block) {
        {
            let mut state = self.state.lock();
            state.live_bytes -= block.bytes;
            state.kept_bytes += block.bytes;
            state.kept.push_back(block);
        }
        self.shed();
    }

    /// Frees every kept block, waiting for the busy ones.
    pub fn trim(&self) {
        let oldest = || self.state.lock().remove(0);
        std::iter::from_fn(oldest).for_each(|block| self.free(block));
    }

    /// The live and the kept bytes.
    pub fn usage(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.live_bytes, state.kept_bytes)
    }

    pub fn requested_bytes(&self) -> u64 {
        self.state.lock().requested_bytes
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Block>> {
        {
            let mut state = self.state.lock();
            if bytes > self.limit_bytes - state.live_bytes - state.kept_bytes {
                return Ok(None);
            }
            state.live_bytes += bytes;
        }
        let address = self.backend.allocate(self.space, bytes);
        if !matches!(address, Ok(Some(_))) {
            self.state.lock().live_bytes -= bytes;
        }
        Ok(address?.map(|address| Block { address, bytes, ledger: Ledger::default() }))
    }

    /// Frees the oldest idle blocks while the pool keeps too much.
    fn shed(&self) {
        let surplus = || {
            let mut state = self.state.lock();
            if state.kept_bytes <= self.keep_bytes && state.kept.len() <= MOST_KEPT_BLOCKS {
                return None;
            }
            let index = state.kept.iter_mut().position(|block| block.ledger.is_idle())?;
            state.remove(index)
        };
        std::iter::from_fn(surplus).for_each(|block| self.free(block));
    }

    fn free(&self, mut block: Block) {
        if block.ledger.drain() {
            // SAFETY: the block came from `allocate`, no image owns it, and its queued work is done.
            unsafe { self.backend.free(self.space, block.address, block.bytes) };
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim();
    }
}

/// Rounds up by at most an eighth, so that images of nearly one size share blocks.
fn size_class(bytes: usize) -> usize {
    let step = bytes.checked_next_power_of_two().map_or(1, |power| (power / 16).max(512));
    bytes.next_multiple_of(step)
}
