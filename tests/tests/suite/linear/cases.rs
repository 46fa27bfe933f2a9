//! Small inputs with known results.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gpuimg_core::{Border, Pixel};
use gpuimg_filters::{SeparableFilter, Window};
use gpuimg_reference::Raster;
use gpuimg_reference::linear::Taps;
use libtest_mimic::Trial;

use super::run;
use crate::support::{Target, ensure_near, ensure_same, noise, raster, run_embedded, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        a_flat_image_stays_flat,
        taps_are_not_mirrored,
        derivatives_of_bytes_are_exact,
        the_default_window_depends_on_the_type,
        nan_and_infinity_stay_in_their_windows,
    ]
}

fn a_flat_image_stays_flat() -> Result<()> {
    let flat = |format, bits| Raster::from_fn(format, 40, 30, |_, _, _| bits);
    let [bytes, words] = [flat(u8::FORMAT, 200), flat(u16::FORMAT, 65_534)];
    ensure_same(&run("gaussian:250,border=replicate", &bytes)?, &bytes)?;
    // Equal terms all round the same way, so this is the worst case for a long sum.
    let taps = [1.0 / SeparableFilter::MAX_TAPS as f32; SeparableFilter::MAX_TAPS];
    let mean = SeparableFilter::new(&taps, &taps)?.border(Border::Wrap);
    let found = run_embedded(&Target::Named.stream()?, mean, &words, &mut Rng::with_seed(1))?;
    ensure_same(&found, &words)
}

fn taps_are_not_mirrored() -> Result<()> {
    let source = raster("f32x1", "1 2 4; 8 16 32");
    let found = run("separable:0/0/1//0/1/0,border=replicate", &source)?;
    ensure_same(&found, &raster("f32x1", "2 4 4; 16 32 32"))?;
    ensure_same(&run("sobel:y,border=replicate", &source)?, &raster("f32x1", "35 63 98; 35 63 98"))
}

fn derivatives_of_bytes_are_exact() -> Result<()> {
    let source = noise(u8::FORMAT, 263, 21);
    let derivatives: [(&str, &[f64], &[f64]); 5] = [
        ("sobel:x", &[-1.0, 0.0, 1.0], &[1.0, 2.0, 1.0]),
        ("sobel:xyy", &[-1.0, 0.0, 1.0], &[1.0, -2.0, 1.0]),
        ("sobel:xy,size=1", &[-1.0, 0.0, 1.0], &[-1.0, 0.0, 1.0]),
        ("scharr:y", &[3.0, 10.0, 3.0], &[-1.0, 0.0, 1.0]),
        ("sobel:x,size=7", &[-1.0, -4.0, -5.0, 0.0, 5.0, 4.0, 1.0], &[1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0]),
    ];
    derivatives.into_iter().try_for_each(|(step, across, down)| {
        let found = run(step, &source)?;
        assert_eq!(found.layout.format(), i16::FORMAT);
        let taps = Taps { across: across.into(), down: down.into() };
        ensure_near(&found, 0.0, taps.correlate(&source, Border::Reflect101)).context(step)
    })
}

fn the_default_window_depends_on_the_type() -> Result<()> {
    let bytes = noise(u8::FORMAT, 90, 70);
    let floats = Raster::from_fn(f32::FORMAT, 90, 70, |x, y, _| (bytes.bits(x, y, 0) as f32).to_bits());
    [(bytes, 25), (floats, 33)].iter().try_for_each(|(source, side)| {
        let exact = Taps::gaussian([4.0; 2], Window::from(*side)).correlate(source, Border::Reflect101);
        ensure_near(&run("gaussian:4", source)?, 2e-4, exact)
    })
}

fn nan_and_infinity_stay_in_their_windows() -> Result<()> {
    let (stream, (width, height), spot) = (Target::Named.stream()?, (330, 70), (170_usize, 33_usize));
    let windows = [(3, 3), (18, 19), (21, 22), (28, 31), (201, 3), (290, 3)];
    for (window, bad) in windows.into_iter().zip([f32::NAN, f32::INFINITY].into_iter().cycle()) {
        let value = |x, y, _| if (x, y) == spot { bad } else { 1.0 }.to_bits();
        let source = Raster::from_fn(f32::FORMAT, width, height, value);
        let filter =
            SeparableFilter::new(&vec![1.0; window.0], &vec![1.0; window.1])?.border(Border::Replicate);
        let found = run_embedded(&stream, filter, &source, &mut Rng::with_seed(1))?;
        let sees = |at: usize, spot: usize, side: usize| (at..at + side).contains(&(spot + side / 2));
        for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
            let is_reached = sees(x, spot.0, window.0) && sees(y, spot.1, window.1);
            let value = found.value(x, y, 0);
            ensure!(value.is_finite() != is_reached, "{window:?} gives {value} at ({x}, {y})");
        }
    }
    Ok(())
}
