//! Tables that stand for many rows of an image. `summaries.cuh` explains them.

use gpuimg_core::kernel::{Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{BorderArg, Result, Stream, View};

use super::fold::Folding;

/// The groups that a block folds.
pub(super) const FAN: usize = 16;
const TABLES: usize = 3;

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
}

impl Summarise {
    /// Queues the tables for spans of `length` rows, of which the first starts at row `top` and the others each a
    /// group further down, as many as `src` has groups. With no rows to a span, there are none.
    pub fn launch(
        self,
        stream: &Stream,
        src: View<'_>,
        border: BorderArg,
        top: i32,
        length: usize,
    ) -> Result<Summaries> {
        let Self { folding, run_pixels, group_rows } = self;
        let spanned = if length > 0 { src.height().div_ceil(group_rows) + length / group_rows } else { 0 };
        let (strips, fans) = (src.width().div_ceil(32 * run_pixels), spanned.div_ceil(FAN));
        let pitch = strips * 32 * run_pixels * folding.channels * folding.lane.bytes();
        let scratch = Scratch::new(stream, TABLES * fans * FAN * pitch)?;
        let mut summaries = Summaries { scratch, pitch: pitch as u64, groups: (fans * FAN) as u32 };
        if fans > 0 {
            let (shape, length) = (LaunchShape::tiles(strips, fans, [32, FAN as u32]), length as u32);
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
        Ok(summaries)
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
