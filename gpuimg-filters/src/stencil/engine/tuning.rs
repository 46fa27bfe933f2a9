//! How the stencil kernels are shaped. Sums round in the order of their taps, so what sets that order does
//! not depend on the GPU or on fused stages.

use gpuimg_core::Format;
use gpuimg_core::kernel::Arch;

use super::kernel::{Rule, Walk};
use super::mask::PIECE_QUADS;
use crate::Window;

/// Whether a mask of this size is worth unrolling.
pub(super) fn unrolls(rule: Rule, format: Format, window: Window) -> bool {
    let longest_side = match (rule, format.channels()) {
        (Rule::Bilateral, _) => 5,
        (_, 1) => 9,
        _ => 7,
    };
    window.width.max(window.height) <= longest_side
}

/// The most rows of taps that one filling of the tile serves.
pub(super) fn piece_rows(format: Format) -> usize {
    if format.channels() == 1 { 32 } else { 16 }
}

/// No choice here changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tuning {
    /// The outputs of one lane, in pixels.
    pub lane_width: usize,
    pub lane_height: usize,
    pub warps: usize,
    /// The blocks that must fit on a multiprocessor, which caps the registers.
    pub resident_blocks: usize,
    /// The rows that a warp brings to the tile at once, and those that it gives to the sink at once.
    pub loaded_rows: usize,
    pub stored_rows: usize,
}

impl Tuning {
    /// `outer_bytes` are the pixels of the source and the destination, which fused stages can change.
    pub fn new(
        arch: Arch,
        rule: Rule,
        format: Format,
        walk: Walk,
        is_compensated: bool,
        outer_bytes: [usize; 2],
    ) -> Self {
        let [src_bytes, dst_bytes] = outer_bytes;
        let widest = src_bytes.max(dst_bytes).max(format.bytes());
        let (lane_width, lane_height, warps, resident_blocks) = match (walk, rule, format.channels()) {
            (Walk::Unrolled { .. }, Rule::Bilateral, 1) => (4, 4, 4, 4),
            (Walk::Unrolled { .. }, Rule::Bilateral, _) => (4, 2, 4, 3),
            (Walk::Unrolled { .. }, _, 1) if widest <= 2 => (8, 4, 4, 4),
            (Walk::Unrolled { .. }, _, _) if widest <= 4 => (4, 4, 4, 4),
            (Walk::Unrolled { .. }, _, _) => (4, 2, 4, 2),
            (Walk::Tiled, Rule::Bilateral, 1) => (4, 2, 8, 4),
            (Walk::Tiled, Rule::Bilateral, _) => (4, if is_compensated { 1 } else { 2 }, 8, 2),
            (Walk::Tiled, Rule::Extreme { .. }, 1) => (4, 4, 4, 6),
            (Walk::Tiled, _, 1) => (4, 8, 4, if is_compensated { 3 } else { 4 }),
            (Walk::Tiled, _, 3 | 4) if is_compensated => (4, 2, 8, 2),
            (Walk::Tiled, _, _) => (4, 4, 4, 3),
        };
        let loaded_rows = (32 / src_bytes.max(format.bytes()).next_power_of_two()).min(8);
        let stored_rows = (64 / (lane_width * dst_bytes).next_power_of_two()).clamp(1, lane_height);
        let mut tuning = Self { lane_width, lane_height, warps, resident_blocks, loaded_rows, stored_rows };
        while walk == Walk::Tiled
            && tuning.warps > 1
            && tuning.shared_bytes(format, outer_bytes) > arch.shared_memory()
        {
            tuning.warps /= 2;
        }
        tuning
    }

    /// The size of the tile for pieces of up to `piece_rows`.
    pub fn tile_bytes(&self, format: Format, piece_rows: usize) -> usize {
        let rows = self.warps * self.lane_height + piece_rows - 1;
        rows * format.channels() * (32 + PIECE_QUADS) * size_of::<[u32; 4]>()
    }

    /// A bound on the shared memory of the largest tile, the loader and the sink.
    fn shared_bytes(&self, format: Format, [src_bytes, dst_bytes]: [usize; 2]) -> usize {
        let runs = (self.loaded_rows + self.lane_height) * src_bytes + 33 * self.stored_rows * dst_bytes;
        self.tile_bytes(format, piece_rows(format)) + self.warps * self.lane_width * runs
    }
}
