//! A resize in which neither side shrinks. `kernel.cu` explains the idea.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arg, LaunchShape, Source, Table, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};
use gpuimg_core::{Format, Result, Sample, Stream, View, ViewMut};

use super::ResizeFilter;
use super::axis::{Taps, WHOLE};
use super::words::Words;
use crate::MULTIPROCESSORS;

/// Each lane looks up one.
const MOST_WARP_ROWS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct EnlargeKernel {
    format: Format,
    stages: Option<Linked>,
    taps: usize,
    run_pixels: usize,
    warps: usize,
    resident_blocks: usize,
}

impl EnlargeKernel {
    fn new(filter: ResizeFilter, fusion: &Fusion) -> Self {
        let (format, (src, dst)) = (fusion.input(), fusion.outer_formats());
        let taps = filter.taps();
        // A run is whole words in each format.
        let bytes = [src, format, dst].map(Format::bytes);
        let run_pixels = match format.bytes() {
            1 if src.bytes().max(dst.bytes()) <= 4 => 8,
            8.. if bytes.iter().all(|bytes| bytes % 2 == 0) => 2,
            _ => 4,
        };
        // Static shared memory must hold each warp's lines.
        let warps = if format.sample() != Sample::U8 && format.channels() > 2 { 2 } else { 4 };
        // The window, the rows being loaded, each column's offsets and weights, and the rest.
        let column_words = if format.sample() == Sample::U8 { taps } else { 2 * taps };
        let registers = run_pixels * (taps * format.channels() + taps * src.bytes() / 4 + column_words) + 32;
        let resident_blocks = ((65536 / (32 * registers)).min(16) / warps).max(1);
        Self { format, stages: fusion.linked().cloned(), taps, run_pixels, warps, resident_blocks }
    }
}

impl Variant for EnlargeKernel {
    fn source(&self) -> Source {
        Source::new("resize/enlarge/kernel.cu", include_str!("kernel.cu"), "enlarge")
            .header("resize/enlarge/entries.cuh", include_str!("entries.cuh"))
            .header("resize/enlarge/writer.cuh", include_str!("writer.cuh"))
            .header("resize/taps.cuh", include_str!("../taps.cuh"))
            .define("RESIDENT_BLOCKS", self.resident_blocks)
            .fused(self.stages.as_ref(), self.format, self.format)
            .define("WINDOW_TAPS", self.taps)
            .define("RUN_PIXELS", self.run_pixels)
            .define("BLOCK_WARPS", self.warps)
    }
}

/// `Layout` in device code.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct LayoutArg {
    tiles: u32,
    runs: u32,
    count: u32,
    firsts: u32,
    weights: u32,
    tile_width: u32,
    warp_rows: u32,
    scales: [f32; 2],
}

#[derive(Debug)]
pub(super) struct Enlarge {
    /// Without its stages, which each launch is given.
    kernel: EnlargeKernel,
    shape: LaunchShape,
    layout: LayoutArg,
    table: Table,
}

impl Enlarge {
    pub fn new([across, down]: &[Vec<Taps>; 2], filter: ResizeFilter, fusion: &Fusion) -> Self {
        let kernel = EnlargeKernel { stages: None, ..EnlargeKernel::new(filter, fusion) };
        let EnlargeKernel { taps, run_pixels, warps, .. } = kernel;
        let (lefts, tops) = (window_starts(across), window_starts(down));
        let run_start = |x: usize| x / run_pixels * run_pixels;
        // Near a ratio of one, a warp's runs of the source do not reach under all its runs of the output.
        let fits = |&width: &usize| {
            lefts
                .chunks(width)
                .all(|tile| tile[tile.len() - 1] + taps <= run_start(tile[0]) + 32 * run_pixels)
        };
        let tile_width = (1..=32).rev().map(|runs| runs * run_pixels).find(fits).unwrap_or(run_pixels);
        // More rows to a warp repeat less work, and the last wave of warps should be full too.
        let all_rows = down.len() * across.len().div_ceil(tile_width);
        let resident = MULTIPROCESSORS * kernel.resident_blocks * warps;
        let waves = all_rows.div_ceil(resident * MOST_WARP_ROWS);
        let warp_rows = all_rows.div_ceil(resident * waves).max(taps);

        let sample = kernel.format.sample();
        let columns = across.iter().zip(&lefts).enumerate().flat_map(|(x, (column, &left))| {
            let pixels = left..left + taps;
            let weights = match sample {
                Sample::U8 => in_halves(&column.rounded(), pixels),
                _ => pixels.map(|pixel| column.weight(pixel).to_bits()).collect(),
            };
            [(left - run_start(lefts[x / tile_width * tile_width])) as u32].into_iter().chain(weights)
        });
        let columns = Vec::from_iter(columns);
        let (count, run_words) =
            (across.len().div_ceil(run_pixels), run_pixels * (columns.len() / across.len()));
        let run_word = |run: usize, word: usize| columns.get(run * run_words + word).copied().unwrap_or(0);

        // Sums down count 256ths for u8, and fractions of full scale for u16.
        let unit = match sample {
            Sample::U8 => f64::from(WHOLE) / 256.0,
            Sample::U16 => sample.full_scale(),
            _ => 1.0,
        };
        let weights = down.iter().zip(&tops).flat_map(|(row, &top)| {
            (top..top + taps.next_multiple_of(4))
                .map(move |y| ((f64::from(row.weight(y)) / unit) as f32).to_bits())
        });

        let mut words = Words::default();
        let layout = LayoutArg {
            tiles: words.push(
                lefts
                    .chunks(tile_width)
                    .flat_map(|tile| [run_start(tile[0]), tile[tile.len() - 1] + taps].map(|x| x as u32)),
            ),
            runs: words.push_interleaved(count, run_words.div_ceil(4), run_word),
            count: count as u32,
            firsts: words.push(tops.iter().map(|&top| top as u32)),
            weights: words.push(weights),
            tile_width: tile_width as u32,
            warp_rows: warp_rows as u32,
            scales: [across, down].map(|all| all[all.len() - 1].pixels().end as f32 / all.len() as f32),
        };
        let tiles = [across.len().div_ceil(tile_width), down.len().div_ceil(warps * warp_rows)];
        let shape = LaunchShape::tiles(tiles[0], tiles[1], [32, warps as u32]);
        Self { kernel, shape, layout, table: words.finish() }
    }

    pub fn source(filter: ResizeFilter, fusion: &Fusion) -> Source {
        EnlargeKernel::new(filter, fusion).source()
    }

    /// # Safety
    /// The views have the sizes and the outer formats that it was made for.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        fusion: &Fusion,
    ) -> Result<()> {
        let kernel =
            stream.device().kernel(&EnlargeKernel { stages: fusion.linked().cloned(), ..self.kernel })?;
        let table = stream.table(&self.table)?;
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::read_buffer(&table),
            Arg::value(&self.layout),
            fusion.argument(),
        ];
        // SAFETY: these are `enlarge`'s parameters. The prelude keeps it inside both views, and every window lies
        // within its warp's runs.
        unsafe { stream.launch(&kernel, self.shape, &args) }
    }
}

/// Where each output's window starts. A window may start with zeros, so that none starts before an earlier one.
fn window_starts(outputs: &[Taps]) -> Vec<usize> {
    let mut starts = Vec::from_iter(outputs.iter().map(|taps| taps.first));
    (1..starts.len()).rev().for_each(|index| starts[index - 1] = starts[index - 1].min(starts[index]));
    starts
}

/// The rounded weights of an even number of `pixels` as `i16`, two to a word.
fn in_halves(taps: &Taps, pixels: Range<usize>) -> Vec<u32> {
    let half = |pixel: usize| u32::from((taps.weight(pixel) * WHOLE) as i16 as u16);
    pixels.step_by(2).map(|pixel| half(pixel) | half(pixel + 1) << 16).collect()
}
