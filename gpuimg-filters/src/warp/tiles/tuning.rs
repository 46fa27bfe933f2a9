//! The shape of the warp's kernel.

use gpuimg_core::Format;
use gpuimg_core::kernel::Arch;
use gpuimg_core::pipeline::Fusion;

pub(super) const WARPS: usize = 4;
/// The widest load, in bytes.
pub(super) const VECTOR_BYTES: usize = 16;
/// With the largest stage, this is what the oldest GPU gives a block.
const MOST_STRIP_BYTES: usize = 20 << 10;
pub(super) const MOST_STAGE_BYTES: usize = 40 << 10;
/// Leaves room for eight blocks on Hopper.
pub(super) const USUAL_STAGE_BYTES: usize = 24 << 10;

/// How the destination is cut up. The last bits of a coordinate depend on it, so fused stages must not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    pub width: usize,
    /// The rows that a warp samples between two stores.
    pub strip_rows: usize,
    /// The height is halved from this while a footprint takes more than [`USUAL_STAGE_BYTES`].
    pub most_height: usize,
}

impl Tile {
    pub fn new(format: Format, taps: usize) -> Self {
        let (width, strip_rows, most_height) = match texel_bytes(format) {
            1 | 2 => (64, 8, 64),
            _ if format.bytes() == 3 => (64, 4, 64),
            4 => (64, 4, 32),
            _ => (32, 4, 32),
        };
        let strip_rows = if taps == 4 { 2 } else { strip_rows };
        Self { width, strip_rows, most_height }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tuning {
    pub tile: Tile,
    /// The pixels of one thread's load.
    pub run_pixels: usize,
    pub loads_at_once: usize,
    pub resident_blocks: usize,
}

impl Tuning {
    pub fn new(format: Format, taps: usize, fusion: &Fusion) -> Self {
        let stored_bytes = fusion.outer_formats().0.bytes();
        // A run is whole words of the source, and whole vectors of texels.
        let run_pixels = (VECTOR_BYTES / texel_bytes(format)).max(4 >> stored_bytes.trailing_zeros().min(2));
        let loads_at_once = (4 * VECTOR_BYTES / (run_pixels * stored_bytes)).clamp(1, 4);
        let resident_blocks =
            if fusion.linked().is_some() || taps == 4 || texel_bytes(format) > 4 { 4 } else { 8 };
        Self { tile: Tile::new(format, taps), run_pixels, loads_at_once, resident_blocks }
    }

    pub fn has_room_for(&self, fusion: &Fusion) -> bool {
        WARPS * self.tile.strip_rows * self.tile.width * fusion.outer_formats().1.bytes() <= MOST_STRIP_BYTES
    }
}

/// How many tiles ahead a block prefetches, where each takes `tile_bytes` of the source. That is for about the block
/// that will take its place, unless the L2 cache would not keep so much.
pub(super) fn tiles_ahead(arch: Arch, tile_bytes: f64) -> f64 {
    let (resident, cached_bytes): (f64, f64) =
        if arch >= Arch::HOPPER { (1050.0, 4.6e6) } else { (300.0, 3e5) };
    resident.min(cached_bytes / tile_bytes)
}

/// `Texel::BYTES` in device code.
pub(super) fn texel_bytes(format: Format) -> usize {
    format.bytes().next_power_of_two()
}
