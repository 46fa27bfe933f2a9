//! How the stencil kernels are shaped. Sums round in the order of their taps, so what sets that order does
//! not depend on the GPU or on fused stages.

use gpuimg_core::Format;
use gpuimg_core::kernel::Arch;

use super::kernel::{Rule, Walk};
use super::mask::PIECE_QUADS;
use crate::Window;
use crate::runs::SINK_RUNS;

/// Whether a mask of this size is worth unrolling.
pub(super) fn unrolls(rule: Rule, format: Format, window: Window) -> bool {
    let longest_side = match (rule, format.bytes()) {
        (Rule::Bilateral, _) => 5,
        (_, ..=4) => 9,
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
        let pixel_bytes = [src_bytes, format.bytes(), rule.result(format).bytes(), dst_bytes];
        let (lane_width, lane_height, warps, resident_blocks) = match walk {
            Walk::Unrolled { window, .. } => unrolled_shape(rule, format.channels(), window, pixel_bytes),
            Walk::Tiled => tiled_shape(rule, format.channels(), is_compensated),
        };
        let loaded_rows = (32 / src_bytes.max(format.bytes()).next_power_of_two()).min(lane_height.max(4));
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

    /// The same with the least work for each block, which ends sooner where they are too few to fill a GPU.
    pub fn spread(self) -> Self {
        Self {
            lane_height: 1,
            warps: self.warps.min(4),
            loaded_rows: self.loaded_rows.min(4),
            stored_rows: 1,
            ..self
        }
    }

    /// The size of the tile for pieces of up to `piece_rows`.
    pub fn tile_bytes(&self, format: Format, piece_rows: usize) -> usize {
        let rows = self.warps * self.lane_height + piece_rows - 1;
        rows * format.channels() * (32 + PIECE_QUADS) * size_of::<[u32; 4]>()
    }

    /// A bound on the shared memory of the largest tile, the loader and the sink.
    fn shared_bytes(&self, format: Format, [src_bytes, dst_bytes]: [usize; 2]) -> usize {
        let runs =
            (self.loaded_rows + self.lane_height) * src_bytes + SINK_RUNS * self.stored_rows * dst_bytes;
        self.tile_bytes(format, piece_rows(format)) + self.warps * self.lane_width * runs
    }
}

/// A lane's width and height, a block's warps, and the resident blocks.
type Shape = (usize, usize, usize, usize);

/// `pixel_bytes` has each format that a pixel passes through.
fn unrolled_shape(rule: Rule, channels: usize, window: Window, pixel_bytes: [usize; 4]) -> Shape {
    let widest = pixel_bytes.into_iter().max().unwrap_or_default();
    // A lane's pixels must be whole words.
    let takes_pairs = pixel_bytes.iter().all(|bytes| bytes.is_multiple_of(2));
    match (rule, channels, widest) {
        (Rule::Bilateral, 1, ..=4) => (4, 4, 4, 4),
        (Rule::Bilateral, _, ..=4) => (4, 2, 4, 3),
        (Rule::Bilateral, ..) if takes_pairs => (2, 2, 4, 4),
        (_, 1, ..=2) => (8, 4, 4, 4),
        (_, 2.., ..=4) if window.width.max(window.height) > 7 => (4, 2, 4, 4),
        (_, _, ..=4) => (4, 4, 4, 4),
        (_, _, 9..) if takes_pairs => (2, 4, 4, if window.height > 5 { 3 } else { 4 }),
        _ => (4, 2, 4, 2),
    }
}

fn tiled_shape(rule: Rule, channels: usize, is_compensated: bool) -> Shape {
    let (lane_height, warps, resident_blocks) = match (rule, channels, is_compensated) {
        (Rule::Bilateral, 1, false) => (2, 8, 4),
        (Rule::Bilateral, 1, true) | (Rule::Bilateral, 2 | 3, false) => (2, 8, 2),
        (Rule::Bilateral, _, false) => (1, 8, 3),
        (Rule::Bilateral, _, true) => (1, 8, 2),
        (Rule::Extreme { .. }, 1, _) => (4, 4, 6),
        (_, 1, false) => (8, 4, 4),
        (_, 1, true) => (8, 4, 3),
        (_, 2, _) | (_, 3, false) => (4, 8, 2),
        (_, _, false) => (4, 4, 3),
        (_, _, true) => (2, 8, 2),
    };
    (4, lane_height, warps, resident_blocks)
}
