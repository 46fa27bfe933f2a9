//! The mean of each tile: by the reduction kernel where a tile is worth a block, and else by a few lanes.

use gpuimg_core::kernel::{Arg, LaunchShape, Source, Variant};
use gpuimg_core::{Error, Format, Layout, Result, Stream, View};

use super::engine::{Accumulator, Reduction};
use crate::Window;
use crate::stats::kernel_source;
use crate::stats::pieces::Tiling;
use crate::stats::statistic::{Queue, Statistic};

const MOST_SMALL_PIXELS: usize = 2048;
/// A lane goes down a small tile alone.
const MOST_SMALL_ROWS: usize = 256;
const SMALL_THREADS: usize = 128;

/// The mean of each channel of each tile, indexed by row, column and channel. Tiles start at the top left,
/// and those at the edges are averaged over the pixels that they have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileMeans {
    tile: Window,
}

impl TileMeans {
    /// Tiles of this size in pixels, which may exceed the image's.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a side is zero.
    pub fn new(tile: impl Into<Window>) -> Result<Self> {
        match tile.into() {
            tile if tile.width.min(tile.height) > 0 => Ok(Self { tile }),
            tile => Err(Error::Invalid(format!("a tile cannot be {tile}: each side must be 1 or more"))),
        }
    }

    /// The columns and rows of tiles in an image of `layout`.
    pub fn grid(&self, layout: &Layout) -> (usize, usize) {
        (layout.width().div_ceil(self.tile.width), layout.height().div_ceil(self.tile.height))
    }
}

impl Statistic for TileMeans {
    type Value = f64;

    fn result_len(&self, layout: &Layout) -> Result<usize> {
        let (columns, rows) = self.grid(layout);
        Ok(columns * rows * layout.format().channels())
    }

    fn sources(&self, format: Format) -> Vec<Source> {
        vec![Reduction { format, accumulator: Accumulator::Sums }.source(), SmallTiles(format).source()]
    }
}

impl Queue for TileMeans {
    unsafe fn queue(&self, stream: &Stream, src: View<'_>, dst: Arg<'_>) -> Result<()> {
        let (format, (columns, rows)) = (src.format(), self.grid(src.layout()));
        let tile = Window::from((self.tile.width.min(src.width()), self.tile.height.min(src.height())));
        let tiling = Tiling { tile, columns, rows };
        if tiling.tile_pixels() > MOST_SMALL_PIXELS || tile.height > MOST_SMALL_ROWS {
            let reduction = Reduction { format, accumulator: Accumulator::Sums };
            // SAFETY: `dst` has a mean for each channel of each tile.
            return unsafe { reduction.launch(stream, src, tiling, true, dst) };
        }

        let lane_bits = tile.width.ilog2().min(5);
        let blocks = (columns << lane_bits).div_ceil(SMALL_THREADS);
        let shape = LaunchShape::tiles(blocks, rows, [SMALL_THREADS as u32, 1]);
        let [width, height, columns] = [tile.width, tile.height, columns].map(|size| size as u32);
        let args = [
            Arg::read(src),
            Arg::value(&width),
            Arg::value(&height),
            Arg::value(&columns),
            Arg::value(&lane_bits),
            dst,
        ];
        // SAFETY: these are `small_tiles`' parameters, and it skips tiles outside the image.
        unsafe { stream.launch(&stream.device().kernel(&SmallTiles(format))?, shape, &args) }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct SmallTiles(Format);

impl Variant for SmallTiles {
    fn source(&self) -> Source {
        kernel_source("stats/reduce/small_tiles.cu", include_str!("small_tiles.cu"), "small_tiles", self.0)
    }
}
