//! When light is tone mapped, and the curve's parameters. `tone.cuh` applies them.

use gpuimg_core::Transfer;

/// Reference white, from ITU-R BT.2408.
const WHITE_NITS: f64 = 203.0;
/// HLG's reference display, and the usual mastering display for PQ.
const HDR_DISPLAY_NITS: f64 = 1000.0;
/// The most that PQ can hold.
pub(super) const MOST_NITS: f64 = 10_000.0;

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

    /// The fields of the device's `ToneMap`. In PQ signals, the curve leaves the identity `span` below `peak`,
    /// and rises by `drop` more to reach `top` there.
    pub fn parameters(self) -> [f32; 5] {
        let (peak, top) = (pq_signal(self.peak), pq_signal(self.ceiling));
        // BT.2390 puts the knee at 1.5 top - 0.5 peak. A source that fits has no knee.
        let span = (1.5 * (peak - top)).max(0.0);
        let inverse_span = if span > 0.0 { span.recip() } else { 0.0 };
        [peak, inverse_span, span / 3.0, top, WHITE_NITS / self.ceiling].map(|value| value as f32)
    }
}

/// The inverse EOTF of ITU-R BT.2100.
fn pq_signal(nits: f64) -> f64 {
    let t = (nits / MOST_NITS).powf(2610.0 / 16384.0);
    ((3424.0 / 4096.0 + 2413.0 / 128.0 * t) / (1.0 + 2392.0 / 128.0 * t)).powf(2523.0 / 32.0)
}
