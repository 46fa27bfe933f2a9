//! What tone mapping promises, whatever the source's peak.

use anyhow::{Result, ensure};
use gpuimg_core::{Color, Primaries};
use gpuimg_reference::color_space::{Rgb, WHITE, change_primaries, greatest, least, to_nits, to_signal};
use libtest_mimic::Trial;

use super::signals::{LINEAR_2020, codes, convert, ensure_accurate, is_near};
use crate::support::{for_each_case, trials};

const PQ: Color = Color::BT2100_PQ;
const PEAKS: [f64; 6] = [100.0, 203.0, 400.0, 1000.0, 4000.0, 10_000.0];

pub fn trials() -> Vec<Trial> {
    trials![
        any_peak_matches_the_reference,
        the_curve_rises_from_black_to_white,
        light_below_the_knee_is_kept,
        colours_keep_their_hue,
    ]
}

fn any_peak_matches_the_reference() -> Result<()> {
    let conversions = [
        (PQ, Color::SRGB),
        (PQ, Color::BT2100_HLG),
        (Color::BT2100_HLG, Color::BT709),
        (LINEAR_2020, Color::SRGB),
        (Color::BT709, Color::SRGB),
    ];
    let cases = conversions.into_iter().flat_map(|pair| PEAKS.map(|peak| (pair, peak)));
    for_each_case("peaks", cases, |&((from, to), peak), rng| {
        let mut signals = codes(10, rng);
        if from == LINEAR_2020 {
            signals.iter_mut().flatten().for_each(|light| *light = 64.0 * *light - 2.0);
            signals.extend([[-1.0, -2.0, -3.0], [0.1, -1.0, 0.0], [1e6, 1e5, 1e3]]);
        }
        ensure_accurate(&signals, from, to, Some(peak))
    })
}

fn the_curve_rises_from_black_to_white() -> Result<()> {
    let ramp: Vec<Rgb> = (0..1024).map(|code| [f64::from(code) / 1023.0; 3]).collect();
    for_each_case("curve", PEAKS, |&peak, _| {
        let curve = convert(&ramp, PQ, Color::SRGB, Some(peak))?;
        ensure!(curve[0] == [0.0; 3], "black became {:?}", curve[0]);
        // Where the curve is level, single precision can dip by a fraction of a 16-bit code.
        ensure!(curve.is_sorted_by(|a, b| a[0] <= b[0] + 5e-6), "the curve falls");
        for (&signal, result) in ramp.iter().zip(curve) {
            let nits = to_nits(signal, PQ)[0];
            ensure!(nits < peak.max(WHITE) || is_near(result, [1.0; 3], 5e-6), "{nits} nits gave {result:?}");
            ensure!(nits > peak / 2.0 || result[0] < 0.9995, "{nits} nits is already white");
        }
        Ok(())
    })
}

/// From 1000 nits the knee is at 88.
fn light_below_the_knee_is_kept() -> Result<()> {
    let dim: Vec<Rgb> = codes(8, &mut fastrand::Rng::with_seed(1))
        .into_iter()
        .map(|signal| signal.map(|e| 0.05 + 0.6 * e))
        .collect();
    let back = convert(&convert(&dim, Color::SRGB, PQ, None)?, PQ, Color::SRGB, None)?;
    for (signal, found) in dim.into_iter().zip(back) {
        ensure!(is_near(found, signal, 1e-4), "{signal:?} came back as {found:?}");
    }
    Ok(())
}

/// Clipping a channel would change the hue, so this also shows that results are in gamut before they are encoded.
fn colours_keep_their_hue() -> Result<()> {
    let hue = |light: Rgb| light.map(|nits| (nits - least(light)) / (greatest(light) - least(light)));
    for_each_case("hue", PEAKS, |&peak, rng| {
        let lights: Vec<Rgb> = (0..2000)
            .map(|_| [(); 3].map(|()| 10_000.0 * rng.f64().powi(6)))
            .filter(|&light| greatest(light) > 1.0 + 1.2 * least(light))
            .collect();
        let signals: Vec<Rgb> = lights.iter().map(|&light| to_signal(light, PQ)).collect();
        for (light, result) in lights.into_iter().zip(convert(&signals, PQ, Color::SRGB, Some(peak))?) {
            let expected = hue(change_primaries(light, Primaries::Bt2020, Primaries::Bt709));
            ensure!(
                is_near(hue(to_nits(result, Color::SRGB)), expected, 1e-3),
                "{light:?} nits gave {result:?}"
            );
        }
        Ok(())
    })
}
