//! Frames and steps that do not fit are refused, with the cause.

use anyhow::Result;
use gpuimg_core::{Apply, Frame, Image, Matrix, Pipeline, Planes, Sample, Spec, YuvFormat, YuvLayout};
use gpuimg_filters::{Convert, Gray, Median, Split, Step, Swizzle, ToRgb};
use libtest_mimic::Trial;

use crate::median::ensure_works;
use crate::support::{Target, ensure_refused, trials, wrap};

pub fn trials() -> Vec<Trial> {
    trials![planes_that_do_not_fit, steps_that_cannot_take_their_input, frames_that_are_not_the_planned_ones]
}

fn i420(width: usize, height: usize) -> Result<Spec> {
    Ok(Spec::yuv(YuvFormat::new(YuvLayout::I420, Matrix::Bt709), width, height)?)
}

fn planes_that_do_not_fit() -> Result<()> {
    let (stream, spec) = (Target::Named.stream()?, i420(5, 3)?);
    let plane = |width, height| Image::<u8>::new(&stream, width, height).map(Image::into_dynamic);
    ensure_refused(Frame::from_planes(spec, [plane(5, 3)?, plane(3, 2)?]), &["3 planes, not 2"])?;
    ensure_refused(Frame::from_planes(spec, []), &["3 planes, not 0"])?;
    ensure_refused(
        Frame::from_planes(spec, [plane(5, 3)?, plane(3, 2)?, plane(2, 1)?]),
        &["plane 2", "must be 3x2 u8x1", "2x1"],
    )?;
    ensure_refused(Frame::from_bytes(&stream, spec, &[0; 22]), &["27 bytes, not 22"])?;
    ensure_refused(Planes::packed(spec, &plane(26, 1)?), &["27 bytes"])?;
    ensure_refused(Planes::packed(spec, &plane(9, 3)?), &["no gaps"])?;
    ensure_works(&stream)
}

fn steps_that_cannot_take_their_input() -> Result<()> {
    let (yuv, rgb) = (Pipeline::builder(i420(4, 4)?), Pipeline::builder(Spec::new("u8x3".parse()?, 4, 4)?));
    ensure_refused(yuv.clone().then(Median::new(3)?), &["i420", "to RGB first"])?;
    ensure_refused(yuv.then(Gray::new()), &["to RGB first"])?;
    ensure_refused(rgb.clone().then(ToRgb::new(Sample::U8)), &["u8x3 is not YUV"])?;
    ensure_refused(rgb.then(Swizzle::new("rgba")?), &["no channel a"])?;
    ["", "rgbar", "xyz", "é"]
        .iter()
        .try_for_each(|pattern| ensure_refused(Swizzle::new(pattern), &["not a swizzle"]))?;
    ensure_refused("gray:3".parse::<Step>(), &["takes no value"])?;
    ensure_refused("convert:u32".parse::<Step>(), &["u32", "u16"])
}

fn frames_that_are_not_the_planned_ones() -> Result<()> {
    let stream = Target::Named.stream()?;
    let (src, mut dst) = (Image::<u8>::new(&stream, 8, 4)?, Image::<f32>::new(&stream, 8, 4)?);
    let pipeline = Pipeline::builder(*src.layout()).then(Convert(Sample::F32))?.build(stream.device());
    ensure_refused(
        pipeline.apply_into(&stream, &Image::<u8>::new(&stream, 8, 5)?, &mut dst),
        &["8x5", "8x4"],
    )?;
    ensure_refused(
        pipeline.apply_into(&stream, &src, &mut Image::<u16>::new(&stream, 8, 4)?),
        &["u16x1", "f32x1"],
    )?;
    ensure_refused(
        pipeline.apply_into(&stream, &Frame::new(&stream, i420(8, 4)?)?, &mut dst),
        &["i420", "8x4 u8x1"],
    )?;
    ensure_refused(pipeline.apply_into(&Target::Named.own_stream()?, &src, &mut dst), &["another device"])?;
    ensure_refused(Split.apply(&stream, &Image::<[u8; 3]>::new(&stream, 2, 2)?), &["not one image"])?;

    // Two passes, neither of which sees both ends.
    let twice =
        Pipeline::builder(*src.layout()).then(Median::new(3)?)?.then(Median::new(3)?)?.build(stream.device());
    // SAFETY: `src` outlives the alias, and the call is refused.
    ensure_refused(twice.apply_into(&stream, &src, &mut unsafe { wrap(src.view(), ()) }?), &["overlaps"])?;
    ensure_works(&stream)
}
