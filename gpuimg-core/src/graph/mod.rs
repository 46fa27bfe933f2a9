//! Queueing a run of many kernels as one graph.
//!
//! Every run is recorded afresh, which costs far less than launching it, and only the launches that differ from
//! the run before are patched. So nothing is assumed about how a filter's arguments depend on its views.

mod per_stream;
mod recording;
mod rule;

use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;

pub(crate) use self::per_stream::PerStream;
pub(crate) use self::recording::{Recording, unrecordable};
pub use self::rule::Replay;
use crate::backend::{Grant, RawGraph};
use crate::kernel::Workspace;
use crate::memory::Span;
use crate::stream::{Access, Fencing};
use crate::{Result, Stream};

/// One stream's graph, with its scratch and intermediates.
#[derive(Default)]
struct Graph {
    recording: Arc<Mutex<Recording>>,
    /// With its number of launches.
    raw: Option<(Box<dyn RawGraph>, usize)>,
}

impl Graph {
    /// Records `work` on `frames` and queues it. Gives `None`, with nothing queued, if it cannot or should
    /// not be a graph; this one is then of no more use.
    fn run(
        &mut self,
        stream: &Stream,
        replay: Replay,
        frames: &[Access<'_>],
        work: impl FnOnce(&Stream) -> Result<()>,
    ) -> Option<Result<()>> {
        self.recording.lock().rewind();
        work(&stream.recording_into(Some(&self.recording))).ok()?;
        let recording = self.recording.lock();
        let commands = &recording.commands[..recording.made];
        let blocks = recording.blocks.iter().map(|(memory, bytes)| Access {
            memory,
            grant: Grant { span: Span::flat(memory.address, *bytes), writes: true },
        });
        let tables = recording.tables.iter().map(|table| table.read());
        let workspaces = recording.workspaces.iter().map(Workspace::write);
        let accesses: SmallVec<[Access<'_>; 16]> =
            frames.iter().copied().chain(blocks.clone()).chain(tables).chain(workspaces).collect();
        if !replay.chooses_graph(commands.len(), recording.held_bytes()) || !recording.uses_only(&accesses) {
            return None;
        }

        let raw = match &mut self.raw {
            Some((_, launches)) if *launches != commands.len() => return None,
            Some((raw, _)) => {
                // SAFETY: whoever launched each command vouched for it, and a recording keeps its kernels.
                let patch = |&index: &usize| unsafe { raw.patch(index, &commands[index]) };
                recording.changed.iter().try_for_each(patch).ok()?;
                raw
            }
            unmade => {
                // SAFETY: whoever launched each command vouched for it.
                let raw = unsafe { stream.device().backend().clone().create_graph(commands) }.ok()?;
                &mut unmade.insert((raw, commands.len())).0
            }
        };
        Some(blocks.clone().try_for_each(|block| stream.poison_if_checking(block)).and_then(|()| {
            // SAFETY: every command's memory is among the accesses, which the submit orders and stamps.
            stream.submit(&accesses, Fencing::OnDemand, |_, stream| unsafe { raw.launch(stream) })
        }))
    }
}
