//! Sizes past the limits of a grid and of 32 bits.

use anyhow::Result;
use gpuimg_core::{Apply, Image, Pixel, Rect, Sample};
use gpuimg_filters::{
    Clahe, Equalize, Histogram, Integral, MeanPyramid, MeanStd, MinMax, Statistic, Sum, TileMeans,
};
use gpuimg_reference::{Raster, stats};
use libtest_mimic::Trial;

use super::{ensure_numbers, exactly};
use crate::support::{Target, ensure_same, needs, noise, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        sums_pass_32_bits_and_a_floats_precision,
        an_image_may_be_higher_than_a_grid,
        an_image_may_pass_four_gibibytes
    ]
}

fn sums_pass_32_bits_and_a_floats_precision() -> Result<()> {
    let stream = Target::Named.own_stream()?;
    let white = Image::from_pixels(&stream, 7680, 4320, &vec![255u8; 7680 * 4320])?;
    assert_eq!(Sum.measure(&stream, &white)?, [8_460_288_000.0]);
    if needs::gpu().is_ok() {
        let mut ones = Image::<f32>::new(&stream, 20_000, 15_000)?;
        stream.fill(&mut ones, 1.0)?;
        assert_eq!(Sum.measure(&stream, &ones)?, [3e8]);
    }
    Ok(())
}

fn an_image_may_be_higher_than_a_grid() -> Result<()> {
    needs::gpu()?;
    let (stream, source) = (Target::Named.own_stream()?, noise(u8::FORMAT, 3, 2_200_000));
    let image = source.upload(&stream)?;
    ensure_numbers(&MeanStd.measure(&stream, &image)?, &stats::moments(&source), |value| 1e-14 * value)?;
    ensure_numbers(
        &TileMeans::new(2)?.measure(&stream, &image)?,
        &stats::tile_means(&source, 2.into()),
        exactly,
    )?;
    ensure_numbers(&Integral::<u32>::new().measure(&stream, &image)?, &stats::integral(&source), exactly)?;
    ensure_same(&Raster::download(&stream, &Equalize.apply(&stream, &image)?)?, &stats::equalize(&source))?;
    let found = Raster::download(&stream, &Clahe::default().apply(&stream, &image)?)?;
    ensure_same(&found, &stats::clahe(&source, 40.0, 8.into()))
}

fn an_image_may_pass_four_gibibytes() -> Result<()> {
    const SIDE: usize = 66_000;
    const PIXELS: usize = SIDE * SIDE;
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let memory = stream.device().info().memory.unwrap_or_default();
    if memory < 4 * PIXELS {
        return Err(needs::Skipped(format!("needs 18 GB, and the GPU has {memory} bytes")).into());
    }
    let (mut image, end) = (Image::<u8>::new(&stream, SIDE, SIDE)?, Rect::new(SIDE - 3, SIDE - 1, 3, 1));
    stream.fill(&mut image, 200)?;
    stream.upload(&[150u8, 200, 250], image.region_mut(end)?)?;

    let moments = [200.0 * PIXELS as f64, 200.0, (5000.0 / PIXELS as f64).sqrt()];
    ensure_numbers(&MeanStd.measure(&stream, &image)?, &moments, |value| 1e-15 * value)?;
    ensure_numbers(
        &MinMax.measure(&stream, &image)?,
        &[150u32, 65_997, 65_999, 250, 65_999, 65_999],
        exactly,
    )?;
    assert_eq!(Histogram::full_range(256, Sample::U8)?.measure(&stream, &image)?[200], PIXELS as u64 - 2);
    let equalized = Equalize.apply(&stream, &image)?;
    assert_eq!(equalized.region(end)?.to_bytes(&stream)?, [0, 255, 255]);
    drop(equalized);
    let levels = MeanPyramid::FULL.apply(&stream, &image)?;
    let corner = levels[0].region(Rect::new(SIDE / 2 - 2, SIDE / 2 - 1, 2, 1))?;
    assert_eq!(corner.typed::<f32>()?.to_vec(&stream)?, [187.5, 212.5]);
    assert_eq!(levels[16].view().typed::<f32>()?.to_vec(&stream)?, [200.0]);
    Ok(())
}
