//! Linear filters fuse with point stages, replay as graphs, weight by alpha, and allocate nothing once warm.

use anyhow::{Context, Result};
use fastrand::Rng;
use gpuimg_core::pipeline::Replay;
use gpuimg_core::{Alpha, Apply, Border, Image, Pipeline, Pixel};
use gpuimg_filters::{Gaussian, Step, StraightAlpha, UnsharpMask};
use gpuimg_reference::Raster;
use gpuimg_reference::linear::Taps;
use libtest_mimic::Trial;

use crate::support::{
    Target, ensure_near, ensure_same, finite_noise, heap, needs, raster, run_embedded, trials,
};

pub fn trials() -> Vec<Trial> {
    trials![
        a_fused_chain_equals_its_steps,
        colours_are_weighted_by_alpha,
        a_threshold_is_in_the_units_of_opaque_colour,
        a_threshold_keeps_a_flat_colour_flat,
        differences_make_declared_alpha_opaque,
        a_size_allows_any_sigma,
        warm_calls_allocate_nothing,
    ]
}

fn a_fused_chain_equals_its_steps() -> Result<()> {
    let stream = Target::Named.stream()?;
    let source = finite_noise(<[u8; 3]>::FORMAT, 261, 70, &mut Rng::with_seed(1)).upload(&stream)?;
    let filters = ["sobel:x", "gaussian:4", "gaussian:130x0.3", "unsharp:4"];
    for filter in filters.map(|text| format!("{text},border=constant,value=9")) {
        let steps: Vec<Step> =
            ["gray", &filter, "convert:f32"].iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        let builder =
            steps.iter().try_fold(Pipeline::builder(*source.layout()), |builder, step| builder.then(step))?;
        let pipeline = builder.build(stream.device()).replay(Replay::Always);
        assert_eq!(pipeline.passes(), 1, "{filter}");
        let first = steps[0].apply(&stream, &source)?;
        let apart = steps[1..].iter().try_fold(first, |image, step| step.apply(&stream, &image))?;
        let fused = pipeline.apply(&stream, &source)?;
        ensure_same(&Raster::download(&stream, &fused)?, &Raster::download(&stream, &apart)?)
            .context(filter)?;
    }
    Ok(())
}

fn colours_are_weighted_by_alpha() -> Result<()> {
    let (stream, rng) = (Target::Named.stream()?, &mut Rng::with_seed(1));
    let source = finite_noise(<[u8; 4]>::FORMAT, 150, 60, rng);
    let weighted = Raster::from_fn(<[f32; 4]>::FORMAT, 150, 60, |x, y, channel| {
        let alpha = if channel < 3 { source.value(x, y, 3) } else { 1.0 };
        ((source.value(x, y, channel) * alpha) as f32).to_bits()
    });
    let (straight, premultiplied) = ([200.0, 0.0, 3.0, 10.0], [2000.0, 0.0, 30.0, 10.0]);
    [(1.0, 7), (4.0, 25)].into_iter().try_for_each(|(sigma, side)| {
        let blur = StraightAlpha(Gaussian::new(sigma)?.border(Border::Constant(straight)));
        let sums =
            Taps::gaussian([sigma; 2], side.into()).correlate(&weighted, Border::Constant(premultiplied));
        ensure_near(&run_embedded(&stream, blur, &source, rng)?, 1e-3, |x, y, channel| {
            sums(x, y, channel) / if channel < 3 { sums(x, y, 3) } else { 1.0 }
        })
    })
}

fn a_threshold_is_in_the_units_of_opaque_colour() -> Result<()> {
    let source = raster("u8x2", "100 255  108 255  100 255  100 255  140 255  100 255");
    let mask = UnsharpMask::new(Gaussian::of_size((3, 1))?, 1.0)?.threshold(5.0)?;
    let found = run_embedded(&Target::Named.stream()?, StraightAlpha(mask), &source, &mut Rng::with_seed(1))?;
    ensure_same(&found, &raster("u8x2", "100 255  108 255  100 255  90 255  160 255  80 255"))
}

fn a_threshold_keeps_a_flat_colour_flat() -> Result<()> {
    let source = Raster::from_fn(
        <[u8; 2]>::FORMAT,
        40,
        3,
        |x, _, channel| if channel == 1 && x >= 20 { 160 } else { 100 },
    );
    [(3, 1), (25, 25)].into_iter().try_for_each(|size| {
        let mask = StraightAlpha(UnsharpMask::new(Gaussian::of_size(size)?, 1.0)?.threshold(10.0)?);
        let found = run_embedded(&Target::Named.stream()?, mask, &source, &mut Rng::with_seed(1))?;
        assert!(found.value(20, 1, 1) > 170.0, "alpha is sharpened");
        ensure_near(&found, 0.0, |x, y, channel| if channel == 0 { 100.0 } else { found.value(x, y, 1) })
    })
}

fn differences_make_declared_alpha_opaque() -> Result<()> {
    let stream = Target::Named.stream()?;
    let image = raster("u8x2", "10 255  10 255  30 255").upload(&stream)?;
    let cases = [
        ("sobel:x", "i16x2", "0 32767  80 32767  0 32767"),
        ("filter2d:1/-2/1", "u8x2", "0 255  20 255  0 255"),
        ("gradient:3x1", "u8x2", "0 255  20 255  20 255"),
        ("subtract", "u8x2", "0 255  0 255  0 255"),
        ("absdiff", "u8x2", "0 255  0 255  0 255"),
    ];
    for (text, format, pixels) in cases {
        let step = StraightAlpha(text.parse::<Step>()?);
        let found = match text {
            "subtract" | "absdiff" => step.apply(&stream, (&image, &image))?,
            _ => step.apply(&stream, &image)?,
        };
        ensure_same(&Raster::download(&stream, &found)?, &raster(format, pixels)).context(text)?;
    }
    let sobel: Step = "sobel:x".parse()?;
    let declared = Pipeline::builder(*image.layout()).then(StraightAlpha(&sobel))?;
    assert_eq!(declared.spec().alpha(), Alpha::Straight);
    ensure_same(
        &Raster::download(&stream, &sobel.apply(&stream, &image)?)?,
        &raster("i16x2", "0 0  80 0  0 0"),
    )
}

fn a_size_allows_any_sigma() -> Result<()> {
    let blur: Step = "gaussian:5000,size=3x1".parse()?;
    let found =
        run_embedded(&Target::Named.stream()?, blur, &raster("u8x1", "0 0 90 0 0"), &mut Rng::with_seed(1))?;
    ensure_same(&found, &raster("u8x1", "0 30 30 30 0"))
}

fn warm_calls_allocate_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let (src, mut dst) = (Image::<u8>::new(&stream, 40, 30)?, Image::<u8>::new(&stream, 40, 30)?);
    for sigma in [0.6, 4.0, 250.0] {
        let pipeline = Pipeline::builder(*src.layout()).then(Gaussian::new(sigma)?)?.build(stream.device());
        let mut call = || Ok(pipeline.apply_into(&stream, &src, &mut dst)?);
        (0..3).try_for_each(|_| call())?;
        assert_eq!(heap::measure(call)?.allocations, 0, "sigma {sigma}");
    }
    Ok(())
}
