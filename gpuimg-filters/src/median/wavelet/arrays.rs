//! Where each array lies in the scratch. The structs are those of the same name in the device code.

use bytemuck::{Pod, Zeroable};

use super::kernels::{CHUNK, MOST_LEVELS, RADIX, THREADS};
use super::tiling::Tiling;

const ALIGNMENT: usize = 256;
const COLUMN_BYTES: usize = 2;
const COUNT_BYTES: usize = 4;
const RANKED_WORD_BYTES: usize = 8;
const RANGE_BYTES: usize = 8;
const QUERY_BYTES: usize = 16;

/// Bytes from the start of the scratch.
type Offset = u64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sequence {
    keys: Offset,
    columns: Offset,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Queries {
    states: Offset,
    repeated_rows: Offset,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Level {
    bits: Offset,
    ones: Offset,
    digit_starts: Offset,
    lesser: Offset,
    pub chunks: u32,
    pub key_bit: u32,
    pub places: u32,
    place_stride: u32,
    top_radix: u32,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Place {
    columns: Offset,
    next_columns: Offset,
    lesser_counts: Offset,
    index: u32,
    padding: u32,
}

/// The arrays of a full batch. A shorter one uses the start of each.
pub struct Arrays {
    /// The current order, and room for the next.
    pub sequences: [Sequence; 2],
    pub levels: [Level; MOST_LEVELS],
    pub queries: Queries,
    lesser_counts: Offset,
    rare_column_bytes: u64,
    pub bytes: usize,
}

impl Arrays {
    pub fn new(tiling: &Tiling) -> Self {
        let (chunks, places) = (tiling.chunks(tiling.batch_tiles), tiling.x.places());
        let rare_chunks = chunks.div_ceil(2);
        let rare_column_bytes = rare_chunks * CHUNK * COLUMN_BYTES;
        let rare_words = rare_chunks * THREADS + 1;
        // A query reads its side's digit and the next.
        let top_radix = RADIX.min(tiling.x.slots as usize / RADIX.pow(places as u32 - 1) + 2);
        let query_blocks: usize =
            tiling.query_shape(tiling.batch_tiles).grid.iter().map(|&blocks| blocks as usize).product();

        let mut bytes = 0;
        let mut take = |size: usize| {
            let offset = bytes as Offset;
            bytes += size.next_multiple_of(ALIGNMENT);
            offset
        };
        let sequences = [(); 2].map(|()| Sequence {
            keys: take(chunks * CHUNK * tiling.key_bytes),
            columns: take(2 * rare_column_bytes),
        });
        let mut levels = [Level::zeroed(); MOST_LEVELS];
        levels[..tiling.levels].fill_with(|| Level {
            bits: take((chunks * THREADS + 1) * RANKED_WORD_BYTES),
            ones: take((chunks + 1) * COUNT_BYTES),
            digit_starts: take(places * RADIX * COUNT_BYTES),
            lesser: take(((places - 1) * RADIX + top_radix) * rare_words * RANKED_WORD_BYTES),
            chunks: chunks as u32,
            places: places as u32,
            place_stride: (rare_words * RADIX) as u32,
            top_radix: top_radix as u32,
            ..Level::zeroed()
        });
        let queries = Queries {
            states: take(query_blocks * THREADS * QUERY_BYTES),
            repeated_rows: take(if tiling.y.is_folded() { query_blocks * THREADS * RANGE_BYTES } else { 0 }),
        };
        let lesser_counts = take(rare_chunks * RADIX * COUNT_BYTES);
        Self { sequences, levels, queries, lesser_counts, rare_column_bytes: rare_column_bytes as u64, bytes }
    }

    /// The top place reads the current order. The others use the halves of the one that it replaced.
    pub fn place(&self, index: u32) -> Place {
        let [current, spare] = self.sequences;
        let half = |index: u32| spare.columns + u64::from(index % 2) * self.rare_column_bytes;
        Place {
            columns: if index + 1 == self.levels[0].places { current.columns } else { half(index + 1) },
            next_columns: half(index),
            lesser_counts: self.lesser_counts,
            index,
            padding: 0,
        }
    }
}
