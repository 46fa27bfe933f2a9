//! Runs: the neighbouring pixels that one lane holds.

use gpuimg_core::Format;

/// A bound on the runs of shared memory that the sink takes for each row of a warp: one a lane, and room to align them.
pub(crate) const SINK_RUNS: usize = 33;

/// The fewest pixels that fill whole words.
pub(crate) fn shortest_run(format: Format) -> usize {
    4 >> format.bytes().trailing_zeros().min(2)
}
