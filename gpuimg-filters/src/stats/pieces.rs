//! Cutting an image's tiles into a piece for each block. `walk.cuh` is the device's side.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::LaunchShape;
use gpuimg_core::{Format, Layout};

use crate::Window;

/// Blocks are counted in the multiprocessors of a large GPU. A smaller one runs them in several waves, so that
/// floats are added in the same order on every device.
const MULTIPROCESSORS: usize = 132;
/// A thread with less to read spends most of its time on merging.
const FEWEST_THREAD_BYTES: usize = 32;
/// Keeps a block's counts within 32 bits.
const MOST_PIECE_PIXELS: usize = 1 << 30;
const CUTS_TRIED: usize = 8;

/// The kernels' argument.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pieces {
    tile: [u32; 2],
    piece: [u32; 2],
    across: u16,
    down: u16,
    inverse_across: u32,
    tile_columns: u32,
}

/// Tiles of one size, from the image's top left. They may reach past it.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub tile: Window,
    pub columns: usize,
    pub rows: usize,
}

/// How a kernel goes through an image.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub run_pixels: usize,
    /// The most in a block.
    pub threads: usize,
    /// For each multiprocessor. With none, tiles are cut only where they are too large for one block.
    pub blocks: usize,
}

impl Tiling {
    pub fn whole(layout: &Layout) -> Self {
        Self { tile: (layout.width(), layout.height()).into(), columns: 1, rows: 1 }
    }

    pub fn count(&self) -> usize {
        self.columns * self.rows
    }

    pub fn tile_pixels(&self) -> usize {
        self.tile.width * self.tile.height
    }

    /// Enough pieces to fill the GPU, where each gets `readers` blocks. The grid has tiles and readers along x.
    pub fn cut(&self, format: Format, walk: Walk, readers: usize) -> (Pieces, LaunchShape) {
        let (Window { width, height }, jobs) = (self.tile, self.count() * readers);
        let busy_threads = (self.tile_pixels() * format.bytes()).div_ceil(FEWEST_THREAD_BYTES);
        let wanted = (MULTIPROCESSORS * walk.blocks / jobs)
            .min(busy_threads / walk.threads)
            .max(self.tile_pixels().div_ceil(MOST_PIECE_PIXELS))
            .min(walk.threads);
        // With more tiles than fit at once, small blocks overlap their loading and their merging better.
        let crowding = jobs.div_ceil(MULTIPROCESSORS * walk.blocks.max(1)).min(4);
        let threads = match wanted {
            1 => busy_threads.min(walk.threads).div_ceil(crowding).next_multiple_of(32),
            _ => walk.threads,
        };

        let in_columns = |columns: usize| {
            let piece = [width.div_ceil(columns).next_multiple_of(16), height.div_ceil(wanted / columns)];
            let runs = piece[0].min(width).div_ceil(walk.run_pixels);
            let across = runs.div_ceil(runs.div_ceil(threads));
            let (down, inverse_across) = (threads / across, (1usize << 20).div_ceil(across));
            let pieces = Pieces {
                tile: [width as u32, height as u32],
                piece: piece.map(|side| side as u32),
                tile_columns: self.columns as u32,
                across: across as u16,
                down: down as u16,
                inverse_across: inverse_across as u32,
            };
            (runs.div_ceil(across) * piece[1].div_ceil(down), pieces)
        };
        // Of the widest pieces whose rows a block takes at once, those that leave a thread the fewest runs.
        let fewest = width.div_ceil(walk.run_pixels * threads).min(wanted);
        let choices = (fewest..=wanted).take(CUTS_TRIED).map(in_columns);
        let (_, pieces) = choices.min_by_key(|&(runs, _)| runs).expect("there is a choice");

        let [columns, rows] = [0, 1].map(|axis| pieces.tile[axis].div_ceil(pieces.piece[axis]));
        let grid = [jobs.try_into().unwrap_or(u32::MAX), columns, rows];
        (pieces, LaunchShape { grid, block: [threads as u32, 1, 1], shared_bytes: 0 })
    }
}

/// The pieces of each tile in a launch from [`Tiling::cut`].
pub(super) fn pieces_per_tile(shape: &LaunchShape) -> usize {
    (shape.grid[1] * shape.grid[2]) as usize
}

/// The fewest pixels that are whole vectors of 16 bytes.
pub(super) fn shortest_run(format: Format) -> usize {
    16 >> format.bytes().trailing_zeros()
}
