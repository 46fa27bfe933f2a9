//! The variants of the three kernels. Taps, border, size and pitch are their run-time arguments.

use gpuimg_core::Format;
use gpuimg_core::kernel::{Source, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};

use super::tuning::{Lanes, Plan, Walk};
use crate::Window;

/// A walk's number of taps is 0 where it is an argument: only short axes are compiled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Short(Lanes, Window),
    Tile(Walk, Window),
    Long { walk: Walk, taps: usize, is_first_pass: bool, has_table: bool },
}

impl Kind {
    pub fn tile(walk: Walk, window: Window) -> Self {
        let [width, height] =
            [window.width, window.height].map(|taps| if taps <= Plan::SHORT_TAPS { taps } else { 0 });
        Self::Tile(walk, Window { width, height })
    }

    /// The pass down, and the pass across.
    pub fn long(walk: Walk, window: Window) -> [Self; 2] {
        [(window.height, true), (window.width, false)].map(|(taps, is_first_pass)| Self::Long {
            walk,
            taps: if taps < walk.span - 1 { taps } else { 0 },
            is_first_pass,
            has_table: taps > Plan::ARGUMENT_TAPS,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    kind: Kind,
    input: Format,
    result: Format,
    sharpens: bool,
    alpha_leads: bool,
    stages: Option<Linked>,
}

impl Kernel {
    pub fn new(kind: Kind, result: Format, sharpens: bool, alpha_leads: bool, fusion: &Fusion) -> Self {
        let sharpens = sharpens && !matches!(kind, Kind::Long { is_first_pass: true, .. });
        Self {
            kind,
            input: fusion.input(),
            result,
            sharpens,
            alpha_leads: sharpens && alpha_leads,
            stages: fusion.linked().cloned(),
        }
    }
}

impl Variant for Kernel {
    fn source(&self) -> Source {
        let source = match self.kind {
            Kind::Short(lanes, window) => {
                Source::new("linear/engine/short.cu", include_str!("short.cu"), "separable_short")
                    .define("MOST_TAPS", Plan::SHORT_TAPS)
                    .define("TAPS_ACROSS", window.width)
                    .define("TAPS_DOWN", window.height)
                    .define("RUN_PIXELS", lanes.run_pixels)
                    .define("LANE_ROWS", lanes.rows)
                    .define("BLOCK_WARPS", Lanes::WARPS)
                    .define("RESIDENT_BLOCKS", lanes.resident_blocks)
            }
            Kind::Tile(walk, window) => {
                walking(Source::new("linear/engine/tile.cu", include_str!("tile.cu"), "separable_tile"), walk)
                    .define("MOST_TAPS", Plan::TILE_TAPS)
                    .define("SUMS_IN_PIECES", false)
                    .define("TAPS_ACROSS", window.width)
                    .define("TAPS_DOWN", window.height)
            }
            Kind::Long { walk, taps, is_first_pass, has_table } => {
                walking(Source::new("linear/engine/long.cu", include_str!("long.cu"), "separable_long"), walk)
                    .define("MOST_TAPS", if has_table { 0 } else { Plan::ARGUMENT_TAPS })
                    .define("SUMS_IN_PIECES", true)
                    .define("TAPS_DOWN", taps)
                    .define("IS_FIRST_PASS", is_first_pass)
            }
        };
        source
            .header("linear/engine/samples.cuh", include_str!("samples.cuh"))
            .fused(self.stages.as_ref(), self.input, self.result)
            .define("SHARPENS", self.sharpens)
            .define("ALPHA_LEADS", self.alpha_leads)
    }
}

fn walking(source: Source, walk: Walk) -> Source {
    source
        .header("linear/engine/correlate.cuh", include_str!("correlate.cuh"))
        .header("linear/engine/columns.cuh", include_str!("columns.cuh"))
        .header("linear/engine/staging.cuh", include_str!("staging.cuh"))
        .define("THREAD_SPAN", walk.span)
        .define("GROUP_PIXELS", walk.group_pixels)
        .define("BLOCK_WARPS", walk.warps)
        .define("RESIDENT_BLOCKS", walk.resident_blocks)
        .define("RUN_PIXELS", walk.run_pixels)
        .define("SINK_ROWS", walk.sink_rows)
}
