//! How `blocks.comp` shares a tiling among threads.

use super::super::tiles::{Tiling, each_axis};
use super::THREADS;

/// As in `blocks.comp`.
const BATCH: usize = 4;
/// A block has at most 2^15 pixels, so that a sum of 16-bit values fits 32 bits.
const BLOCK_WIDTHS: (usize, usize) = (32, 128);
const BLOCK_HEIGHT: usize = 64;
/// About as many work groups as a large GPU runs at once. Small pictures get narrower blocks to approach it.
const ENOUGH_BLOCKS: usize = 1000;
/// The widest team. A warp then reads two rows, which lie together in a GPU's tiled layout.
const TEAM_WIDTH: usize = 16;

pub struct Plan {
    /// Powers of two.
    pub team_size: [usize; 2],
    pub block_size: [usize; 2],
    pub blocks_per_tile: [usize; 2],
    pub block_count: [usize; 2],
}

impl Plan {
    pub fn new(tiling: &Tiling) -> Self {
        let tile = tiling.largest();
        let [all_columns, all_rows] = each_axis(tile, tiling.counts(), |side, tiles| side * tiles);
        let widest =
            (all_columns * all_rows / (BLOCK_HEIGHT * ENOUGH_BLOCKS)).clamp(BLOCK_WIDTHS.0, BLOCK_WIDTHS.1);
        // Blocks of equal size leave no nearly empty one at a tile's edge.
        let [width, height] =
            each_axis(tile, [widest, BLOCK_HEIGHT], |tile, most| tile.div_ceil(tile.div_ceil(most)));
        let team_width = width.div_ceil(2).next_power_of_two().min(TEAM_WIDTH);
        let team_size = [team_width, height.div_ceil(BATCH).next_power_of_two().min(THREADS / team_width)];
        let block_size =
            [width.next_multiple_of(team_size[0]), height.next_multiple_of(team_size[1] * BATCH)];
        let blocks_per_tile = each_axis(tile, block_size, usize::div_ceil);
        let block_count = each_axis(blocks_per_tile, tiling.counts(), |blocks, tiles| blocks * tiles);
        Self { team_size, block_size, blocks_per_tile, block_count }
    }

    pub fn blocks(&self) -> usize {
        self.block_count[0] * self.block_count[1]
    }

    pub fn work_groups(&self) -> usize {
        (self.blocks() * self.team_size[0] * self.team_size[1]).div_ceil(THREADS)
    }
}
