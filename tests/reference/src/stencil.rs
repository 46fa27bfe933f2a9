//! The 2D filter, the Laplacian, the bilateral filter and Canny, by their definitions.

use gpuimg_core::Border;
use gpuimg_filters::{Norm, Window};

use crate::Raster;
use crate::real::padded;

/// Each tap that is not zero, times its sample in the window about (x, y).
pub fn products(
    image: &Raster,
    window: Window,
    taps: &[f32],
    border: Border,
    (x, y, channel): (usize, usize, usize),
) -> impl Iterator<Item = f64> {
    let (left, top) = (x as isize - window.width as isize / 2, y as isize - window.height as isize / 2);
    taps.iter().enumerate().filter(|&(_, &tap)| tap != 0.0).map(move |(i, &tap)| {
        let (across, down) = ((i % window.width) as isize, (i / window.width) as isize);
        f64::from(tap) * padded(image, border, left + across, top + down, channel)
    })
}

/// The Laplacian of aperture `size` at one sample.
pub fn laplacian_at(
    image: &Raster,
    size: usize,
    border: Border,
    (x, y, channel): (usize, usize, usize),
) -> f64 {
    let at = |across, down| padded(image, border, x as isize + across, y as isize + down, channel);
    if size == 1 {
        return at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4.0 * at(0, 0);
    }
    // A binomial mean of second differences, over what the differences leave of the aperture.
    let radius = size as isize / 2;
    let weights = |radius: isize| {
        let choose =
            move |k: isize| (0..k).map(|i| (2 * radius - i) as f64 / (i + 1) as f64).product::<f64>().round();
        (-radius..=radius).map(move |offset| (offset, choose(radius + offset)))
    };
    let mut sum = 0.0;
    for ((i, along), (j, across)) in weights(radius - 1).flat_map(|i| weights(radius).map(move |j| (i, j))) {
        let along_x = at(i - 1, j) - 2.0 * at(i, j) + at(i + 1, j);
        let along_y = at(j, i - 1) - 2.0 * at(j, i) + at(j, i + 1);
        sum += along * across * (along_x + along_y);
    }
    sum
}

/// The bilateral filter at one sample, over a disc of `radius`.
pub fn bilateral_at(
    image: &Raster,
    radius: usize,
    [color_sigma, space_sigma]: [f64; 2],
    border: Border,
    (x, y, channel): (usize, usize, usize),
) -> f64 {
    let at = |across, down, channel| padded(image, border, x as isize + across, y as isize + down, channel);
    let gaussian = |distance: f64, sigma: f64| (-0.5 * (distance / sigma).powi(2)).exp();
    let (radius, channels) = (radius as isize, image.layout.format().channels());
    let (mut sum, mut weights) = (0.0, 0.0);
    for (i, j) in (-radius..=radius).flat_map(|j| (-radius..=radius).map(move |i| (i, j))) {
        if i * i + j * j <= radius * radius {
            let difference = (0..channels).map(|c| (at(i, j, c) - at(0, 0, c)).abs()).sum();
            let weight =
                gaussian(difference, color_sigma) * gaussian((i as f64).hypot(j as f64), space_sigma);
            sum += weight * at(i, j, channel);
            weights += weight;
        }
    }
    sum / weights
}

/// Canny's edges, found by a flood from each strong pixel.
pub fn canny(image: &Raster, [low, high]: [f64; 2], norm: Norm, border: Border) -> Raster {
    let (width, height) = (image.layout.width() as isize, image.layout.height() as isize);
    let pixels = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let index =
        |x, y| ((0..width).contains(&x) && (0..height).contains(&y)).then_some((y * width + x) as usize);
    let gradients = gradients(image, norm, border);
    let magnitude = |x, y| index(x, y).map_or(0.0, |i| gradients[i][2]);
    let is_ridge = |x, y| {
        let Some([dx, dy, here]) = index(x, y).map(|i| gradients[i]) else { return false };
        // OpenCV's value of tan(22.5°).
        let tangent = 13573.0 / 32768.0;
        let (across, down) = match dy.abs() {
            rise if rise < dx.abs() * tangent => (1, 0),
            rise if rise > dx.abs() * (tangent + 2.0) => (0, 1),
            _ => (if dx * dy < 0.0 { -1 } else { 1 }, 1),
        };
        let (before, after) = (magnitude(x - across, y - down), magnitude(x + across, y + down));
        here > before && if across * down == 0 { here >= after } else { here > after }
    };

    let mut edges = vec![false; gradients.len()];
    let mut waiting = Vec::from_iter(pixels().filter(|&(x, y)| magnitude(x, y) > high));
    while let Some((x, y)) = waiting.pop() {
        let Some(i) = index(x, y) else { continue };
        if !edges[i] && magnitude(x, y) > low && is_ridge(x, y) {
            edges[i] = true;
            waiting.extend((0..9).map(|i| (x + i % 3 - 1, y + i / 3 - 1)));
        }
    }
    let format = "u8x1".parse().expect("a format");
    let width = width as usize;
    Raster::from_fn(format, width, height as usize, |x, y, _| 255 * u32::from(edges[y * width + x]))
}

/// For each pixel, Sobel's two derivatives and their magnitude, in the first channel where that is greatest.
fn gradients(image: &Raster, norm: Norm, border: Border) -> Vec<[f64; 3]> {
    let (width, height) = (image.layout.width(), image.layout.height());
    let mut best = vec![[0.0; 3]; width * height];
    for channel in 0..image.layout.format().channels() {
        let row = |y| Vec::from_iter((-1..=width as isize).map(|x| padded(image, border, x, y, channel)));
        let rows = Vec::from_iter((-1..=height as isize).map(row));
        for (around, best) in rows.windows(3).zip(best.chunks_mut(width)) {
            let (a, b, c) = (&around[0], &around[1], &around[2]);
            for (x, best) in best.iter_mut().enumerate() {
                let dx = a[x + 2] + 2.0 * b[x + 2] + c[x + 2] - a[x] - 2.0 * b[x] - c[x];
                let dy = c[x] + 2.0 * c[x + 1] + c[x + 2] - a[x] - 2.0 * a[x + 1] - a[x + 2];
                let magnitude =
                    if norm == Norm::L1 { dx.abs() + dy.abs() } else { (dx * dx + dy * dy).sqrt() };
                if channel == 0 || magnitude > best[2] || magnitude.is_nan() {
                    *best = [dx, dy, magnitude];
                }
            }
        }
    }
    best
}

/// A `u8x1` band that winds down a whole image, along rows or along columns. With thresholds of 50 and 150, its
/// outline is one weak edge, and strong only at the band's far end, if `is_lit`.
pub fn snake(width: usize, height: usize, along_rows: bool, is_lit: bool) -> Raster {
    const PERIOD: usize = 8;
    const MARGIN: usize = 4;
    let (length, turns) =
        if along_rows { (width, height / PERIOD - 1) } else { (height, width / PERIOD - 1) };
    Raster::from_fn("u8x1".parse().expect("a format"), width, height, |x, y, _| {
        let (along, across) = if along_rows { (x, y) } else { (y, x) };
        let (turn, phase) = (across.wrapping_sub(MARGIN) / PERIOD, across.wrapping_sub(MARGIN) % PERIOD);
        if turn >= turns || !(MARGIN..length - MARGIN).contains(&along) {
            return 0;
        }
        let to_end = if turn % 2 == 0 { length - MARGIN - 1 - along } else { along - MARGIN };
        match (phase < PERIOD / 2, to_end < PERIOD / 2, turn == turns - 1) {
            (true, true, true) if is_lit => 40,
            (true, ..) | (_, true, false) => 20,
            _ => 0,
        }
    })
}
