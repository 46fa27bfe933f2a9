//! Which kernel suits a format and a window, and how it is shaped.
//!
//! The short and the tile kernel add in the same order, so only the choice between those two may depend on
//! the fused stages.

use gpuimg_core::Format;

use crate::Window;
use crate::runs::shortest_run;

#[derive(Clone, Copy, Debug)]
pub(super) enum Plan {
    Short(Lanes),
    Tile(Walk),
    Long(Walk),
}

/// The formats of the source, the filter's input and result, and the destination.
type Formats = [Format; 4];

impl Plan {
    /// The most taps of an axis in each kernel's arguments.
    pub const SHORT_TAPS: usize = 17;
    pub const TILE_TAPS: usize = 192;
    pub const ARGUMENT_TAPS: usize = 768;

    pub fn new(formats: Formats, window: Window) -> Self {
        let side = window.width.max(window.height);
        let tile = Walk::new(formats, 8, 4);
        match Lanes::new(formats, side) {
            Some(lanes) => Self::Short(lanes),
            // Past three eighths of the tile, its halo costs more than a second pass.
            None if side <= Self::TILE_TAPS && window.width <= tile.tile_columns() * 3 / 8 + 1 => {
                Self::Tile(tile)
            }
            None => Self::Long(Walk::new(formats, 4, 4)),
        }
    }
}

/// The fewest pixels that are whole words in each of `formats`, and the size of the largest pixel.
fn run_limits(formats: &[Format]) -> (usize, usize) {
    formats.iter().fold((1, 1), |(fewest, widest), &format| {
        (fewest.max(shortest_run(format)), widest.max(format.bytes()))
    })
}

/// The shape of the short kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lanes {
    /// The outputs of one lane.
    pub run_pixels: usize,
    pub rows: usize,
    /// The blocks that must fit on a multiprocessor, which caps the registers.
    pub resident_blocks: usize,
}

impl Lanes {
    pub const WARPS: usize = 4;

    /// `None` where the rows under a window of `side` would outgrow the registers.
    fn new(formats: Formats, side: usize) -> Option<Self> {
        let (fewest, widest) = run_limits(&formats);
        let (run_pixels, rows, resident_blocks) = match (widest, formats[1].channels(), side) {
            (1, _, ..=3) => (16, 4, 6),
            (1, _, ..=5) => (8, 6, 7),
            (1, _, ..=9) => (8, 5, 6),
            (1, _, ..=Plan::SHORT_TAPS) => (8, 6, 4),
            (2, 1, ..=5) => (8, 4, 6),
            (2, 1, ..=9) => (4, 8, 6),
            (2, _, ..=Plan::SHORT_TAPS) => (8, 4, 4),
            (3 | 4, 1, ..=5) => (4, 4, 8),
            (3 | 4, 1, ..=9) => (4, 4, 6),
            (3 | 4, 1, ..=15) => (4, 8, 4),
            (3 | 4, 1, ..=Plan::SHORT_TAPS) => (4, 6, 4),
            (3, _, ..=3) => (4, 4, 8),
            (3, _, ..=5) | (4, _, ..=3) => (4, 4, 6),
            (4, _, ..=5) => (4, 4, 5),
            (3 | 4, _, ..=11) => (4, 4, 4),
            (5.., _, ..=9) if fewest <= 2 => (2, 4, 4),
            (5.., _, ..=5) => (4, 2, 3),
            _ => return None,
        };
        Some(Self { run_pixels, rows, resident_blocks })
    }

    /// The columns and rows that a block makes.
    pub fn block_outputs(self, window: Window) -> (usize, usize) {
        let halo_lanes = (window.width / 2).div_ceil(self.run_pixels);
        ((32 - 2 * halo_lanes) * self.run_pixels, Self::WARPS * self.rows)
    }
}

/// The shape of a kernel whose threads walk along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Walk {
    /// A thread makes `span` outputs along the axis for each of `group_pixels` side by side: up to 32 sums.
    pub span: usize,
    pub group_pixels: usize,
    channels: usize,
    pub warps: usize,
    pub resident_blocks: usize,
    /// What a lane hands to the sink at a time.
    pub run_pixels: usize,
    pub sink_rows: usize,
}

impl Walk {
    fn new(formats: Formats, warps: usize, resident_blocks: usize) -> Self {
        let channels = formats[1].channels();
        let (span, group_pixels) = if channels <= 2 { (16, 2 / channels) } else { (8, 1) };
        let (fewest, widest) = run_limits(&formats);
        let run_pixels = fewest.max(16 / widest.next_power_of_two());
        // The sink stages runs in shared memory of its own.
        let sink_rows = if run_pixels * widest <= 16 { span / 8 } else { 1 };
        Self { span, group_pixels, channels, warps, resident_blocks, run_pixels, sink_rows }
    }

    pub fn block(self) -> [u32; 2] {
        [32, self.warps as u32]
    }

    fn tile_columns(self) -> usize {
        32 * self.warps * self.group_pixels
    }

    /// The columns that a tile makes with `taps` across: whole spans and whole runs.
    pub fn tile_outputs(self, taps: usize) -> usize {
        let skipped = (taps / 2).next_multiple_of(self.group_pixels) - taps / 2;
        (self.tile_columns() - skipped - (taps - 1)) / 16 * 16
    }

    /// Each thread's sums, and the gaps that spread them over the banks.
    pub fn shared_bytes(self) -> usize {
        let lines = (self.group_pixels * self.channels).next_power_of_two();
        32 * self.warps * (self.span + 1) * lines * size_of::<f32>()
    }
}
