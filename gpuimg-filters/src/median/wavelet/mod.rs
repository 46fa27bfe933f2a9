//! Any rank of any window by the 2D wavelet matrix of Moroto and Umetani, "Constant Time Median Filter using 2D
//! Wavelet Matrix" (SIGGRAPH Asia 2022).
//!
//! Pixels are read row by row into one sequence (`batch.cuh`, `gather.cu`). A wavelet matrix over their keys has
//! a level for each bit (`key_bits.cu`), and each level has a wavelet matrix over the pixels' columns
//! (`column_digits.cu`). An output settles its bits from the top, by one count of a rectangle in each level
//! (`descend.cu`), at a cost that does not depend on the rectangle. All outputs descend together, so a level's
//! memory is reused as soon as they have passed it.

mod arrays;
mod kernels;
#[cfg(test)]
mod tests;
mod tiling;

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{BorderArg, Format, Layout, Result, Sample, Stream, View, ViewMut};

use self::arrays::{Arrays, Level};
use self::kernels::{CHUNK, MOST_LEVELS, MOVED_ELEMENTS, SUMMING_THREADS, Stage, THREADS};
use self::tiling::{Batch, Tiling};
use super::Selection;

/// The scratch that a call stays within, unless one tile of the window's own size needs more.
const BUDGET_BYTES: usize = 480 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Wavelet {
    arch: Arch,
    sample: Sample,
    selection: Selection,
    budget_bytes: usize,
}

impl Wavelet {
    pub fn new(arch: Arch, format: Format, selection: Selection) -> Self {
        Self { arch, sample: format.sample(), selection, budget_bytes: BUDGET_BYTES }
    }

    /// Queues the work on two views of the plan's format and one size, which do not overlap.
    pub fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        mut dst: ViewMut<'_>,
        border: BorderArg,
    ) -> Result<()> {
        let tiling = Tiling::new(src.layout(), self.selection.window, self.budget_bytes);
        let arrays = Arrays::new(&tiling);
        let mut call = Call {
            stream,
            scratch: Scratch::new(stream, arrays.bytes)?,
            arrays,
            tiling,
            border,
            wavelet: *self,
        };
        tiling.batches().try_for_each(|(batch, tiles)| call.filter(batch, tiles, src, dst.reborrow()))
    }

    pub fn scratch_bytes(&self, layout: &Layout) -> usize {
        Arrays::new(&Tiling::new(layout, self.selection.window, self.budget_bytes)).bytes
    }

    pub fn sources(&self) -> Vec<Source> {
        Stage::all(self.arch, self.sample).map(|stage| stage.source()).collect()
    }
}

/// `Levels` in `descend.cu`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Levels {
    levels: [Level; MOST_LEVELS],
    count: u32,
    rank: u32,
    top_bit: u32,
    padding: u32,
}

/// Queues `stage`, whose parameters are the scratch, some values and perhaps a view.
macro_rules! launch {
    ($call:ident, $stage:expr, $shape:expr, [$($value:expr),*] $(, $view:expr)?) => {{
        let kernel = $call.stream.device().kernel(&$stage)?;
        let arguments = [Arg::scratch(&mut $call.scratch), $(Arg::value($value),)* $($view)?];
        // SAFETY: each use below lists its stage's parameters, and `Arrays` has room for the tiling's batches.
        unsafe { $call.stream.launch(&kernel, $shape, &arguments) }
    }};
}

/// One call's launches.
struct Call<'a> {
    wavelet: Wavelet,
    stream: &'a Stream,
    border: BorderArg,
    tiling: Tiling,
    arrays: Arrays,
    scratch: Scratch,
}

impl Call<'_> {
    fn filter(&mut self, batch: Batch, tiles: usize, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        let (Wavelet { arch, sample, selection, .. }, tiling, border) =
            (self.wavelet, self.tiling, self.border);
        let (queries, query_shape) = (self.arrays.queries, tiling.query_shape(tiles));
        let [first, _] = self.arrays.sequences;
        launch!(
            self,
            Stage::Gather(sample),
            tiling.gather_shape(tiles),
            [&batch, &first, &border],
            Arg::read(src)
        )?;

        let top_bit = 8 * sample.bytes() as u32 - 1;
        let descend = Stage::descend(arch, tiling.x.places(), tiling.x.is_folded() || tiling.y.is_folded());
        let mut levels =
            Levels { levels: self.arrays.levels, count: 0, rank: selection.rank as u32, top_bit, padding: 0 };
        for key_bit in (0..=top_bit).rev() {
            let level = &mut levels.levels[levels.count as usize];
            (level.key_bit, level.chunks) = (key_bit, tiling.chunks(tiles) as u32);
            self.split_by_key_bit(level)?;
            self.index_columns(level)?;
            levels.count += 1;
            if levels.count as usize == tiling.levels || key_bit == 0 {
                launch!(self, descend, query_shape, [&batch, &queries, &levels, &border])?;
                levels.count = 0;
            }
        }

        let [last, _] = self.arrays.sequences;
        launch!(self, Stage::Store(sample), query_shape, [&batch, &queries, &last], Arg::write(dst))
    }

    /// Builds the level's bits, and makes the next order the current one.
    fn split_by_key_bit(&mut self, level: &Level) -> Result<()> {
        let ([from, to], chunks, key_bytes) =
            (self.arrays.sequences, level.chunks as usize, self.tiling.key_bytes);
        self.arrays.sequences = [to, from];
        launch!(self, Stage::MarkBits { key_bytes }, blocks(chunks, THREADS), [level, &from])?;
        launch!(self, Stage::SumBits, blocks(1, THREADS), [level])?;
        let movers = blocks(chunks * CHUNK / (THREADS * MOVED_ELEMENTS), THREADS);
        launch!(self, Stage::Partition { key_bytes }, movers, [level, &from, &to])
    }

    /// Only the device knows how many elements are rare, so there are blocks for the most that can be.
    fn index_columns(&mut self, level: &Level) -> Result<()> {
        let rare = blocks(level.chunks.div_ceil(2) as usize, THREADS);
        for index in (0..level.places).rev() {
            let place = self.arrays.place(index);
            for (stage, shape) in [
                (Stage::CountDigits, rare),
                (Stage::SumDigits, blocks(1, SUMMING_THREADS)),
                (Stage::IndexDigits, rare),
            ] {
                launch!(self, stage, shape, [level, &place])?;
            }
        }
        Ok(())
    }
}

fn blocks(count: usize, threads: usize) -> LaunchShape {
    LaunchShape::tiles(count, 1, [threads as u32, 1])
}
