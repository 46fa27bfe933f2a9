//! Generates the min/max network that gives one lane's tile of medians.
//!
//! Of the pixels in a rectangle inside a window, only the middle ranks can still be the window's median.
//! These *candidates* are found by merging the candidates of the rectangle's parts, and for the whole
//! window one is left. Overlapping windows that are cut alike share parts, within a lane and between lanes.
//!
//! 1. [`search`] looks for the cheapest [`plan`], which says how to cut each size of [`rectangle`].
//! 2. [`build`] follows the plan, adding each [`merge`] to a [`graph`] of operations.
//! 3. [`emit`] writes the graph as statements.

mod build;
mod emit;
mod graph;
mod merge;
mod plan;
mod rectangle;
mod search;
#[cfg(test)]
mod tests;

/// The window, whose sides are odd and at most 31, and the tile of outputs that one lane makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub window_width: usize,
    pub window_height: usize,
    /// The rank wanted of each window. The text speaks of the median, which is the middle one.
    pub rank: usize,
    pub tile_width: usize,
    pub tile_height: usize,
}

/// The statements of the network, as CUDA C++. The same arguments give the same text on every platform.
///
/// About `sum_percent` of the operations are written as sums. [`emit`] lists what the text calls.
pub(super) fn generate(shape: Shape, sum_percent: u32) -> String {
    let mut merger = merge::Merger::default();
    let plan = search::cheapest_plan(shape, &mut merger);
    emit::statements(&build::network(&plan, &mut merger), sum_percent)
}
