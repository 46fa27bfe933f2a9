//! Small rectangles and unions of them, in registers. `small.cu` explains the idea.

use gpuimg_core::kernel::{Arg, LaunchShape, Source, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};
use gpuimg_core::{BorderArg, Format, Result, Stream, View, ViewMut};

use super::fold::{Divisor, Fold, Folding};
use super::staircase::bounds;
use crate::Window;
use crate::runs::{SINK_RUNS, shortest_run};

const WARPS: usize = 4;
const LONGEST_SIDE: usize = 15;
/// Each is at least two columns narrower than the last, but for the second.
const MOST_RECTANGLES: usize = LONGEST_SIDE / 2 + 1;
/// The source's pixels that a lane can hold beside its results.
const MOST_LOADED_BYTES: usize = 640;
/// What a kernel may declare, on every GPU.
const STATIC_SHARED_BYTES: usize = 48 << 10;

/// One kernel. Border, size and pitch are its run-time arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Small {
    fold: Fold,
    format: Format,
    /// The least rectangle that holds the others.
    window: Window,
    /// The sides of each, and then zeros.
    rectangles: [[u8; 2]; MOST_RECTANGLES],
    tuning: Tuning,
    stages: Option<Linked>,
}

/// No choice here changes a result: the order of a sum depends only on whether a position is even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Tuning {
    /// The columns and rows of one lane's outputs. Both are even.
    run_pixels: usize,
    rows: usize,
}

impl Tuning {
    fn new(window: Window, fusion: &Fusion) -> Self {
        let (src, dst) = fusion.outer_formats();
        let formats = [src, fusion.input(), dst];
        let widest = formats.iter().map(|format| format.bytes()).fold(1, usize::max);
        let shortest = formats.into_iter().map(shortest_run).fold((window.width / 2).max(2), usize::max);
        let run_pixels = (16 / widest.next_power_of_two()).max(shortest.next_power_of_two());
        let rows = if run_pixels * widest > 16 { 2 } else { 4 };
        Self { run_pixels, rows }
    }
}

impl Small {
    /// The kernel for a window small enough to have one.
    pub fn new(fold: Fold, rectangles: &[Window], fusion: &Fusion) -> Option<Self> {
        let (format, window) = (fusion.input(), bounds(rectangles));
        // Long runs of wide pixels outgrow the registers. A union has more to gain than a rectangle.
        let longest_side = match (rectangles.len(), format.bytes()) {
            (1, ..=3) => 13,
            (1, 16..) => 5,
            (2.., ..=4) => LONGEST_SIDE,
            _ => 9,
        };
        let sides =
            |i| rectangles.get(i).map_or([0; 2], |each: &Window| [each.width as u8, each.height as u8]);
        (window.width.max(window.height) <= longest_side).then(|| Self {
            fold,
            format,
            window,
            rectangles: std::array::from_fn(sides),
            tuning: Tuning::new(window, fusion),
            stages: fusion.linked().cloned(),
        })
    }

    /// Whether the loader and the sink have room for the pixels of the two views.
    pub fn holds_stages(&self, fusion: &Fusion) -> bool {
        let (Tuning { run_pixels, rows }, (src, dst)) = (self.tuning, fusion.outer_formats());
        let loaded_bytes = (rows + self.window.height - 1) * run_pixels * src.bytes();
        let stored_bytes = SINK_RUNS * rows * run_pixels * dst.bytes();
        loaded_bytes <= MOST_LOADED_BYTES && WARPS * (loaded_bytes + stored_bytes) <= STATIC_SHARED_BYTES
    }

    /// Queues the kernel on two views of one size, in the outer formats of the fusion that it was made for.
    pub fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        border: BorderArg,
        fusion: &Fusion,
    ) -> Result<()> {
        let Tuning { run_pixels, rows } = self.tuning;
        let lanes = if self.window.width > 1 { 30 } else { 32 };
        let shape = LaunchShape::tiles(
            src.width().div_ceil(lanes * run_pixels),
            src.height().div_ceil(WARPS * rows),
            [32, WARPS as u32],
        );
        let divisor = Divisor::new(self.window);
        let args =
            [Arg::read(src), Arg::write(dst), Arg::value(&border), Arg::value(&divisor), fusion.argument()];
        // SAFETY: these are `small_rectangle`'s parameters, and the prelude keeps it inside both views.
        unsafe { stream.launch(&stream.device().kernel(self)?, shape, &args) }
    }
}

impl Variant for Small {
    fn source(&self) -> Source {
        let Self { fold, format, window, rectangles, tuning, ref stages } = *self;
        let source = Source::new("sliding/engine/small.cu", include_str!("small.cu"), "small_rectangle");
        let lane = fold.lane(format.sample(), window.width * window.height);
        let sides = rectangles.as_flattened().iter().filter(|&&side| side > 0).map(u8::to_string);
        Folding::of_samples(fold, format, lane)
            .specialise(source)
            .fused(stages.as_ref(), format, format)
            .define("RECTANGLES", Vec::from_iter(sides).join(","))
            .define("WINDOW_WIDTH", window.width)
            .define("WINDOW_HEIGHT", window.height)
            .define("RUN_PIXELS", tuning.run_pixels)
            .define("LANE_ROWS", tuning.rows)
            .define("BLOCK_WARPS", WARPS)
    }
}
