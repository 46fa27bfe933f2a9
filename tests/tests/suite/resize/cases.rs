//! Small inputs with known results, and refusals.

use anyhow::Result;
use gpuimg_core::{Apply, Image, Pipeline, Pixel, Spec};
use gpuimg_filters::{Resize, ResizeFilter, Step};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use super::filters;
use crate::support::{Target, ensure_refused, ensure_same, heap, needs, raster, trials};

pub fn trials() -> Vec<Trial> {
    trials![known_rows, one_pixel_fills_any_size, a_warm_call_allocates_nothing, bad_steps_are_refused]
}

fn resized(source: &Raster, step: &str) -> Result<Raster> {
    let stream = Target::Named.stream()?;
    Ok(Raster::download(&stream, &step.parse::<Step>()?.apply(&stream, &source.upload(&stream)?)?)?)
}

fn known_rows() -> Result<()> {
    for (source, step, expected) in [
        ("0 100 200 240", "resize:2x1,filter=linear", "50 220"),
        ("0 100", "resize:4x1,filter=linear", "0 25 75 100"),
        ("0 255 0 0 255 0", "resize:2x1,filter=area", "85 85"),
    ] {
        ensure_same(&resized(&raster("u8x1", source), step)?, &raster("u8x1", expected))?;
    }
    let ramp = Raster::from_fn(u16::FORMAT, 500, 1, |x, _, _| x as u32);
    assert_eq!(resized(&ramp, "resize:480x1,filter=nearest")?.bits(120, 0, 0), 125);
    let cubic = resized(&raster("f32x1", "0 100 200 240"), "resize:8x1,filter=cubic")?;
    assert_eq!([cubic.value(0, 0, 0), cubic.value(7, 0, 0)], [-10.546875, 244.21875]);
    Ok(())
}

fn one_pixel_fills_any_size() -> Result<()> {
    let expected = Raster::from_fn(<[u8; 3]>::FORMAT, 301, 67, |_, _, channel| [255, 0, 77][channel]);
    ResizeFilter::NAMED.iter().try_for_each(|(name, _)| {
        ensure_same(
            &resized(&raster("u8x3", "255 0 77"), &format!("resize:301x67,filter={name}"))?,
            &expected,
        )
    })
}

fn a_warm_call_allocates_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let source = Image::<u8>::new(&stream, 400, 300)?;
    for (filter, side) in filters().into_iter().zip([800, 100, 401, 2].into_iter().cycle()) {
        let pipeline = Pipeline::builder(*source.layout()).then(Resize::new(side, side)?.filter(filter))?;
        let pipeline = pipeline.build(stream.device());
        let mut dst = pipeline.apply(&stream, &source)?;
        let mut run = || Ok(pipeline.apply_into(&stream, &source, &mut dst)?);
        (0..50).try_for_each(|_| run())?;
        assert_eq!(heap::measure(run)?.allocations, 0, "{filter:?} to {side}");
    }
    Ok(())
}

fn bad_steps_are_refused() -> Result<()> {
    let cases: [(&str, &[&str]); 14] = [
        ("resize", &["needs a size"]),
        ("resize:0x5", &["0x5", "from 1"]),
        ("resize:640", &["\"640\"", "640x480"]),
        ("resize:5000000x1", &["5000000x1", "4194304"]),
        ("resize:4x4,filter=bicubic", &["\"bicubic\"", "catmull-rom"]),
        ("tensor:4x4,std=1/0/1", &["deviation cannot be 0", "above 0"]),
        ("tensor:4x4,mean=nan", &["mean cannot be NaN"]),
        ("tensor:4x4,mean=1/2", &["\"1/2\"", "one number, or three"]),
        ("tensor:4x4,letterbox=inf", &["pad cannot be inf"]),
        ("tensor:4x4,type=u8", &["u8", "f32 or f16"]),
        ("tensor:4x4,x=3", &["crop=WxH"]),
        ("tensor:4x4,crop=20x20,y=81", &["20x20 at (0, 81)", "4000x100"]),
        ("tensor:4x4,crop=20x20,x=18446744073709551615", &["inside"]),
        ("tensor:2x2,filter=area", &["2000 taps", "1000", "resize the frame first"]),
    ];
    let input = Spec::new(u8::FORMAT, 4000, 100)?;
    cases.iter().try_for_each(|(step, phrases)| {
        ensure_refused(step.parse::<Step>().and_then(|step| Pipeline::builder(input).then(step)), phrases)
    })?;
    let tall = Pipeline::builder(Spec::new(u8::FORMAT, 1, 5_000_000)?);
    ensure_refused(tall.then(Resize::new(1, 1)?), &["from 1x5000000", "4194304"])
}
