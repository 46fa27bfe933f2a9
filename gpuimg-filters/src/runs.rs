//! Runs: the neighbouring pixels that one lane holds.

use gpuimg_core::Format;

/// The fewest pixels that fill whole words.
pub(crate) fn shortest_run(format: Format) -> usize {
    4 >> format.bytes().trailing_zeros().min(2)
}
