//! Warps beside point stages, and under straight alpha.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::{Apply, Border, Pipeline, Pixel};
use gpuimg_filters::{Interpolation, Remap, StraightAlpha, Warp};
use gpuimg_reference::{Raster, warp};
use libtest_mimic::Trial;

use super::{format, step};
use crate::support::{
    Target, ensure_near, ensure_same, heap, needs, noise, run_embedded, run_embedded_with, trials,
};

pub fn trials() -> Vec<Trial> {
    trials![
        fused_stages_equal_single_steps,
        straight_alpha_weights_the_colours,
        a_warm_call_allocates_nothing
    ]
}

fn fused_stages_equal_single_steps() -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, noise(format("u8x3"), 203, 131));
    let source = source.upload(&stream)?;
    for texts in [
        ["gray", "rotate:25,value=77", "convert:f32"],
        ["gray", "affine:0.1/0.02/3//0/0.12/1,value=77", "convert:f32"],
        ["flip:xy", "gray", "convert:f32"],
    ] {
        let steps = texts.map(step);
        let builder =
            steps.iter().try_fold(Pipeline::builder(*source.layout()), |chain, step| chain.then(step))?;
        let pipeline = builder.build(stream.device());
        assert_eq!(pipeline.passes(), 1, "{texts:?}");
        let singly = steps[1..]
            .iter()
            .try_fold(steps[0].apply(&stream, &source)?, |image, step| step.apply(&stream, &image))?;
        let fused = Raster::download(&stream, &pipeline.apply(&stream, &source)?)?;
        ensure_same(&fused, &Raster::download(&stream, &singly)?).with_context(|| texts.join(" "))?;
    }
    Ok(())
}

fn straight_alpha_weights_the_colours() -> Result<()> {
    let (stream, mut rng) = (Target::Named.stream()?, Rng::with_seed(1));
    let source = Raster::from_fn(format("u8x4"), 90, 70, |x, y, c| {
        if c == 3 && (x + y / 3) % 3 == 0 { 0 } else { rng.u32(40..256) }
    });
    let border = Border::Constant([200.0, 100.0, 50.0, 128.0]);
    let matrix = warp::similarity(0.3, 0.9, [45.0, 35.0], [45.2, 35.4]);
    let map = Raster::from_fn(<[f32; 2]>::FORMAT, 90, 70, |x, y, c| {
        (warp::project(&matrix, x, y)[c] as f32).to_bits()
    });
    let ensure_weighted = |found: Raster, position: &dyn Fn(usize, usize) -> [f64; 2]| {
        ensure_near(&found, 0.1, |x, y, c| {
            let exact = |c| warp::weighted_sample(&source, border, Interpolation::Linear, position(x, y), c);
            // A pixel that is all but transparent has no colour worth the name.
            if c < 3 && exact(3) < 0.5 { found.value(x, y, c) } else { exact(c) }
        })
    };
    let warp = StraightAlpha(Warp::affine([matrix[0], matrix[1]])?.inverse().border(border));
    assert_eq!(Pipeline::builder(source.layout).then(warp)?.build(stream.device()).passes(), 1);
    ensure_weighted(run_embedded(&stream, warp, &source, &mut rng)?, &|x, y| warp::project(&matrix, x, y))?;
    let remapped =
        run_embedded_with(&stream, StraightAlpha(Remap::new().border(border)), &source, &[&map], &mut rng)?;
    ensure_weighted(remapped, &|x, y| [0, 1].map(|c| map.value(x, y, c)))
}

/// The host device allocates for each command.
fn a_warm_call_allocates_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.stream()?;
    let [source, other] = [(); 2].map(|()| noise(u8::FORMAT, 99, 99).upload(&stream));
    let (source, other) = (source?, other?);
    let steps = ["rotate:10", "crop:99x99", "lut:255/0", "absdiff"].map(step);
    let input = gpuimg_core::Spec::from(*source.layout()).with_source(u8::FORMAT)?;
    let pipeline = steps
        .iter()
        .try_fold(Pipeline::builder(input), |chain, step| chain.then(step))?
        .build(stream.device());
    let mut result = pipeline.apply(&stream, (&source, &other))?;
    let mut run =
        || (0..20).try_for_each(|_| Ok(pipeline.apply_into(&stream, (&source, &other), &mut result)?));
    run()?;
    assert_eq!(heap::measure(run)?.allocations, 0);
    Ok(())
}
