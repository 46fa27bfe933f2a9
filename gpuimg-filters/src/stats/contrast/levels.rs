//! The filter behind equalization, CLAHE and Otsu's threshold: count the levels, turn the counts into tables
//! (`curve.cuh`), and take the image through them (`map.cu`). Nothing goes to the host in between.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::pipeline::{Filter, Fusion, Linked, PipelineBuilder};
use gpuimg_core::{Alpha, Error, Format, Layout, Pixel, Result, Sample, Spec, Stream, View, ViewMut};

use super::Clahe;
use crate::stats::histogram::Counter;
use crate::stats::kernel_source;
use crate::stats::pieces::Tiling;

const MAP_WARPS: usize = 8;
/// The kernel's offsets into the tables have 32 bits.
const MOST_TABLE_ENTRIES: usize = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub(super) enum Curve {
    Equalize,
    Otsu,
    Clahe(Clahe),
}

#[derive(Debug)]
pub(super) struct Levels {
    curve: Curve,
    keeps_alpha: bool,
}

/// `Curve` in device code.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CurveArg {
    kind: u32,
    kept_channel: u32,
    pixels: u64,
    limit: u64,
}

/// As in device code.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    tiles: u32,
    tiles_per_pixel: f32,
}

impl Levels {
    pub fn push(pipeline: &mut PipelineBuilder, curve: Curve) -> Result<()> {
        let keeps_alpha = pipeline.pixels()?.alpha() != Alpha::None;
        pipeline.push_filter(Arc::new(Self { curve, keeps_alpha }))
    }

    fn tiling(&self, layout: &Layout) -> Tiling {
        let Curve::Clahe(Clahe { grid, .. }) = self.curve else { return Tiling::whole(layout) };
        let (width, height) = (layout.width(), layout.height());
        // OpenCV pads both sides if either does not divide.
        let extra = usize::from(width % grid.width + height % grid.height > 0);
        let tile = (width / grid.width + extra, height / grid.height + extra).into();
        Tiling { tile, columns: grid.width, rows: grid.height }
    }

    fn curve_arg(&self, format: Format, pixels: u64) -> CurveArg {
        let (kind, limit) = match self.curve {
            Curve::Equalize => (0, 0),
            Curve::Otsu => (1, 0),
            Curve::Clahe(Clahe { limit: 0.0, .. }) => (2, pixels),
            Curve::Clahe(Clahe { limit, .. }) => {
                (2, ((limit * pixels as f64 / (format.sample().full_scale() + 1.0)) as u64).max(1))
            }
        };
        let kept_channel = format.channels() as u32 - u32::from(self.keeps_alpha);
        CurveArg { kind, kept_channel, pixels, limit }
    }

    /// There is no kernel for the tables where the mapping builds them itself.
    fn kernels(&self, fusion: &Fusion) -> (Option<TablesKernel>, MapKernel) {
        let (format, blends) = (fusion.input(), matches!(self.curve, Curve::Clahe(_)));
        let widest = format.bytes().max(fusion.outer_formats().1.bytes());
        let pixels = match widest {
            1 if !blends => 16,
            ..=3 => 8,
            _ => 4,
        };
        let rows = match pixels * widest {
            ..=16 if blends => 4,
            ..=16 => 3,
            _ => 2,
        };
        let tables = (blends || format != u8::FORMAT).then_some(TablesKernel(format.sample()));
        let builds_table = tables.is_none();
        (tables, MapKernel { format, builds_table, blends, pixels, rows, stages: fusion.linked().cloned() })
    }
}

// SAFETY: the mapping covers `dst`, and all work is launches on the views, scratch and the workspace.
unsafe impl Filter for Levels {
    fn output(&self, input: Spec) -> Result<Spec> {
        let format = input.format();
        if !matches!(format.sample(), Sample::U8 | Sample::U16) {
            let name = match self.curve {
                Curve::Equalize => "equalize",
                Curve::Otsu => "Otsu's threshold",
                Curve::Clahe(_) => "CLAHE",
            };
            return Err(Error::Invalid(format!(
                "{name} takes u8 or u16, not {format}: put convert:u8 or convert:u16 before it"
            )));
        }
        let tiling = self.tiling(&Layout::tight(format, input.width(), input.height())?);
        let entries = Counter::of_levels(format).len(tiling);
        if entries > MOST_TABLE_ENTRIES {
            return Err(Error::Invalid(format!(
                "{}x{} tiles of {format} need {entries} table entries, and the limit is {MOST_TABLE_ENTRIES}: use a coarser grid",
                tiling.columns, tiling.rows
            )));
        }
        Ok(input)
    }

    /// Earlier stages would have to run twice, since the source is read twice.
    fn fuses(&self, _: Arch, fusion: &Fusion) -> bool {
        !fusion.has_loader_stages()
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let (format, tiling, (tables, map)) = (src.format(), self.tiling(src.layout()), self.kernels(fusion));
        let (counter, curve) =
            (Counter::of_levels(format), self.curve_arg(format, tiling.tile_pixels() as u64));
        let mut given = Scratch::new(stream, counter.len(tiling) * size_of::<u64>())?;
        // SAFETY: the scratch is as long as the counter says.
        unsafe { counter.launch(stream, src, tiling, Arg::scratch(&mut given)) }?;

        if let Some(tables) = tables {
            let mut entries = Scratch::new(stream, counter.len(tiling) * format.sample().bytes())?;
            let (channels, warps) =
                (format.channels() as u32, if format.sample() == Sample::U8 { 8 } else { 32 });
            let shape = LaunchShape::tiles(tiling.count() * format.channels(), 1, [32, warps]);
            let args = [
                Arg::scratch(&mut given),
                Arg::value(&curve),
                Arg::value(&channels),
                Arg::scratch(&mut entries),
            ];
            // SAFETY: these are `tables`' parameters, with a block of `TABLE_WARPS` for each histogram. It
            // waits before it touches memory.
            unsafe { stream.launch_early(&stream.device().kernel(&tables)?, shape, &args) }?;
            given = entries;
        }

        let axis =
            |tiles: usize, side: usize| Axis { tiles: tiles as u32, tiles_per_pixel: 1.0 / side as f32 };
        let (across, down) = (axis(tiling.columns, tiling.tile.width), axis(tiling.rows, tiling.tile.height));
        let blocks = (src.width().div_ceil(32 * map.pixels), src.height().div_ceil(MAP_WARPS * map.rows));
        let shape = LaunchShape::tiles(blocks.0, blocks.1, [32, MAP_WARPS as u32]);
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::scratch(&mut given),
            Arg::value(&curve),
            Arg::value(&across),
            Arg::value(&down),
            fusion.argument(),
        ];
        // SAFETY: these are `map_levels`' parameters. Each table has every level, and tiles are clamped to the
        // grid. Before it waits it only reads the source, as the counter did.
        unsafe { stream.launch_early(&stream.device().kernel(&map)?, shape, &args) }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, fusion: &Fusion) -> Vec<Source> {
        let (tables, map) = self.kernels(fusion);
        let others = [Counter::of_levels(fusion.input()).kernel().source(), map.source()];
        tables.iter().map(Variant::source).chain(others).collect()
    }
}

fn with_curves(source: Source) -> Source {
    source.header("stats/contrast/curve.cuh", include_str!("curve.cuh"))
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct TablesKernel(Sample);

impl Variant for TablesKernel {
    fn source(&self) -> Source {
        let format = Format::new(self.0, 1).expect("one channel is valid");
        with_curves(kernel_source("stats/contrast/tables.cu", include_str!("tables.cu"), "tables", format))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct MapKernel {
    format: Format,
    builds_table: bool,
    blends: bool,
    /// Each thread's columns and rows.
    pixels: usize,
    rows: usize,
    stages: Option<Linked>,
}

impl Variant for MapKernel {
    fn source(&self) -> Source {
        with_curves(kernel_source("stats/contrast/map.cu", include_str!("map.cu"), "map_levels", self.format))
            .fused(self.stages.as_ref(), self.format, self.format)
            .define("BUILDS_TABLE", self.builds_table)
            .define("RESIDENT_BLOCKS", if self.builds_table && self.stages.is_none() { 6 } else { 1 })
            .define("BLENDS_TILES", self.blends)
            .define("RUN_PIXELS", self.pixels)
            .define("LANE_ROWS", self.rows)
            .define("BLOCK_WARPS", MAP_WARPS)
    }
}
