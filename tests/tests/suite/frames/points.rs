//! The linear point operations, against their definitions.

use anyhow::{Result, ensure};
use gpuimg_core::pipeline::Operation;
use gpuimg_core::{Apply, Format, Image, Pipeline, Sample, Spec, Upsampling, f16};
use gpuimg_filters::{ChannelOrder, Convert, Gray, Merge, ScaleOffset, Split, Swizzle};
use gpuimg_reference::Raster;
use gpuimg_reference::frame::Values;
use libtest_mimic::Trial;

use super::{ensure_rounds, random_frame, run_embedded, size};
use crate::support::{Target, ensure_same, for_each_case, noise, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING => split_and_merge];
    trials.extend(trials![
        convert,
        gray,
        swizzle,
        scale_and_offset,
        every_half_converts_both_ways,
        integers_saturate_and_take_nan_as_zero
    ]);
    trials
}

/// `definition` works in fractions of full scale.
fn ensure_defines(
    format: &str,
    operation: impl Operation,
    definition: impl Fn(Values) -> Values,
) -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case(format, 0..4, |_, rng| {
        let (width, height) = size(rng);
        let source = random_frame(Spec::new(format.parse()?, width, height)?, rng);
        let pipeline = Pipeline::builder(source.spec).then(&operation)?.build(stream.device());
        ensure_rounds(&run_embedded(&stream, &pipeline, &source, rng)?, |x, y| {
            definition(source.pixel(Upsampling::Nearest, x, y))
        })
    })
}

fn convert() -> Result<()> {
    let pairs = Sample::ALL.into_iter().flat_map(|from| Sample::ALL.map(|to| (from, to)));
    pairs.zip((1..=4).cycle()).try_for_each(|((from, to), channels)| {
        ensure_defines(&format!("{from}x{channels}"), Convert(to), |pixel| pixel)
    })
}

fn gray() -> Result<()> {
    let luma = |r: f64, g: f64, b: f64| 0.299 * r + 0.587 * g + 0.114 * b;
    ensure_defines("u8x3", Gray::new(), |[r, g, b, _]| [luma(r, g, b); 4])?;
    ensure_defines("u16x4", Gray::new().order(ChannelOrder::Bgr), |[b, g, r, _]| [luma(r, g, b); 4])?;
    ensure_defines("f32x4", Gray::new().keep_alpha(), |[r, g, b, a]| [luma(r, g, b), a, 0.0, 0.0])?;
    ensure_defines("u8x2", Gray::new(), |pixel| pixel)?;
    ensure_defines("u8x2", Gray::new().keep_alpha(), |pixel| pixel)
}

fn swizzle() -> Result<()> {
    ensure_defines("u8x3", Swizzle::new("BGR1")?, |[r, g, b, _]| [b, g, r, 1.0])?;
    ensure_defines("f16x4", Swizzle::new("a0r")?, |[r, .., a]| [a, 0.0, r, 0.0])?;
    ensure_defines("i16x1", Swizzle::new("rrr1")?, |[v, ..]| [v, v, v, 1.0])
}

fn scale_and_offset() -> Result<()> {
    ensure_defines("u8x1", ScaleOffset::new(1.5, -51.0), |pixel| pixel.map(|value| 1.5 * value - 0.2))?;
    let each = ScaleOffset::per_channel([1.0, -2.0, 0.25, 0.0], [0.0, 1.0, 0.5, 0.0]);
    ensure_defines("f32x3", each, |[r, g, b, _]| [r, 1.0 - 2.0 * g, 0.25 * b + 0.5, 0.0])?;
    ensure_defines("u8x2", ScaleOffset::new(-2.0, 0.0).to(Sample::I16), |pixel| {
        pixel.map(|value| value * -510.0 / 32767.0)
    })
}

fn split_and_merge(target: Target) -> Result<()> {
    let stream = target.stream()?;
    for_each_case("split", [("u8x3", 301), ("f32x4", 130), ("f16x2", 700)], |&(format, width), _| {
        let (format, height) = (format.parse::<Format>()?, 9);
        let source = noise(format, width, height);
        let planar = Split.apply_frame(&stream, &source.upload(&stream)?)?;
        ensure!(planar.planes().len() == format.channels());
        for (channel, plane) in planar.planes().iter().enumerate() {
            ensure_same(
                &Raster::download(&stream, plane)?,
                &Raster::from_fn(plane.format(), width, height, |x, y, _| source.bits(x, y, channel)),
            )?;
        }
        ensure_same(&Raster::download(&stream, &Merge.apply(&stream, &planar)?)?, &source)
    })
}

fn every_half_converts_both_ways() -> Result<()> {
    let stream = Target::Named.stream()?;
    let halves: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
    let widened = Convert(Sample::F32)
        .apply(&stream, &Image::from_pixels(&stream, 256, 256, &halves)?)?
        .typed::<f32>()?
        .to_vec(&stream)?;
    ensure!(
        halves.iter().zip(&widened).all(|(half, &float)| same(half.to_f32(), float)),
        "a half widened wrongly"
    );

    // Each tie between two halves, and the floats beside it.
    let ties = halves.windows(2).map(|pair| ((pair[0].to_f32() + pair[1].to_f32()) / 2.0).to_bits());
    let floats: Vec<f32> = ties
        .chain([65520f32.to_bits()])
        .flat_map(|tie| [tie.wrapping_sub(1), tie, tie.wrapping_add(1)])
        .map(f32::from_bits)
        .collect();
    let narrowed = Convert(Sample::F16)
        .apply(&stream, &Image::from_pixels(&stream, 768, 256, &floats)?)?
        .typed::<f16>()?
        .to_vec(&stream)?;
    let wrong = floats
        .iter()
        .zip(narrowed)
        .find(|&(&float, half)| !same(f16::from_f32(float).to_f32(), half.to_f32()));
    ensure!(wrong.is_none(), "{wrong:?}");
    Ok(())
}

fn integers_saturate_and_take_nan_as_zero() -> Result<()> {
    let stream = Target::Named.stream()?;
    let image = Image::from_pixels(&stream, 5, 1, &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, 1.0])?;
    let bytes = Convert(Sample::U8).apply(&stream, &image)?.to_bytes(&stream)?;
    let signed = Convert(Sample::I16).apply(&stream, &image)?.typed::<i16>()?.to_vec(&stream)?;
    ensure!(
        bytes == [0, 255, 0, 255, 255] && signed == [0, 32767, -32768, 32767, 32767],
        "{bytes:?} {signed:?}"
    );
    Ok(())
}
