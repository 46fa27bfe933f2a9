//! Choosing, for each run, between a graph and plain launches.

use smallvec::SmallVec;

use super::plan::Pass;
use super::{Pipeline, Replay};
use crate::frame::MOST_PLANES;
use crate::graph::PerStream;
use crate::{Planes, PlanesMut, Result, Stream};

impl Pipeline {
    /// Sets when it runs as a CUDA graph. It is [`Replay::Auto`] unless set.
    ///
    /// A graph is built on a stream's first run, for up to eight streams, and keeps its scratch and
    /// intermediates until the pipeline is dropped. Any run that cannot have one uses plain launches.
    #[must_use]
    pub fn replay(self, replay: Replay) -> Self {
        Self { graphs: PerStream::new(replay), ..self }
    }

    /// How many of its runs so far were graphs.
    pub fn replays(&self) -> u64 {
        self.graphs.replays()
    }

    /// Queues the passes on frames that have been checked.
    pub(super) fn queue(&self, stream: &Stream, src: Planes<'_>, mut dst: PlanesMut<'_>) -> Result<()> {
        // A pipeline that a filter runs inside another's recording becomes part of that graph.
        if !self.graphs.is_declined()
            && stream.recording.is_none()
            && self.passes.iter().all(Pass::only_launches)
        {
            let frames: SmallVec<[_; 2 * MOST_PLANES]> =
                src.views().iter().map(|view| view.read()).chain(dst.writes()).collect();
            let record = |recorder: &Stream| self.launch_passes(recorder, src, dst.reborrow());
            if let Some(result) = self.graphs.run(stream, &frames, record) {
                return result;
            }
        }
        self.launch_passes(stream, src, dst)
    }
}
