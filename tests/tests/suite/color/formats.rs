//! Sample types, gray, alpha and channel order.

use anyhow::{Result, ensure};
use gpuimg_core::{Apply, Color, Format, Pixel, Sample, f16};
use gpuimg_filters::{ChannelOrder, ConvertColor};
use gpuimg_reference::{Raster, color_space};
use libtest_mimic::Trial;

use super::signals::{LINEAR_709, apply};
use crate::support::{Target, ensure_same, noise, trial, trials};

const CONVERSIONS: [(&str, Color, Sample, Color); 6] = [
    ("u8x3", Color::SRGB, Sample::U16, Color::BT2100_PQ),
    ("u16x4", Color::BT2100_PQ, Sample::U8, Color::SRGB),
    ("u16x3", Color::BT2100_HLG, Sample::U8, Color::BT709),
    ("u16x1", Color::BT2100_PQ, Sample::U16, Color::SRGB),
    ("u8x2", Color::BT709, Sample::I16, Color::BT2100_HLG),
    ("i16x4", Color::SRGB, Sample::F16, LINEAR_709),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![the_same_space_changes_only_the_sample_type];
    trials.extend(CONVERSIONS.map(|(format, from, sample, to)| {
        trial::new(module_path!(), format!("{format}_to_{sample}"), move || {
            [ChannelOrder::Rgb, ChannelOrder::Bgr]
                .into_iter()
                .try_for_each(|order| is_within_a_code(format.parse()?, from, sample, to, order))
        })
    }));
    trials
}

fn is_within_a_code(
    format: Format,
    from: Color,
    sample: Sample,
    to: Color,
    order: ChannelOrder,
) -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, noise(format, 67, 31));
    let operation = ConvertColor::to(to).source(from).sample(sample).order(order);
    let result = Raster::download(&stream, &operation.apply(&stream, &source.upload(&stream)?)?)?;
    let colors = match order {
        _ if format.channels() < 3 => [0; 3],
        ChannelOrder::Rgb => [0, 1, 2],
        ChannelOrder::Bgr => [2, 1, 0],
    };
    let code = if sample == Sample::F16 { f16::EPSILON.to_f64() / 2.0 } else { 1.0 / sample.full_scale() };
    for (x, y) in (0..31).flat_map(|y| (0..67).map(move |x| (x, y))) {
        let rgb = color_space::convert(colors.map(|channel| source.fraction(x, y, channel)), from, to, None);
        for channel in 0..format.channels() {
            let color = colors.iter().position(|&color| color == channel);
            let expected = color.map_or(source.fraction(x, y, channel), |color| rgb[color]);
            let found = result.fraction(x, y, channel);
            ensure!(
                (found - expected).abs() <= code,
                "{order:?} ({x}, {y}, {channel}) is {found}, not {expected}"
            );
        }
    }
    Ok(())
}

fn the_same_space_changes_only_the_sample_type() -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, noise(<[f32; 3]>::FORMAT, 67, 31));
    let same = ConvertColor::to(Color::BT2100_PQ).source(Color::BT2100_PQ);
    let result = same.apply_frame(&stream, &source.upload(&stream)?)?;
    assert_eq!(result.spec().color(), Color::BT2100_PQ);
    ensure_same(&Raster::download(&stream, &result.into_image()?)?, &source)?;
    assert_eq!(apply::<u8, u16>(&same, &[0, 1, 255])?, [0, 257, 65535]);
    Ok(())
}
