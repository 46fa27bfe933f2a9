//! Every YUV layout and siting, to and from RGB, against the reference.

use anyhow::{Result, ensure};
use fastrand::Rng;
use gpuimg_core::Siting::{Center, Left, TopLeft};
use gpuimg_core::Upsampling::{Bilinear, Nearest};
use gpuimg_core::YuvLayout::*;
use gpuimg_core::{
    Apply, Format, Frame, Image, Layout, Matrix, Pipeline, Pixel, Planes, PlanesMut, Range, Siting, Spec,
    Upsampling, YuvFormat, YuvLayout,
};
use gpuimg_filters::ChannelOrder::{self, Bgr, Rgb};
use gpuimg_filters::{ToRgb, ToYuv};
use gpuimg_reference::frame::{HostFrame, Values};
use libtest_mimic::Trial;

use super::{ensure_rounds, random_frame, run_embedded, size};
use crate::support::{Target, for_each_case, pick, trial, trials};

type Row = (YuvLayout, Siting, Upsampling, &'static str, ChannelOrder);

/// Each layout, and each siting with each subsampling.
const ROWS: &[Row] = &[
    (I420, Left, Bilinear, "u8x3", Rgb),
    (Nv12, TopLeft, Bilinear, "f32x4", Bgr),
    (Yuyv, Center, Bilinear, "u8x4", Rgb),
    (I420, Center, Nearest, "f32x3", Rgb),
    (Yv12, Center, Bilinear, "u8x3", Bgr),
    (Nv12, Left, Nearest, "u8x3", Rgb),
    (Nv21, Left, Bilinear, "u8x4", Bgr),
    (P010, TopLeft, Bilinear, "u16x3", Rgb),
    (Uyvy, Left, Bilinear, "u8x3", Rgb),
    (I422, TopLeft, Nearest, "i16x3", Rgb),
    (I444, Left, Bilinear, "u8x3", Rgb),
    (I420P9, Left, Bilinear, "u16x3", Rgb),
    (I422P9, Left, Nearest, "u8x3", Rgb),
    (I444P9, Left, Bilinear, "f32x3", Rgb),
    (I420P10, Left, Bilinear, "f16x4", Rgb),
    (I422P10, Left, Bilinear, "u16x4", Rgb),
    (I444P10, Center, Nearest, "f32x3", Rgb),
    (I420P12, TopLeft, Bilinear, "f32x3", Rgb),
    (I422P12, Center, Bilinear, "u8x3", Rgb),
    (I444P12, Left, Bilinear, "u16x3", Bgr),
    (I420P14, Center, Bilinear, "f32x3", Rgb),
    (I422P14, Left, Bilinear, "u16x3", Rgb),
    (I444P14, Left, Bilinear, "u16x3", Rgb),
    (I420P16, Center, Bilinear, "u16x3", Rgb),
    (I422P16, Left, Bilinear, "f32x3", Rgb),
    (I444P16, Left, Bilinear, "f16x3", Rgb),
];
const CHECKED_ROWS: usize = 3;
const CASES: usize = 12;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING => packed_buffers_equal_planes];
    trials.extend(trials![
        every_layout_is_listed,
        repacking_loses_nothing,
        yuv_converts_to_other_matrices_and_grids,
        gray_has_no_chroma
    ]);
    for (target, rows) in [(Target::Named, ROWS), (Target::Checking, &ROWS[..CHECKED_ROWS])] {
        trials.extend(rows.iter().map(|&row @ (layout, siting, upsampling, format, _)| {
            let name = format!("{layout}_{siting}_{upsampling}_{format}{}", target.suffix());
            trial::new(module_path!(), name.clone(), move || both_ways(target, &name, row))
        }));
    }
    trials
}

fn random_format(layout: YuvLayout, siting: Siting, rng: &mut Rng) -> YuvFormat {
    YuvFormat { layout, siting, matrix: pick(rng, Matrix::ALL), range: pick(rng, Range::ALL) }
}

fn every_layout_is_listed() -> Result<()> {
    let missing: Vec<_> =
        YuvLayout::ALL.iter().filter(|&&layout| ROWS.iter().all(|row| row.0 != layout)).collect();
    ensure!(missing.is_empty(), "add rows for {missing:?}");
    Ok(())
}

fn both_ways(target: Target, name: &str, (layout, siting, upsampling, format, order): Row) -> Result<()> {
    let (stream, format) = (target.stream()?, format.parse::<Format>()?);
    let reorder = |[r, g, b, a]: Values| if order == Bgr { [b, g, r, a] } else { [r, g, b, a] };
    for_each_case(name, 0..CASES, |_, rng| {
        let (yuv, (width, height)) = (random_format(layout, siting, rng), size(rng));
        let source = random_frame(Spec::yuv(yuv, width, height)?, rng);
        let to_rgb = ToRgb::new(format.sample()).order(order);
        let to_rgb = if format.channels() == 4 { to_rgb.with_alpha() } else { to_rgb };
        let pipeline =
            Pipeline::builder(source.spec).upsampling(upsampling).then(to_rgb)?.build(stream.device());
        ensure_rounds(&run_embedded(&stream, &pipeline, &source, rng)?, |x, y| {
            reorder(source.pixel(upsampling, x, y))
        })?;

        let source = random_frame(Spec::new(format, width, height)?, rng);
        let pipeline =
            Pipeline::builder(source.spec).then(ToYuv::new(yuv).order(order))?.build(stream.device());
        let result = run_embedded(&stream, &pipeline, &source, rng)?;
        ensure_rounds(&result, |x, y| reorder(source.pixel(Nearest, x, y)))?;
        ensure!(
            HostFrame::from_codes(result.spec, |c, x, y| result.code(c, x, y) as u32) == result,
            "spare bits or samples are set"
        );
        Ok(())
    })
}

fn repacking_loses_nothing() -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case(
        "repack",
        [(I420, Nv21), (Nv12, Yv12), (Yuyv, I422), (I422, Uyvy), (P010, I420P10)].repeat(4),
        |&(from, to), rng| {
            let (yuv, (width, height)) = (random_format(from, pick(rng, Siting::ALL), rng), size(rng));
            let source = random_frame(Spec::yuv(yuv, width, height)?, rng);
            let pipeline = Pipeline::builder(source.spec)
                .then(ToYuv::new(YuvFormat { layout: to, ..yuv }))?
                .build(stream.device());
            let expected = HostFrame::from_codes(*pipeline.output(), |component, x, y| {
                source.code(component, x, y) as u32
            });
            ensure!(run_embedded(&stream, &pipeline, &source, rng)? == expected, "codes changed");
            Ok(())
        },
    )
}

fn yuv_converts_to_other_matrices_and_grids() -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case(
        "convert",
        [((I420, Center), (P010, TopLeft)), ((Yuyv, Left), (I420, Left))].repeat(8),
        |&(from, to), rng| {
            let (width, height) = size(rng);
            let source = random_frame(Spec::yuv(random_format(from.0, from.1, rng), width, height)?, rng);
            let pipeline = Pipeline::builder(source.spec)
                .then(ToYuv::new(random_format(to.0, to.1, rng)))?
                .build(stream.device());
            ensure_rounds(&run_embedded(&stream, &pipeline, &source, rng)?, |x, y| {
                source.pixel(Bilinear, x, y)
            })
        },
    )
}

fn gray_has_no_chroma() -> Result<()> {
    let stream = Target::Named.stream()?;
    let gray = Image::from_pixels(&stream, 2, 2, &[0u8, 255, 255, 0])?;
    let bytes =
        ToYuv::new(YuvFormat::new(Nv12, Matrix::Bt709)).apply_frame(&stream, &gray)?.to_bytes(&stream)?;
    ensure!(bytes == [16, 235, 235, 16, 128, 128], "{bytes:?}");
    Ok(())
}

/// As one gapless row, and in luma-wide lines at the library's own pitch.
fn packed_buffers_equal_planes(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let shapes = [
        (I420, 250, 6),
        (I420, 16, 4),
        (I420, 512, 10),
        (I420, 7, 5),
        (Nv12, 250, 6),
        (Yuyv, 9, 3),
        (I422, 36, 3),
    ];
    for_each_case("packed", shapes, |&(layout, width, height), rng| {
        let yuv = YuvFormat::new(layout, Matrix::Bt601);
        let (spec, to_rgb, to_yuv) =
            (Spec::yuv(yuv, width, height)?, ToRgb::new(gpuimg_core::Sample::U8), ToYuv::new(yuv));
        let bytes = random_frame(spec, rng).to_bytes();
        let rgb = to_rgb.apply(&stream, &Frame::from_bytes(&stream, spec, &bytes)?)?;
        let again = to_yuv.apply_frame(&stream, &rgb)?.to_bytes(&stream)?;

        let line = spec
            .planes()
            .next()
            .map(|luma| luma.row_bytes())
            .filter(|&line| bytes.len().is_multiple_of(line));
        for line in [bytes.len()].into_iter().chain(line) {
            let mut buffer =
                Image::from_bytes(&stream, Layout::tight(u8::FORMAT, line, bytes.len() / line)?, &bytes)?;
            let read = to_rgb.apply(&stream, Planes::packed(spec, &buffer)?)?;
            ensure!(read.to_bytes(&stream)? == rgb.to_bytes(&stream)?, "reading lines of {line} differs");
            to_yuv.apply_into(&stream, &rgb, PlanesMut::packed(spec, &mut buffer)?)?;
            ensure!(buffer.to_bytes(&stream)? == again, "writing lines of {line} differs");
        }
        Ok(())
    })
}
