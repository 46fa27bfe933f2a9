//! When a graph is worth having.

/// A lone launch gains too little to pay for building a graph, and cannot gain from closer kernels.
const FEWEST_LAUNCHES: usize = 2;
/// Kernels that need more take so long that their launches hardly count, and a graph would keep it from the pool.
const MOST_HELD_BYTES: usize = 128 << 20;

/// Whether a [`Pipeline`](crate::Pipeline) queues its kernels as one CUDA graph. The result is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Replay {
    /// Where that is faster: for two launches or more, with at most 128 MiB of scratch and intermediates.
    #[default]
    Auto,
    /// Wherever the steps allow it.
    Always,
    /// Never, so that the pipeline holds no device memory between runs.
    Never,
}

impl Replay {
    pub(super) fn chooses_graph(self, launches: usize, held_bytes: usize) -> bool {
        match self {
            Self::Auto => launches >= FEWEST_LAUNCHES && held_bytes <= MOST_HELD_BYTES,
            Self::Always => true,
            Self::Never => false,
        }
    }
}
