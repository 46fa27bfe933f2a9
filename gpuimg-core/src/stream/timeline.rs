//! The part of a stream that ledgers refer to: numbered fences over a recycled set of events.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Result;
use crate::backend::{Backend, RawEvent, RawStream};

/// With this many fences open, a record first looks for passed ones instead of creating an event.
const RECYCLE_AT: usize = 32;

/// A point in one timeline. Passing it implies passing every earlier one. Fence 0 is its start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fence(u64);

pub(crate) struct Timeline {
    pub backend: Arc<dyn Backend>,
    pub raw: RawStream,
    /// A foreign stream may be destroyed once its `Stream` is dropped, so every use of it is fenced at once.
    pub is_foreign: bool,
    fences: Mutex<Fences>,
}

#[derive(Default)]
struct Fences {
    /// The last that is known to have passed; those in `open` follow it.
    passed: u64,
    open: VecDeque<RawEvent>,
    spare: Vec<RawEvent>,
}

impl Fences {
    /// The fence's event, unless it is known to have passed.
    fn event(&self, fence: Fence) -> Option<RawEvent> {
        fence.0.checked_sub(self.passed + 1).map(|index| self.open[index as usize])
    }

    fn mark_passed(&mut self, fence: Fence) {
        let newly = fence.0.saturating_sub(self.passed);
        self.spare.extend(self.open.drain(..newly as usize));
        self.passed += newly;
    }
}

impl Timeline {
    pub fn new(backend: Arc<dyn Backend>, raw: RawStream, is_foreign: bool) -> Arc<Self> {
        Arc::new(Self { backend, raw, is_foreign, fences: Mutex::default() })
    }

    /// A fence after everything queued so far.
    pub fn record(&self) -> Result<Fence> {
        let mut fences = self.fences.lock();
        if fences.spare.is_empty() && fences.open.len() >= RECYCLE_AT {
            let middle = fences.open.len() / 2;
            if self.backend.event_is_complete(fences.open[middle])? {
                let fence = Fence(fences.passed + middle as u64 + 1);
                fences.mark_passed(fence);
            }
        }
        let event = fences.spare.pop().map_or_else(|| self.backend.create_event(false), Ok)?;
        self.backend.record(event, self.raw).inspect_err(|_| fences.spare.push(event))?;
        fences.open.push_back(event);
        // Now, so that only a new event allocates, and not the order in which fences pass.
        let open = fences.open.len();
        fences.spare.reserve(open);
        Ok(Fence(fences.passed + fences.open.len() as u64))
    }

    /// A fence for work that an earlier call queued. A foreign stream, which owes one only if that call failed to
    /// record it, may be gone by now, so the whole device is waited for instead.
    pub fn record_late(&self) -> Result<Fence> {
        if self.is_foreign { self.backend.synchronize().map(|()| Fence(0)) } else { self.record() }
    }

    /// Makes later work on `waiter` wait for this timeline's `fence`.
    pub fn hold_back(&self, waiter: &Self, fence: Fence) -> Result<()> {
        let fences = self.fences.lock();
        fences.event(fence).map_or(Ok(()), |event| self.backend.wait(waiter.raw, event))
    }

    pub fn has_passed(&self, fence: Fence) -> Result<bool> {
        let mut fences = self.fences.lock();
        let passed = fences.event(fence).map_or(Ok(true), |event| self.backend.event_is_complete(event))?;
        if passed {
            fences.mark_passed(fence);
        }
        Ok(passed)
    }

    /// Blocks until the fence has passed.
    pub fn wait_for(&self, fence: Fence) -> Result<()> {
        // Unlocked while waiting. If the event is recycled meanwhile, that only lengthens the wait.
        let event = self.fences.lock().event(fence);
        event.map_or(Ok(()), |event| self.backend.synchronize_event(event))?;
        self.fences.lock().mark_passed(fence);
        Ok(())
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        let Fences { open, spare, .. } = self.fences.get_mut();
        open.iter().chain(spare.iter()).for_each(|&event| self.backend.destroy_event(event));
        if !self.is_foreign {
            self.backend.destroy_stream(self.raw);
        }
    }
}
