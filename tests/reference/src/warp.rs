//! An image's value between its pixels.

use gpuimg_core::Border;
use gpuimg_filters::Interpolation;

use crate::{Raster, real};

/// Where `matrix` takes (x, y).
pub fn project(matrix: &[[f64; 3]; 3], x: usize, y: usize) -> [f64; 2] {
    let [x, y, depth] = matrix.map(|[a, b, c]| a * x as f64 + b * y as f64 + c);
    [x / depth, y / depth]
}

/// A turn by `radians` and an enlargement by `scale`, which takes the point `from` to `to`.
pub fn similarity(radians: f64, scale: f64, from: [f64; 2], to: [f64; 2]) -> [[f64; 3]; 3] {
    let (sin, cos) = (scale * radians.sin(), scale * radians.cos());
    [
        [cos, -sin, to[0] - cos * from[0] + sin * from[1]],
        [sin, cos, to[1] - sin * from[0] - cos * from[1]],
        [0.0, 0.0, 1.0],
    ]
}

/// The value of one channel at `position`.
pub fn sample(
    image: &Raster,
    border: Border,
    interpolation: Interpolation,
    position: [f64; 2],
    channel: usize,
) -> f64 {
    interpolate(interpolation, position, |x, y| real::padded(image, border, x, y, channel))
}

/// As [`sample`], for an image whose last channel is straight alpha. Where that is 0, so are the colours.
pub fn weighted_sample(
    image: &Raster,
    border: Border,
    interpolation: Interpolation,
    position: [f64; 2],
    channel: usize,
) -> f64 {
    let last = image.layout.format().channels() - 1;
    let alpha = sample(image, border, interpolation, position, last);
    let premultiplied =
        |x, y| real::padded(image, border, x, y, channel) * real::padded(image, border, x, y, last);
    match alpha {
        _ if channel == last => alpha,
        ..=0.0 => 0.0,
        _ => interpolate(interpolation, position, premultiplied) / alpha,
    }
}

/// The value at (x, y) of the image whose pixels are `pixel`.
fn interpolate(interpolation: Interpolation, [x, y]: [f64; 2], pixel: impl Fn(isize, isize) -> f64) -> f64 {
    let (reach, weight): (isize, fn(f64) -> f64) = match interpolation {
        Interpolation::Nearest => return pixel((x + 0.5).floor() as isize, (y + 0.5).floor() as isize),
        Interpolation::Linear => (1, |distance| 1.0 - distance),
        Interpolation::Cubic => (2, keys),
    };
    let taps = |at: f64| {
        let whole = at.floor() as isize;
        (whole + 1 - reach..=whole + reach).map(move |tap| (tap, weight((tap as f64 - at).abs())))
    };
    taps(y)
        .map(|(row, down)| down * taps(x).map(|(column, across)| across * pixel(column, row)).sum::<f64>())
        .sum()
}

fn keys(d: f64) -> f64 {
    const A: f64 = -0.75;
    if d <= 1.0 {
        (A + 2.0) * d.powi(3) - (A + 3.0) * d.powi(2) + 1.0
    } else {
        A * (d.powi(3) - 5.0 * d.powi(2) + 8.0 * d - 4.0)
    }
}
