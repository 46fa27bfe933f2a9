//! Matrices between sets of primaries, derived from their chromaticities.

use gpuimg_core::Primaries;

type Vector = [f64; 3];

/// The rows that turn linear RGB in `from` into linear RGB in `to`.
pub(super) fn conversion(from: Primaries, to: Primaries) -> [Vector; 3] {
    if from == to {
        // Exactly, so that no channel leaks into another.
        return [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    }
    let columns = lights(from).map(|light| amounts(lights(to), light));
    [0, 1, 2].map(|row| columns.map(|column| column[row]))
}

/// The weights of linear red, green and blue in luminance.
pub(super) fn luminance(primaries: Primaries) -> Vector {
    lights(primaries).map(|[_, y, _]| y)
}

/// Full red, green and blue in CIE XYZ.
fn lights(primaries: Primaries) -> [Vector; 3] {
    let [red, green, blue, white] = primaries.chromaticities();
    let xyz = |[x, y]: [f64; 2]| [x / y, 1.0, (1.0 - x - y) / y];
    let units = [red, green, blue].map(xyz);
    let in_white = amounts(units, xyz(white));
    [0, 1, 2].map(|i| units[i].map(|value| value * in_white[i]))
}

/// How much of each of `lights` adds up to `color`, by Cramer's rule.
fn amounts(lights: [Vector; 3], color: Vector) -> Vector {
    [0, 1, 2].map(|i| {
        let mut replaced = lights;
        replaced[i] = color;
        determinant(replaced) / determinant(lights)
    })
}

fn determinant([a, b, c]: [Vector; 3]) -> f64 {
    a[0] * (b[1] * c[2] - b[2] * c[1])
        + a[1] * (b[2] * c[0] - b[0] * c[2])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
}
