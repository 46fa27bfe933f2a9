//! The two ways to resample at any ratio, behind one front.

use gpuimg_core::kernel::{LaunchShape, Source, Table};

use super::axis::Taps;
use super::direct::Direct;
use super::lines::Lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Engine {
    Direct(Direct),
    Lines(Lines),
}

/// Channels that share their weights: all of an image's, or a frame's luma or chroma.
pub(super) struct Layer<'a> {
    /// Across and down. An output with no taps sums to zero.
    pub taps: &'a [Vec<Taps>; 2],
    pub channels: usize,
    /// Whether it is loaded in runs of half the usual length.
    pub is_chroma: bool,
}

/// The engine's own `Layer` in device code.
pub(super) type LayerArg = [u32; 8];

/// The blocks that cover an output, and the weights of one or two layers.
#[derive(Debug)]
pub(super) struct Tiling {
    pub shape: LaunchShape,
    pub layers: [LayerArg; 2],
    pub table: Table,
}

impl Engine {
    /// `source`, with the engine's headers and macros.
    pub fn add_to(self, source: Source) -> Source {
        let source = source.header("resize/taps.cuh", include_str!("taps.cuh"));
        match self {
            Self::Direct(direct) => direct.add_to(source),
            Self::Lines(lines) => lines.add_to(source),
        }
    }

    pub fn tiling(self, layers: &[Layer<'_>]) -> Tiling {
        match self {
            Self::Direct(direct) => direct.tiling(layers),
            Self::Lines(lines) => lines.tiling(layers),
        }
    }
}
