//! The reduction kernel's variants and its launch.

use gpuimg_core::kernel::{Arg, Source, Variant};
use gpuimg_core::{Format, Result, Sample, Stream, View};

use crate::stats::kernel_source;
use crate::stats::pieces::{Tiling, Walk, pieces_per_tile, shortest_run};

/// What each thread keeps in flight, which covers the latency of memory.
const BYTES_AHEAD: usize = 96;
const THREADS: usize = 512;

/// Named as in device code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Accumulator {
    Sums,
    SumsAndSquares,
    Extremes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Reduction {
    pub format: Format,
    pub accumulator: Accumulator,
}

impl Reduction {
    /// Queues the reduction of each tile. `averages` turns sums into means.
    ///
    /// # Safety
    /// `src` is of this format, and `dst` holds the accumulator's result for each channel of each tile.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        tiling: Tiling,
        averages: bool,
        dst: Arg<'_>,
    ) -> Result<()> {
        let walk = Walk { run_pixels: self.run_pixels(), threads: THREADS, blocks: 1 };
        let (pieces, shape) = tiling.cut(self.format, walk, 1);
        let words = match pieces_per_tile(&shape) {
            1 => 0,
            slots => tiling.count() * (1 + slots * self.slot_words()),
        };
        let workspace = stream.workspace(words * size_of::<u64>())?;
        let args =
            [Arg::read(src), Arg::value(&pieces), Arg::workspace(&workspace), dst, Arg::flag(averages)];
        // SAFETY: these are `reduce`'s parameters, and it clears each word of the workspace that it sets.
        unsafe { stream.launch(&stream.device().kernel(self)?, shape, &args) }
    }

    fn has_floats(&self) -> bool {
        matches!(self.format.sample(), Sample::F16 | Sample::F32)
    }

    /// The 64-bit words that a block posts.
    fn slot_words(&self) -> usize {
        self.format.channels()
            * match self.accumulator {
                Accumulator::Sums => 1,
                Accumulator::SumsAndSquares if self.has_floats() => 5,
                Accumulator::SumsAndSquares => 3,
                Accumulator::Extremes => 2,
            }
    }

    /// Extremes cost something for each run, so theirs are longer.
    fn run_pixels(&self) -> usize {
        match self.accumulator {
            Accumulator::Extremes => shortest_run(self.format).max(8 / self.format.sample().bytes()),
            _ => shortest_run(self.format),
        }
    }
}

impl Variant for Reduction {
    fn source(&self) -> Source {
        let runs_ahead = BYTES_AHEAD.div_ceil(self.run_pixels() * self.format.bytes());
        kernel_source("stats/reduce/kernel.cu", include_str!("kernel.cu"), "reduce", self.format)
            .header("stats/reduce/finishing.cuh", include_str!("finishing.cuh"))
            .header("stats/reduce/sums.cuh", include_str!("sums.cuh"))
            .header("stats/reduce/extremes.cuh", include_str!("extremes.cuh"))
            .define("ACCUMULATOR", format!("{:?}", self.accumulator))
            .define("SLOT_WORDS", self.slot_words())
            .define("RUN_PIXELS", self.run_pixels())
            .define("RUNS_AHEAD", runs_ahead)
            .define("MOST_THREADS", THREADS)
    }
}
