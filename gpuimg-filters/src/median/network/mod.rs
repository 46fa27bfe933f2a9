//! The median of small windows, by selection networks in registers. `kernel.cu` explains the idea.

mod generator;
mod tuning;

use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Source, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};
use gpuimg_core::{BorderArg, Format, Result, Stream, View, ViewMut};

use self::tuning::Tuning;
use super::Selection;
use crate::Window;
use crate::runs::SINK_RUNS;

/// Past this area, a network outgrows the registers and the instruction cache.
const LARGEST_AREA: usize = 15 * 15;
/// Past this side, too many lanes and rows serve only as halo.
const LONGEST_SIDE: usize = 31;

/// One kernel. Border, size and pitch are its run-time arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Network {
    format: Format,
    window: Window,
    rank: usize,
    tuning: Tuning,
    stages: Option<Linked>,
}

impl Network {
    /// The kernel for a window small enough to have one.
    pub fn new(arch: Arch, fusion: &Fusion, Selection { window, rank }: Selection) -> Option<Self> {
        if window.width * window.height > LARGEST_AREA || window.width.max(window.height) > LONGEST_SIDE {
            return None;
        }
        let (format, (src, dst)) = (fusion.input(), fusion.outer_formats());
        let outer_bytes = src.bytes().max(dst.bytes());
        let tuning = Tuning::new(arch, format, window, outer_bytes);
        let network = Self { format, window, rank, tuning, stages: fusion.linked().cloned() };
        (network.shared_tile_bytes() + network.prelude_shared_bytes(outer_bytes) <= arch.shared_memory())
            .then_some(network)
    }

    /// Queues the kernel on two views of one size, in the outer formats of the fusion that it was made for.
    pub fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        border: BorderArg,
        fusion: &Fusion,
    ) -> Result<()> {
        let Tuning { tile_width, tile_height, warps, paired, .. } = self.tuning;
        let columns = tile_width * (32 - 2 * self.halo_lanes());
        let rows = warps * tile_height * if paired { 2 } else { 1 };
        let shape = LaunchShape::tiles(
            src.width().div_ceil(columns),
            src.height().div_ceil(rows),
            [32, warps as u32],
        );
        let (kernel, shape) =
            (stream.device().kernel(self)?, shape.with_shared_bytes(self.shared_tile_bytes()));
        // SAFETY: these are `median`'s parameters, and the prelude keeps it inside both views.
        unsafe {
            stream.launch(
                &kernel,
                shape,
                &[Arg::read(src), Arg::write(dst), Arg::value(&border), fusion.argument()],
            )
        }
    }

    /// The lanes at each end of a warp that only serve their neighbours.
    fn halo_lanes(&self) -> usize {
        (self.window.width / 2).div_ceil(self.tuning.tile_width)
    }

    /// The rows of keys in the shared tile, if there is one.
    fn shared_rows(&self) -> usize {
        let Tuning { tile_height, warps, shares_tile, .. } = self.tuning;
        if shares_tile { warps * tile_height + self.window.height - 1 } else { 0 }
    }

    /// A bound on the static shared memory of the loader and the sink.
    fn prelude_shared_bytes(&self, pixel_bytes: usize) -> usize {
        let Tuning { tile_width, tile_height, warps, paired, .. } = self.tuning;
        let runs = SINK_RUNS * tile_height + self.window.height.div_ceil(warps) + tile_height;
        warps * runs * tile_width * pixel_bytes * if paired { 2 } else { 1 }
    }

    fn shared_tile_bytes(&self) -> usize {
        self.format.channels() * self.shared_rows() * 32 * self.tuning.tile_width * size_of::<u32>()
    }
}

impl Variant for Network {
    fn source(&self) -> Source {
        let Self { format, window, rank, tuning, ref stages } = *self;
        let Tuning { tile_width, tile_height, .. } = tuning;
        let shape = generator::Shape {
            window_width: window.width,
            window_height: window.height,
            rank,
            tile_width,
            tile_height,
        };
        Source::new("median/network/kernel.cu", include_str!("kernel.cu"), "median")
            .header("median/network/select.cuh", include_str!("select.cuh"))
            .header("median/network/generated.h", generator::generate(shape, tuning.sum_percent))
            .fused(stages.as_ref(), format, format)
            .define("SAMPLE", format.sample())
            .define("SAMPLES_PER_PIXEL", format.channels())
            .define("WINDOW_WIDTH", window.width)
            .define("WINDOW_HEIGHT", window.height)
            .define("TILE_WIDTH", tile_width)
            .define("TILE_HEIGHT", tile_height)
            .define("HALO_LANES", self.halo_lanes())
            .define("PAIRS_ROWS", tuning.paired)
            .define("SHARED_ROWS", self.shared_rows())
            .define("BLOCK_WARPS", tuning.warps)
            .define("RESIDENT_BLOCKS", tuning.resident_blocks)
    }
}
