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
    /// `outer_bytes` is the larger pixel of the two views, which fused stages can make larger than `format`'s.
    pub fn new(arch: Arch, format: Format, window: Window, outer_bytes: usize) -> Self {
        let paired = format.sample() != Sample::F32 && arch >= Arch::HOPPER;
        // The smallest windows wait for memory, not for arithmetic, and gain nothing from sharing.
        let shares_tile = window.width.max(window.height) > 3;
        let widens = outer_bytes > format.bytes();
        let (tile_width, tile_height, resident_blocks) = match (shares_tile, format.channels()) {
            (false, _) if widens => (4, if paired { 1 } else { 2 }, 4),
            (false, 1) => (
                16 / format.bytes(),
                if paired { 1 } else { 2 },
                if paired || format.bytes() > 1 { 8 } else { 4 },
            ),
            (false, _) if format.bytes() <= 3 => (4, 2, 5),
            (false, _) if paired => (4, 1, 8),
            (false, _) => (4, 2, 4),
            // Live values grow with the window's area, and with the columns that the lane sorts itself.
            (true, channels) => match (window.width + 4) * window.height {
                0..=45 if channels == 1 && !widens => (4, 4, 5),
                46..=77 if channels == 1 && !widens => (4, 4, 4),
                0..=117 => (4, 2, 4),
                118..=165 => (4, 2, 3),
                _ => (4, 2, 2),
            },
        };
        let sum_percent = if paired && shares_tile { 26 } else { 30 };
        Self { tile_width, tile_height, paired, shares_tile, warps: 4, resident_blocks, sum_percent }
    }
}
