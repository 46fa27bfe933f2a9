//! Rectangles of any size, as two passes down columns that each transpose. `columns.cu` explains the idea.

use gpuimg_core::kernel::{Arg, LaunchShape, Source, Variant};
use gpuimg_core::{
    Border, BorderArg, Format, Image, Layout, Rect, Result, Sample, Stream, View, ViewMut, f16,
};

use super::fold::{Divisor, Fold, Folding, Lane};
use super::summaries::{Summaries, Summarise};
use crate::Window;
use crate::runs::shortest_run;

const WARPS: usize = 4;
/// The most rows in a group.
const LONGEST_GROUP: usize = 16;

pub(super) struct Columns {
    window: Window,
    passes: [Pass; 2],
}

/// The kernels of one pass. The window is a run-time argument, as are border, size and pitch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pass {
    fold: Fold,
    channels: usize,
    input: Stored,
    lane: Lane,
    output: Stored,
    /// The columns and rows of one lane's results.
    run_pixels: usize,
    group_rows: usize,
}

/// What a pass reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stored {
    Samples(Sample),
    Sums(Lane),
}

impl Columns {
    pub fn new(fold: Fold, window: Window, format: Format) -> Self {
        let (sample, samples) = (format.sample(), Stored::Samples(format.sample()));
        let column = fold.lane(sample, window.height);
        let (between, whole) = match (fold, fold.lane(sample, window.width * window.height)) {
            (Fold::Sum, Lane::U16) => (Stored::Sums(column), Lane::U32),
            (Fold::Sum, whole) => (Stored::Sums(column), whole),
            (_, whole) => (samples, whole),
        };
        let pass = |input, lane, output| Pass::new(fold, format.channels(), input, lane, output);
        Self { window, passes: [pass(samples, column, between), pass(between, whole, samples)] }
    }

    /// Queues the work on two views of one size and format.
    pub fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, border: Border) -> Result<()> {
        let ([down, along], Window { width, height }) = (self.passes, self.window);
        let (format, divisor) = (down.output.format(down.channels), Divisor::new(self.window));
        // SAFETY: the first pass writes every pixel.
        let mut between =
            unsafe { Image::unwritten(stream, Layout::tight(format, src.height(), src.width())?) }?;
        down.launch(stream, src, between.view_mut(), height, border.to_arg(src.format())?, divisor)?;
        let border = match (border, down.output) {
            (Border::Constant(values), Stored::Sums(lane)) => {
                Border::Constant(values.map(|value| column_sum(src.format().sample(), value, height, lane)))
            }
            _ => border,
        };
        along.launch(stream, between.view(), dst, width, border.to_arg(format)?, divisor)
    }

    pub fn sources(&self) -> Vec<Source> {
        self.passes.iter().flat_map(|&pass| [pass.summarise().source(), pass.source()]).collect()
    }
}

/// The constant that stands for `count` samples of `value`, in an image of sums.
fn column_sum(sample: Sample, value: f32, count: usize, lane: Lane) -> f32 {
    let bias = if sample == Sample::I16 { 32768.0 } else { 0.0 };
    match lane {
        Lane::U32 => f32::from_bits(((value + bias) as u32).wrapping_mul(count as u32)),
        _ if sample == Sample::F16 => f16::from_f32(value).to_f32() * count as f32,
        _ => value * count as f32,
    }
}

impl Stored {
    /// In device code.
    fn name(self) -> &'static str {
        match self {
            Self::Samples(sample) => sample.name(),
            Self::Sums(lane) => lane.name(),
        }
    }

    /// Of the image that holds them. No format has 32-bit integers, so one of floats carries their bits.
    fn format(self, channels: usize) -> Format {
        let sample = match self {
            Self::Samples(sample) => sample,
            Self::Sums(Lane::U16) => Sample::U16,
            Self::Sums(_) => Sample::F32,
        };
        Format::new(sample, channels).expect("the channels of a format")
    }
}

impl Pass {
    fn new(fold: Fold, channels: usize, input: Stored, lane: Lane, output: Stored) -> Self {
        let run_pixels = shortest_run(input.format(channels));
        // For each row of its group, a lane holds two runs and a result.
        let row_bytes = run_pixels * (2 * input.format(channels).bytes() + channels * lane.bytes());
        let group_rows = if row_bytes <= 24 { LONGEST_GROUP } else { LONGEST_GROUP / 2 };
        Self { fold, channels, input, lane, output, run_pixels, group_rows }
    }

    /// Queues the pass for windows of `length` rows. `dst` has the size of `src`, transposed.
    fn launch(
        self,
        stream: &Stream,
        src: View<'_>,
        mut dst: ViewMut<'_>,
        length: usize,
        border: BorderArg,
        divisor: Divisor,
    ) -> Result<()> {
        // Whatever the border, an extreme finds nothing new further away than the column is long.
        let most = if self.fold == Fold::Sum { length } else { (2 * src.height() + 1).max(LONGEST_GROUP) };
        let length = length.min(most);
        let (core_top, core) =
            (self.group_rows as i32 - (length / 2) as i32, length.saturating_sub(self.group_rows));
        // A long window on a wide, low image would need tables far larger than the image, so bands share one set.
        let (summarise, height) = (self.summarise(), src.height());
        let band_width = summarise.band_width(core).min(src.width());
        let mut summaries = summarise.tables(stream, band_width, height, core)?;
        (0..src.width()).step_by(band_width).try_for_each(|left| {
            let width = band_width.min(src.width() - left);
            let src = src.region(Rect::new(left, 0, width, height))?;
            let dst = dst.reborrow().region(Rect::new(0, left, height, width))?;
            summarise.fill(stream, src, border, core_top, &mut summaries)?;
            self.slide(stream, (src, dst), length, border, divisor, &mut summaries)
        })
    }

    fn slide(
        self,
        stream: &Stream,
        (src, dst): (View<'_>, ViewMut<'_>),
        length: usize,
        border: BorderArg,
        divisor: Divisor,
        summaries: &mut Summaries,
    ) -> Result<()> {
        let Self { run_pixels, group_rows, .. } = self;
        let line_bytes = WARPS * group_rows * dst.format().bytes() + 16;
        let shape = LaunchShape::tiles(
            src.width().div_ceil(32 * run_pixels),
            src.height().div_ceil(WARPS * group_rows),
            [32, WARPS as u32],
        )
        .with_shared_bytes(32 * run_pixels * line_bytes);
        let (length, [data, pitch, groups]) = (length as i32, summaries.arguments());
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::value(&border),
            Arg::value(&length),
            Arg::value(&divisor),
            data,
            pitch,
            groups,
        ];
        // SAFETY: these are `slide_columns`'s parameters. It reads only summaries that were written, and its
        // loader and sink keep it inside both views.
        unsafe { stream.launch(&stream.device().kernel(&self)?, shape, &args) }
    }

    fn summarise(&self) -> Summarise {
        let folding =
            Folding { fold: self.fold, sample: self.input.name(), channels: self.channels, lane: self.lane };
        Summarise { folding, run_pixels: self.run_pixels, group_rows: self.group_rows }
    }
}

impl Variant for Pass {
    fn source(&self) -> Source {
        (self.summarise().specialise(Source::new(
            "sliding/engine/columns.cu",
            include_str!("columns.cu"),
            "slide_columns",
        )))
        .define("RESULT", self.output.name())
        .define("AVERAGES", matches!(self.input, Stored::Sums(_)))
        .define("RUN_PIXELS", self.run_pixels)
        .define("BLOCK_WARPS", WARPS)
    }
}
