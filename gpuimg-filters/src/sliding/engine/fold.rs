//! The operation that a window folds its samples with. `cells.cuh` is its device side.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::Source;
use gpuimg_core::{Format, Sample};

use crate::Window;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::sliding) enum Fold {
    /// The sum, which is divided by the window's area at the end.
    Sum,
    Least,
    Greatest,
}

/// The type of a running result. Two of 16 bits share a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    U16,
    U32,
    U64,
    F32,
}

impl Fold {
    /// The narrowest lane that holds the result for `count` samples, with room to round a sum.
    pub(super) fn lane(self, sample: Sample, count: usize) -> Lane {
        match (self, sample) {
            (Self::Sum, Sample::F16 | Sample::F32) => Lane::F32,
            (Self::Sum, _) => match (count as u64) << (8 * sample.bytes()) {
                ..0x1_0000 => Lane::U16,
                0x1_0000..=0x8000_0000 => Lane::U32,
                _ => Lane::U64,
            },
            (_, Sample::F32) => Lane::U32,
            _ => Lane::U16,
        }
    }
}

/// How a kernel folds the columns of its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Folding {
    pub fold: Fold,
    /// The input's type in device code.
    pub sample: &'static str,
    pub channels: usize,
    pub lane: Lane,
}

impl Folding {
    pub fn of_samples(fold: Fold, format: Format, lane: Lane) -> Self {
        Self { fold, sample: format.sample().name(), channels: format.channels(), lane }
    }

    /// `source` with the headers and the names that every kernel here shares.
    pub fn specialise(self, source: Source) -> Source {
        source
            .header("sliding/engine/across.cuh", include_str!("across.cuh"))
            .header("sliding/engine/cells.cuh", include_str!("cells.cuh"))
            .header("sliding/engine/slide.cuh", include_str!("slide.cuh"))
            .header("sliding/engine/store_tile.cuh", include_str!("store_tile.cuh"))
            .define("FOLD", format!("{:?}", self.fold).to_uppercase())
            .define("SAMPLE", self.sample)
            .define("SAMPLES_PER_PIXEL", self.channels)
            .define("COLUMN_LANE", self.lane.name())
    }
}

impl Lane {
    /// In device code.
    pub fn name(self) -> &'static str {
        match self {
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::F32 => "f32",
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
            Self::U64 => 8,
        }
    }
}

/// `gpuimg::Divisor` in device code.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Divisor {
    wide_factor: u64,
    factor: u32,
    byte_factor: u32,
    half: u32,
    shift: u32,
    high: f32,
    low: f32,
}

impl Divisor {
    /// Each factor is the area's reciprocal, rounded up to enough bits that no sum in its [`Lane`] shows the error.
    pub fn new(window: Window) -> Self {
        let area = window.width * window.height;
        let shift = (area - 1).max(1).ilog2();
        let reciprocal = |bits: u32| (1_u128 << bits).div_ceil(area as u128);
        // The float reciprocal is in two parts, so that a flat image stays flat. Both are positive, for infinities.
        let high = (1.0 / area as f32).next_down().next_down();
        let divisor = Self {
            wide_factor: reciprocal(64 + shift) as u64,
            factor: reciprocal(32 + shift) as u32,
            byte_factor: reciprocal(24) as u32,
            half: area as u32 / 2,
            shift,
            high,
            low: (1.0 / area as f64 - f64::from(high)) as f32,
        };
        match area {
            // No word holds this factor, but one less does as well for the next sum up.
            1 => Self { factor: u32::MAX, byte_factor: (1 << 24) - 1, half: 1, ..divisor },
            _ => divisor,
        }
    }
}
