//! How the network kernel is shaped for a GPU, a format and a window. No choice here changes a result.

use gpuimg_core::kernel::Arch;
use gpuimg_core::{Format, Sample};

use crate::Window;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tuning {
    /// The outputs of one lane, in words.
    pub tile_width: usize,
    pub tile_height: usize,
    /// Whether a word holds samples of two rows.
    pub paired: bool,
    /// Whether the block loads its pixels once, into shared memory, or each lane loads all it needs.
    pub shares_tile: bool,
    pub warps: usize,
    /// The blocks that must fit on a multiprocessor, which caps the registers.
    pub resident_blocks: usize,
    /// The share of operations moved from the min/max pipe to the multiplier.
    pub sum_percent: u32,
}

impl Tuning {
    pub fn new(arch: Arch, format: Format, window: Window) -> Self {
        let paired = format.sample() != Sample::F32 && arch >= Arch::HOPPER;
        let side = window.width.max(window.height);
        let bytes = format.bytes();
        let (tile_width, tile_height, resident_blocks) = match (side, bytes) {
            (..=3, 1) => (16, 1, 8),
            (..=3, 2) => (8, 1, 8),
            (..=3, _) => (4, 2, 4),
            (..=5, 1) => (8, 2, 4),
            (..=7, _) => (4, 2, 4),
            (..=11, _) => (4, 2, 3),
            _ => (4, 2, 1),
        };
        let shares_tile = format.channels() > 1 && side >= 5;
        Self { tile_width, tile_height, paired, shares_tile, warps: 4, resident_blocks, sum_percent: 30 }
    }
}
