//! Any rank of a large window, by sorting each tile once. `kernel.cu` explains the idea.

mod pad;
mod tuning;

use gpuimg_core::kernel::{Arch, Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{BorderArg, Format, Layout, Rect, Result, Stream, View, ViewMut};

use self::pad::{Pad, Planes};
use self::tuning::Tuning;
use super::Selection;
use crate::Window;

/// A larger image is padded and filtered a piece at a time.
const MOST_SCRATCH_BYTES: usize = 256 << 20;
const WIDEST_PIECE: usize = 8192;

/// One kernel. Rank, border, size and pitch are its run-time arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Select {
    format: Format,
    window: Window,
    tuning: Tuning,
}

pub(super) struct TileSort {
    select: Select,
    rank: u32,
}

impl TileSort {
    /// The plan for a window whose tiles fit in a block.
    pub fn new(arch: Arch, format: Format, Selection { window, rank }: Selection) -> Option<Self> {
        let tuning = Tuning::new(arch, format.sample(), window)?;
        Some(Self { select: Select { format, window, tuning }, rank: rank as u32 })
    }

    /// Queues the work on two views of the plan's format and one size.
    pub fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        mut dst: ViewMut<'_>,
        border: BorderArg,
    ) -> Result<()> {
        let kernel = stream.device().kernel(&self.select)?;
        if !self.select.tuning.brackets {
            let shape = self.select.launch_shape(dst.layout());
            let args = [Arg::read(src), Arg::value(&border), Arg::write(dst), Arg::value(&self.rank)];
            // SAFETY: these are the kernel's parameters, and it stays inside both views.
            return unsafe { stream.launch(&kernel, shape, &args) };
        }

        let mut keys = Scratch::new(stream, self.scratch_bytes(src.layout()))?;
        let (width, height) = self.largest_piece(src.layout());
        for y in (0..src.height()).step_by(height) {
            for x in (0..src.width()).step_by(width) {
                let piece = Rect::new(x, y, width.min(src.width() - x), height.min(src.height() - y));
                let (planes, dst) = (self.planes(piece), dst.reborrow().region(piece)?);
                let shape = self.select.launch_shape(dst.layout());
                let [pitch, rows, first_column] =
                    [&planes.pitch, &planes.rows, &planes.first_column].map(Arg::value);
                // SAFETY: the scratch holds the largest piece's planes. These are the kernel's parameters,
                // its patches lie inside the planes, and it stays inside `dst`.
                unsafe {
                    planes.fill(stream, src, &border, &mut keys)?;
                    stream.launch(
                        &kernel,
                        shape,
                        &[
                            Arg::scratch(&mut keys),
                            pitch,
                            rows,
                            first_column,
                            Arg::write(dst),
                            Arg::value(&self.rank),
                        ],
                    )?;
                }
            }
        }
        Ok(())
    }

    pub fn scratch_bytes(&self, layout: &Layout) -> usize {
        let (width, height) = self.largest_piece(layout);
        if self.select.tuning.brackets { self.planes(Rect::new(0, 0, width, height)).bytes() } else { 0 }
    }

    pub fn sources(&self) -> Vec<Source> {
        let pad = self.select.tuning.brackets.then(|| Pad(self.select.format).source());
        pad.into_iter().chain([self.select.source()]).collect()
    }

    /// The width and height of the outputs that are made from one filling of the scratch.
    fn largest_piece(&self, layout: &Layout) -> (usize, usize) {
        let Select { format, window, tuning } = self.select;
        let width = layout.width().min(WIDEST_PIECE);
        let rows =
            MOST_SCRATCH_BYTES / (self.planes(Rect::new(0, 0, width, 1)).pitch as usize * format.bytes());
        let tiles = (rows.saturating_sub(window.height) / tuning.tile_height).max(1);
        (width, layout.height().min(tiles * tuning.tile_height))
    }

    fn planes(&self, piece: Rect) -> Planes {
        let Select { format, window, tuning } = self.select;
        let (width, height) = (
            piece.width.next_multiple_of(tuning.tile_width),
            piece.height.next_multiple_of(tuning.tile_height),
        );
        Planes::new(format, window, Rect { width, height, ..piece })
    }
}

impl Select {
    fn launch_shape(&self, outputs: &Layout) -> LaunchShape {
        let Self { format, window, tuning } = self;
        let columns = outputs.width().div_ceil(tuning.tile_width) * format.channels();
        LaunchShape::tiles(
            columns,
            outputs.height().div_ceil(tuning.tile_height),
            [32 * tuning.warps as u32, 1],
        )
        .with_shared_bytes(tuning.shared_bytes(*window))
    }
}

impl Variant for Select {
    fn source(&self) -> Source {
        let Self { format, window, tuning } = *self;
        Source::new("median/tile_sort/kernel.cu", include_str!("kernel.cu"), "select_by_sorting")
            .header("median/tile_sort/entry.cuh", include_str!("entry.cuh"))
            .header("median/tile_sort/patch.cuh", include_str!("patch.cuh"))
            .header("median/tile_sort/bracket.cuh", include_str!("bracket.cuh"))
            .header("median/tile_sort/masks.cuh", include_str!("masks.cuh"))
            .define("SAMPLE", format.sample())
            .define("SAMPLES_PER_PIXEL", format.channels())
            .define("WINDOW_WIDTH", window.width)
            .define("WINDOW_HEIGHT", window.height)
            .define("TILE_WIDTH", tuning.tile_width)
            .define("TILE_HEIGHT", tuning.tile_height)
            .define("BLOCK_WARPS", tuning.warps)
            .define("BRACKETS", u8::from(tuning.brackets))
            .define("ENTRIES_EACH", tuning.entries_each(window))
            .define("WORK_WORDS", tuning.work_words())
            .define("RESIDENT_GROUPS", tuning.resident_groups)
            .define("FIRST_DIGIT_BITS", tuning.first_digit_bits)
            .define("LATER_DIGIT_BITS", tuning.later_digit_bits)
            .define("RESIDENT_BLOCKS", tuning.resident_blocks)
    }
}
