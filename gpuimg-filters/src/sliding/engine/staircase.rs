//! Extremes under a union of centred rectangles, such as a cross or an ellipse. `staircase.cu` explains the idea.

use gpuimg_core::kernel::{Arg, LaunchShape, Source, Table, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};
use gpuimg_core::{BorderArg, Format, Image, Layout, Result, Spec, Stream, View, ViewMut};

use super::fold::{Fold, Folding};
use crate::Window;

/// With runs of four pixels, this is the widest window that leaves a block about half its columns as outputs.
pub(in crate::sliding) const WIDEST_STAIRS: usize = 1023;
const MOST_WARPS: usize = 16;
/// The lanes of a warp that no other warp repeats.
const WARP_LANES: usize = 30;
const PAD_WARPS: usize = 4;
const PAD_ROWS: usize = 4;
/// What the sink may use of the shared memory that a kernel can declare.
const SINK_BYTES: usize = 32 << 10;

/// The steps from each of some rectangles to the next.
#[derive(Clone, Debug)]
pub(in crate::sliding) struct Stairs {
    /// The least rectangle that holds the others.
    window: Window,
    table: Table,
    count: i32,
}

impl Stairs {
    /// Whether there are rectangles, each narrower than the last, and only the first of an even width. They must
    /// also grow taller, with only the last of an even height.
    pub fn can_be(rectangles: &[Window]) -> bool {
        let narrows = |pair: &[Window]| pair[1].width < pair[0].width && pair[1].width % 2 == 1;
        !rectangles.is_empty() && rectangles.windows(2).all(narrows)
    }

    /// The stairs for images of `input`'s size.
    pub(super) fn new(rectangles: &[Window], input: Spec) -> Self {
        // Whatever the border, an extreme finds nothing new further away than the image is long.
        let rectangles = &Vec::from_iter(rectangles.iter().map(|rectangle| Window {
            width: rectangle.width.min(2 * input.width() + 1),
            height: rectangle.height.min(2 * input.height() + 1),
        }));
        let stairs = Vec::from_iter(rectangles.iter().enumerate().map(|(i, rectangle)| {
            let last_height = i.checked_sub(1).map_or(1, |last| rectangles[last].height);
            let next_width = rectangles.get(i + 1).map_or(1, |next| next.width);
            [rectangle.height - last_height, rectangle.width - next_width].map(|gain| gain as u16)
        }));
        Self { window: bounds(rectangles), table: Table::new(&stairs), count: stairs.len() as i32 }
    }
}

/// The least rectangle that holds those of some stairs.
pub(super) fn bounds(rectangles: &[Window]) -> Window {
    Window { width: rectangles[0].width, height: rectangles[rectangles.len() - 1].height }
}

/// The kernel that folds. The stairs are a run-time argument, as are border, size and pitch.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Staircase {
    fold: Fold,
    format: Format,
    /// The columns and rows of one lane's outputs.
    run_pixels: usize,
    rows: usize,
    stages: Option<Linked>,
}

/// The kernel before it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pad(Staircase);

impl Staircase {
    pub fn new(fold: Fold, fusion: &Fusion) -> Self {
        let format = fusion.input();
        let run_pixels = (16 / format.bytes().next_power_of_two()).max(4);
        let line_bytes = run_pixels * format.channels() * fold.lane(format.sample(), 1).bytes();
        let rows = if line_bytes <= 32 { 4 } else { 2 };
        Self { fold, format, run_pixels, rows, stages: fusion.linked().cloned() }
    }

    /// Whether the loader and the sink have room for the pixels of the two views.
    pub fn holds_stages(&self, fusion: &Fusion) -> bool {
        let (src, dst) = fusion.outer_formats();
        MOST_WARPS * 32 * self.run_pixels * src.bytes().max(dst.bytes()) <= SINK_BYTES
    }

    pub fn sources(&self) -> Vec<Source> {
        vec![Pad(self.clone()).source(), self.source()]
    }

    fn specialise(&self, fold: Fold, source: Source) -> Source {
        let Self { format, run_pixels, ref stages, .. } = *self;
        Folding::of_samples(fold, format, fold.lane(format.sample(), 1))
            .specialise(source)
            .fused(stages.as_ref(), format, format)
            .define("RUN_PIXELS", run_pixels)
    }

    /// Queues the work on two views of one size, in the outer formats of the fusion that it was made for.
    pub fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        stairs: &Stairs,
        border: BorderArg,
        fusion: &Fusion,
    ) -> Result<()> {
        let (device, &Self { format, run_pixels, rows, .. }) = (stream.device(), self);
        let (reach, top) = (stairs.window.width / 2, stairs.window.height / 2);
        let margin = reach.next_multiple_of(run_pixels);
        let width = run_pixels + 2 * margin + src.width().next_multiple_of(run_pixels);
        let height = src.height().next_multiple_of(rows) + stairs.window.height - 1;
        // SAFETY: `pad` writes every pixel.
        let mut keys = unsafe { Image::unwritten(stream, Layout::tight(format, width, height)?) }?;

        let shape = LaunchShape::tiles(
            width.div_ceil(32 * run_pixels),
            height.div_ceil(PAD_WARPS * PAD_ROWS),
            [32, PAD_WARPS as u32],
        );
        let place = [-((run_pixels + margin) as i32), -(top as i32), reach as i32];
        let [left, above, reach] = place.each_ref().map(Arg::value);
        let args = [
            Arg::read(src),
            Arg::write(keys.view_mut()),
            Arg::value(&border),
            left,
            above,
            reach,
            fusion.argument(),
        ];
        // SAFETY: these are `pad`'s parameters. The prelude keeps it inside `src`, and `keys` has aligned rows of
        // whole runs.
        unsafe { stream.launch(&device.kernel(&Pad(self.clone()))?, shape, &args) }?;

        let (warps, columns) = block_shape(src.width(), run_pixels, margin);
        let shape = LaunchShape::tiles(
            src.width().div_ceil(columns),
            src.height().div_ceil(rows),
            [32, warps as u32],
        );
        let (table, sizes) =
            (stream.table(&stairs.table)?, [stairs.count, top as i32, margin as i32, columns as i32]);
        let [count, top, margin, columns] = sizes.each_ref().map(Arg::value);
        let args = [
            Arg::read(keys.view()),
            Arg::write(dst),
            Arg::read_buffer(&table),
            count,
            top,
            margin,
            columns,
            fusion.argument(),
        ];
        // SAFETY: these are `staircase`'s parameters. `keys` has every row that the stairs reach, and the prelude
        // keeps it inside `dst`.
        unsafe { stream.launch(&device.kernel(self)?, shape, &args) }
    }
}

/// The warps of a block and its columns of outputs, such that a row of `width` takes the fewest warps in all.
/// Small blocks wait less for each other, so they win unless large ones save a tenth.
fn block_shape(width: usize, run_pixels: usize, margin: usize) -> (usize, usize) {
    let shapes =
        (1..=MOST_WARPS).map(|warps| (warps, (warps * WARP_LANES * run_pixels).saturating_sub(2 * margin)));
    let cost =
        |&(warps, columns): &(usize, usize)| warps * width.div_ceil(columns) * (10 * MOST_WARPS + warps);
    shapes.filter(|&(_, columns)| columns > 0).min_by_key(cost).expect("the widest block has outputs")
}

impl Variant for Pad {
    fn source(&self) -> Source {
        // Both extremes have the same keys.
        (self.0.specialise(Fold::Least, Source::new("sliding/engine/pad.cu", include_str!("pad.cu"), "pad")))
            .define("BLOCK_WARPS", PAD_WARPS)
            .define("LANE_ROWS", PAD_ROWS)
    }
}

impl Variant for Staircase {
    fn source(&self) -> Source {
        self.specialise(
            self.fold,
            Source::new("sliding/engine/staircase.cu", include_str!("staircase.cu"), "staircase"),
        )
        .define("MOST_WARPS", MOST_WARPS)
        .define("LANE_ROWS", self.rows)
    }
}
