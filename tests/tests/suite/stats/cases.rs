//! Small inputs with known results, and refusals.

use anyhow::{Result, ensure};
use gpuimg_core::kernel::Arch;
use gpuimg_core::{Buffer, Error, Format, Image, Layout, Pixel, Rect, Sample};
use gpuimg_filters::{Histogram, Integral, Mean, MeanPyramid, MeanStd, MinMax, Statistic, TileMeans};
use gpuimg_reference::{Raster, stats};
use libtest_mimic::Trial;

use super::{ensure_numbers, exactly};
use crate::support::needs::{self, Need};
use crate::support::{Target, ensure_refused, ensure_same, raster, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        an_offset_or_a_scale_costs_a_deviation_nothing,
        nan_spoils_sums_and_is_skipped_by_extremes,
        edge_tiles_and_levels_average_the_pixels_that_they_have,
        a_histogram_sees_only_its_view,
        a_sample_on_an_edge_is_in_the_upper_bin,
        an_integral_is_right_at_every_width,
        an_integral_that_could_overflow_is_refused,
        bad_input_is_refused,
        the_kernels_compile_for_the_oldest_and_the_newest_gpu,
    ]
}

fn measure<S: Statistic>(statistic: S, image: &Raster) -> Result<Vec<S::Value>> {
    let stream = Target::Named.stream()?;
    Ok(statistic.measure(&stream, &image.upload(&stream)?)?)
}

fn an_offset_or_a_scale_costs_a_deviation_nothing() -> Result<()> {
    let std = |image: &Raster| measure(MeanStd, image).map(|moments| moments[0].std);
    assert_eq!(std(&raster("f32x1", "10000000 10000001 10000002 10000003"))?, 1.25f64.sqrt());
    ensure_numbers(&[std(&raster("f32x1", "1e20 3e20"))?], &[1e20], |std| 1e-7 * std)?;

    let of = |value: fn(usize) -> f32| {
        Raster::from_fn(f32::FORMAT, 301, 99, |x, y, _| value(301 * y + x).to_bits())
    };
    assert_eq!(std(&of(|_| 0.1))?, 0.0);
    let nearly_flat =
        Raster::from_fn("i16x2".parse()?, 301, 99, |x, y, _| 32767 - u32::from((x, y) == (5, 5)));
    [of(|i| 1e7 + (i % 3) as f32), of(|i| if i == 0 { 1e30 } else { 1.0 }), nearly_flat].iter().try_for_each(
        |image| ensure_numbers(&[std(image)?], &[stats::moments(image)[0].std], |std| 1e-14 * std),
    )
}

fn nan_spoils_sums_and_is_skipped_by_extremes() -> Result<()> {
    const NAN: f64 = f64::NAN;
    const INF: f64 = f64::INFINITY;
    let cases = [
        ("NaN 2; 1 2", [NAN; 3], [1.0, 0.0, 1.0, 2.0, 1.0, 0.0]),
        ("NaN NaN", [NAN; 3], [NAN, 0.0, 0.0, NAN, 0.0, 0.0]),
        ("NaN inf inf", [NAN; 3], [INF, 1.0, 0.0, INF, 1.0, 0.0]),
        ("1 inf", [INF, INF, NAN], [1.0, 0.0, 0.0, INF, 1.0, 0.0]),
        ("0 -0", [0.0; 3], [0.0; 6]),
    ];
    cases.into_iter().try_for_each(|(rows, moments, extremes)| {
        ensure_numbers(&measure(MeanStd, &raster("f32x1", rows))?, &moments, exactly)?;
        ensure_numbers(&measure(MinMax, &raster("f32x1", rows))?, &extremes, exactly)
    })
}

fn edge_tiles_and_levels_average_the_pixels_that_they_have() -> Result<()> {
    let ramp = |format: Format, bits: fn(u8) -> u32| {
        Raster::from_fn(format, 5, 5, |x, y, _| bits((5 * y + x) as u8))
    };
    let means = measure(TileMeans::new(2)?, &ramp(u8::FORMAT, u32::from))?;
    assert_eq!(means, [3.0, 5.0, 6.5, 13.0, 15.0, 16.5, 20.5, 22.5, 24.0]);

    let stream = Target::Named.stream()?;
    let levels = MeanPyramid::FULL
        .apply(&stream, &ramp(f32::FORMAT, |value| f32::from(value).to_bits()).upload(&stream)?)?;
    let expected = ["3 5 6.5; 13 15 16.5; 20.5 22.5 24", "9 11.5; 21.5 24", "12"];
    assert_eq!(levels.len(), expected.len());
    levels
        .iter()
        .zip(expected)
        .try_for_each(|(level, rows)| ensure_same(&Raster::download(&stream, level)?, &raster("f32x1", rows)))
}

fn a_histogram_sees_only_its_view() -> Result<()> {
    let (stream, histogram) = (Target::Named.stream()?, Histogram::full_range(256, Sample::U8)?);
    for (x, width) in (0..=17).flat_map(|x| [(x, 11), (x, 45)]) {
        let (mut image, rect) = (Image::<u8>::new(&stream, 70, 5)?, Rect::new(x, 1, width, 3));
        stream.fill(image.region_mut(rect)?, 7)?;
        let counts = histogram.measure(&stream, image.region(rect)?)?;
        assert_eq!((counts[7], counts.iter().sum::<u64>()), (3 * width as u64, 3 * width as u64));
    }
    Ok(())
}

fn a_sample_on_an_edge_is_in_the_upper_bin() -> Result<()> {
    let image = raster("f32x1", "-1 -0 24.999 25 75 249.9 250 251 NaN inf");
    assert_eq!(measure(Histogram::new(10, 0.0..250.0)?, &image)?, [2, 1, 0, 1, 0, 0, 0, 0, 0, 1]);
    assert_eq!(measure(Histogram::new(10, 0.0..=250.0)?, &image)?, [2, 1, 0, 1, 0, 0, 0, 0, 0, 2]);
    Ok(())
}

fn an_integral_is_right_at_every_width() -> Result<()> {
    for width in 1..=130 {
        let sums = measure(Integral::<u32>::new(), &Raster::from_fn(u8::FORMAT, width, 3, |_, _, _| 1))?;
        assert_eq!(sums, Vec::from_iter((0..=3).flat_map(|y| (0..=width as u32).map(move |x| x * y))));
    }
    Ok(())
}

fn an_integral_that_could_overflow_is_refused() -> Result<()> {
    let layout = |format: &str, width, height| Layout::tight(format.parse()?, width, height);
    // 255 * 257 * 65537 is the greatest u32.
    assert_eq!(Integral::<u32>::new().result_len(&layout("u8x1", 257, 65537)?)?, 258 * 65538);
    ensure_refused(
        Integral::<u32>::new().result_len(&layout("u8x1", 257, 65538)?),
        &["overflow", "4294967295", "u64"],
    )?;
    ensure_refused(Integral::<i32>::new().result_len(&layout("u8x3", 4096, 2160)?), &["overflow", "i32"])?;
    ensure_refused(Integral::<u64>::new().result_len(&layout("i16x1", 1, 1)?), &["-32768", "i64"])?;
    let stream = Target::Named.stream()?;
    ensure_refused(
        Integral::<i64>::new().measure(&stream, &Image::<f32>::new(&stream, 2, 2)?),
        &["f32x1", "f64"],
    )
}

fn bad_input_is_refused() -> Result<()> {
    ensure_refused(TileMeans::new((0, 4)), &["0x4", "1 or more"])?;
    ensure_refused(MeanPyramid::new(0), &["0 levels"])?;
    [0, 65537]
        .into_iter()
        .try_for_each(|bins| ensure_refused(Histogram::new(bins, 0.0..1.0), &["bins", "65536"]))?;
    [(1.0, 1.0), (2.0, 1.0), (f32::NAN, 1.0), (0.0, f32::INFINITY), (f32::MIN, f32::MAX)]
        .into_iter()
        .try_for_each(|(low, high)| ensure_refused(Histogram::new(4, low..high), &["cannot range"]))?;
    ensure_refused(Histogram::new(4, 0.0..), &["both ends"])?;

    let stream = Target::Named.stream()?;
    let image = Image::<u8>::new(&stream, 4, 4)?;
    ensure_refused(Mean.measure_into(&stream, &image, &mut Buffer::new(&stream, 3)?), &["holds 3", "has 1"])?;
    let level = || Image::with_format(&stream, f32::FORMAT, 2, 2);
    ensure_refused(MeanPyramid::FULL.apply_into(&stream, &image, &mut [level()?]), &["1 levels", "has 2"])?;
    ensure_refused(MeanPyramid::FULL.apply_into(&stream, &image, &mut [level()?, level()?]), &["2x2", "1x1"])
}

fn the_kernels_compile_for_the_oldest_and_the_newest_gpu() -> Result<()> {
    let (nvrtc, bytes, halves) = (needs::nvrtc()?, "u8x3".parse()?, "f16x1".parse()?);
    let sources = [
        TileMeans::new(2)?.sources(bytes),
        MeanStd.sources(halves),
        MinMax.sources(bytes),
        MeanPyramid::FULL.sources(halves),
        Histogram::new(3, 0.0..1.0)?.sources(halves),
        Integral::<f64>::new().sources(halves),
    ];
    for (source, arch) in
        sources.iter().flatten().flat_map(|source| [Arch::OLDEST, Arch::new(120)].map(|arch| (source, arch)))
    {
        match nvrtc.cubin(arch, source) {
            Err(error @ Error::Unsupported(_)) if arch == Arch::OLDEST => {
                return Err(Need::Nvrtc.missing(error));
            }
            Err(Error::Unsupported(_)) => {}
            compiled => ensure!(compiled?.1.registers > 0, "{} has no code for {arch}", source.name()),
        }
    }
    Ok(())
}
