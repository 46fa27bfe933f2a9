//! Means of long rectangles of integers, by running sums. `running.cu` explains the idea.

use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Source, Variant};
use gpuimg_core::{BorderArg, Format, Result, Stream, View, ViewMut};

use super::fold::{Divisor, Fold, Folding, Lane};
use super::summaries::Summarise;
use crate::Window;
use crate::runs::{SINK_RUNS, shortest_run};

/// The rows that a block walks down.
const GROUP_ROWS: usize = 16;

/// One kernel. The window is a run-time argument, as are border, size and pitch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Running {
    format: Format,
    /// What holds a whole window's sum.
    lane: Lane,
    run_pixels: usize,
    most_warps: usize,
}

impl Running {
    /// The kernel for sums of integers, in a window that leaves a block a quarter of its columns as outputs.
    pub fn new(arch: Arch, fold: Fold, window: Window, format: Format) -> Option<Self> {
        let lane = match (fold, fold.lane(format.sample(), window.width * window.height)) {
            (Fold::Sum, Lane::U16 | Lane::U32) => Lane::U32,
            (Fold::Sum, Lane::U64) => Lane::U64,
            _ => return None,
        };
        let run_pixels =
            (64 / (format.channels().next_power_of_two() * lane.bytes())).clamp(shortest_run(format), 8);
        let kernel = |most_warps| Self { format, lane, run_pixels, most_warps };
        let fits = |kernel: &Self| kernel.scan_bytes() + kernel.sink_bytes() <= arch.shared_memory();
        [32, 16]
            .map(kernel)
            .into_iter()
            .find(fits)
            .filter(|kernel| 4 * window.width <= 3 * kernel.most_columns())
    }

    /// Queues the work on two views of one size and format.
    pub fn launch(
        self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        window: Window,
        border: BorderArg,
    ) -> Result<()> {
        let top = -((window.height / 2) as i32);
        let mut summaries = self.summarise().tables(stream, src.width(), src.height(), window.height)?;
        self.summarise().fill(stream, src, border, top, &mut summaries)?;

        // Narrow blocks wait less for each other, but repeat more columns.
        let margin = (window.width / 2).next_multiple_of(self.run_pixels);
        let halo = (margin + window.width.div_ceil(2)).next_multiple_of(self.run_pixels);
        let widest = (3 * halo).clamp(self.most_columns() / 2, self.most_columns());
        let blocks = src.width().div_ceil(widest - halo);
        let columns = src.width().div_ceil(blocks).next_multiple_of(self.run_pixels);
        let warps = (columns + halo).div_ceil(32 * self.run_pixels) as u32;
        let shape =
            LaunchShape::tiles(src.width().div_ceil(columns), src.height().div_ceil(GROUP_ROWS), [32, warps])
                .with_shared_bytes(self.scan_bytes());

        let (sides, divisor) =
            ([window.width, window.height, margin, columns].map(|side| side as i32), Divisor::new(window));
        let [data, pitch, groups] = summaries.arguments();
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::value(&border),
            Arg::value(&sides),
            Arg::value(&divisor),
            data,
            pitch,
            groups,
        ];
        // SAFETY: these are `running_mean`'s parameters. It maps each column into `src` and the summaries, and the
        // prelude keeps it inside `dst`.
        unsafe { stream.launch(&stream.device().kernel(&self)?, shape, &args) }
    }

    pub fn sources(&self) -> Vec<Source> {
        vec![self.summarise().source(), self.source()]
    }

    fn summarise(&self) -> Summarise {
        let folding = Folding::of_samples(Fold::Sum, self.format, Lane::U32);
        Summarise { folding, run_pixels: shortest_run(self.format), group_rows: GROUP_ROWS }
    }

    fn most_columns(&self) -> usize {
        32 * self.most_warps * self.run_pixels
    }

    fn scan_bytes(&self) -> usize {
        (self.most_columns() + 32) * self.format.channels() * self.lane.bytes()
    }

    fn sink_bytes(&self) -> usize {
        SINK_RUNS * self.most_warps * self.run_pixels * self.format.bytes()
    }
}

impl Variant for Running {
    fn source(&self) -> Source {
        (self.summarise().specialise(Source::new(
            "sliding/engine/running.cu",
            include_str!("running.cu"),
            "running_mean",
        )))
        .define("ROW_LANE", self.lane.name())
        .define("RUN_PIXELS", self.run_pixels)
        .define("MOST_WARPS", self.most_warps)
    }
}
