//! The separable pass. `tuning.rs` chooses among three kernels, and each `.cu` file explains its idea.

mod kernel;
mod tuning;
mod weights;

use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::pipeline::{Filter, Fusion, PipelineBuilder};
use gpuimg_core::{Border, Format, Result, Sample, Spec, Stream, View, ViewMut};

use self::kernel::{Kernel, Kind};
use self::tuning::{Lanes, Plan, Walk};
use self::weights::Weights;
use crate::Window;

/// A bound on a kernel's arguments apart from its taps and its stages, in bytes.
const OTHER_ARGUMENT_BYTES: usize = 192;

/// The taps of each axis.
#[derive(Clone, Copy)]
pub(super) struct Correlation<'a> {
    pub across: &'a [f32],
    pub down: &'a [f32],
}

/// What becomes of each sum.
#[derive(Clone, Copy)]
pub(super) enum Finish {
    /// With `delta` added, it is rounded to `sample`, or else to the input's type.
    Round { sample: Option<Sample>, delta: f32 },
    /// It is the blur of an unsharp mask, which has a threshold for each channel. If `alpha_leads`, a pixel whose
    /// last channel passes its threshold is sharpened whole.
    Sharpen { amount: f32, thresholds: [f32; 4], alpha_leads: bool },
}

impl Correlation<'_> {
    pub fn push(self, pipeline: &mut PipelineBuilder, border: Border, finish: Finish) -> Result<()> {
        let input = pipeline.pixels()?.format();
        let (sample, sharpens) = match finish {
            Finish::Round { sample, .. } => (sample, false),
            Finish::Sharpen { .. } => (None, true),
        };
        let result = Format::new(sample.unwrap_or(input.sample()), input.channels())?;
        pipeline.push_filter(Arc::new(Pass {
            window: (self.across.len(), self.down.len()).into(),
            result,
            sharpens,
            alpha_leads: matches!(finish, Finish::Sharpen { alpha_leads: true, .. }),
            weights: Weights::new(self, input, result.sample(), border, finish)?,
        }))
    }
}

#[derive(Debug)]
struct Pass {
    window: Window,
    result: Format,
    sharpens: bool,
    alpha_leads: bool,
    weights: Weights,
}

/// One call's stream and views.
struct Call<'a, 'b> {
    stream: &'a Stream,
    src: View<'a>,
    dst: ViewMut<'b>,
    fusion: &'a Fusion,
}

impl Pass {
    fn plan(&self, fusion: &Fusion) -> Plan {
        let (src, dst) = fusion.outer_formats();
        Plan::new([src, fusion.input(), self.result, dst], self.window)
    }

    fn kernel(&self, kind: Kind, fusion: &Fusion) -> Kernel {
        Kernel::new(kind, self.result, self.sharpens, self.alpha_leads, fusion)
    }

    fn launch_short(&self, Call { stream, src, dst, fusion }: Call<'_, '_>, lanes: Lanes) -> Result<()> {
        let kernel = stream.device().kernel(&self.kernel(Kind::Short(lanes, self.window), fusion))?;
        let (columns, rows) = lanes.block_outputs(self.window);
        let shape = LaunchShape::tiles(
            src.width().div_ceil(columns),
            src.height().div_ceil(rows),
            [32, Lanes::WARPS as u32],
        );
        let Weights { down, across, outside, finish, .. } = &self.weights;
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::value(&outside.border),
            Arg::value(finish),
            down.argument::<{ Plan::SHORT_TAPS }>(),
            across.argument::<{ Plan::SHORT_TAPS }>(),
            fusion.argument(),
        ];
        // SAFETY: these are `separable_short`'s parameters, and the prelude keeps it inside both views.
        unsafe { stream.launch(&kernel, shape, &args) }
    }

    fn launch_tile(&self, Call { stream, src, dst, fusion }: Call<'_, '_>, walk: Walk) -> Result<()> {
        let kernel = stream.device().kernel(&self.kernel(Kind::tile(walk, self.window), fusion))?;
        let outputs = walk.tile_outputs(self.window.width);
        let tile_rows = src.height().div_ceil(walk.span);
        let shape = LaunchShape::tiles(src.width().div_ceil(outputs), tile_rows, walk.block());
        let bottom_tiles = tile_rows - src.height().saturating_sub(self.window.height / 2) / walk.span;
        let sizes = [self.window.height, self.window.width, outputs, bottom_tiles].map(|size| size as i32);
        let Weights { down, across, outside, finish, .. } = &self.weights;
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::value(outside),
            Arg::value(finish),
            Arg::value(&sizes),
            down.argument::<{ Plan::TILE_TAPS }>(),
            across.argument::<{ Plan::TILE_TAPS }>(),
            fusion.argument(),
        ];
        // SAFETY: these are `separable_tile`'s parameters. It maps every read into `src`, and has its shared memory.
        unsafe { stream.launch(&kernel, shape.with_shared_bytes(walk.shared_bytes()), &args) }
    }

    fn launch_long(&self, Call { stream, src, mut dst, fusion }: Call<'_, '_>, walk: Walk) -> Result<()> {
        let pitch = (src.height() * self.result.channels() * size_of::<f32>()).next_multiple_of(128);
        let mut scratch = Scratch::new(stream, pitch * src.width())?;
        let weights = &self.weights;
        let passes = [
            (&weights.down, &weights.outside, src.width(), src.height()),
            (&weights.across, &weights.outside_sums, src.height(), src.width()),
        ];
        for (kind, (taps, outside, lines, length)) in Kind::long(walk, self.window).into_iter().zip(passes) {
            let kernel = stream.device().kernel(&self.kernel(kind, fusion))?;
            let (columns, rows) = (32 * walk.group_pixels, walk.warps * walk.span);
            let shape = LaunchShape::tiles(lines.div_ceil(columns), length.div_ceil(rows), walk.block());
            let table = taps.table.as_ref().map(|table| stream.table(table)).transpose()?;
            let (pitch, count) = (pitch as u32, taps.count as i32);
            let args = [
                Arg::read(src),
                Arg::write(dst.reborrow()),
                Arg::scratch(&mut scratch),
                Arg::value(&pitch),
                Arg::value(&count),
                Arg::value(outside),
                Arg::value(&weights.finish),
                table.as_deref().map_or_else(|| taps.argument::<{ Plan::ARGUMENT_TAPS }>(), Arg::read_buffer),
                fusion.argument(),
            ];
            // SAFETY: these are `separable_long`'s parameters. It maps every read into `src` or the scratch, which
            // holds the transposed sums, and it has its shared memory.
            unsafe { stream.launch(&kernel, shape.with_shared_bytes(walk.shared_bytes()), &args) }?;
        }
        Ok(())
    }
}

// SAFETY: each plan writes every pixel, with kernels, tables and scratch alone.
unsafe impl Filter for Pass {
    fn output(&self, input: Spec) -> Result<Spec> {
        Ok(input.with_format(self.result))
    }

    fn fuses(&self, _: Arch, fusion: &Fusion) -> bool {
        let taps = match self.plan(fusion) {
            Plan::Short(_) => 2 * Plan::SHORT_TAPS,
            Plan::Tile(_) => 2 * Plan::TILE_TAPS,
            Plan::Long(_) => Plan::ARGUMENT_TAPS,
        };
        fusion.leaves_room_for(taps * size_of::<f32>() + OTHER_ARGUMENT_BYTES)
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let call = Call { stream, src, dst, fusion };
        match self.plan(fusion) {
            Plan::Short(lanes) => self.launch_short(call, lanes),
            Plan::Tile(walk) => self.launch_tile(call, walk),
            Plan::Long(walk) => self.launch_long(call, walk),
        }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, fusion: &Fusion) -> Vec<Source> {
        let kinds = match self.plan(fusion) {
            Plan::Short(lanes) => vec![Kind::Short(lanes, self.window)],
            Plan::Tile(walk) => vec![Kind::tile(walk, self.window)],
            Plan::Long(walk) => Kind::long(walk, self.window).into(),
        };
        kinds.into_iter().map(|kind| self.kernel(kind, fusion).source()).collect()
    }
}
