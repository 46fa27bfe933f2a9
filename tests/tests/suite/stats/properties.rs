//! Each statistic equals the reference, on random sizes, places and contents.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::{Format, Sample, Stream};
use gpuimg_filters::{
    Histogram, Integral, IntegralValue, Mean, MeanPyramid, MeanStd, MinMax, Sum, TileMeans, Window,
};
use gpuimg_reference::Raster;
use gpuimg_reference::stats::{self, Numbers};
use libtest_mimic::Trial;

use super::{ensure_numbers, exactly, float_scale, has_floats, measure_embedded, picture};
use crate::support::{Embedded, Target, ensure_near, for_each_case, needs, pick, trial};

type Property = fn(&Stream, &Raster, &mut Rng) -> Result<()>;

/// Each with the formats that it runs on without a GPU. The first also runs in checking mode.
const PROPERTIES: [(&str, Property, &[&str]); 7] = [
    ("sums", sums, &["u8x3", "u8x1", "f32x1"]),
    ("moments", moments, &["i16x2", "u8x3", "f32x1"]),
    ("extremes", extremes, &["u8x3", "i16x2", "f32x1"]),
    ("tile_means", tile_means, &["u8x3", "u8x1"]),
    ("pyramid", pyramid, &["u8x3", "f32x1"]),
    ("histogram", histogram, &["u16x1", "f32x1"]),
    ("integral", integral, &["u8x1", "f32x2"]),
];
const FORMATS: [&str; 11] =
    ["u8x1", "u8x2", "u8x3", "u8x4", "u16x1", "u16x3", "i16x2", "f16x3", "f32x1", "f32x2", "f32x4"];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (name, property, on_host) in PROPERTIES {
        let others = [(on_host[0], Target::Checking), (on_host[0], Target::Oldest)];
        for (format, target) in FORMATS.map(|format| (format, Target::Named)).into_iter().chain(others) {
            trials.push(trial::new(
                module_path!(),
                format!("{name}::{format}{}", target.suffix()),
                move || {
                    if !on_host.contains(&format) || target == Target::Oldest {
                        needs::gpu()?;
                    }
                    let cases = if target == Target::Checking {
                        4
                    } else if needs::gpu().is_ok() {
                        24
                    } else {
                        12
                    };
                    let (stream, format) = (target.stream()?, format.parse::<Format>()?);
                    for_each_case((name, format), 0..cases, |&case, rng| {
                        let image = picture(format, if case < 3 { case } else { case % 8 }, rng);
                        property(&stream, &image, rng).with_context(|| format!("of a {image:?}"))
                    })
                },
            ));
        }
    }
    trials
}

fn pixels(image: &Raster) -> f64 {
    (image.layout.width() * image.layout.height()) as f64
}

fn sums(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    let (expected, slack) = (stats::moments(image), 1e-14 * float_scale(image));
    let (sums, means): (Vec<f64>, Vec<f64>) =
        expected.iter().map(|channel| (channel.sum, channel.mean)).unzip();
    ensure_numbers(&measure_embedded(stream, &Sum, image, rng)?, &sums, |_| slack * pixels(image))?;
    ensure_numbers(&measure_embedded(stream, &Mean, image, rng)?, &means, |_| slack)
}

fn moments(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    let slack = 1e-14 * float_scale(image);
    for (found, expected) in
        measure_embedded(stream, &MeanStd, image, rng)?.into_iter().zip(stats::moments(image))
    {
        ensure_numbers(&[found.sum], &[expected.sum], |_| slack * pixels(image))?;
        ensure_numbers(&[found.mean], &[expected.mean], |_| slack)?;
        ensure_numbers(&[found.std], &[expected.std], |std| 1e-14 * std)?;
    }
    Ok(())
}

fn extremes(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    ensure_numbers(&measure_embedded(stream, &MinMax, image, rng)?, &stats::extremes(image), exactly)
}

fn tile_means(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    let (width, height, slack) = (image.layout.width(), image.layout.height(), 1e-14 * float_scale(image));
    let small = (rng.usize(1..70), rng.usize(2..20));
    let large = (rng.usize(width.div_ceil(4)..width + 5), rng.usize(height.div_ceil(3)..height + 5));
    [small, large, (width - width / 99, usize::MAX)].map(Window::from).into_iter().try_for_each(|tile| {
        let found = measure_embedded(stream, &TileMeans::new(tile)?, image, rng)?;
        ensure_numbers(&found, &stats::tile_means(image, tile), |_| slack)
            .with_context(|| format!("in tiles of {tile}"))
    })
}

fn pyramid(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    let pyramid = if rng.bool() { MeanPyramid::FULL } else { MeanPyramid::new(rng.usize(1..9))? };
    let src = Embedded::holding(stream, image, rng)?;
    let mut levels: Vec<Embedded> = pyramid
        .levels(&image.layout)
        .map(|level| Embedded::noise(stream, level, rng))
        .collect::<Result<_>>()?;
    pyramid.apply_into(stream, src.view(), &mut Vec::from_iter(levels.iter_mut().map(Embedded::view_mut)))?;

    for (level, dst) in (1..).zip(&levels) {
        let (found, means) =
            (Raster::download(stream, dst.view())?, stats::tile_means(image, (1 << level).into()));
        let (width, channels) = (found.layout.width(), found.layout.format().channels());
        dst.ensure_holds(stream, &found)?;
        assert_eq!(means.len(), width * found.layout.height() * channels);
        ensure_near(&found, 1e-14 * float_scale(image), |x, y, c| means[(y * width + x) * channels + c])?;
    }
    Ok(())
}

fn histogram(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    let format = image.layout.format();
    let top = if has_floats(format) { 1.0 } else { format.sample().full_scale() as f32 + 1.0 };
    // Half of the cases have bins that are a power of two wide.
    let (bins, low, high, includes_high) = match rng.usize(..4) {
        0 => (pick(rng, &[1, 64, 256, 65536]), 0.0, top, false),
        1 => (40, -8.0, 152.0, false),
        2 => (pick(rng, &[3, 10, 255, 50_000]), 0.0, top - (top / 256.0).floor(), rng.bool()),
        _ => (rng.usize(1..2000), top * (rng.f32() - 0.6), top * (rng.f32() + 0.5), rng.bool()),
    };
    let histogram =
        if includes_high { Histogram::new(bins, low..=high) } else { Histogram::new(bins, low..high) }?;
    let expected = stats::histogram(image, bins, low.into(), high.into(), includes_high);
    ensure_numbers(&measure_embedded(stream, &histogram, image, rng)?, &expected, exactly)
        .with_context(|| format!("in {histogram:?}"))
}

fn integral(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
    fn to<T: IntegralValue + Numbers>(stream: &Stream, image: &Raster, rng: &mut Rng) -> Result<()> {
        let slack = 1e-14 * float_scale(image) * pixels(image);
        ensure_numbers(
            &measure_embedded(stream, &Integral::<T>::new(), image, rng)?,
            &stats::integral(image),
            |_| slack,
        )
    }
    let format = image.layout.format();
    match (format.sample(), format.channels()) {
        (Sample::U8, 1 | 3 | 4) => to::<u32>(stream, image, rng),
        (Sample::U16, _) => to::<u64>(stream, image, rng),
        (Sample::I16, _) if rng.bool() => to::<i32>(stream, image, rng),
        (Sample::I16, _) => to::<i64>(stream, image, rng),
        _ => to::<f64>(stream, image, rng),
    }
}
