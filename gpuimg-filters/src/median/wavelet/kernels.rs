//! The kernels' sources, and the sizes that they share with the code that launches them.

use gpuimg_core::Sample;
use gpuimg_core::kernel::{Source, Variant};

pub const THREADS: usize = 256;
pub const SUMMING_THREADS: usize = 1024;
/// The elements that a block builds a level from.
pub const CHUNK: usize = 32 * THREADS;
pub const DIGIT_BITS: u32 = 5;
pub const RADIX: usize = 1 << DIGIT_BITS;
/// What one thread of `gather` and of `partition` does.
pub const GATHERED_ROWS: usize = 8;
pub const MOVED_ELEMENTS: usize = 8;
/// The most levels that exist at once, for one launch of `descend`.
pub const MOST_LEVELS: usize = 8;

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
    Descend { folded: bool },
    Store(Sample),
}

impl Stage {
    /// Every kernel that images of `sample` can need.
    pub fn all(sample: Sample) -> [Self; 10] {
        let key_bytes = sample.bytes();
        [
            Self::Gather(sample),
            Self::MarkBits { key_bytes },
            Self::SumBits,
            Self::Partition { key_bytes },
            Self::CountDigits,
            Self::SumDigits,
            Self::IndexDigits,
            Self::Descend { folded: false },
            Self::Descend { folded: true },
            Self::Store(sample),
        ]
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
            Self::Descend { folded } => {
                source!("descend.cu", "descend").define("FOLDED", folded).define("MOST_LEVELS", MOST_LEVELS)
            }
            Self::Store(sample) => source!("store.cu", "store").define("SAMPLE", sample),
        };
        source
            .header("median/wavelet/batch.cuh", include_str!("batch.cuh"))
            .header("median/wavelet/level.cuh", include_str!("level.cuh"))
            .define("THREADS", THREADS)
            .define("DIGIT_BITS", DIGIT_BITS)
    }
}
