//! Canny's four kernels, and their shapes.

use gpuimg_core::kernel::{LaunchShape, Source, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};
use gpuimg_core::{Format, Pixel};

use super::Norm;

/// A tile of the hysteresis, in words and rows.
const TILE_COLUMNS: usize = 4;
const TILE_ROWS: usize = 64;
const WARPS: usize = 4;

/// The words that hold a bit for each pixel: `WordGrid` in device code.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct WordGrid {
    columns: u32,
    rows: u32,
}

impl WordGrid {
    pub fn new(width: usize, height: usize) -> Self {
        Self { columns: width.div_ceil(32) as u32, rows: height as u32 }
    }

    pub fn words(self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// A block for each `width` by `height` pixels.
    fn blocks(self, width: usize, height: usize, threads: [usize; 2]) -> LaunchShape {
        let (columns, rows) =
            ((32 * self.columns as usize).div_ceil(width), (self.rows as usize).div_ceil(height));
        LaunchShape::tiles(columns, rows, threads.map(|count| count as u32))
    }
}

fn source(name: &'static str, text: &'static str, entry: &'static str) -> Source {
    Source::new(name, text, entry).header("stencil/canny/marks.cuh", include_str!("marks.cuh"))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ridges {
    format: Format,
    norm: Norm,
    /// The outputs of one lane, in pixels.
    lane_width: usize,
    lane_height: usize,
    resident_blocks: usize,
    stages: Option<Linked>,
}

impl Ridges {
    pub fn new(norm: Norm, fusion: &Fusion) -> Self {
        let format = fusion.input();
        let (lane_width, lane_height, resident_blocks) =
            match format.bytes().max(fusion.outer_formats().0.bytes()) {
                1 => (8, 8, 4),
                2..=4 => (4, 8, 4),
                _ => (4, 4, 3),
            };
        Self { format, norm, lane_width, lane_height, resident_blocks, stages: fusion.linked().cloned() }
    }

    pub fn shape(&self, grid: WordGrid) -> LaunchShape {
        grid.blocks(30 * self.lane_width, WARPS * self.lane_height, [32, WARPS])
    }
}

impl Variant for Ridges {
    fn source(&self) -> Source {
        source("stencil/canny/ridges.cu", include_str!("ridges.cu"), "mark_ridges")
            .fused(self.stages.as_ref(), self.format, u8::FORMAT)
            .define("SAMPLE", self.format.sample())
            .define("SAMPLES_PER_PIXEL", self.format.channels())
            .define("IS_EUCLIDEAN", self.norm == Norm::L2)
            .define("LANE_WIDTH", self.lane_width)
            .define("LANE_HEIGHT", self.lane_height)
            .define("BLOCK_WARPS", WARPS)
            .define("RESIDENT_BLOCKS", self.resident_blocks)
    }
}

/// The two kernels that have a block for each tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tiles {
    Label,
    Join,
}

impl Tiles {
    pub fn shape(self, grid: WordGrid) -> LaunchShape {
        let threads = match self {
            Self::Label => TILE_COLUMNS * TILE_ROWS,
            Self::Join => 32 * TILE_COLUMNS + TILE_ROWS,
        };
        grid.blocks(32 * TILE_COLUMNS, TILE_ROWS, [threads, 1])
    }
}

impl Variant for Tiles {
    fn source(&self) -> Source {
        let source = match self {
            Self::Label => source("stencil/canny/label.cu", include_str!("label.cu"), "label_tiles"),
            Self::Join => source("stencil/canny/join.cu", include_str!("join.cu"), "join_tiles"),
        };
        source.define("TILE_COLUMNS", TILE_COLUMNS).define("TILE_ROWS", TILE_ROWS)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Paint {
    stages: Option<Linked>,
}

impl Paint {
    const LANE_HEIGHT: usize = 2;
    /// With larger pixels, the sink's runs of 16 would crowd shared memory.
    pub const MOST_FUSED_BYTES: usize = 4;

    pub fn new(fusion: &Fusion) -> Self {
        Self { stages: fusion.linked().cloned() }
    }

    pub fn shape(grid: WordGrid) -> LaunchShape {
        grid.blocks(32 * 16, WARPS * Self::LANE_HEIGHT, [32, WARPS])
    }
}

impl Variant for Paint {
    fn source(&self) -> Source {
        source("stencil/canny/paint.cu", include_str!("paint.cu"), "paint_edges")
            .fused(self.stages.as_ref(), u8::FORMAT, u8::FORMAT)
            .define("LANE_HEIGHT", Self::LANE_HEIGHT)
            .define("BLOCK_WARPS", WARPS)
    }
}
