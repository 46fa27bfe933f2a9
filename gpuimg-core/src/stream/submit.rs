//! The one path by which work on images reaches a device.

use smallvec::SmallVec;

use super::Stream;
use crate::backend::{Backend, Grant, Launch, RawStream};
use crate::graph::unrecordable;
use crate::memory::Memory;
use crate::{Error, Result};

/// A command's use of part of an allocation.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub memory: &'a Memory,
    pub grant: Grant,
}

/// When a command's fence is recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fencing {
    /// Only if another stream or the host turns out to need it.
    OnDemand,
    /// At once, because somebody is likely to wait for just this command.
    Prompt,
}

impl Stream {
    /// Checks devices and aliasing, waits for conflicts on other streams, enqueues and stamps.
    ///
    /// `enqueue` may touch only `accesses`. Their ledgers stay locked throughout, so that threads that
    /// share an allocation see each other's stamps.
    pub(crate) fn submit(
        &self,
        accesses: &[Access<'_>],
        fencing: Fencing,
        enqueue: impl FnOnce(&dyn Backend, RawStream) -> Result<()>,
    ) -> Result<()> {
        if self.recording.is_some() {
            return Err(unrecordable("copy or clear memory"));
        }
        let mut memories = self.check_accesses(accesses)?;
        memories.retain(|(memory, _)| memory.has_ledger());
        // A graph would go on using the memory after its ledger, which sees no replay, had let others have it.
        if self.timeline.is_foreign
            && !memories.is_empty()
            && self.timeline.backend.is_capturing(self.timeline.raw)?
        {
            return Err(Error::Invalid(
                "the stream is being captured for a graph, whose runs gpuimg could not order against other uses of \
                 this call's memory: make the call outside the capture"
                    .into(),
            ));
        }
        // One lock order for all threads.
        memories.sort_unstable_by_key(|&(memory, _)| std::ptr::from_ref(memory));
        let mut ledgers: SmallVec<[_; 16]> =
            memories.iter().map(|&(memory, writes)| (memory.ledger.lock(), writes)).collect();

        let timeline = &self.timeline;
        ledgers.iter_mut().try_for_each(|(ledger, writes)| ledger.order(timeline, *writes))?;
        enqueue(timeline.backend.as_ref(), timeline.raw)?;

        if ledgers.is_empty() {
            return Ok(());
        }
        let prompt = fencing == Fencing::Prompt
            || timeline.is_foreign
            || ledgers.iter().any(|(ledger, _)| ledger.wants_prompt_fence());
        // The command is queued either way. A fence that failed now is made up for on demand.
        let fence = prompt.then(|| timeline.record().ok()).flatten();
        ledgers.iter_mut().for_each(|(ledger, writes)| ledger.stamp(timeline, *writes, fence));
        Ok(())
    }

    /// Submits a launch, or records it.
    ///
    /// # Safety
    /// The parameters match the kernel's, and it touches only `accesses`.
    pub(crate) unsafe fn submit_launch(&self, accesses: &[Access<'_>], launch: &Launch<'_>) -> Result<()> {
        if let Some(recording) = &self.recording {
            return self.check_accesses(accesses).and_then(|_| recording.lock().push(accesses, launch));
        }
        // SAFETY: the caller vouches for the kernel, and the submit orders and stamps its memory.
        self.submit(accesses, Fencing::OnDemand, |backend, raw| unsafe { backend.launch(raw, launch) })
    }

    /// Checks devices and aliasing. Gives each allocation once, and whether it is written.
    fn check_accesses<'a>(&self, accesses: &[Access<'a>]) -> Result<SmallVec<[(&'a Memory, bool); 16]>> {
        let mut memories: SmallVec<[(&Memory, bool); 16]> = SmallVec::new();
        for (index, &Access { memory, grant }) in accesses.iter().enumerate() {
            self.device.check_owns("image", memory.device.backend())?;
            let conflicts = |other: &Access<'_>| {
                (grant.writes || other.grant.writes) && grant.span.overlaps(other.grant.span)
            };
            if accesses[..index].iter().any(conflicts) {
                return Err(Error::Overlap);
            }
            match memories.iter_mut().find(|(known, _)| std::ptr::eq(*known, memory)) {
                Some((_, writes)) => *writes |= grant.writes,
                None => memories.push((memory, grant.writes)),
            }
        }
        Ok(memories)
    }
}
