//! The counting kernel's variants and its launch.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arg, Source, Table, Variant};
use gpuimg_core::{Format, Pixel, Result, Sample, Stream, View};

use crate::stats::kernel_source;
use crate::stats::pieces::{Tiling, Walk, pieces_per_tile, shortest_run};

const BYTES_AHEAD: usize = 32;
/// Leaves some of the multiprocessor's memory to its cache.
const MOST_SHARED_BYTES: usize = 128 << 10;
/// Up to this many counts, each four get a cache line to themselves, which spreads their atomics over the cache.
const MOST_SPREAD_COUNTS: usize = 2048;
/// Tiles with more counts in all are not cut into pieces, which bounds the stream's workspace.
const MOST_MERGED_COUNTS: usize = 1 << 20;

/// How a sample, less the low end of the range, finds its bin.
#[derive(Clone, Copy)]
pub(super) enum Rule<'a> {
    Shift(u32),
    Edges { edges: &'a Table, inverse_span: f32 },
}

/// Counts the samples of each channel in each tile.
pub(in crate::stats) struct Counter<'a> {
    pub(super) format: Format,
    pub(super) bins: usize,
    pub(super) low: f32,
    pub(super) rule: Rule<'a>,
}

/// As in device code.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bins {
    count: u32,
    windows: u32,
    per_window: u32,
    copy_bits: u32,
    group_stride: u32,
    shift: u32,
    low: f32,
    inverse_span: f32,
}

impl Counter<'_> {
    /// With a bin for each value of an unsigned format.
    pub fn of_levels(format: Format) -> Self {
        Self { format, bins: 1 << (8 * format.sample().bytes()), low: 0.0, rule: Rule::Shift(0) }
    }

    /// The counts that it makes of `tiling`.
    pub fn len(&self, tiling: Tiling) -> usize {
        tiling.count() * self.format.channels() * self.bins
    }

    pub fn kernel(&self) -> impl Variant + use<> {
        let binning = match self.rule {
            Rule::Shift(0) if (self.format.sample(), self.bins, self.low) == (Sample::U8, 256, 0.0) => "BYTE",
            Rule::Shift(_) => "SHIFT",
            Rule::Edges { .. } => "EDGES",
        };
        CountingKernel { format: self.format, binning }
    }

    /// Queues the count. Where tiles reach past the image, it is reflected.
    ///
    /// # Safety
    /// `src` is of this format, and `dst` holds [`len`](Self::len) values of `u64`.
    pub unsafe fn launch(&self, stream: &Stream, src: View<'_>, tiling: Tiling, dst: Arg<'_>) -> Result<()> {
        let (channels, len) = (self.format.channels(), self.len(tiling));
        let room = stream.device().info().arch.shared_memory().min(MOST_SHARED_BYTES) / size_of::<u32>();
        let windows = self.bins.div_ceil(room / channels);
        let per_window = self.bins.div_ceil(windows);
        let blocks = usize::from(len <= MOST_MERGED_COUNTS);
        let walk =
            Walk { run_pixels: shortest_run(self.format), threads: block_limits(self.format).0, blocks };
        let (pieces, shape) = tiling.cut(self.format, walk, windows);
        // Copies must be cleared and added up, so there are no more of them than the pixels pay for.
        let pixels = tiling.tile_pixels() / pieces_per_tile(&shape);
        let copy_bits = (room / channels / per_window).min(pixels / per_window).clamp(1, 32).ilog2();
        let shared_bytes = ((channels * per_window) << copy_bits).next_multiple_of(4) * size_of::<u32>();

        let group_stride = if len <= MOST_SPREAD_COUNTS { 16 } else { 4 };
        let words = if pieces_per_tile(&shape) > 1 { len.div_ceil(4) * group_stride } else { 0 };
        let workspace = stream.workspace(words * size_of::<u64>())?;
        let (shift, inverse_span, edges) = match self.rule {
            Rule::Shift(shift) => (shift, 0.0, None),
            Rule::Edges { edges, inverse_span } => (0, inverse_span, Some(stream.table(edges)?)),
        };
        let [count, windows, per_window, group_stride] =
            [self.bins, windows, per_window, group_stride].map(|value| value as u32);
        let bins =
            Bins { count, windows, per_window, copy_bits, group_stride, shift, low: self.low, inverse_span };
        let args = [
            Arg::read(src),
            Arg::value(&pieces),
            Arg::value(&bins),
            edges.as_deref().map_or(Arg::value(&0u64), Arg::read_buffer),
            Arg::workspace(&workspace),
            dst,
        ];
        let kernel = stream.device().kernel(&self.kernel())?;
        // SAFETY: these are `histogram`'s parameters. It reads edges only by that rule, and clears each word of
        // the workspace that it sets.
        unsafe { stream.launch(&kernel, shape.with_shared_bytes(shared_bytes), &args) }
    }
}

/// A block's threads, and how many blocks must fit a multiprocessor. Gray bytes need so few registers that they
/// can leave half to a kernel that starts early.
fn block_limits(format: Format) -> (usize, usize) {
    if format == u8::FORMAT { (768, 2) } else { (1024, 1) }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct CountingKernel {
    format: Format,
    binning: &'static str,
}

impl Variant for CountingKernel {
    fn source(&self) -> Source {
        let (pixels, (threads, resident_blocks)) = (shortest_run(self.format), block_limits(self.format));
        kernel_source("stats/histogram/kernel.cu", include_str!("kernel.cu"), "histogram", self.format)
            .define("BINNING", self.binning)
            .define("RUN_PIXELS", pixels)
            .define(
                "RUNS_AHEAD",
                (BYTES_AHEAD * self.format.sample().bytes().min(2)).div_ceil(pixels * self.format.bytes()),
            )
            .define("MOST_THREADS", threads)
            .define("RESIDENT_BLOCKS", resident_blocks)
    }
}
