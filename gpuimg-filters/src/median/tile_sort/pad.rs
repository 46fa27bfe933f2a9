//! The padded planes of keys that a bracketing kernel reads.

use gpuimg_core::kernel::{Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{BorderArg, Format, Rect, Result, Stream, View};

use crate::Window;

const WARPS: usize = 4;
const WARP_ROWS: usize = 2;

/// The kernel that makes the planes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pad(pub Format);

/// Where the planes for one rectangle of outputs come from, and how they lie in scratch.
pub(super) struct Planes {
    format: Format,
    left: i32,
    top: i32,
    reach: i32,
    /// The column, in a plane, where the first window starts.
    pub first_column: i32,
    /// In keys.
    pub pitch: i32,
    pub rows: i32,
}

impl Pad {
    /// A lane's pixels, which give 16 bytes of each plane.
    fn run_pixels(self) -> usize {
        16 / self.0.sample().bytes()
    }
}

impl Variant for Pad {
    fn source(&self) -> Source {
        Source::new("median/tile_sort/pad.cu", include_str!("pad.cu"), "pad")
            .define("SAMPLE", self.0.sample())
            .define("SAMPLES_PER_PIXEL", self.0.channels())
            .define("RUN_PIXELS", self.run_pixels())
            .define("BLOCK_WARPS", WARPS)
            .define("WARP_ROWS", WARP_ROWS)
    }
}

impl Planes {
    /// For `outputs`, a rectangle of whole tiles whose left edge is at a multiple of 16.
    pub fn new(format: Format, window: Window, outputs: Rect) -> Self {
        let (run, reach) = (Pad(format).run_pixels(), window.width / 2);
        let margin = reach.next_multiple_of(run);
        Self {
            format,
            left: outputs.x as i32 - margin as i32,
            top: outputs.y as i32 - (window.height / 2) as i32,
            reach: reach as i32,
            first_column: (margin - reach) as i32,
            // A patch's rows are read in whole warps, so up to 31 keys past their end.
            pitch: (margin + outputs.width + reach + 31).next_multiple_of(32) as i32,
            rows: (outputs.height + window.height - 1) as i32,
        }
    }

    pub fn bytes(&self) -> usize {
        self.pitch as usize * self.rows as usize * self.format.bytes()
    }

    /// Queues the kernel that fills `keys`.
    ///
    /// # Safety
    /// `keys` has at least [`Planes::bytes`], and `src` has the planes' format.
    pub unsafe fn fill(
        &self,
        stream: &Stream,
        src: View<'_>,
        border: &BorderArg,
        keys: &mut Scratch,
    ) -> Result<()> {
        let pad = Pad(self.format);
        let (columns, rows) = (
            (self.pitch as usize).div_ceil(32 * pad.run_pixels()),
            (self.rows as usize).div_ceil(WARPS * WARP_ROWS),
        );
        let [left, top, reach, pitch, plane_rows] =
            [&self.left, &self.top, &self.reach, &self.pitch, &self.rows].map(Arg::value);
        let args =
            [Arg::read(src), Arg::value(border), left, top, reach, Arg::scratch(keys), pitch, plane_rows];
        // SAFETY: these are `pad`'s parameters. The prelude keeps it inside `src`, and it writes only the planes.
        unsafe {
            stream.launch(
                &stream.device().kernel(&pad)?,
                LaunchShape::tiles(columns, rows, [32, WARPS as u32]),
                &args,
            )
        }
    }
}
