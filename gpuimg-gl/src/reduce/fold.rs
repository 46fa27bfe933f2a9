//! Turns the GPU's partial results into a value for each tile.

use bytemuck::pod_read_unaligned;

use super::Reduction;
use super::tiles::Tiling;

/// The result of a reduction: red, green, blue and alpha for each tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reduced {
    /// The tiles in a row.
    pub columns: usize,
    /// The rows of tiles.
    pub rows: usize,
    /// Row by row, starting with the tiles that have the picture's row 0.
    pub values: Vec<[f64; 4]>,
}

/// What the GPU left in the buffer, row by row.
#[derive(Clone, Copy)]
pub enum Partials {
    /// Four doubles for each block: its samples' sum or extreme.
    Totals { per_tile: [usize; 2] },
    /// Four floats for each tile: its mean or extreme.
    OneEach,
}

pub struct Fold {
    pub reduction: Reduction,
    pub tiling: Tiling,
    pub partials: Partials,
    pub full_scale: [f32; 4],
    pub samples: usize,
}

impl Fold {
    /// The size of the partial results.
    pub fn bytes(&self) -> usize {
        let [columns, rows] = self.tiling.counts();
        match self.partials {
            Partials::Totals { per_tile: [x, y] } => columns * rows * x * y * size_of::<[f64; 4]>(),
            Partials::OneEach => columns * rows * size_of::<[f32; 4]>(),
        }
    }

    /// `values` has a place for each tile.
    pub fn apply(&self, bytes: &[u8], values: &mut [[f64; 4]]) {
        let [columns, _] = self.tiling.counts();
        for (row, values) in values.chunks_mut(columns).enumerate() {
            for (column, value) in values.iter_mut().enumerate() {
                *value = self.tile(bytes, columns, column, row);
            }
        }
    }

    fn tile(&self, bytes: &[u8], columns: usize, column: usize, row: usize) -> [f64; 4] {
        let pixels = (self.tiling.0[0].length_of(column) * self.tiling.0[1].length_of(row)) as f64;
        // A value, and the number of samples that it is the sum of.
        let (value, count) = match self.partials {
            Partials::Totals { per_tile: [x, y] } => {
                let starts = (row * y..(row + 1) * y).map(|block_row| (block_row * columns + column) * x);
                let blocks = starts.flat_map(|start| start..start + x).map(|index| element(bytes, index));
                (self.combine(blocks), pixels * self.samples as f64)
            }
            Partials::OneEach => (element::<[f32; 4]>(bytes, row * columns + column).map(f64::from), 1.0),
        };
        // One division by a whole number, so that an exact sum gives a correctly rounded result.
        let divisor = match self.reduction {
            Reduction::Mean => count,
            Reduction::Sum => count / pixels,
            Reduction::Minimum | Reduction::Maximum => 1.0,
        };
        std::array::from_fn(|channel| value[channel] / (divisor * f64::from(self.full_scale[channel])))
    }

    fn combine(&self, blocks: impl Iterator<Item = [f64; 4]>) -> [f64; 4] {
        let pick = |pick: fn(f64, f64) -> f64| {
            move |a: [f64; 4], b: [f64; 4]| std::array::from_fn(|channel| pick(a[channel], b[channel]))
        };
        match self.reduction {
            Reduction::Mean | Reduction::Sum => compensated_sum(blocks),
            Reduction::Minimum => blocks.fold([f64::INFINITY; 4], pick(f64::min)),
            Reduction::Maximum => blocks.fold([f64::NEG_INFINITY; 4], pick(f64::max)),
        }
    }
}

fn element<T: bytemuck::Pod>(bytes: &[u8], index: usize) -> T {
    pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()])
}

/// Keeps each addition's rounding error (Knuth's two-sum), so that integers stay exact past 2^53 until the end.
fn compensated_sum(terms: impl Iterator<Item = [f64; 4]>) -> [f64; 4] {
    let (mut sums, mut errors) = ([0.0f64; 4], [0.0; 4]);
    terms.for_each(|terms| {
        for channel in 0..4 {
            let (before, term) = (sums[channel], terms[channel]);
            sums[channel] = before + term;
            let added = sums[channel] - before;
            errors[channel] += (before - (sums[channel] - added)) + (term - added);
        }
    });
    std::array::from_fn(|channel| {
        sums[channel] + if sums[channel].is_finite() { errors[channel] } else { 0.0 }
    })
}
