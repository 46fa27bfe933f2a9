//! The tiles and tables of `direct.cuh`, which resamples by short windows.

use std::iter::repeat;

use gpuimg_core::Format;
use gpuimg_core::kernel::{LaunchShape, Source};

use super::axis::{Taps, most_taps};
use super::engine::{Layer, LayerArg, Tiling};
use super::words::Words;

const MOST_TAPS_DOWN: usize = 8;
const BLOCK_WARPS: usize = 4;
/// An index lies below this bit, and a count of taps above.
const COUNT_SHIFT: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Direct {
    /// Across: 2 or 6.
    most_taps: usize,
    thread_rows: usize,
    /// Whether it has code for windows that end on the row where the next starts. Single bytes gain nothing by it.
    shares_rows: bool,
    resident_blocks: usize,
}

impl Direct {
    /// For pixels of `bytes` as they are summed, by windows of up to `most_taps` if there is a limit.
    pub fn new(bytes: usize, most_taps: Option<usize>) -> Self {
        let (thread_rows, resident_blocks) = match bytes {
            // With fewer registers, the last loads would wait for the first.
            1 => (8, 7),
            ..=4 => (4, 8),
            _ => (2, 5),
        };
        let (shares_rows, most_taps) =
            (most_taps.is_none() && bytes > 1, if most_taps == Some(2) { 2 } else { 6 });
        Self { most_taps, thread_rows, shares_rows, resident_blocks }
    }

    /// Whether it is the faster engine for these taps. Three floats take a load each, which is too many for all
    /// but the shortest windows.
    pub fn suits(self, [across, down]: &[Vec<Taps>; 2], format: Format) -> bool {
        let most = if format.bytes() == 12 { 2 } else { self.most_taps };
        most_taps(across) <= most && most_taps(down) <= MOST_TAPS_DOWN
    }

    pub fn add_to(self, source: Source) -> Source {
        source
            .header("resize/direct.cuh", include_str!("direct.cuh"))
            .define("IS_DIRECT", 1)
            .define("MOST_TAPS", self.most_taps)
            .define("SHARES_ROWS", self.shares_rows)
            .define("THREAD_ROWS", self.thread_rows)
            .define("BLOCK_WARPS", BLOCK_WARPS)
            .define("RESIDENT_BLOCKS", self.resident_blocks)
    }

    pub fn tiling(self, layers: &[Layer<'_>]) -> Tiling {
        let (mut words, [columns, rows]) = (Words::default(), layers[0].taps.each_ref().map(Vec::len));
        let layers =
            [0, 1].map(|index| layers.get(index).map_or([0; 8], |layer| self.push(layer, &mut words)));
        let threads = 32 * BLOCK_WARPS;
        let shape = LaunchShape::tiles(
            columns.div_ceil(threads),
            rows.div_ceil(self.thread_rows),
            [threads as u32, 1],
        );
        Tiling { shape, layers, table: words.finish() }
    }

    fn push(self, layer: &Layer<'_>, words: &mut Words) -> LayerArg {
        let [across, down] = layer.taps;
        // A warp's columns all take 2, 3, 4 or 6, so that they stay together.
        let counts = Vec::from_iter(across.chunks(32).map(|warp| match most_taps(warp) {
            5 => 6,
            taps => taps.max(2),
        }));
        let end = across.iter().map(|column| column.pixels().end).max().unwrap_or(0);
        let column_word = |x: usize, word: usize| {
            let first = across[x].first.min(end.saturating_sub(counts[x / 32]));
            match word {
                0 => (first | counts[x / 32] << COUNT_SHIFT) as u32,
                _ => across[x].weight(first + word - 1).to_bits(),
            }
        };

        let groups = Vec::from_iter(down.chunks(self.thread_rows).map(|outputs| self.group(outputs)));
        let group_words = groups.iter().map(Vec::len).max().unwrap_or(0);
        let groups =
            groups.into_iter().flat_map(|group| group.into_iter().chain(repeat(0)).take(group_words));
        let (columns, groups) = (words.push_interleaved(across.len(), 2, column_word), words.push(groups));
        [columns, groups, group_words as u32, most_taps(across) as u32, 0, 0, 0, 0]
    }

    /// The record of one thread's output rows.
    fn group(self, outputs: &[Taps]) -> Vec<u32> {
        let outputs =
            Vec::from_iter((0..self.thread_rows).map(|index| &outputs[index.min(outputs.len() - 1)]));
        // Each output's first row, and then the last one's last.
        let last = outputs[outputs.len() - 1].pixels().end.saturating_sub(1);
        let seams = Vec::from_iter(outputs.iter().map(|taps| taps.first).chain([last]));
        let between = |(taps, seams): (&&Taps, &[usize])| {
            let rows = taps.first + 1..taps.pixels().end;
            let rows = rows.start..rows.end - usize::from(rows.end == seams[1] + 1);
            let weights = rows.map(|row| if row == seams[1] { 0.0 } else { taps.weight(row) }).collect();
            Taps { first: taps.first + 1, weights }
        };
        let whole = Vec::from_iter(outputs.iter().copied().cloned());
        if self.shares_rows && most_taps(&whole) > 1 {
            let inner = Vec::from_iter(outputs.iter().zip(seams.windows(2)).map(between));
            if most_taps(&inner) + 2 == most_taps(&whole) && seams.is_sorted_by(|a, b| a < b) {
                let weights =
                    |side: usize| outputs.iter().zip(&seams[side..]).map(|(taps, &row)| taps.weight(row));
                let mut record = record(&inner, weights(0).chain(weights(1)));
                record[1] |= ((last - seams[seams.len() - 2]) << COUNT_SHIFT) as u32;
                return record;
            }
        }
        record(&whole, [])
    }
}

/// The outputs' first taps, the weights of any seams, and then each tap's weights.
fn record(outputs: &[Taps], seams: impl IntoIterator<Item = f32>) -> Vec<u32> {
    let count = most_taps(outputs);
    let weights = (0..count).flat_map(|tap| outputs.iter().map(move |taps| taps.weight(taps.first + tap)));
    let firsts = outputs.iter().map(|taps| taps.first as u32);
    let mut record = Vec::from_iter(firsts.chain(seams.into_iter().chain(weights).map(f32::to_bits)));
    record[0] |= (count << COUNT_SHIFT) as u32;
    record
}
