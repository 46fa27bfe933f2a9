//! The tiles and tables of `direct.cuh`, which resamples by short windows.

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
    resident_blocks: usize,
}

impl Direct {
    /// For pixels of `bytes` as they are summed, by windows of up to `most_taps` if that is known.
    pub fn new(bytes: usize, most_taps: Option<usize>) -> Self {
        let (thread_rows, resident_blocks) = match bytes {
            1 => (8, 8),
            ..=4 => (4, 8),
            _ => (2, 5),
        };
        Self { most_taps: if most_taps == Some(2) { 2 } else { 6 }, thread_rows, resident_blocks }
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

        let (rows, taps) = (self.thread_rows, most_taps(down));
        let groups = down.chunks(rows).flat_map(|group| {
            let row = move |index: usize| &group[index.min(group.len() - 1)];
            let count = most_taps(group) << COUNT_SHIFT;
            let firsts =
                (0..rows).map(move |index| (row(index).first | if index == 0 { count } else { 0 }) as u32);
            let weight = move |index: usize| row(index % rows).weight(row(index % rows).first + index / rows);
            firsts.chain((0..rows * taps).map(move |index| weight(index).to_bits()))
        });
        let (columns, groups) = (words.push_interleaved(across.len(), 2, column_word), words.push(groups));
        [columns, groups, taps as u32, most_taps(across) as u32, 0, 0, 0, 0]
    }
}
