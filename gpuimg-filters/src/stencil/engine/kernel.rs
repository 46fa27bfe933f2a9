//! What a stencil kernel is compiled from.

use gpuimg_core::kernel::{LaunchShape, Source, Variant};
use gpuimg_core::pipeline::Linked;
use gpuimg_core::{Format, Sample};

use super::mask::{PIECE_QUADS, UNROLLED_TAPS};
use super::tuning::Tuning;
use crate::Window;

/// What each tap does. The rule's header says what its taps and settings mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rule {
    WeightedSum { result: Sample },
    Extreme { is_greatest: bool },
    Bilateral,
}

impl Rule {
    pub(super) fn result(self, input: Format) -> Format {
        match self {
            Self::WeightedSum { result } => {
                Format::new(result, input.channels()).expect("the channels are those of a format")
            }
            _ => input,
        }
    }
}

/// How the kernel goes through the mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Walk {
    /// `pattern` has a bit for each place of the window that has a tap.
    Unrolled {
        window: Window,
        pattern: u128,
    },
    Tiled,
}

/// One kernel. Border, size, pitch and the taps' values are its run-time arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    pub rule: Rule,
    pub input: Format,
    pub is_compensated: bool,
    pub walk: Walk,
    pub tuning: Tuning,
    pub stages: Option<Linked>,
}

impl Kernel {
    pub fn shape(&self, width: usize, height: usize) -> LaunchShape {
        let Tuning { lane_width, lane_height, warps, .. } = self.tuning;
        let columns = lane_width * (32 - 2 * self.halo_lanes());
        LaunchShape::tiles(width.div_ceil(columns), height.div_ceil(warps * lane_height), [32, warps as u32])
    }

    /// Its twin for small images, if it has one.
    pub fn spread(&self) -> Option<Self> {
        (self.walk == Walk::Tiled).then(|| Self { tuning: self.tuning.spread(), ..self.clone() })
    }

    /// The lanes at each end of a warp that only serve their neighbours.
    fn halo_lanes(&self) -> usize {
        match self.walk {
            Walk::Unrolled { window, .. } => (window.width / 2).div_ceil(self.tuning.lane_width),
            Walk::Tiled => 0,
        }
    }

    /// The rule's header, and its type in device code.
    fn rule_code(&self) -> (&'static str, String) {
        let (sample, channels, compensated) =
            (self.input.sample(), self.input.channels(), self.is_compensated);
        match self.rule {
            Rule::WeightedSum { result } => {
                (include_str!("../weighted_sum.cuh"), format!("WeightedSum<{result}, {compensated}>"))
            }
            Rule::Extreme { is_greatest } => {
                (include_str!("../extreme.cuh"), format!("Extreme<{sample}, {is_greatest}>"))
            }
            Rule::Bilateral => {
                (include_str!("../bilateral.cuh"), format!("Bilateral<{sample}, {channels}, {compensated}>"))
            }
        }
    }
}

impl Variant for Kernel {
    fn source(&self) -> Source {
        let Self { input, tuning, .. } = *self;
        let ((rule_header, rule_type), result) = (self.rule_code(), self.rule.result(input));
        let source = match self.walk {
            Walk::Unrolled { window, pattern } => {
                Source::new("stencil/engine/unrolled.cu", include_str!("unrolled.cu"), "stencil")
                    .define("MASK_WIDTH", window.width)
                    .define("MASK_HEIGHT", window.height)
                    .define("PATTERN_LOW", format_args!("{:#x}", pattern as u64))
                    .define("PATTERN_HIGH", format_args!("{:#x}", pattern >> 64))
                    .define("MOST_TAPS", UNROLLED_TAPS)
                    .define("HALO_LANES", self.halo_lanes())
            }
            Walk::Tiled => Source::new("stencil/engine/tiled.cu", include_str!("tiled.cu"), "stencil")
                .define("PIECE_QUADS", PIECE_QUADS)
                .define("LOADED_ROWS", tuning.loaded_rows),
        };
        source
            .header("stencil/engine/rule.cuh", include_str!("rule.cuh"))
            .header(
                "stencil/chosen_rule.cuh",
                format!("{rule_header}namespace gpuimg {{ using Rule = {rule_type}; }}\n"),
            )
            .header("color/fast_math.cuh", include_str!("../../color/fast_math.cuh"))
            .fused(self.stages.as_ref(), input, result)
            .define("SAMPLE", input.sample())
            .define("RESULT_SAMPLE", result.sample())
            .define("SAMPLES_PER_PIXEL", input.channels())
            .define("LANE_WIDTH", tuning.lane_width)
            .define("LANE_HEIGHT", tuning.lane_height)
            .define("STORED_ROWS", tuning.stored_rows)
            .define("BLOCK_WARPS", tuning.warps)
            .define("RESIDENT_BLOCKS", tuning.resident_blocks)
    }
}
