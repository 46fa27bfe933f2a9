//! Every pair of transfers and of primaries, against the reference.

use anyhow::{Result, ensure};
use gpuimg_core::{Color, Primaries, Transfer};
use gpuimg_reference::color_space::Rgb;
use libtest_mimic::Trial;

use super::signals::{codes, convert, ensure_accurate, is_near};
use crate::support::{for_each_case, trial};

fn pairs<T: Copy>(all: &[T]) -> impl Iterator<Item = (T, T)> {
    all.iter().flat_map(|&from| all.iter().map(move |&to| (from, to)))
}

pub fn trials() -> Vec<Trial> {
    pairs(Transfer::ALL)
        .map(|(from, to)| trial::new(module_path!(), format!("{from}_to_{to}"), move || between(from, to)))
        .collect()
}

fn between(from: Transfer, to: Transfer) -> Result<()> {
    let spaces = pairs(Primaries::ALL).map(|(a, b)| (Color::new(a, from), Color::new(b, to)));
    for_each_case((from, to), spaces.filter(|(from, to)| from != to), |&(from, to), rng| {
        let mut signals = [codes(8, rng), codes(10, rng)].concat();
        if from.transfer == Transfer::Linear {
            signals.extend(codes(10, rng).into_iter().map(|signal| signal.map(|value| 64.0 * value - 2.0)));
        }
        ensure_accurate(&signals, from, to, None)?;
        grays_stay_gray(from, to)?;
        any_float_is_read_as_documented(from, to)
    })
}

fn grays_stay_gray(from: Color, to: Color) -> Result<()> {
    let grays: Vec<Rgb> = (0..1024).map(|code| [f64::from(code) / 1023.0; 3]).collect();
    for [r, g, b] in convert(&grays, from, to, None)? {
        ensure!(r == g && g == b, "a gray became {:?}", [r, g, b]);
    }
    Ok(())
}

fn any_float_is_read_as_documented(from: Color, to: Color) -> Result<()> {
    let (least, most) = if from.transfer == Transfer::Linear { (-1e12, 1e12) } else { (0.0, 1.0) };
    let values = [f64::NAN, f64::NEG_INFINITY, -3e38, -0.5, -0.0, 1e-42, 0.5, 1.5, 3e38, f64::INFINITY];
    let wild: Vec<Rgb> = pairs(&values).flat_map(|(a, b)| [[a, b, b], [b, a, b], [b, b, a]]).collect();
    let tame = |value: f64| if value.is_nan() { 0.0 } else { value.clamp(least, most) };
    let tamed: Vec<Rgb> = wild.iter().map(|signal| signal.map(tame)).collect();
    let results = convert(&wild, from, to, None)?.into_iter().zip(convert(&tamed, from, to, None)?);
    for (signal, (found, expected)) in wild.iter().zip(results) {
        let is_in_range = to.transfer == Transfer::Linear || is_near(found, [0.5; 3], 0.5);
        ensure!(is_near(found, expected, 0.0) && is_in_range, "{signal:?} gave {found:?}, not {expected:?}");
    }
    Ok(())
}
