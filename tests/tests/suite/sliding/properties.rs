//! Each kernel equals the reference for every border, at random sizes, pitches and offsets.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::{Border, Format, Sample, Stream};
use gpuimg_filters::{BoxBlur, Element, Morphology, Window};
use gpuimg_reference::sliding::{self, Extreme};
use gpuimg_reference::{Pattern, Raster};
use libtest_mimic::Trial;

use super::{ensure_same_but_for_nans, mask};
use crate::support::{
    BORDERS, Target, ensure_near, finite_noise, finite_value, for_each_case, needs, pick, ragged_width,
    run_embedded, trial, with_constant,
};

/// An operation, a format, and windows that share its kernels. A window can have a shape before it, or be a mask.
type Family = (&'static str, &'static str, &'static str);

/// These run in checking mode too, and with the oldest GPU's kernels.
const CHECKED: &[Family] = &[
    ("box", "u8x1", "15,31,18x40"),
    ("box", "u8x1", "301x1,190x33,2x257,600x700"),
    ("erode", "u8x1", "201x2,1x300,190x15,16x257,17x600"),
    ("erode", "u8x1", "ellipse 17,ellipse 40x8,cross 6x31,cross 301x2"),
];

const EVERYWHERE: &[Family] = &[
    ("box", "u8x1", "3"),
    ("box", "u8x3", "4x7"),
    ("box", "f32x1", "5"),
    ("box", "i16x1", "1"),
    ("box", "u16x3", "11x2,14x1"),
    ("box", "f16x2", "3x12,6x10"),
    ("box", "i16x1", "200x190,7x5000"),
    ("box", "i16x1", "6200x7"),
    ("box", "f32x2", "1x300,530x16"),
    ("erode", "u8x1", "3,ellipse 6x4"),
    ("dilate", "f16x3", "4x5"),
    ("erode", "u8x3", "15,33x20"),
    ("dilate", "f32x1", "13x15,7x44"),
    ("dilate", "f32x3", "ellipse 9x12,cross 31x4"),
    ("erode", "f16x1", "1000000001 0000000000 0000100100,1000000000 0110000000 0000010001"),
];

const ON_A_GPU: &[Family] = &[
    ("box", "u8x1", "5,2,13,1x9,14x3,6200x3,6200x260"),
    ("box", "u8x4", "3,5,15,31,201"),
    ("box", "u8x3", "3,5,12,15,31,200x3,3x300"),
    ("box", "u16x1", "3,5,7,15,31,63,101"),
    ("box", "i16x4", "6,17x10,300x201"),
    ("box", "f16x1", "9x2,190"),
    ("box", "f32x1", "3,15,31,63"),
    ("box", "f32x4", "5,15,31,190"),
    ("erode", "u8x1", "5,2x1,31,63,101,ellipse 101x40,ellipse 1023x3,ellipse 15,cross 3,cross 4x6"),
    ("erode", "u8x3", "3,5,201,ellipse 16,ellipse 7"),
    ("dilate", "u8x4", "3,5,31,cross 17,00100 01110 11111 01110 00100 00000"),
    ("erode", "u16x1", "3,5,31,ellipse 21"),
    ("dilate", "i16x2", "9,15x1,190x40,ellipse 8x30"),
    ("erode", "f16x1", "6,19,1x400,cross 12"),
    ("erode", "f32x1", "3,5,31,300,ellipse 31,ellipse 10x14"),
    ("dilate", "f32x4", "200x9,cross 1023x7"),
];

/// The samples that the reference may visit for one case.
const MOST_TAPS: usize = 3_000_000;

pub fn trials() -> Vec<Trial> {
    let on = |target: Target, needs_gpu: bool, families: &'static [Family]| {
        families.iter().map(move |&family @ (operation, format, windows)| {
            let name =
                format!("{operation}_{format}_{}{}", windows.replace([' ', ','], "_"), target.suffix());
            trial::new(module_path!(), name, move || {
                if needs_gpu {
                    needs::gpu()?;
                }
                equals_the_reference(target, family)
            })
        })
    };
    let checked = [Target::Checking, Target::Oldest, Target::Named].map(|target| on(target, false, CHECKED));
    let named = [on(Target::Named, false, EVERYWHERE), on(Target::Named, true, ON_A_GPU)];
    checked.into_iter().chain(named).flatten().collect()
}

fn element(text: &str) -> Result<Element> {
    Ok(match text.split_once(' ') {
        None => Element::rectangle(text.parse::<Window>()?)?,
        Some(("cross", window)) => Element::cross(window.parse::<Window>()?)?,
        Some(("ellipse", window)) => Element::ellipse(window.parse::<Window>()?)?,
        Some(_) => mask(text)?,
    })
}

fn equals_the_reference(target: Target, family @ (operation, format, windows): Family) -> Result<()> {
    let (stream, format) = (target.stream()?, format.parse::<Format>()?);
    // The longest rows and the longest columns take several blocks, and several levels of summaries.
    let sizes = [None, None, None, None, Some((1, 1)), Some((2100, 3)), Some((5, 700))];
    let cases = windows.split(',').flat_map(|window| (0..sizes.len()).map(move |turn| (window, turn)));
    let mut borders = BORDERS.map(Some).into_iter().chain([None]).cycle();

    for_each_case((family, target.suffix()), cases, |&(window, turn), rng| {
        let element = element(window)?;
        let (width, height) =
            sizes[turn].unwrap_or_else(|| random_size(format, window, element.window(), rng));
        let border = borders
            .next()
            .flatten()
            .map(|border| with_constant(border, || finite_value(format.sample(), rng)));
        let pattern = if turn == 1 { pick(rng, &Pattern::ALL) } else { Pattern::Noise };
        let result = match operation {
            "box" => check_box(&stream, element.window(), border, pattern, (format, width, height), rng),
            _ => {
                let extreme = if operation == "erode" { Extreme::Least } else { Extreme::Greatest };
                let source = match turn {
                    0 | 1 => Raster::generate(pattern, format, width, height, rng),
                    _ => hills(format, width, height, rng),
                };
                check_extreme(&stream, extreme, &element, border, &source, rng)
            }
        };
        result.with_context(|| format!("{width}x{height} with {border:?}"))
    })
}

fn random_size(format: Format, shape: &str, window: Window, rng: &mut Rng) -> (usize, usize) {
    let taps = if shape.contains(' ') { window.width * window.height } else { window.width + window.height };
    let width = ragged_width(rng);
    let affordable = MOST_TAPS / (width * format.channels() * taps);
    (width, rng.usize(1..=affordable.clamp(2, 140)))
}

/// Noise on slopes, so that even long windows have different extremes.
fn hills(format: Format, width: usize, height: usize, rng: &mut Rng) -> Raster {
    let mut ladder = Vec::from_iter((0..1000).map(|_| finite_value(format.sample(), rng)));
    ladder.sort_by(f32::total_cmp);
    let [across, down] = [(); 2].map(|()| rng.f64() * 4.0 - 2.0);
    Raster::from_fn(format, width, height, |x, y, channel| {
        let rung = (across * x as f64 + down * y as f64 + 300.0 * channel as f64).rem_euclid(1900.0);
        let value = ladder[(rung - 950.0).abs() as usize + rng.usize(..40)];
        gpuimg_reference::real::nearest(format.sample(), value.into())
    })
}

fn check_box(
    stream: &Stream,
    window: Window,
    border: Option<Border>,
    pattern: Pattern,
    (format, width, height): (Format, usize, usize),
    rng: &mut Rng,
) -> Result<()> {
    let is_float = matches!(format.sample(), Sample::F16 | Sample::F32);
    let source = match is_float {
        true => finite_noise(format, width, height, rng),
        false => Raster::generate(pattern, format, width, height, rng),
    };
    let blur = BoxBlur::new(window)?;
    let found = run_embedded(stream, border.map_or(blur, |border| blur.border(border)), &source, rng)?;
    let mean = sliding::means(&source, window, border.unwrap_or(Border::Reflect101));
    let slack = if is_float { 4e-6 } else { 0.0 };
    ensure_near(&found, slack, |x, y, channel| sliding::halves_up(format.sample(), mean(x, y, channel)))
}

fn check_extreme(
    stream: &Stream,
    extreme: Extreme,
    element: &Element,
    border: Option<Border>,
    source: &Raster,
    rng: &mut Rng,
) -> Result<()> {
    let new = if extreme == Extreme::Least { Morphology::erode } else { Morphology::dilate };
    let operation = border.into_iter().fold(new(element.clone()), Morphology::border);
    let found = run_embedded(stream, operation, source, rng)?;
    ensure_same_but_for_nans(&found, &extreme.of_image(source, element, border))
}
