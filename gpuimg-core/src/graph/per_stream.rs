//! A pipeline's graphs. Each stream has its own, since the runs of one graph cannot overlap.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Graph, Replay};
use crate::stream::{Access, Timeline};
use crate::{Result, Stream};

/// Further streams use plain launches.
const MOST_GRAPHS: usize = 8;
/// A graph gives way to another stream's after this many runs without it: too seldom for building to cost much.
const STALE_AFTER_RUNS: u64 = 256;

pub(crate) struct PerStream {
    replay: Replay,
    /// Once a run could not or should not be a graph, no later one tries.
    is_declined: AtomicBool,
    replays: AtomicU64,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    runs: u64,
    entries: Vec<Entry>,
}

struct Entry {
    stream: Weak<Timeline>,
    last_run: u64,
    graph: Arc<Mutex<Option<Graph>>>,
}

impl PerStream {
    pub fn new(replay: Replay) -> Self {
        let is_declined = AtomicBool::new(replay == Replay::Never);
        Self { replay, is_declined, replays: AtomicU64::new(0), table: Mutex::default() }
    }

    pub fn is_declined(&self) -> bool {
        self.is_declined.load(Relaxed)
    }

    pub fn replays(&self) -> u64 {
        self.replays.load(Relaxed)
    }

    /// Queues `work`, which touches only `frames` and the memory that it takes from its stream, as a graph.
    /// Gives `None` if nothing was queued, so that the caller must launch it plainly.
    pub fn run(
        &self,
        stream: &Stream,
        frames: &[Access<'_>],
        work: impl FnOnce(&Stream) -> Result<()>,
    ) -> Option<Result<()>> {
        let shared = self.graph_of(&stream.timeline)?;
        let mut graph = shared.try_lock()?;
        // Taken out, so that one that fails or panics halfway is never used again.
        let mut taken = graph.take().unwrap_or_default();
        let Some(result) = taken.run(stream, self.replay, frames, work) else {
            self.is_declined.store(true, Relaxed);
            let _dropped_unlocked = std::mem::take(&mut *self.table.lock());
            return None;
        };
        *graph = Some(taken);
        self.replays.fetch_add(1, Relaxed);
        Some(result)
    }

    fn graph_of(&self, timeline: &Arc<Timeline>) -> Option<Arc<Mutex<Option<Graph>>>> {
        let _dropped_unlocked;
        let mut table = self.table.lock();
        table.runs += 1;
        let Table { runs: now, entries } = &mut *table;
        if let Some(entry) = entries.iter_mut().find(|entry| entry.stream.as_ptr() == Arc::as_ptr(timeline)) {
            entry.last_run = *now;
            return Some(entry.graph.clone());
        }
        let stale = entries.iter().position(|entry| *now - entry.last_run > STALE_AFTER_RUNS);
        _dropped_unlocked = stale.map(|index| entries.swap_remove(index));
        (entries.len() < MOST_GRAPHS).then(|| {
            let graph = Arc::<Mutex<Option<Graph>>>::default();
            entries.push(Entry { stream: Arc::downgrade(timeline), last_run: *now, graph: graph.clone() });
            graph
        })
    }
}

impl fmt::Debug for PerStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, {} replays", self.replay, self.replays())
    }
}
