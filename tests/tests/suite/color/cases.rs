//! Published values, the step's text, and bad input.

use anyhow::{Result, ensure};
use gpuimg_core::{
    Color, Frame, Matrix, Pipeline, Pixel, Primaries, Sample, Spec, Transfer, YuvFormat, YuvLayout,
};
use gpuimg_filters::{ConvertColor, Step, ToRgb, ToYuv};
use gpuimg_reference::color_space::WHITE;
use libtest_mimic::Trial;

use super::signals::{LINEAR_709, LINEAR_2020, convert, is_near};
use crate::support::{Target, ensure_refused, trials};

pub fn trials() -> Vec<Trial> {
    trials![published_values, sdr_video_becomes_hdr10, the_step_has_its_defaults, bad_input_is_refused]
}

fn published_values() -> Result<()> {
    let cases = [
        (Color::BT709, [1.0; 3], Color::BT2100_PQ, [0.580689; 3], 2e-6),
        (LINEAR_709, [1000.0 / WHITE; 3], Color::BT2100_PQ, [0.751827; 3], 2e-6),
        (Color::BT2100_PQ, [1.0; 3], LINEAR_2020, [10_000.0 / WHITE; 3], 1e-3),
        (Color::BT2100_HLG, [0.75; 3], LINEAR_2020, [203.15 / WHITE; 3], 0.005 / WHITE),
        (LINEAR_709, [1.0, 0.0, 0.0], LINEAR_2020, [0.6274, 0.0691, 0.0164], 5e-5),
    ];
    for (from, signal, to, expected, tolerance) in cases {
        let found = convert(&[signal], from, to, None)?[0];
        ensure!(
            is_near(found, expected, tolerance),
            "{signal:?} in {from:?} gave {found:?}, not {expected:?}"
        );
    }
    Ok(())
}

fn sdr_video_becomes_hdr10() -> Result<()> {
    let stream = Target::Named.stream()?;
    let spec = Spec::yuv(YuvFormat::new(YuvLayout::I420, Matrix::Bt709), 2, 2)?;
    let pipeline = Pipeline::builder(spec)
        .then(ToRgb::new(Sample::F32))?
        .then(ConvertColor::to(Color::BT2100_PQ))?
        .then(ToYuv::new(YuvFormat::new(YuvLayout::P010, Matrix::Bt2020)))?
        .build(stream.device());
    assert_eq!((pipeline.passes(), pipeline.output().color()), (1, Color::BT2100_PQ));
    let sdr = Frame::from_bytes(&stream, spec, &[16, 235, 0, 255, 128, 128])?;
    let words: Vec<u16> =
        bytemuck::pod_collect_to_vec(&pipeline.apply_frame(&stream, &sdr)?.to_bytes(&stream)?);
    assert_eq!(words, [64, 573, 64, 573, 512, 512].map(|code| code << 6));
    Ok(())
}

fn the_step_has_its_defaults() -> Result<()> {
    let cases = [
        ("color:srgb", "u8x3", Color::SRGB, "u8x3"),
        ("color:bt709", "u16x4", Color::BT709, "u16x4"),
        ("color:pq", "u8x3", Color::BT2100_PQ, "u16x3"),
        ("color:pq", "f32x3", Color::BT2100_PQ, "f32x3"),
        ("COLOR:HLG", "u8x1", Color::BT2100_HLG, "u16x1"),
        ("color:linear", "u16x2", LINEAR_709, "f32x2"),
        ("color:linear,primaries=bt2020", "f16x3", LINEAR_2020, "f16x3"),
        ("color:pq,primaries=p3", "i16x3", Color::new(Primaries::P3, Transfer::Pq), "i16x3"),
    ];
    for (text, input, color, output) in cases {
        let spec = Pipeline::builder(Spec::new(input.parse()?, 1, 1)?).then(text.parse::<Step>()?)?.spec();
        assert_eq!((spec.color(), spec.format()), (color, output.parse()?), "{text} on {input}");
    }
    Ok(())
}

fn bad_input_is_refused() -> Result<()> {
    ensure_refused("color".parse::<Step>(), &["color needs", "srgb", "hlg"])?;
    ensure_refused("color:log".parse::<Step>(), &["\"log\"", "srgb", "hlg"])?;
    ensure_refused("color:pq,primaries=aces".parse::<Step>(), &["\"aces\"", "bt709, p3, bt2020"])?;
    ensure_refused("color:pq,gamut=p3".parse::<Step>(), &["\"gamut\"", "primaries"])?;

    let to_sdr = ConvertColor::to(Color::SRGB);
    let video = Spec::yuv(YuvFormat::new(YuvLayout::Nv12, Matrix::Bt709), 2, 2)?;
    ensure_refused(Pipeline::builder(video).then(to_sdr), &["nv12", "to RGB first"])?;
    let image = Pipeline::builder(Spec::new(<[u16; 3]>::FORMAT, 2, 2)?);
    [0.0, -1.0, 10_001.0, f64::NAN, f64::INFINITY].into_iter().try_for_each(|nits| {
        ensure_refused(
            image.clone().then(to_sdr.source_peak(nits)),
            &[&format!("{nits} nits"), "at most 10000"],
        )
    })
}
