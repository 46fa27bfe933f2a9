//! When light is tone mapped, and the curve's parameters. `tone.cuh` applies them.

use std::f64::consts::FRAC_PI_2;

use gpuimg_core::Transfer;

/// Reference white, from ITU-R BT.2408.
const WHITE_NITS: f64 = 203.0;
/// HLG's reference display, and the usual mastering display for PQ.
const HDR_DISPLAY_NITS: f64 = 1000.0;
/// The most that PQ can hold.
pub(super) const MOST_NITS: f64 = 10_000.0;

// PQ's constants.
const M1: f64 = 2610.0 / 16384.0;
const M2: f64 = 2523.0 / 32.0;
const C1: f64 = 3424.0 / 4096.0;
const C2: f64 = 2413.0 / 128.0;
const C3: f64 = 2392.0 / 128.0;

/// `ToneMap::TERMS` in device code.
const TERMS: usize = 7;

/// Compresses light of up to `peak` nits to at most `ceiling`.
#[derive(Clone, Copy)]
pub(super) struct ToneMap {
    peak: f64,
    ceiling: f64,
}

impl ToneMap {
    /// The map that a conversion needs, if any.
    pub fn between(from: Transfer, to: Transfer, stated_peak: Option<f64>) -> Option<Self> {
        let peak = match from {
            Transfer::Srgb | Transfer::Bt1886 => None,
            Transfer::Linear => stated_peak,
            Transfer::Pq | Transfer::Hlg => stated_peak.or(Some(HDR_DISPLAY_NITS)),
        }?;
        match to {
            Transfer::Srgb | Transfer::Bt1886 => Some(Self { peak, ceiling: WHITE_NITS }),
            Transfer::Hlg if from != to && peak > HDR_DISPLAY_NITS => {
                Some(Self { peak, ceiling: HDR_DISPLAY_NITS })
            }
            Transfer::Hlg | Transfer::Linear | Transfer::Pq => None,
        }
    }

    /// The fields of the device's `ToneMap`.
    ///
    /// In PQ signals, BT.2390's Hermite spline reduces to `top - span / 3 * left³`, where `left` falls from 1
    /// at the knee to 0 at the peak. Its light is a polynomial in `left³` to within a millionth of the ceiling,
    /// which spares the kernel four special functions.
    pub fn parameters(self) -> [f32; 2 + TERMS] {
        let (peak, top) = (pq_signal(self.peak), pq_signal(self.ceiling));
        // The knee is at 1.5 top - 0.5 peak. A source that fits has none.
        let span = (1.5 * (peak - top)).max(0.0);
        let slope = if span > 0.0 { -1.0 / span } else { 0.0 };
        let shoulder = interpolate(|cube| pq_nits(top - span / 3.0 * cube) / WHITE_NITS);
        let mut fields = [slope, -slope * peak].into_iter().chain(shoulder);
        std::array::from_fn(|_| fields.next().unwrap_or_default() as f32)
    }
}

/// The polynomial, highest power first, that meets `function` at Chebyshev's points from 0 to 1, ends included.
fn interpolate(function: impl Fn(f64) -> f64) -> [f64; TERMS] {
    let points: [f64; TERMS] =
        std::array::from_fn(|i| (FRAC_PI_2 * i as f64 / (TERMS - 1) as f64).sin().powi(2));
    // Newton's divided differences, and then his nested products multiplied out.
    let mut terms = points.map(function);
    for order in 1..TERMS {
        for i in (order..TERMS).rev() {
            terms[i] = (terms[i] - terms[i - 1]) / (points[i] - points[i - order]);
        }
    }
    for (first, point) in points.into_iter().enumerate().rev() {
        for i in first..TERMS - 1 {
            terms[i] -= point * terms[i + 1];
        }
    }
    terms.reverse();
    terms
}

/// The inverse EOTF of ITU-R BT.2100.
fn pq_signal(nits: f64) -> f64 {
    let t = (nits / MOST_NITS).powf(M1);
    ((C1 + C2 * t) / (1.0 + C3 * t)).powf(M2)
}

/// The EOTF, above black.
fn pq_nits(signal: f64) -> f64 {
    let ratio = signal.powf(1.0 / M2);
    MOST_NITS * ((ratio - C1) / (C2 - C3 * ratio)).powf(1.0 / M1)
}
