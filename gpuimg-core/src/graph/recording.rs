//! What a recording stream collects in place of queueing it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::backend::{Command, Launch, Space};
use crate::kernel::Workspace;
use crate::memory::Memory;
use crate::stream::{Access, Timeline};
use crate::{Buffer, Device, Error, Result};

/// The launches of the latest run, and the memory that it took. Each run overwrites the one before, in place.
#[derive(Default)]
pub(crate) struct Recording {
    pub(super) commands: Vec<Command>,
    /// How many of them this run has made so far.
    pub(super) made: usize,
    /// The commands that differ from the run before.
    pub(super) changed: Vec<usize>,
    /// Every other allocation that this run uses, by the address of its `Memory`.
    outside: SmallVec<[usize; 8]>,
    /// Scratch and intermediates, each with the bytes that were asked for.
    pub(super) blocks: Vec<(Arc<Memory>, usize)>,
    /// The tables that this run reads.
    pub tables: SmallVec<[Arc<Buffer<u8>>; 8]>,
    /// The stream's workspace, and any smaller one that this run used before that.
    pub workspaces: SmallVec<[Workspace; 2]>,
}

impl Recording {
    pub(super) fn rewind(&mut self) {
        self.made = 0;
        self.changed.clear();
        self.outside.clear();
        self.tables.clear();
        self.workspaces.clear();
    }

    pub fn push(&mut self, accesses: &[Access<'_>], launch: &Launch<'_>) -> Result<()> {
        for identity in accesses.iter().filter(|access| !access.memory.is_lent()).map(identity) {
            if !self.outside.contains(&identity) {
                self.outside.push(identity);
            }
        }
        match self.commands.get_mut(self.made) {
            None => {
                self.commands.push(Command::new(launch));
                // Now, so that no later run allocates.
                self.changed.reserve(self.commands.len());
            }
            Some(command) if !command.has_kernel_of(launch) => {
                return Err(unrecordable("change its kernels"));
            }
            Some(command) => self.changed.extend(command.update(launch).then_some(self.made)),
        }
        self.made += 1;
        Ok(())
    }

    /// The first free block of this size, so that every run gets the same addresses. The pool would not
    /// do: another stream could take a block from it between the recording and the launch.
    pub fn lend(&mut self, device: &Device, timeline: &Arc<Timeline>, bytes: usize) -> Result<Memory> {
        let is_free = |(block, size): &&(Arc<Memory>, usize)| *size == bytes && Arc::strong_count(block) == 1;
        if let Some((block, _)) = self.blocks.iter().find(is_free) {
            return Ok(Memory::lent(block));
        }
        let block = Arc::new(Memory::allocate(device, Space::Device, bytes, Some(timeline))?);
        self.blocks.push((block.clone(), bytes));
        Ok(Memory::lent(&block))
    }

    /// Whether the ledgers of `accesses` are all that the run must be entered in.
    pub(super) fn uses_only(&self, accesses: &[Access<'_>]) -> bool {
        self.outside.iter().all(|&used| accesses.iter().any(|access| identity(access) == used))
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.blocks.iter().map(|(_, bytes)| bytes).sum()
    }
}

fn identity(access: &Access<'_>) -> usize {
    std::ptr::from_ref(access.memory).addr()
}

/// Ends a recording. The run is then made with plain launches.
pub(crate) fn unrecordable(deed: &str) -> Error {
    Error::Invalid(format!("a filter whose `only_launches` is true cannot {deed}: return false there"))
}
