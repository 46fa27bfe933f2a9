//! Tables that stand for many rows of an image. `summaries.cuh` explains them.

use gpuimg_core::kernel::{Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{BorderArg, Result, Stream, View};

use super::fold::Folding;

/// The groups that a block folds.
pub(super) const FAN: usize = 16;
const TABLES: usize = 3;
/// What the tables for one band of columns may spend on rows outside the image.
const BAND_BYTES: usize = 32 << 20;

/// The kernel that fills the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Summarise {
    pub folding: Folding,
    pub run_pixels: usize,
    pub group_rows: usize,
}

/// The tables of one call.
pub(super) struct Summaries {
    scratch: Scratch,
    pitch: u64,
    groups: u32,
    /// The rows in a span.
    length: u32,
}

impl Summarise {
    /// How many columns to summarise at a time, so that spans of `length` rows cost little memory of their own.
    pub fn band_width(self, length: usize) -> usize {
        let strip_bytes = TABLES * (length / self.group_rows).max(1) * self.strip_pitch();
        (BAND_BYTES / strip_bytes).max(1) * 32 * self.run_pixels
    }

    /// Room for the tables of an image of that size, with spans of `length` rows. With no rows, there are none.
    pub fn tables(self, stream: &Stream, width: usize, height: usize, length: usize) -> Result<Summaries> {
        let spanned =
            if length > 0 { height.div_ceil(self.group_rows) + length / self.group_rows } else { 0 };
        let (groups, pitch) =
            (spanned.next_multiple_of(FAN), width.div_ceil(32 * self.run_pixels) * self.strip_pitch());
        let scratch = Scratch::new(stream, TABLES * groups * pitch)?;
        Ok(Summaries { scratch, pitch: pitch as u64, groups: groups as u32, length: length as u32 })
    }

    /// Queues the filling of tables that were made for `src`, or for a wider image of its height. The first span
    /// starts at row `top`, and the others each a group further down, as many as `src` has groups.
    pub fn fill(
        self,
        stream: &Stream,
        src: View<'_>,
        border: BorderArg,
        top: i32,
        summaries: &mut Summaries,
    ) -> Result<()> {
        let (strips, fans) = (src.width().div_ceil(32 * self.run_pixels), summaries.groups as usize / FAN);
        assert!((strips * self.strip_pitch()) as u64 <= summaries.pitch, "the tables are too narrow");
        if fans > 0 {
            let (shape, length) = (LaunchShape::tiles(strips, fans, [32, FAN as u32]), summaries.length);
            let [data, pitch, groups] = summaries.arguments();
            let args = [
                Arg::read(src),
                Arg::value(&border),
                Arg::value(&top),
                Arg::value(&length),
                data,
                pitch,
                groups,
            ];
            // SAFETY: these are `summarise`'s parameters. The prelude keeps it inside `src`, and the scratch holds
            // the tables.
            unsafe { stream.launch(&stream.device().kernel(&self)?, shape, &args) }?;
        }
        Ok(())
    }

    /// The bytes of a table's row for the columns of one warp.
    fn strip_pitch(self) -> usize {
        32 * self.run_pixels * self.folding.channels * self.folding.lane.bytes()
    }

    /// The source of a kernel that fills or reads these tables.
    pub fn specialise(&self, source: Source) -> Source {
        (self.folding.specialise(source))
            .header("sliding/engine/summaries.cuh", include_str!("summaries.cuh"))
            .define("GROUP_ROWS", self.group_rows)
            .define("FAN", FAN)
    }
}

impl Summaries {
    /// The fields of `gpuimg::Summaries`.
    pub fn arguments(&mut self) -> [Arg<'_>; 3] {
        [Arg::scratch(&mut self.scratch), Arg::value(&self.pitch), Arg::value(&self.groups)]
    }
}

impl Variant for Summarise {
    fn source(&self) -> Source {
        self.specialise(Source::new("sliding/engine/summaries.cu", include_str!("summaries.cu"), "summarise"))
            .define("RUN_PIXELS", self.run_pixels)
    }
}
