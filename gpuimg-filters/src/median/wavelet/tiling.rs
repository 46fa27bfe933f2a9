//! Cutting an image into tiles, and the tiles into batches that fit the scratch. See `batch.cuh`.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::Layout;
use gpuimg_core::kernel::LaunchShape;

use super::arrays::Arrays;
use super::kernels::{CHUNK, DIGIT_BITS, GATHERED_ROWS, MOST_LEVELS, RADIX, THREADS};
use crate::Window;

/// The widest tile, with its halo, whose columns have two digits.
const TWO_DIGIT_SLOTS: usize = RADIX * RADIX - 1;
/// Past this window, the halos of such tiles cost more than a third digit does.
const WIDEST_TWO_DIGIT_WINDOW: usize = 383;
const WIDEST_TILE: usize = 4096;
/// A second level at once halves the queries' traffic, but leaves room for fewer rows, and so adds halos.
const TALLEST_TWO_LEVEL_WINDOW: usize = 511;
/// Queries in a patch of 8 by 4 share more of their loads than those in a row of 32.
const BLOCK_COLUMNS: u32 = 8;
/// These two keep a grid within its limits.
const TALLEST_TILE: usize = 1 << 15;
const MOST_BATCH_TILES: usize = 1 << 15;

/// `Axis` in `batch.cuh`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Axis {
    size: u32,
    window: u32,
    tiles: u32,
    outputs: u32,
    pub slots: u32,
    folded: u32,
}

impl Axis {
    /// The fewest equal tiles of at most `most_outputs`, which is at least the window.
    fn new(size: usize, window: usize, most_outputs: usize) -> Self {
        let (tiles, folded) = (size.div_ceil(most_outputs), window > 2 * size);
        let outputs = size.div_ceil(tiles);
        let slots = if folded { 3 * size } else { outputs + window - 1 };
        let [size, window, tiles, outputs, slots] = [size, window, tiles, outputs, slots].map(|n| n as u32);
        Self { size, window, tiles, outputs, slots, folded: folded.into() }
    }

    /// The digits of the slot just past the last, where a window may end.
    pub fn places(&self) -> usize {
        (self.slots.ilog2() / DIGIT_BITS + 1) as usize
    }

    pub fn is_folded(&self) -> bool {
        self.folded != 0
    }
}

/// `Batch` in `batch.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Batch {
    x: Axis,
    y: Axis,
    channels: u32,
    first_tile: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub x: Axis,
    pub y: Axis,
    pub key_bytes: usize,
    channels: usize,
    /// The tiles in each batch but the last.
    pub batch_tiles: usize,
    /// The levels that exist at once.
    pub levels: usize,
}

impl Tiling {
    /// The tallest tiles that fit the budget, though none shorter than the window, and the fewest batches.
    pub fn new(layout: &Layout, window: Window, budget_bytes: usize) -> Self {
        let fits = |tiling: Self| Arrays::new(&tiling).bytes <= budget_bytes;
        let widest = match window.width <= WIDEST_TWO_DIGIT_WINDOW {
            true => TWO_DIGIT_SLOTS - (window.width - 1),
            false => WIDEST_TILE,
        };
        let x = Axis::new(layout.width(), window.width, widest);
        let one_tile = |tallest| Self {
            x,
            y: Axis::new(layout.height(), window.height, tallest),
            key_bytes: layout.format().sample().bytes(),
            channels: layout.format().channels(),
            batch_tiles: 1,
            levels: if window.height <= TALLEST_TWO_LEVEL_WINDOW { MOST_LEVELS } else { 1 },
        };
        let tiling = one_tile(largest(window.height, TALLEST_TILE, |tallest| fits(one_tile(tallest))));
        let most = largest(1, tiling.tiles().min(MOST_BATCH_TILES), |batch_tiles| {
            fits(Self { batch_tiles, ..tiling })
        });
        Self { batch_tiles: tiling.tiles().div_ceil(tiling.tiles().div_ceil(most)), ..tiling }
    }

    /// Each batch, with its number of tiles.
    pub fn batches(&self) -> impl Iterator<Item = (Batch, usize)> {
        (0..self.tiles()).step_by(self.batch_tiles).map(|first| {
            let batch =
                Batch { x: self.x, y: self.y, channels: self.channels as u32, first_tile: first as u32 };
            (batch, self.batch_tiles.min(self.tiles() - first))
        })
    }

    /// The length of the sequence of so many tiles.
    pub fn chunks(&self, tiles: usize) -> usize {
        (tiles * self.x.slots as usize * self.y.slots as usize).div_ceil(CHUNK)
    }

    /// A thread for each output of so many tiles.
    pub fn query_shape(&self, tiles: usize) -> LaunchShape {
        over_tiles(self.x.outputs, self.y.outputs, tiles, BLOCK_COLUMNS)
    }

    /// A thread for a few rows of each column of slots.
    pub fn gather_shape(&self, tiles: usize) -> LaunchShape {
        over_tiles(self.x.slots, self.y.slots.div_ceil(GATHERED_ROWS as u32), tiles, THREADS as u32 / 4)
    }

    fn tiles(&self) -> usize {
        self.channels * self.x.tiles as usize * self.y.tiles as usize
    }
}

/// `width` by `height` threads for each tile.
fn over_tiles(width: u32, height: u32, tiles: usize, most_columns: u32) -> LaunchShape {
    let columns = width.next_power_of_two().min(most_columns);
    let rows = THREADS as u32 / columns;
    LaunchShape {
        grid: [width.div_ceil(columns), height.div_ceil(rows), tiles as u32],
        block: [columns, rows, 1],
        shared_bytes: 0,
    }
}

/// The largest number up to `most` that `fits`, or `least` if none above it does.
fn largest(mut least: usize, mut most: usize, fits: impl Fn(usize) -> bool) -> usize {
    while least < most {
        let middle = most - (most - least) / 2;
        if fits(middle) { least = middle } else { most = middle - 1 }
    }
    least
}
