//! The 2D filter, the Laplacian, the bilateral filter and Canny.

mod bilateral;
mod canny;
mod filter2d;
mod pipelines;
mod refusals;

use fastrand::Rng;
use gpuimg_core::Border;
use libtest_mimic::Trial;

use crate::support::{BORDERS, largest_value, ragged_width, trials_of, with_finite_constant};

/// The samples that the reference may visit for one random size.
const MOST_TAPS: usize = 2_000_000;

pub fn trials() -> Vec<Trial> {
    let topics =
        [canny::trials(), filter2d::trials(), bilateral::trials(), pipelines::trials(), refusals::trials()];
    topics.into_iter().flatten().collect()
}

/// Each border at one pixel and at two random sizes, one size that has several blocks each way, and a tall one.
fn cases() -> impl Iterator<Item = (Border, Option<(usize, usize)>)> {
    let sizes = [Some((1, 1)), None, None].into_iter();
    sizes
        .flat_map(|size| BORDERS.map(|border| (border, size)))
        .chain([(Border::Reflect101, Some((263, 35))), MANY_BLOCKS])
}

/// Enough blocks that a tiled mask gets the kernel for large images.
const MANY_BLOCKS: (Border, Option<(usize, usize)>) = (Border::Reflect, Some((2, 4100)));

/// A size at which the reference can afford `taps` for each pixel.
fn random_size(taps: usize, rng: &mut Rng) -> (usize, usize) {
    let width = ragged_width(rng);
    (width, rng.usize(1..=(MOST_TAPS / (width * taps)).clamp(2, 40)))
}
