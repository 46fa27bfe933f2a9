//! The box blur and morphology among other steps.

use anyhow::{Result, ensure};
use gpuimg_core::pipeline::Replay;
use gpuimg_core::{Apply, Border, Pipeline};
use gpuimg_filters::{BoxBlur, Element, Morphology, Step, StraightAlpha};
use gpuimg_reference::sliding::Extreme::{Greatest, Least};
use gpuimg_reference::{Raster, real};
use libtest_mimic::Trial;

use crate::support::{
    Target, ensure_same, finite_noise, for_each_case, heap, needs, noise, raster, run_embedded, trials,
};

pub fn trials() -> Vec<Trial> {
    trials![
        compounds_equal_their_parts,
        fused_equals_unfused,
        fused_equals_unfused_in_more_formats,
        hidden_colour_stays_hidden,
        graphs_replay_and_warm_calls_allocate_nothing,
    ]
}

fn compounds_equal_their_parts() -> Result<()> {
    let (stream, element) = (Target::Named.stream()?, Element::rectangle(3)?);
    for_each_case("compounds", [None, Some(Border::constant(90.0))], |&border, rng| {
        let image = finite_noise("u8x1".parse()?, 67, 21, rng);
        let [eroded, dilated] = [Least, Greatest].map(|extreme| extreme.of_image(&image, &element, border));
        let (opened, closed) =
            (Greatest.of_image(&eroded, &element, border), Least.of_image(&dilated, &element, border));
        let less = |a: &Raster, b: &Raster| {
            let format = a.layout.format();
            Raster::from_fn(format, 67, 21, |x, y, c| {
                real::nearest(format.sample(), a.value(x, y, c) - b.value(x, y, c))
            })
        };
        let mut check = |new: fn(Element) -> Morphology, expected: &Raster| {
            let operation = border.into_iter().fold(new(element.clone()), Morphology::border);
            ensure_same(&run_embedded(&stream, operation, &image, rng)?, expected)
        };
        check(Morphology::open, &opened)?;
        check(Morphology::close, &closed)?;
        check(Morphology::gradient, &less(&dilated, &eroded))?;
        check(Morphology::top_hat, &less(&image, &opened))?;
        check(Morphology::black_hat, &less(&closed, &image))
    })
}

/// Fails unless the steps take `kernels` kernels together, and give what they give one by one.
fn ensure_fuses(format: &str, steps: &str, kernels: usize) -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case(steps, [(301, 37)], |&(width, height), rng| {
        let source = finite_noise(format.parse()?, width, height, rng);
        let (mut builder, mut apart) = (Pipeline::builder(source.layout), source.clone());
        for step in steps.split(' ').map(str::parse::<Step>) {
            let step = step?;
            (builder, apart) = (builder.then(&step)?, run_embedded(&stream, &step, &apart, rng)?);
        }
        let found = builder.sources(stream.device().info().arch).len();
        ensure!(found == kernels, "{steps} take {found} kernels");
        let together = builder.build(stream.device()).apply_frame(&stream, &source.upload(&stream)?)?;
        ensure_same(&Raster::download(&stream, &together.into_image()?)?, &apart)
    })
}

fn fused_equals_unfused() -> Result<()> {
    ensure_fuses("u8x1", "convert:f32 box:5,border=constant,value=0.25 convert:u8", 1)?;
    ensure_fuses("u8x1", "convert:f32 dilate:13x15 convert:u8", 1)
}

fn fused_equals_unfused_in_more_formats() -> Result<()> {
    needs::gpu()?;
    ensure_fuses("u8x3", "gray erode:3 convert:f32", 1)?;
    ensure_fuses("u8x3", "gray box:15,border=constant,value=9 convert:f32", 1)?;
    ensure_fuses("u8x4", "convert:f32 box:21 convert:u8", 1)?;
    ensure_fuses("u8x3", "gray erode:17,shape=ellipse,border=constant,value=99 convert:u16", 2)
}

fn hidden_colour_stays_hidden() -> Result<()> {
    let stream = Target::Named.stream()?;
    let image = raster("u8x2", "255 0 10 255 40 255 255 0").upload(&stream)?;
    let blurred = StraightAlpha(BoxBlur::new((3, 1))?.border(Border::Replicate)).apply(&stream, &image)?;
    ensure_same(&Raster::download(&stream, &blurred)?, &raster("u8x2", "10 85 25 170 25 170 40 85"))
}

fn graphs_replay_and_warm_calls_allocate_nothing() -> Result<()> {
    let stream = Target::Named.own_stream()?;
    let source = noise("u8x1".parse()?, 90, 40).upload(&stream)?;
    let steps =
        ["box:3", "erode:17,shape=ellipse", "tophat:3", "box:190x33", "box:15"].map(str::parse::<Step>);
    let builder = steps
        .into_iter()
        .try_fold(Pipeline::builder(*source.layout()), |builder, step| builder.then(step?))?;
    let [plain, replayed] = [Replay::Never, Replay::Always].map(|replay| {
        let pipeline = builder.build(stream.device()).replay(replay);
        let mut result = pipeline.apply_frame(&stream, &source)?.into_image()?;
        let mut call =
            || pipeline.apply_into(&stream, &source, &mut result).and_then(|()| stream.synchronize());
        (0..3).try_for_each(|_| call())?;
        let usage = heap::measure(|| Ok(call()?))?;
        // Only a GPU is held to this, since the host runs the kernels on this thread too.
        ensure!(usage.allocations == 0 || needs::gpu().is_err(), "{usage:?}");
        ensure!((pipeline.replays() > 0) == (replay == Replay::Always), "{pipeline:?}");
        anyhow::Ok(Raster::download(&stream, &result)?)
    });
    ensure_same(&replayed?, &plain?)
}
