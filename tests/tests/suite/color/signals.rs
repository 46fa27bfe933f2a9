//! Colours to convert, and converting them. As f32 signals they need one kernel for each pair of transfers.

use anyhow::{Result, ensure};
use fastrand::Rng;
use gpuimg_core::{Apply, Color, Image, Pixel, Primaries, Transfer};
use gpuimg_filters::ConvertColor;
use gpuimg_reference::color_space::{self, Rgb};

use crate::support::Target;

pub const LINEAR_709: Color = Color::new(Primaries::Bt709, Transfer::Linear);
pub const LINEAR_2020: Color = Color::new(Primaries::Bt2020, Transfer::Linear);

/// Runs `operation` on one row of pixels.
pub fn apply<In: Pixel, Out: Pixel>(operation: &impl Apply, pixels: &[In]) -> Result<Vec<Out>> {
    let stream = Target::Named.stream()?;
    let image = Image::from_pixels(&stream, pixels.len(), 1, pixels)?;
    Ok(operation.apply(&stream, &image)?.typed::<Out>()?.to_vec(&stream)?)
}

pub fn convert(signals: &[Rgb], from: Color, to: Color, peak: Option<f64>) -> Result<Vec<Rgb>> {
    let plain = ConvertColor::to(to).source(from);
    let pixels: Vec<[f32; 3]> = signals.iter().map(|signal| signal.map(|value| value as f32)).collect();
    let results: Vec<[f32; 3]> = apply(&peak.map_or(plain, |nits| plain.source_peak(nits)), &pixels)?;
    Ok(results.into_iter().map(|result| result.map(f64::from)).collect())
}

/// Signals of `bits` bits: every gray, every mixture of the extreme codes, and random colours.
pub fn codes(bits: u32, rng: &mut Rng) -> Vec<Rgb> {
    let most = (1u32 << bits) - 1;
    let extremes = [0, 1, 2, most / 2, most - 1, most];
    let grays = (0..=most).map(|code| [code; 3]);
    let mixtures = (0..216).map(|i| [i % 6, i / 6 % 6, i / 36].map(|digit| extremes[digit]));
    let random = (0..2000).map(|_| [(); 3].map(|()| rng.u32(..=most)));
    grays
        .chain(mixtures)
        .chain(random)
        .map(|codes| codes.map(|code| f64::from(code as f32 / most as f32)))
        .collect()
}

/// Fails unless signals are within half a 10-bit code of the reference, and so within one once rounded to 8 or
/// 10 bits. Linear light has no codes, so its error is relative to the greatest channel.
pub fn ensure_accurate(signals: &[Rgb], from: Color, to: Color, peak: Option<f64>) -> Result<()> {
    for (&signal, found) in signals.iter().zip(convert(signals, from, to, peak)?) {
        let expected = color_space::convert(signal, from, to, peak);
        let tolerance = match to.transfer {
            Transfer::Linear => 2e-5 * color_space::greatest(expected.map(f64::abs)) + 1e-9,
            _ => 0.5 / 1023.0,
        };
        ensure!(is_near(found, expected, tolerance), "{signal:?} gave {found:?}, not {expected:?}");
    }
    Ok(())
}

pub fn is_near(found: Rgb, expected: Rgb, tolerance: f64) -> bool {
    found.into_iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance)
}
