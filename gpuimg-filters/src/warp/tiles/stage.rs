//! The stage: the shared memory that holds a tile's footprint in the source.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::{Spec, View};

use super::banks::best_pitch;
use super::tuning::{MOST_STAGE_BYTES, Tile, USUAL_STAGE_BYTES, VECTOR_BYTES, WARPS, texel_bytes};
use crate::MULTIPROCESSORS;
use crate::warp::transform::Transform;

const THREADS: usize = 32 * WARPS;
/// A coordinate in the stage has 8 whole bits.
const LONGEST_SIDE: usize = 256;
/// Around a tile's positions, for rounding.
const MARGIN: f64 = 0.25;
/// Threads that read tap by tap wait for each load, and so get few pixels.
const UNSTAGED_HEIGHT: usize = 2 * WARPS;
/// With fewer, lower tiles end sooner, since more of a large GPU shares the work.
const FEWEST_TILES: usize = 2 * MULTIPROCESSORS;
/// Beyond any image, and small enough to add to a coordinate.
const FARTHEST_AHEAD: f64 = (1 << 28) as f64;
/// A perspective's footprints are measured at this many places along each side.
const PROBES: usize = 7;

/// `Stage` in device code.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stage {
    columns: u32,
    rows: u32,
    pitch: u32,
    runs: u32,
    inverse_runs: u32,
    round_rows: u32,
    lead: u32,
    moves_vectors: u32,
    ahead: [i32; 3],
}

/// The size of the tiles, and the largest footprint that fits, which may be none.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    pub tile_width: usize,
    pub tile_height: usize,
    columns: usize,
    rows: usize,
    pitch: usize,
    /// How far the source moves for one column, and for one row, of the destination's middle.
    slopes: [[f64; 2]; 2],
}

impl Room {
    /// For the tallest tiles that are many and whose footprints leave room for several blocks, or else the lowest.
    pub fn new(to_source: &Transform, taps: usize, output: Spec) -> Self {
        let (tile, texel) = (Tile::new(output.format(), taps), texel_bytes(output.format()));
        let [x, y] = [output.width(), output.height()].map(|side| (side / 2) as f64);
        let [middle, right, below] = [(x, y), (x + 1.0, y), (x, y + 1.0)].map(|(x, y)| to_source.apply(x, y));
        let slopes = [right, below].map(|next| [next[0] - middle[0], next[1] - middle[1]]);
        let mut empty = Self {
            tile_width: tile.width,
            tile_height: tile.most_height,
            columns: 0,
            rows: 0,
            pitch: 0,
            slopes,
        };
        loop {
            let footprints = empty.footprints(to_source, taps, output);
            let widen = |room: Self, &[columns, rows]: &[usize; 2]| {
                room.holding(room.columns.max(columns), room.rows.max(rows), texel).unwrap_or(room)
            };
            let room = footprints.iter().fold(empty, widen);
            // A few giants near a horizon should not cost all the others their height.
            let left_out =
                footprints.iter().filter(|&&[columns, rows]| columns > room.columns || rows > room.rows);
            let tiles = output.width().div_ceil(room.tile_width) * output.height().div_ceil(room.tile_height);
            let suits = 4 * left_out.count() <= footprints.len()
                && room.bytes() <= USUAL_STAGE_BYTES
                && tiles >= FEWEST_TILES;
            if suits || room.tile_height == WARPS * tile.strip_rows.max(4) {
                return match MOST_STAGE_BYTES.checked_div(room.rows) {
                    Some(most) => {
                        Self { pitch: best_pitch(room.pitch..=most, slopes[0], taps, texel), ..room }
                    }
                    None => Self { tile_height: UNSTAGED_HEIGHT, ..room },
                };
            }
            empty.tile_height /= 2;
        }
    }

    /// `Projection::extents` in device code.
    pub fn extents(&self, to_source: &Transform) -> [f64; 4] {
        let ([x, y], [left, top, right, bottom]) = (to_source.apply(0.0, 0.0), self.bounds(to_source, 0, 0));
        if to_source.is_perspective {
            [-MARGIN, -MARGIN, MARGIN, MARGIN]
        } else {
            [left - x, top - y, right - x, bottom - y]
        }
    }

    pub fn bytes(&self) -> usize {
        self.rows * self.pitch
    }

    /// About how many pixels of the source one tile shows.
    pub fn source_pixels(&self) -> f64 {
        let [[a, b], [c, d]] = self.slopes;
        (a * d - b * c).abs() * (self.tile_width * self.tile_height) as f64
    }

    /// The kernel's argument, where each thread loads `run_pixels` of `src` and prefetches `ahead` rows of tiles below.
    pub fn stage(&self, src: View<'_>, run_pixels: usize, ahead: f64) -> Stage {
        let runs = (self.columns + run_pixels - 1).div_ceil(run_pixels).max(1) as u32;
        let (ahead_rows, [right, down]) = (ahead * self.tile_height as f64, self.slopes[1]);
        let pixel_bytes = src.format().bytes();
        let run_start = |lead: usize| (src.address() as usize).wrapping_sub(lead * pixel_bytes);
        let lead = (0..run_pixels).max_by_key(|&lead| run_start(lead).trailing_zeros()).unwrap_or(0);
        Stage {
            columns: self.columns as u32,
            rows: self.rows as u32,
            pitch: self.pitch as u32,
            runs,
            inverse_runs: (1u32 << 16).div_ceil(runs),
            round_rows: THREADS as u32 / runs,
            lead: lead as u32,
            moves_vectors: (run_start(lead) | src.layout().pitch() | self.pitch)
                .is_multiple_of(VECTOR_BYTES)
                .into(),
            ahead: [1.0, right, down]
                .map(|slope| (slope * ahead_rows).clamp(-FARTHEST_AHEAD, FARTHEST_AHEAD) as i32),
        }
    }

    fn holding(self, columns: usize, rows: usize, texel: usize) -> Option<Self> {
        // A footprint is widened to whole runs, which are one vector or four pixels long.
        let longest_run = (VECTOR_BYTES / texel).max(4);
        let pitch = (columns + longest_run - 1).next_multiple_of(longest_run) * texel;
        let room = Self { columns, rows, pitch, ..self };
        let is_short = (pitch / texel).max(rows) <= LONGEST_SIDE && pitch <= THREADS * VECTOR_BYTES;
        (is_short && room.bytes() <= MOST_STAGE_BYTES).then_some(room)
    }

    /// The left, top, right and bottom of the positions of the tile at (x, y), with their margin.
    fn bounds(&self, to_source: &Transform, x: usize, y: usize) -> [f64; 4] {
        let (right, bottom) = (x + self.tile_width - 1, y + self.tile_height - 1);
        let corners = [(x, y), (right, y), (x, bottom), (right, bottom)]
            .map(|(x, y)| to_source.apply(x as f64, y as f64));
        let least =
            |axis: usize| corners.iter().map(|corner| corner[axis]).fold(f64::INFINITY, f64::min) - MARGIN;
        let most = |axis: usize| {
            corners.iter().map(|corner| corner[axis]).fold(f64::NEG_INFINITY, f64::max) + MARGIN
        };
        [least(0), least(1), most(0), most(1)]
    }

    /// The columns and rows that tiles across `output` may read, the smallest first.
    fn footprints(&self, to_source: &Transform, taps: usize, output: Spec) -> Vec<[usize; 2]> {
        let probes = if to_source.is_perspective { PROBES } else { 1 };
        let footprint = |probe: usize| {
            let start =
                |side: usize, step: usize, index: usize| (side - 1) * index / (PROBES - 1) / step * step;
            let x = start(output.width(), self.tile_width, probe % probes);
            let [left, top, right, bottom] =
                self.bounds(to_source, x, start(output.height(), self.tile_height, probe / probes));
            // A span can start anywhere in a pixel.
            [right - left, bottom - top]
                .map(|span| (span + 0.001).min(LONGEST_SIDE as f64) as usize + 1 + taps)
        };
        let mut footprints = Vec::from_iter((0..probes * probes).map(footprint));
        footprints.sort_by_key(|[columns, rows]| columns * rows);
        footprints
    }
}
