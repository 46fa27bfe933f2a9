//! What is queued on one allocation: its last write, and its last read on each stream since.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::Result;
use crate::stream::{Fence, Timeline};

/// One use of an allocation.
struct Stamp {
    timeline: Arc<Timeline>,
    /// Recorded only once somebody needs it, unless the submit recorded one at once.
    fence: Option<Fence>,
}

impl Stamp {
    fn is_on(&self, timeline: &Arc<Timeline>) -> bool {
        Arc::ptr_eq(&self.timeline, timeline)
    }

    fn fence(&mut self) -> Result<Fence> {
        if let Some(fence) = self.fence {
            return Ok(fence);
        }
        Ok(*self.fence.insert(self.timeline.record_late()?))
    }

    fn hold_back(&mut self, waiter: &Timeline) -> Result<()> {
        let fence = self.fence()?;
        self.timeline.hold_back(waiter, fence)
    }

    fn wait(&mut self) -> Result<()> {
        let fence = self.fence()?;
        self.timeline.wait_for(fence)
    }

    /// An error counts as not complete: whoever waits will meet it again.
    fn is_complete(&mut self) -> bool {
        self.fence().and_then(|fence| self.timeline.has_passed(fence)).unwrap_or(false)
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    write: Option<Stamp>,
    reads: SmallVec<[Stamp; 2]>,
    crosses_streams: bool,
}

impl Ledger {
    /// Makes `timeline` wait for the uses on other streams that conflict with a read or a write.
    pub fn order(&mut self, timeline: &Arc<Timeline>, writes: bool) -> Result<()> {
        if self.is_only_on(timeline) {
            return Ok(());
        }
        self.crosses_streams = true;
        // A stream that has read since the write has waited for it already.
        if !self.reads.iter().any(|read| read.is_on(timeline)) {
            self.write
                .iter_mut()
                .filter(|write| !write.is_on(timeline))
                .try_for_each(|write| write.hold_back(timeline))?;
        }
        if writes {
            self.reads
                .iter_mut()
                .filter(|read| !read.is_on(timeline))
                .try_for_each(|read| read.hold_back(timeline))?;
        }
        Ok(())
    }

    /// Notes a use that `order` has prepared and that is now queued.
    pub fn stamp(&mut self, timeline: &Arc<Timeline>, writes: bool, fence: Option<Fence>) {
        let stamp = Stamp { timeline: timeline.clone(), fence };
        if writes {
            self.reads.clear();
            self.write = Some(stamp);
        } else if let Some(read) = self.reads.iter_mut().find(|read| read.is_on(timeline)) {
            *read = stamp;
        } else {
            // Without this, a constant image read from short-lived streams would keep them all.
            if self.reads.len() == self.reads.capacity() {
                self.reads.retain(|read| !read.is_complete());
            }
            self.reads.push(stamp);
        }
    }

    /// Whether another stream is likely to wait for the next use. A fence recorded late would then
    /// make it wait for unrelated work too.
    pub fn wants_prompt_fence(&self) -> bool {
        self.crosses_streams
    }

    /// Forgets how the previous image in this memory was used, but not what is still queued on it.
    pub fn change_owner(&mut self) {
        self.crosses_streams = false;
    }

    pub fn is_only_on(&self, timeline: &Arc<Timeline>) -> bool {
        self.write.iter().chain(&self.reads).all(|stamp| stamp.is_on(timeline))
    }

    /// Whether nothing queued uses the memory. Blocks only after a failure of the driver.
    pub fn is_idle(&mut self) -> bool {
        self.write.take_if(Stamp::is_complete);
        self.reads.retain(|read| !read.is_complete());
        self.write.is_none() && self.reads.is_empty()
    }

    /// Blocks until the host may read the memory, or also write it.
    pub fn wait(&mut self, writes: bool) -> Result<()> {
        self.write.iter_mut().try_for_each(Stamp::wait)?;
        self.write = None;
        if writes {
            self.reads.iter_mut().try_for_each(Stamp::wait)?;
            self.reads.clear();
        }
        Ok(())
    }

    /// Blocks until the memory may be released; `false` if that cannot be known, so that it must leak.
    pub fn drain(&mut self) -> bool {
        let waited = self.wait(true).or_else(|_| {
            // This needs no event.
            let stamp = self.write.iter().chain(&self.reads).next();
            stamp.map_or(Ok(()), |stamp| stamp.timeline.backend.synchronize())
        });
        // After a fault the device runs nothing more.
        matches!(waited, Ok(()) | Err(crate::Error::Poisoned(_)))
    }
}
