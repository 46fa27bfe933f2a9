//! The weights of a resize along one axis. Positions are whole multiples of a small unit, and so are exact.

use std::f64::consts::PI;
use std::ops::Range;

use super::ResizeFilter;

/// `WHOLE` in device code: between `u8` images, weights across are whole multiples of one over this.
pub(super) const WHOLE: f32 = 16384.0;

/// The neighbouring pixels that make one output. The first and the last weight are not zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Taps {
    pub first: usize,
    pub weights: Vec<f32>,
}

impl Taps {
    /// From pixels and weights in any order, scaled to sum to 1.
    pub fn normalized(taps: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let taps = Vec::from_iter(taps.into_iter().filter(|&(_, weight)| weight != 0.0));
        let pixels = || taps.iter().map(|&(pixel, _)| pixel);
        let Some((first, last)) = pixels().min().zip(pixels().max()) else { return Self::default() };
        let mut weights = vec![0.0; last + 1 - first];
        taps.iter().for_each(|&(pixel, weight)| weights[pixel - first] += weight);
        let sum: f64 = weights.iter().sum();
        Self { first, weights: weights.iter().map(|weight| (weight / sum) as f32).collect() }
    }

    /// In multiples of one over [`WHOLE`]. It is the running sums that are rounded, so they still end at 1.
    pub fn rounded(&self) -> Self {
        let before = |index: usize| (self.weights[..index].iter().sum::<f32>() * WHOLE).round() / WHOLE;
        Self {
            weights: (0..self.weights.len()).map(|index| before(index + 1) - before(index)).collect(),
            ..*self
        }
    }

    pub fn pixels(&self) -> Range<usize> {
        self.first..self.first + self.weights.len()
    }

    /// The weight of any pixel.
    pub fn weight(&self, pixel: usize) -> f32 {
        self.weights.get(pixel.wrapping_sub(self.first)).copied().unwrap_or(0.0)
    }
}

/// The most pixels under one of `outputs`.
pub(super) fn most_taps(outputs: &[Taps]) -> usize {
    outputs.iter().map(|taps| taps.weights.len()).max().unwrap_or(0)
}

/// One axis of a plane, whose frame goes `from` one length `to` another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub from: usize,
    pub to: usize,
    /// The frame's pixels for each of the plane's.
    pub step: usize,
    /// Whether a pixel of the plane lies on the first of those, rather than in their middle.
    pub is_cosited: bool,
}

impl Axis {
    /// Of a plane that has every pixel of its frame.
    pub fn whole(from: usize, to: usize) -> Self {
        Self { from, to, step: 1, is_cosited: false }
    }

    pub fn outputs(self) -> usize {
        self.to.div_ceil(self.step)
    }

    /// The taps of each output, across and down.
    pub fn taps(axes: [Self; 2], filter: ResizeFilter) -> [Vec<Taps>; 2] {
        let enlarges = axes.iter().any(|axis| axis.to > axis.from);
        axes.map(|axis| (0..axis.outputs()).map(|index| axis.output(index).taps(filter, enlarges)).collect())
    }

    fn output(self, index: usize) -> Output {
        let [from, to, step, index] = [self.from, self.to, self.step, index].map(|value| value as i64);
        let (pixel, pixels) = (2 * step * to, self.from.div_ceil(self.step) as i64);
        // In half pixels of the frame, from the edge of those that it stands for.
        let site = if self.is_cosited { 1 } else { step };
        let centre = (2 * step * index + site) * from + (step - site) * to;
        Output { centre: centre.min(pixels * pixel), width: 2 * step * from, pixel, pixels }
    }
}

/// One output's place on the source, where pixel i covers `i * pixel` to `(i + 1) * pixel`.
#[derive(Clone, Copy)]
struct Output {
    centre: i64,
    width: i64,
    pixel: i64,
    pixels: i64,
}

impl Output {
    fn taps(self, filter: ResizeFilter, either_axis_enlarges: bool) -> Taps {
        let Self { centre, width, pixel, .. } = self;
        let (left, right, stretched) = (centre - width / 2, centre + width / 2, width.max(pixel));
        let leftmost = left.div_euclid(pixel);
        match filter {
            ResizeFilter::Nearest => self.replicating([(centre / pixel, 1.0)]),
            ResizeFilter::Linear => self.replicating(self.under(1, pixel, triangle)),
            ResizeFilter::Cubic => self.replicating(self.under(2, pixel, |x| cubic(x, -0.75))),
            // As in OpenCV: whatever the leftmost pixel does not cover comes from the next.
            ResizeFilter::Area if either_axis_enlarges => {
                let covered = ((leftmost + 1) * pixel - left).min(width);
                self.replicating([(leftmost, covered as f64), (leftmost + 1, (width - covered) as f64)])
            }
            ResizeFilter::Area => {
                let overlap = |i: i64| (right.min((i + 1) * pixel) - left.max(i * pixel)) as f64;
                self.inside((leftmost..=right / pixel).map(|i| (i, overlap(i))))
            }
            ResizeFilter::Triangle => self.inside(self.under(1, stretched, triangle)),
            ResizeFilter::CatmullRom => self.inside(self.under(2, stretched, |x| cubic(x, -0.5))),
            ResizeFilter::Lanczos => self.inside(self.under(3, stretched, lanczos)),
        }
    }

    /// The pixels less than `radius` units from the centre, each with the `weight` of its distance.
    fn under(self, radius: i64, unit: i64, weight: fn(f64) -> f64) -> impl Iterator<Item = (i64, f64)> {
        let (at, pixel) = (self.centre - self.pixel / 2, self.pixel);
        let pixels = (at - radius * unit).div_euclid(pixel) + 1..=(at + radius * unit - 1).div_euclid(pixel);
        pixels.map(move |i| (i, weight((i * pixel - at).abs() as f64 / unit as f64)))
    }

    fn replicating(self, taps: impl IntoIterator<Item = (i64, f64)>) -> Taps {
        Taps::normalized(taps.into_iter().map(|(i, weight)| (i.clamp(0, self.pixels - 1) as usize, weight)))
    }

    fn inside(self, taps: impl Iterator<Item = (i64, f64)>) -> Taps {
        self.replicating(taps.filter(|(i, _)| (0..self.pixels).contains(i)))
    }
}

fn triangle(x: f64) -> f64 {
    1.0 - x
}

/// Keys' cubic, whose slope at 1 is `a`.
fn cubic(x: f64, a: f64) -> f64 {
    if x < 1.0 { ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0 } else { a * (x - 1.0) * (x - 2.0) * (x - 2.0) }
}

fn lanczos(x: f64) -> f64 {
    let sinc = |x: f64| (PI * x).sin() / (PI * x);
    // The sine of a multiple of pi is not quite zero.
    if x.fract() == 0.0 { f64::from(x == 0.0) } else { sinc(x) * sinc(x / 3.0) }
}
