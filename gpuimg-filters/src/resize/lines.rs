//! The tiles and tables of `lines.cuh`, which resamples down and then across.

use std::ops::Range;

use gpuimg_core::Format;
use gpuimg_core::kernel::{LaunchShape, Source};

use super::axis::{Taps, most_taps};
use super::engine::{Layer, LayerArg, Tiling};
use super::words::Words;

/// The most taps across that fit the shared memory of every GPU.
pub(super) const MOST_TAPS: usize = 1000;
/// The source's columns under a tile, unless the taps need more.
const SPAN: usize = 512;
const LONGEST_SPAN: usize = 1024;
const BLOCK_WARPS: usize = 4;

/// How a block's threads share a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lines {
    /// The pixels that a lane loads from each row.
    run_pixels: usize,
    /// Of the output. It divides [`BLOCK_WARPS`].
    rows: usize,
    resident_blocks: usize,
}

impl Lines {
    /// For a source whose pixels have `bytes`, and are summed as `format`'s channels.
    pub fn new(bytes: usize, format: Format) -> Self {
        let run_pixels = match bytes {
            1 => 16,
            2 => 8,
            _ => 4,
        };
        let lines = Self { run_pixels, rows: if format.channels() <= 2 { 4 } else { 2 }, resident_blocks: 8 };
        if bytes > 4 || run_pixels * format.channels() > 16 { lines.roomy() } else { lines }
    }

    /// With more registers for each thread.
    pub fn roomy(self) -> Self {
        Self { resident_blocks: 5, ..self }
    }

    /// `source`, with what `lines.cuh` needs.
    pub fn add_to(self, source: Source) -> Source {
        source
            .header("resize/lines.cuh", include_str!("lines.cuh"))
            .define("IS_DIRECT", 0)
            .define("RESIDENT_BLOCKS", self.resident_blocks)
            .define("RUN_PIXELS", self.run_pixels)
            .define("BLOCK_WARPS", BLOCK_WARPS)
            .define("THREAD_ROWS", self.rows)
    }

    /// For layers of at most [`MOST_TAPS`] across.
    pub fn tiling(self, layers: &[Layer<'_>]) -> Tiling {
        let [columns, rows] = layers[0].taps.each_ref().map(Vec::len);
        let runs = layers.iter().map(|&Layer { taps, is_chroma, .. }| Runs {
            taps,
            run_pixels: self.run_pixels >> u8::from(is_chroma),
        });
        let runs = Vec::from_iter(runs);
        let width = tile_width(&runs);
        let (mut words, mut arguments, mut floats) = (Words::default(), [[0; 8]; 2], 0);
        for ((layer, runs), argument) in layers.iter().zip(&runs).zip(&mut arguments) {
            *argument = runs.push(width, floats, &mut words);
            let pixels = runs.longest_span(width).next_multiple_of(runs.chunk());
            floats += pixels / 32 * (32 * self.rows * layer.channels + 4);
        }
        let shape =
            LaunchShape::tiles(columns.div_ceil(width), rows.div_ceil(self.rows), [32, BLOCK_WARPS as u32]);
        Tiling {
            shape: shape.with_shared_bytes(floats * size_of::<f32>()),
            layers: arguments,
            table: words.finish(),
        }
    }
}

/// About the widest tile whose sources fit the span, in whole sectors where that wastes little.
fn tile_width(layers: &[Runs<'_>]) -> usize {
    let span_of = |layer: &Runs<'_>| (2 * layer.column_taps()).next_multiple_of(SPAN).min(LONGEST_SPAN);
    let spans = Vec::from_iter(layers.iter().map(span_of));
    let fits =
        |&width: &usize| layers.iter().zip(&spans).all(|(layer, &span)| layer.longest_span(width) <= span);
    let is_round = |width: &usize| width.is_multiple_of((width.next_power_of_two() / 16).clamp(1, 8));
    let widths = Vec::from_iter((1..=SPAN).filter(is_round));
    widths[..widths.partition_point(fits)].iter().copied().rfind(fits).unwrap_or(1)
}

/// A layer's taps, and the length of the runs in which it is loaded.
struct Runs<'a> {
    taps: &'a [Vec<Taps>; 2],
    run_pixels: usize,
}

impl Runs<'_> {
    /// The pixels that a warp loads at once.
    fn chunk(&self) -> usize {
        32 * self.run_pixels
    }

    /// The source's columns under each tile, from the start of a run.
    fn spans(&self, width: usize) -> impl Iterator<Item = Range<usize>> {
        let taps = self.column_taps();
        self.taps[0].chunks(width).map(move |tile| {
            let firsts =
                || tile.iter().filter(|column| !column.weights.is_empty()).map(|column| column.first);
            let (least, most) = firsts().min().zip(firsts().max()).unwrap_or_default();
            least / self.run_pixels * self.run_pixels..most + taps
        })
    }

    /// How many every column reads, with zeros after its own.
    fn column_taps(&self) -> usize {
        most_taps(&self.taps[0]).next_multiple_of(2)
    }

    fn longest_span(&self, width: usize) -> usize {
        self.spans(width).map(|span| span.len()).max().unwrap_or(0)
    }

    fn push(&self, width: usize, floats_before: usize, words: &mut Words) -> LayerArg {
        let [across, down] = self.taps;
        let weight = |taps: &Taps, index: usize| taps.weight(taps.first + index).to_bits();
        let (row_taps, taps) = (most_taps(down).next_multiple_of(4), self.column_taps());
        let rows = down.iter().flat_map(|row| {
            let pixels = [row.first as u32, row.pixels().end as u32, 0, 0];
            pixels.into_iter().chain((0..row_taps).map(move |index| weight(row, index)))
        });
        let spans = Vec::from_iter(self.spans(width));
        let first = |(x, column): (usize, &Taps)| column.first.saturating_sub(spans[x / width].start) as u32;
        [
            words.push(rows),
            4 + row_taps as u32,
            words.push(spans.iter().flat_map(|span| [span.start as u32, span.len() as u32])),
            width as u32,
            words.push(across.iter().enumerate().map(first)),
            words.push_interleaved(across.len(), taps.div_ceil(4), |x, i| weight(&across[x], i)),
            taps as u32,
            floats_before as u32,
        ]
    }
}
