//! Which algorithm serves a call.

use gpuimg_core::kernel::{Arch, Source, Variant};
use gpuimg_core::pipeline::Fusion;
use gpuimg_core::{BorderArg, Layout, Result, Stream, View, ViewMut};

use super::network::Network;
use super::tile_sort::TileSort;
use super::wavelet::Wavelet;
use super::{Algorithm, Selection};

pub(super) enum Plan {
    Network(Network),
    TileSort(TileSort),
    Wavelet(Wavelet),
}

impl Plan {
    /// The first algorithm that takes the window: each is faster than the next wherever it does.
    pub fn choose(arch: Arch, fusion: &Fusion, selection: Selection, algorithm: Algorithm) -> Self {
        let format = fusion.input();
        let fastest = match algorithm {
            Algorithm::Auto => Network::new(arch, fusion, selection)
                .map(Self::Network)
                .or_else(|| TileSort::new(arch, format, selection).map(Self::TileSort)),
            Algorithm::Wavelet => None,
        };
        fastest.unwrap_or_else(|| Self::Wavelet(Wavelet::new(arch, format, selection)))
    }

    /// Whether it runs the fusion's stages. The others read each pixel many times, or a channel at a time.
    pub fn fuses(&self) -> bool {
        matches!(self, Self::Network(_))
    }

    /// Queues the work on two views of one size, in the fusion's outer formats, which do not overlap.
    pub fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        border: BorderArg,
        fusion: &Fusion,
    ) -> Result<()> {
        match self {
            Self::Network(network) => network.launch(stream, src, dst, border, fusion),
            Self::TileSort(tile_sort) => tile_sort.launch(stream, src, dst, border),
            Self::Wavelet(wavelet) => wavelet.launch(stream, src, dst, border),
        }
    }

    pub fn scratch_bytes(&self, layout: &Layout) -> usize {
        match self {
            Self::Network(_) => 0,
            Self::TileSort(tile_sort) => tile_sort.scratch_bytes(layout),
            Self::Wavelet(wavelet) => wavelet.scratch_bytes(layout),
        }
    }

    pub fn sources(&self) -> Vec<Source> {
        match self {
            Self::Network(network) => vec![network.source()],
            Self::TileSort(tile_sort) => tile_sort.sources(),
            Self::Wavelet(wavelet) => wavelet.sources(),
        }
    }
}
