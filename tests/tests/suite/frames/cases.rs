//! Small frames with known results.

use anyhow::{Result, ensure};
use gpuimg_core::Matrix::{Bt601, Bt709, Bt2020};
use gpuimg_core::Range::{Full, Limited};
use gpuimg_core::{Apply, Frame, Image, Pipeline, Planes, Sample, Spec, Upsampling, YuvFormat, YuvLayout};
use gpuimg_filters::{ToRgb, ToYuv};
use libtest_mimic::Trial;

use crate::support::{Target, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        matrices_and_ranges,
        p010_keeps_its_ten_bits,
        odd_sizes_round_chroma_up,
        packed_i420_has_two_chroma_rows_a_line
    ]
}

fn matrices_and_ranges() -> Result<()> {
    let stream = Target::Named.stream()?;
    let cases = [
        ([128, 128, 128], Bt709, Full, [128, 128, 128]),
        ([128, 128, 128], Bt709, Limited, [130, 130, 130]),
        ([120, 90, 170], Bt601, Limited, [188, 102, 44]),
        ([120, 90, 170], Bt709, Limited, [196, 107, 41]),
        ([120, 90, 170], Bt2020, Limited, [192, 101, 40]),
        ([120, 90, 170], Bt601, Full, [179, 103, 53]),
        ([120, 90, 170], Bt709, Full, [186, 107, 49]),
        ([120, 90, 170], Bt2020, Full, [182, 102, 49]),
    ];
    for (codes, matrix, range, expected) in cases {
        let spec = Spec::yuv(YuvFormat { range, ..YuvFormat::new(YuvLayout::I420, matrix) }, 1, 1)?;
        let rgb = ToRgb::new(Sample::U8)
            .apply(&stream, &Frame::from_bytes(&stream, spec, &codes)?)?
            .to_bytes(&stream)?;
        ensure!(rgb == expected, "{codes:?} in {spec} gives {rgb:?}");
    }
    Ok(())
}

fn p010_keeps_its_ten_bits() -> Result<()> {
    let stream = Target::Named.stream()?;
    let spec = Spec::yuv(YuvFormat::new(YuvLayout::P010, Bt2020), 4, 1)?;
    let words = [4096u16, 32128, 60160, 32192, 32768, 32768, 32768, 32768];
    let frame = Frame::from_bytes(&stream, spec, &words.map(u16::to_ne_bytes).concat())?;
    let rgb = ToRgb::new(Sample::F32).apply(&stream, &frame)?.typed::<[f32; 3]>()?.to_vec(&stream)?;
    let expected = [0.0, 0.5, 1.0, 0.5 + 1.0 / 876.0];
    ensure!(
        rgb.iter().zip(expected).all(|(pixel, gray)| pixel.iter().all(|value| (value - gray).abs() < 2e-7)),
        "{rgb:?}"
    );
    Ok(())
}

fn odd_sizes_round_chroma_up() -> Result<()> {
    let stream = Target::Named.stream()?;
    let red = Image::from_pixels(&stream, 3, 3, &[[255u8, 0, 0]; 9])?;
    let bytes =
        ToYuv::new(YuvFormat::new(YuvLayout::Nv12, Bt709)).apply_frame(&stream, &red)?.to_bytes(&stream)?;
    ensure!(bytes == [vec![63; 9], [102, 240].repeat(4)].concat(), "{bytes:?}");
    Ok(())
}

fn packed_i420_has_two_chroma_rows_a_line() -> Result<()> {
    let stream = Target::Named.stream()?;
    let spec = Spec::yuv(YuvFormat { range: Full, ..YuvFormat::new(YuvLayout::I420, Bt601) }, 4, 8)?;
    let cr_rows = [128u8, 138, 148, 158].map(|code| [code; 2]).concat();
    let buffer = Image::from_pixels(&stream, 4, 12, &[vec![100; 32], vec![128; 8], cr_rows].concat())?;
    let pipeline = Pipeline::builder(spec)
        .upsampling(Upsampling::Nearest)
        .then(ToRgb::new(Sample::U8))?
        .build(stream.device());
    let rgb = pipeline.apply(&stream, Planes::packed(spec, &buffer)?)?.typed::<[u8; 3]>()?.to_vec(&stream)?;
    let reds: Vec<u8> = rgb.iter().map(|pixel| pixel[0]).collect();
    ensure!(reds == [100, 114, 128, 142].map(|red| [red; 8]).concat(), "{reds:?}");
    Ok(())
}
