//! Small medians whose results are written out, so that they check the reference too.

use anyhow::{Context, Result, ensure};
use gpuimg_core::{Apply, Border, Image, Pixel, Rect};
use gpuimg_filters::{Median, Step};
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use super::{ensure_equals_reference, filtered};
use crate::support::{Target, ensure_same, noise, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        each_border_gives_its_known_result,
        floats_sort_with_nan_above_infinity,
        a_view_is_its_own_image_at_every_column,
        pixels_outside_the_destination_are_untouched,
        one_half_of_an_image_filters_into_the_other,
    ];
    trials.extend(trials![
        flat_images_are_unchanged,
        every_window_fits_a_17x13_image,
        steps_mean_their_medians
    ]);
    trials
}

fn raster<P: Pixel>(width: usize, pixels: &[P]) -> Raster {
    let mut raster = Raster::from_fn(P::FORMAT, width, pixels.len() / width, |_, _, _| 0);
    raster.bytes.copy_from_slice(bytemuck::cast_slice(pixels));
    raster
}

fn each_border_gives_its_known_result(target: Target) -> Result<()> {
    const NINE: &[u8] = &[1, 2, 3, 4, 5, 6, 7, 8, 9];
    let cases: [(&[u8], usize, Border, &[u8]); 7] = [
        (NINE, 3, Border::Replicate, &[2, 3, 3, 4, 5, 6, 7, 7, 8]),
        (NINE, 3, Border::Reflect101, &[4, 4, 5, 5, 5, 5, 5, 6, 6]),
        (NINE, 3, Border::constant(0.0), &[0, 2, 0, 2, 5, 3, 0, 5, 0]),
        (NINE, 3, Border::Wrap, &[5; 9]),
        (&[1, 2, 3, 4], 5, Border::Replicate, &[2, 2, 3, 3]),
        (&[1, 2, 3, 4], 5, Border::Reflect, &[3, 3, 2, 2]),
        (&[1, 2, 3, 4], 5, Border::constant(9.0), &[9; 4]),
    ];
    let stream = target.stream()?;
    for (pixels, side, border, expected) in cases {
        let [source, expected] = [pixels, expected].map(|square| raster(square.len().isqrt(), square));
        let case = || format!("{pixels:?}, {side}x{side}, {border:?}");
        ensure_same(&reference::median(&source, side.into(), border), &expected).with_context(case)?;
        ensure_same(&filtered(&stream, &source, side, border)?, &expected).with_context(case)?;
    }
    Ok(())
}

fn floats_sort_with_nan_above_infinity(target: Target) -> Result<()> {
    let (infinity, nan) = (f32::INFINITY, f32::from_bits(0x7fc0_1234));
    // Under a wrapped 3x3 window, each pixel of a row of three becomes the row's median.
    let cases = [
        ([nan, 1.0, infinity], infinity),
        ([-nan, 1.0, infinity], infinity),
        ([-nan, -infinity, 1.0], 1.0),
        ([nan, 1.0, nan], nan),
        ([-nan, 1.0, -nan], -nan),
        ([0.0, -0.0, -1.0], -0.0),
        ([0.0, -0.0, 1.0], 0.0),
    ];
    let stream = target.stream()?;
    cases.into_iter().try_for_each(|(row, median)| {
        ensure_same(&filtered(&stream, &raster(3, &row), 3, Border::Wrap)?, &raster(3, &[median; 3]))
            .with_context(|| format!("{row:?}"))
    })
}

fn a_view_is_its_own_image_at_every_column(target: Target) -> Result<()> {
    let stream = target.stream()?;
    for x in 0..=17 {
        let (mut image, sevens) = (Image::<u8>::new(&stream, 32, 5)?, Rect::new(x, 1, 11, 3));
        stream.fill(image.region_mut(sevens)?, 7)?;
        // A corner's window is mostly outside the view, so the zeros there would win it.
        let result = Median::new(5)?.apply(&stream, image.region(sevens)?)?;
        assert_eq!(result.to_vec(&stream)?, [7; 33], "at x = {x}");
    }
    Ok(())
}

fn pixels_outside_the_destination_are_untouched(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let source = Image::from_pixels(&stream, 5, 2, &[7u8; 10])?;
    let mut image = Image::from_pixels(&stream, 8, 3, &[1u8; 24])?;
    Median::new(3)?.apply_into(&stream, &source, image.region_mut(Rect::new(1, 0, 5, 2))?)?;
    let written = [1, 7, 7, 7, 7, 7, 1, 1];
    assert_eq!(image.to_vec(&stream)?, [written, written, [1; 8]].concat());
    Ok(())
}

fn one_half_of_an_image_filters_into_the_other(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let mut image = noise(u8::FORMAT, 74, 9).upload(&stream)?;
    let (left, mut right) = image.view_mut().split_columns(37)?;
    let source = Raster::download(&stream, &left)?;
    Median::new(3)?.apply_into(&stream, &left, &mut right)?;
    ensure_same(&Raster::download(&stream, &left)?, &source)?;
    ensure_same(&Raster::download(&stream, &right)?, &reference::median(&source, 3.into(), Border::Replicate))
}

fn flat_images_are_unchanged() -> Result<()> {
    let stream = Target::Named.stream()?;
    [0u8, 255].into_iter().try_for_each(|value| {
        let flat = raster(300, &vec![value; 300 * 200]);
        ensure_same(&filtered(&stream, &flat, 7, Border::Replicate)?, &flat)
    })
}

fn every_window_fits_a_17x13_image() -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, noise(u8::FORMAT, 17, 13));
    (3..=51).step_by(2).try_for_each(|side| {
        ensure_equals_reference(&stream, &source, side, Border::Replicate)
            .with_context(|| format!("window {side}"))
    })
}

fn steps_mean_their_medians() -> Result<()> {
    let cases = [
        ("median:5", (5, 5), Border::Replicate),
        ("median:5x3,border=reflect", (5, 3), Border::Reflect),
        ("MEDIAN:3X5, Border=Reflect101", (3, 5), Border::Reflect101),
        ("median:3,border=wrap", (3, 3), Border::Wrap),
        ("median:3,border=constant", (3, 3), Border::constant(0.0)),
        ("median:3,value=200,border=constant", (3, 3), Border::constant(200.0)),
    ];
    let (stream, source) = (Target::Named.stream()?, noise(u8::FORMAT, 17, 13));
    let image = source.upload(&stream)?;
    for (text, window, border) in cases {
        let result = Raster::download(&stream, &text.parse::<Step>()?.apply(&stream, &image)?)?;
        ensure!(
            result == reference::median(&source, window.into(), border),
            "{text} is not {window:?}, {border:?}"
        );
    }
    Ok(())
}
