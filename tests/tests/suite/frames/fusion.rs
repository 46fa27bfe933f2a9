//! A pipeline equals its steps run one by one, in as few passes as expected.

use anyhow::{Result, ensure};
use gpuimg_core::pipeline::Operation;
use gpuimg_core::{
    Apply, Border, Frame, Image, Matrix, Pipeline, Sample, Siting, Spec, Storage, YuvFormat, YuvLayout,
};
use gpuimg_filters::{Convert, Gray, Median, ScaleOffset, Split, Swizzle, ToRgb, ToYuv};
use libtest_mimic::Trial;

use super::{random_frame, run_embedded, size};
use crate::support::{Target, for_each_case, heap, needs, trial, trials};

const CHECKED_CHAINS: usize = 2;

struct Chain {
    name: &'static str,
    /// A format, `planar` before one, or a YUV layout.
    input: &'static str,
    steps: Vec<Box<dyn Operation + Send>>,
    passes: usize,
}

macro_rules! chain {
    ($name:ident, $input:literal, $passes:literal, [$($step:expr),*]) => {
        Chain { name: stringify!($name), input: $input, steps: vec![$(Box::new($step)),*], passes: $passes }
    };
}

fn chains() -> Result<Vec<Chain>> {
    let (scale, median) = (ScaleOffset::new(0.7, 0.3), |side: usize| Median::new(side));
    let constant = |side| median(side).map(|median| median.border(Border::Constant([9.0, 0.0, 200.0, 1.0])));
    let yuv = |layout, siting| ToYuv::new(YuvFormat { siting, ..YuvFormat::new(layout, Matrix::Bt2020) });
    Ok(vec![
        chain!(
            loader_and_sink,
            "u8x3",
            1,
            [Gray::new(), constant(3)?, Swizzle::new("rr1")?, Convert(Sample::F32)]
        ),
        chain!(yuv_to_yuv, "i420", 1, [ToRgb::new(Sample::U8), scale, yuv(YuvLayout::P010, Siting::TopLeft)]),
        chain!(
            five_stages,
            "u8x4",
            1,
            [scale, Convert(Sample::F16), scale, Convert(Sample::I16), Gray::new().keep_alpha()]
        ),
        chain!(shared_tile, "f32x4", 1, [Convert(Sample::U8), Swizzle::new("bgr")?, constant(5)?, scale]),
        chain!(
            widest_sink,
            "u8x1",
            1,
            [median(7)?.border(Border::Wrap), Swizzle::new("rrr1")?, Convert(Sample::F32)]
        ),
        chain!(between_filters, "u16x1", 2, [median(3)?, scale, Convert(Sample::F16), median(5)?]),
        chain!(around_a_large_window, "u8x2", 3, [scale, median(17)?, scale]),
        chain!(
            yuv_around_a_filter,
            "nv12",
            3,
            [ToRgb::new(Sample::U8), median(3)?, yuv(YuvLayout::Uyvy, Siting::Left)]
        ),
        chain!(through_yuv, "u8x3", 2, [yuv(YuvLayout::I420, Siting::Center), ToRgb::new(Sample::U8), scale]),
        chain!(planar_around_a_filter, "planar u8x3", 3, [median(3)?, Split]),
        chain!(nothing, "f32x2", 1, []),
        Chain {
            name: "long",
            input: "u8x1",
            steps: (0..30).map(|_| Box::new(ScaleOffset::new(0.99, 1.3)) as _).collect(),
            passes: 3,
        },
    ])
}

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![parameters_compile_nothing, warm_runs_allocate_nothing];
    for (target, count) in
        [(Target::Named, usize::MAX), (Target::Checking, CHECKED_CHAINS), (Target::Oldest, CHECKED_CHAINS)]
    {
        let chains = chains().expect("valid steps").into_iter().take(count);
        trials.extend(chains.map(|chain| {
            trial::new(module_path!(), format!("{}{}", chain.name, target.suffix()), move || {
                equals_stepwise(target, &chain)
            })
        }));
    }
    trials
}

fn equals_stepwise(target: Target, chain: &Chain) -> Result<()> {
    let stream = target.stream()?;
    for_each_case(chain.name, 0..6, |_, rng| {
        let (width, height) = size(rng);
        let spec = match (chain.input.parse(), chain.input.strip_prefix("planar ")) {
            (Ok(layout), _) => Spec::yuv(YuvFormat::new(layout, Matrix::Bt709), width, height)?,
            (_, Some(format)) => Spec::new(format.parse()?, width, height)?.with_storage(Storage::Planar),
            _ => Spec::new(chain.input.parse()?, width, height)?,
        };
        let source = random_frame(spec, rng);
        let mut frame = Frame::from_bytes(&stream, spec, &source.to_bytes())?;
        let mut whole = Pipeline::builder(spec);
        for step in &chain.steps {
            frame = Pipeline::builder(*frame.spec())
                .then(&**step)?
                .build(stream.device())
                .apply_frame(&stream, &frame)?;
            whole = whole.then(&**step)?;
        }
        let whole = whole.build(stream.device());
        ensure!(whole.passes() == chain.passes, "{} passes", whole.passes());
        ensure!(
            run_embedded(&stream, &whole, &source, rng)?.to_bytes() == frame.to_bytes(&stream)?,
            "differs on {spec}"
        );
        Ok(())
    })
}

fn parameters_compile_nothing() -> Result<()> {
    let stream = Target::Named.own_device(|options| options.cache_dir = None)?.stream()?;
    for (scale, width) in [(2u8, 3), (5, 700)] {
        let result = ScaleOffset::new(scale.into(), 1.0)
            .apply(&stream, &Image::from_pixels(&stream, width, 1, &vec![10u8; width])?)?;
        ensure!(result.to_bytes(&stream)? == vec![10 * scale + 1; width]);
    }
    ensure!(stream.device().stats().kernels_compiled == 1);
    Ok(())
}

fn warm_runs_allocate_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let yuv = YuvFormat::new(YuvLayout::I420, Matrix::Bt709);
    let frame = Frame::new(&stream, Spec::yuv(yuv, 640, 480)?)?;
    let to_rgb = ToRgb::new(Sample::U8);
    let pipeline = Pipeline::builder(*frame.spec())
        .then(to_rgb)?
        .then(Median::new(3)?)?
        .then(ToYuv::new(yuv))?
        .build(stream.device());
    let run = || {
        pipeline.apply_frame(&stream, &frame)?;
        to_rgb.apply(&stream, &frame)?;
        Ok(())
    };
    (0..50).try_for_each(|_| run())?;
    let usage = heap::measure(run)?;
    ensure!(usage.allocations == 0, "{} allocations", usage.allocations);
    Ok(())
}
