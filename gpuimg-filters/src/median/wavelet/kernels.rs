//! The kernels' sources, and the sizes that they share with the code that launches them.

use gpuimg_core::Sample;
use gpuimg_core::kernel::{Arch, Source, Variant};

pub const THREADS: usize = 256;
pub const SUMMING_THREADS: usize = 1024;
/// The elements that a block builds a level from.
pub const CHUNK: usize = 32 * THREADS;
pub const DIGIT_BITS: u32 = 5;
pub const RADIX: usize = 1 << DIGIT_BITS;
/// The digits of the widest tile's columns.
const MOST_PLACES: usize = 3;
/// What one thread of `gather` and of `partition` does.
pub const GATHERED_ROWS: usize = 8;
pub const MOVED_ELEMENTS: usize = 8;
/// The most levels that exist at once, for one launch of `descend`.
pub const MOST_LEVELS: usize = 2;

/// Each kernel, with all that it is specialised on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Gather(Sample),
    MarkBits { key_bytes: usize },
    SumBits,
    Partition { key_bytes: usize },
    CountDigits,
    SumDigits,
    IndexDigits,
    Descend { places: usize, folded: bool, resident_blocks: usize },
    Store(Sample),
}

impl Stage {
    /// It asks for as many threads at once as every GPU of the family holds, to hide its chain of loads.
    pub fn descend(arch: Arch, places: usize, folded: bool) -> Self {
        let resident_threads = if arch == Arch::OLDEST { 1024 } else { 1536 };
        Self::Descend { places, folded, resident_blocks: resident_threads / THREADS }
    }

    /// Every kernel that images of `sample` can need.
    pub fn all(arch: Arch, sample: Sample) -> impl Iterator<Item = Self> {
        let key_bytes = sample.bytes();
        let descents = (1..=MOST_PLACES)
            .flat_map(move |places| [false, true].map(|folded| Self::descend(arch, places, folded)));
        [
            Self::Gather(sample),
            Self::MarkBits { key_bytes },
            Self::SumBits,
            Self::Partition { key_bytes },
            Self::CountDigits,
            Self::SumDigits,
            Self::IndexDigits,
            Self::Store(sample),
        ]
        .into_iter()
        .chain(descents)
    }
}

macro_rules! source {
    ($file:literal, $entry:expr) => {
        Source::new(concat!("median/wavelet/", $file), include_str!($file), $entry)
    };
}

impl Variant for Stage {
    fn source(&self) -> Source {
        let key_bits = |entry, key_bytes: usize| {
            source!("key_bits.cu", entry)
                .define("KEY_BYTES", key_bytes)
                .define("MOVED_ELEMENTS", MOVED_ELEMENTS)
        };
        let column_digits =
            |entry| source!("column_digits.cu", entry).define("SUMMING_THREADS", SUMMING_THREADS);
        let source = match *self {
            Self::Gather(sample) => {
                source!("gather.cu", "gather").define("SAMPLE", sample).define("GATHERED_ROWS", GATHERED_ROWS)
            }
            Self::MarkBits { key_bytes } => key_bits("mark_bits", key_bytes),
            Self::SumBits => key_bits("sum_bits", 1),
            Self::Partition { key_bytes } => key_bits("partition", key_bytes),
            Self::CountDigits => column_digits("count_digits"),
            Self::SumDigits => column_digits("sum_digits"),
            Self::IndexDigits => column_digits("index_digits"),
            Self::Descend { places, folded, resident_blocks } => source!("descend.cu", "descend")
                .define("PLACES", places)
                .define("FOLDED", folded)
                .define("RESIDENT_BLOCKS", resident_blocks)
                .define("MOST_LEVELS", MOST_LEVELS),
            Self::Store(sample) => source!("store.cu", "store").define("SAMPLE", sample),
        };
        source
            .header("median/wavelet/batch.cuh", include_str!("batch.cuh"))
            .header("median/wavelet/level.cuh", include_str!("level.cuh"))
            .define("BLOCK_THREADS", THREADS)
            .define("DIGIT_BITS", DIGIT_BITS)
    }
}
