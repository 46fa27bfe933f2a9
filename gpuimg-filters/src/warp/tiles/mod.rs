//! The filter behind affine and perspective warps, rotations and the transpose. `kernel.cu` explains the idea.

mod banks;
mod stage;
mod tuning;

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Source, Variant};
use gpuimg_core::pipeline::{Filter, Fusion, Linked};
use gpuimg_core::{BorderArg, Format, Result, Spec, Stream, View, ViewMut};

use self::stage::Room;
use self::tuning::{Tuning, WARPS, tiles_ahead};
use super::transform::Transform;
use super::{Interpolation, Sampling, with_sampler};

/// One pixel, in the kernel's fixed point.
const ONE_PIXEL: f64 = (1 << 24) as f64;

/// `Projection` in device code.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Projection {
    rows: [[f64; 3]; 3],
    extents: [f64; 4],
    down: [u32; 2],
    across: [u32; 2],
}

/// A warp, planned for one format and one size of the destination.
#[derive(Debug)]
pub(super) struct TileWarp {
    output: Spec,
    taps: usize,
    is_perspective: bool,
    border: BorderArg,
    projection: Projection,
    room: Room,
}

impl TileWarp {
    /// `to_source` takes the pixels of `output` to those of an image in the same format.
    pub fn new(to_source: Transform, sampling: Sampling, output: Spec) -> Result<Self> {
        // `Sampler::SHIFT` in device code.
        let shift = match sampling.interpolation {
            Interpolation::Nearest => 0.5,
            Interpolation::Linear => 0.0,
            Interpolation::Cubic => -1.0,
        };
        let (shifted, taps) = (to_source.shifted(shift), sampling.interpolation.taps());
        // Only the low bits count, and a step that has others does not fit a stage.
        let step = |column: usize, pixels: f64| {
            [0, 1].map(|axis| (shifted.rows[axis][column] * pixels * ONE_PIXEL).round() as i64 as u32)
        };
        let (down, across) = (step(1, 1.0), step(0, 32.0));
        let room = Room::new(&shifted, taps, output);
        Ok(Self {
            output,
            taps,
            is_perspective: to_source.is_perspective,
            border: sampling.border.to_arg(output.format())?,
            projection: Projection { rows: shifted.rows, extents: room.extents(&shifted), down, across },
            room,
        })
    }

    fn kernel(&self, fusion: &Fusion) -> Kernel {
        let (format, stages) = (self.output.format(), fusion.linked().cloned());
        let tuning = Tuning::new(format, self.taps, fusion);
        Kernel { format, taps: self.taps, is_perspective: self.is_perspective, tuning, stages }
    }
}

// SAFETY: the tiles cover the destination, and `launch` only launches.
unsafe impl Filter for TileWarp {
    fn output(&self, _: Spec) -> Result<Spec> {
        Ok(self.output)
    }

    fn fuses(&self, _: Arch, fusion: &Fusion) -> bool {
        self.kernel(fusion).tuning.has_room_for(fusion)
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let kernel = self.kernel(fusion);
        let (columns, rows) =
            (dst.width().div_ceil(self.room.tile_width), dst.height().div_ceil(self.room.tile_height));
        let ahead =
            tiles_ahead(stream.device().info().arch, self.room.source_pixels() * src.format().bytes() as f64);
        let stage = self.room.stage(src, kernel.tuning.run_pixels, ahead / columns as f64);
        let shape =
            LaunchShape::tiles(columns, rows, [32, WARPS as u32]).with_shared_bytes(self.room.bytes());
        let warp_rows = (self.room.tile_height / WARPS) as u32;
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::value(&self.border),
            Arg::value(&self.projection),
            Arg::value(&stage),
            Arg::value(&warp_rows),
            fusion.argument(),
        ];
        // SAFETY: these are `warp`'s parameters. It applies the border to whatever it loads, stores only inside the
        // destination, and stages no footprint that is larger than the room.
        unsafe { stream.launch(&stream.device().kernel(&kernel)?, shape, &args) }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, fusion: &Fusion) -> Vec<Source> {
        vec![self.kernel(fusion).source()]
    }
}

/// The matrix, the border and every size are its run-time arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Kernel {
    format: Format,
    taps: usize,
    is_perspective: bool,
    tuning: Tuning,
    stages: Option<Linked>,
}

impl Variant for Kernel {
    fn source(&self) -> Source {
        let Self { format, tuning, .. } = *self;
        with_sampler(Source::new("warp/tiles/kernel.cu", include_str!("kernel.cu"), "warp"))
            .header("warp/anywhere.cuh", include_str!("../anywhere.cuh"))
            .header("warp/tiles/projection.cuh", include_str!("projection.cuh"))
            .header("warp/tiles/stage.cuh", include_str!("stage.cuh"))
            .header("warp/tiles/strip.cuh", include_str!("strip.cuh"))
            .fused(self.stages.as_ref(), format, format)
            .define("TAP_COUNT", self.taps)
            .define("IS_PERSPECTIVE", self.is_perspective)
            .define("LANE_COLUMNS", tuning.tile.width / 32)
            .define("STRIP_ROWS", tuning.tile.strip_rows)
            .define("RUN_PIXELS", tuning.run_pixels)
            .define("LOADS_AT_ONCE", tuning.loads_at_once)
            .define("BLOCK_WARPS", WARPS)
            .define("RESIDENT_BLOCKS", tuning.resident_blocks)
    }
}
