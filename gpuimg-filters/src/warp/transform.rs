//! Matrices that move points of the plane.

use gpuimg_core::{Error, Result};

/// A determinant this small a part of its terms may be nothing but their rounding.
const CANCELLED: f64 = 8.0 * f64::EPSILON;

/// A matrix for columns (x, y, 1), in which pixels' centres are whole numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Transform {
    pub rows: [[f64; 3]; 3],
    /// If not, the last row is (0, 0, 1).
    pub is_perspective: bool,
}

impl Transform {
    pub const fn affine([x, y]: [[f64; 3]; 2]) -> Self {
        Self { rows: [x, y, [0.0, 0.0, 1.0]], is_perspective: false }
    }

    pub fn apply(&self, x: f64, y: f64) -> [f64; 2] {
        let [x, y, depth] = self.rows.map(|[a, b, c]| a * x + b * y + c);
        [x / depth, y / depth]
    }

    /// The same, and then `by` pixels right and down.
    pub fn shifted(self, by: f64) -> Self {
        let [x, y, depth] = self.rows;
        let shift = |row: [f64; 3]| std::array::from_fn(|i| row[i] + by * depth[i]);
        Self { rows: [shift(x), shift(y), depth], ..self }
    }

    /// Refuses a matrix that is singular or not finite.
    pub fn inverse(self) -> Result<Self> {
        let given = &self.rows[..if self.is_perspective { 3 } else { 2 }];
        if !given.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Error::Invalid(format!("a warp's matrix cannot be {given:?}: give finite numbers")));
        }
        let at = |row: usize, column: usize| self.rows[row % 3][column % 3];
        let products = |row: usize, column: usize| {
            [
                at(row + 1, column + 1) * at(row + 2, column + 2),
                -at(row + 1, column + 2) * at(row + 2, column + 1),
            ]
        };
        let terms = [0, 1, 2].map(|column| products(2, column).map(|product| product * at(2, column)));
        let determinant: f64 = terms.as_flattened().iter().sum();
        let magnitude: f64 = terms.as_flattened().iter().map(|term| term.abs()).sum();
        let rows = [0, 1, 2]
            .map(|row| [0, 1, 2].map(|column| products(column, row).iter().sum::<f64>() / determinant));
        if determinant.abs() > CANCELLED * magnitude
            && rows.as_flattened().iter().all(|value| value.is_finite())
        {
            return Ok(Self { rows, ..self });
        }
        Err(Error::Invalid(format!(
            "the matrix {given:?} is singular, with determinant {determinant:e}: give one that keeps the image from collapsing to a line"
        )))
    }
}
