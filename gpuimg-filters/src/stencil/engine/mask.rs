//! A stencil's taps, and the forms in which the kernels take them.

use std::ops::Range;

use crate::Window;

/// The most taps, present or not, that `unrolled.cu` takes.
pub(super) const UNROLLED_TAPS: usize = 9 * 9;
/// The most strips, of four columns each, in one piece.
pub(super) const PIECE_QUADS: usize = 8;

/// A window in which each place has a tap or none. Its anchor is at half its width and height, rounded down.
pub(crate) struct Mask {
    pub(super) window: Window,
    /// Row by row, with NaN where there is none.
    taps: Vec<f32>,
}

/// The table that `tiled.cu` describes.
pub(super) struct Pieces {
    pub table: Vec<[u32; 4]>,
    pub count: u32,
    /// The most rows in a piece, and at least 1.
    pub tallest: usize,
}

impl Mask {
    /// The mask whose tap in column `x` of row `y` is `tap(x, y)`.
    pub fn from_fn(window: Window, tap: impl Fn(usize, usize) -> Option<f32>) -> Self {
        let places = (0..window.height).flat_map(|y| (0..window.width).map(move |x| (x, y)));
        Self { window, taps: places.map(|(x, y)| tap(x, y).unwrap_or(f32::NAN)).collect() }
    }

    pub(super) fn count(&self) -> usize {
        self.taps.iter().filter(|tap| !tap.is_nan()).count()
    }

    /// A bit for each place that has a tap, and the taps. Each pattern is a kernel of its own, so only those
    /// that look the same after a half turn get one: full windows, crosses, discs and the like.
    pub(super) fn unrolled(&self) -> Option<(u128, [f32; UNROLLED_TAPS])> {
        let mut taps = [0.0; UNROLLED_TAPS];
        taps.get_mut(..self.taps.len())?.copy_from_slice(&self.taps);
        let present = || self.taps.iter().map(|tap| !tap.is_nan());
        let pattern = present().rev().fold(0, |bits, has_tap| bits << 1 | u128::from(has_tap));
        present().eq(present().rev()).then_some((pattern, taps))
    }

    /// Cuts it into pieces of at most `most_rows` rows, leaving out what has no taps.
    pub(super) fn pieces(&self, most_rows: usize) -> Pieces {
        let Window { width, height } = self.window;
        let band_rows = height.div_ceil(height.div_ceil(most_rows));
        // Strips start a multiple of four columns from the anchor.
        let quads = -((width / 2).div_ceil(4) as isize)..(width - width / 2).div_ceil(4) as isize;
        let mut pieces = Pieces { table: Vec::new(), count: 0, tallest: 1 };
        for top in (0..height).step_by(band_rows) {
            let band = top..height.min(top + band_rows);
            let strips =
                quads.clone().filter_map(|quad| Some((quad, self.rows_with_taps(quad, band.clone())?)));
            let mut strips = &strips.collect::<Vec<_>>()[..];
            while let Some(&(first_quad, _)) = strips.first() {
                let count = strips.partition_point(|&(quad, _)| quad - first_quad < PIECE_QUADS as isize);
                self.push_piece(&strips[..count], &mut pieces);
                strips = &strips[count..];
            }
        }
        pieces.table.push([0; 4]);
        pieces
    }

    fn push_piece(&self, strips: &[(isize, Range<usize>)], pieces: &mut Pieces) {
        let (first_quad, first_rows) = strips[0].clone();
        let rows =
            strips.iter().fold(first_rows, |all, (_, rows)| all.start.min(rows.start)..all.end.max(rows.end));
        let top = rows.start as isize - (self.window.height / 2) as isize;
        pieces.table.push([(4 * first_quad) as u32, top as u32, rows.len() as u32, strips.len() as u32]);
        for (quad, own_rows) in strips {
            let top = own_rows.start - rows.start;
            pieces.table.push([(quad - first_quad) as u32, top as u32, own_rows.len() as u32, 0]);
            pieces.table.extend(own_rows.clone().map(|y| self.quad(*quad, y).map(f32::to_bits)));
        }
        pieces.count += 1;
        pieces.tallest = pieces.tallest.max(rows.len());
    }

    /// From the first to the last row of `band` that has a tap in `quad`.
    fn rows_with_taps(&self, quad: isize, band: Range<usize>) -> Option<Range<usize>> {
        let mut rows = band.filter(|&y| self.quad(quad, y).iter().any(|tap| !tap.is_nan()));
        let first = rows.next()?;
        Some(first..rows.next_back().unwrap_or(first) + 1)
    }

    /// The four taps of row `y` from `4 * quad` columns right of the anchor.
    fn quad(&self, quad: isize, y: usize) -> [f32; 4] {
        let width = self.window.width;
        let row = &self.taps[y * width..][..width];
        [0, 1, 2, 3].map(|i| {
            let x = (width / 2).checked_add_signed(4 * quad + i);
            x.and_then(|x| row.get(x)).copied().unwrap_or(f32::NAN)
        })
    }
}
