//! Per-pixel functions, alone and in pipelines.

use anyhow::Result;
use gpuimg_core::kernel::{Arch, Bundle, UserCode};
use gpuimg_core::pipeline::PixelFunction;
use gpuimg_core::{Apply, Border, Format, Image, Layout, Pipeline, Pixel, Planes, Rect, Spec, Storage};
use gpuimg_filters::Median;
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use super::code;
use crate::support::{Target, ensure_refused, ensure_same, heap, needs, noise, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        a_source_has_every_border,
        further_sources_have_their_own_formats_and_sizes,
        a_source_may_start_at_any_byte,
    ];
    trials.extend(trials![
        channels_are_rgba_with_full_scale_one,
        the_result_may_have_another_size,
        fused_functions_equal_their_steps,
        functions_do_not_change_each_other,
        wrong_arguments_are_named,
        new_values_compile_nothing,
        functions_compile_with_nvrtc,
        a_warm_function_runs_from_a_bundle_and_allocates_nothing,
    ]);
    trials
}

fn function(code: UserCode) -> gpuimg_core::Result<PixelFunction> {
    // SAFETY: these tests' functions touch only their arguments.
    unsafe { PixelFunction::new(code) }
}

fn shift(by: [i32; 2]) -> gpuimg_core::Result<PixelFunction> {
    Ok(function(code!("shift.cu"))?.arg(by))
}

fn gain(gain: f32) -> gpuimg_core::Result<PixelFunction> {
    Ok(function(code!("gain.cu"))?.arg(gain).arg([0f32, 1.0]))
}

fn a_source_has_every_border(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let whole = Image::from_pixels(&stream, 6, 1, &[99, 1, 2, 3, 4, 99].map(|value: u8| [value; 3]))?;
    let src = whole.region(Rect::new(1, 0, 4, 1))?;
    let cases = [
        (Border::Replicate, [0, 0], [1, 2, 3, 4]),
        (Border::Replicate, [-2, 9], [1, 1, 1, 2]),
        (Border::Reflect, [-2, 0], [2, 1, 1, 2]),
        (Border::Reflect101, [2, -1], [3, 4, 3, 2]),
        (Border::Wrap, [402, 0], [3, 4, 1, 2]),
        (Border::constant(7.0), [1, 0], [2, 3, 4, 7]),
        (Border::constant(7.0), [0, -1], [7; 4]),
    ];
    for (border, by, expected) in cases {
        let found = shift(by)?.border(border).apply(&stream, src)?.typed::<[u8; 3]>()?.to_vec(&stream)?;
        assert_eq!(found, expected.map(|value| [value; 3]), "{border:?} by {by:?}");
    }
    Ok(())
}

fn further_sources_have_their_own_formats_and_sizes(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let first = Image::from_pixels(&stream, 3, 1, &[0.5f32, -2.0, 8.0])?.into_dynamic();
    let second = Image::from_pixels(&stream, 2, 1, &[[9u16, 0], [9, u16::MAX]])?.into_dynamic();
    let spec =
        Spec::from(*first.layout()).with_storage(Storage::WithSources([Some(second.format()), None, None]));
    let pack = function(code!("pack.cu"))?.output(<[f32; 4]>::FORMAT);
    let found = pack.apply(&stream, Planes::new(spec, [first.view(), second.view()])?)?;
    let expected = [[0.5, 0.0, 2.0, 1.0], [-2.0, 0.0, 2.0, 1.0], [8.0, 1.0, 2.0, 1.0]];
    assert_eq!(found.typed::<[f32; 4]>()?.to_vec(&stream)?, expected);
    ensure_refused(pack.apply(&stream, &first), &["takes 4 arguments", "gets 3 (a Source, i32, i32)"])
}

fn a_source_may_start_at_any_byte(target: Target) -> Result<()> {
    let stream = target.stream()?;
    for start in 0..4 {
        let bytes = Image::from_pixels(&stream, 11, 1, &Vec::from_iter(0..11u8))?;
        let (address, layout) =
            (bytes.view().address() + u64::from(start), Layout::tight(<[u8; 4]>::FORMAT, 2, 1)?);
        // SAFETY: two pixels fit in the image, and only this stream uses it.
        let src = unsafe { Image::from_raw(stream.device(), address, layout, bytes) }?;
        let found = shift([1, 0])?.border(Border::constant(99.0)).apply(&stream, &src)?.to_bytes(&stream)?;
        assert_eq!(found, Vec::from_iter((start + 4..start + 8).chain([99; 4])));
    }
    Ok(())
}

fn channels_are_rgba_with_full_scale_one() -> Result<()> {
    fn convert<P: Pixel, Q: Pixel>(function: &PixelFunction, pixel: P) -> Result<Q> {
        let stream = Target::Named.stream()?;
        let src = Image::from_pixels(&stream, 1, 1, &[pixel])?;
        Ok(function.clone().output(Q::FORMAT).apply(&stream, &src)?.typed::<Q>()?.to_vec(&stream)?[0])
    }
    for same in &[gain(1.0)?, shift([0, 0])?, shift([1, 0])?] {
        assert_eq!(convert::<_, [f32; 4]>(same, 255u8)?, [1.0; 4]);
        assert_eq!(convert::<_, [u16; 4]>(same, [1u8, 2])?, [257, 257, 257, 514]);
        assert_eq!(convert::<_, [u8; 2]>(same, [i16::MAX, 0, 0])?, [255, 255]);
        assert_eq!(
            convert::<_, [u8; 3]>(same, [-1.0, 0.2, 2.0, 0.0].map(gpuimg_core::f16::from_f32))?,
            [0, 51, 255]
        );
    }
    Ok(())
}

fn the_result_may_have_another_size() -> Result<()> {
    let stream = Target::Named.stream()?;
    let src = Image::from_pixels(&stream, 2, 1, &[1u16, 2])?;
    let tiled = shift([0, 0])?.border(Border::Wrap).size(3, 2).apply(&stream, &src)?;
    assert_eq!(tiled.typed::<u16>()?.to_vec(&stream)?, [1, 2, 1, 1, 2, 1]);
    ensure_refused(gain(1.0)?.size(3, 2).apply(&stream, &src), &["cannot change the size"])
}

/// `pixel`, two different `point`s, a filter and a `point` again.
fn chain(spec: Spec) -> Result<gpuimg_core::pipeline::PipelineBuilder> {
    let points = Pipeline::builder(spec)
        .then(shift([3, -1])?)?
        .then(gain(0.5)?)?
        .then(function(code!("offset.cu"))?)?;
    Ok(points.then(Median::new(3)?)?.then(gain(1.25)?)?)
}

fn fused_functions_equal_their_steps() -> Result<()> {
    let stream = Target::Named.stream()?;
    let src = noise(<[u8; 3]>::FORMAT, 301, 19).upload(&stream)?;
    let pipeline = chain((*src.layout()).into())?.build(stream.device());
    assert_eq!(pipeline.passes(), 2);
    let mut stepwise = shift([3, -1])?.apply(&stream, &src)?;
    stepwise = function(code!("offset.cu"))?.apply(&stream, &gain(0.5)?.apply(&stream, &stepwise)?)?;
    stepwise = gain(1.25)?.apply(&stream, &Median::new(3)?.apply(&stream, &stepwise)?)?;
    let fused = pipeline.apply(&stream, &src)?;
    ensure_same(&Raster::download(&stream, fused.view())?, &Raster::download(&stream, stepwise.view())?)
}

/// Each pair multiplies by 2 and then by 3, or by 2 twice, in as many passes as given.
fn functions_do_not_change_each_other() -> Result<()> {
    const POINT: &str =
        "__device__ float4 point(float4 p) { float4 pixel(p); pixel.x *= FACTOR; return pixel; }";
    let stream = Target::Named.stream()?;
    let image = Image::from_pixels(&stream, 1, 1, &[1f32])?;
    let cases = [
        ("#define FACTOR N", 3, 1),
        ("#define FACTOR N", 2, 1),
        ("#ifndef __GAIN\n#define __GAIN N\n#endif\n#define FACTOR __GAIN", 3, 2),
        ("extern \"C\" __device__ float factor() { return N; }\n#define FACTOR factor()", 3, 2),
    ];
    for (head, second, passes) in cases {
        let step =
            |name, factor: u8| function(UserCode::new(name, &format!("{head}\n{POINT}")).define("N", factor));
        let pipeline = Pipeline::builder(*image.layout())
            .then(step("a.cu", 2)?)?
            .then(step("b.cu", second)?)?
            .build(stream.device());
        let result = pipeline.apply(&stream, &image)?.typed::<f32>()?.to_vec(&stream)?;
        anyhow::ensure!(
            (pipeline.passes(), &result[..]) == (passes, &[f32::from(2 * second)][..]),
            "{head}: {result:?}"
        );
    }
    Ok(())
}

fn wrong_arguments_are_named() -> Result<()> {
    let stream = Target::Named.stream()?;
    let (src, bare) = (Image::<u8>::new(&stream, 1, 1)?, function(code!("gain.cu"))?);
    let refuses = |function: PixelFunction, phrases| ensure_refused(function.apply(&stream, &src), phrases);
    refuses(bare.clone(), &["point(float4 rgba, float gain, const float2& range) takes 3", "gets 1"])?;
    refuses(bare.clone().arg(1.0).arg([0f32; 2]), &["argument 2", "`float gain`", "f64", "pass f32"])?;
    refuses(bare.arg([0f32; 1024]), &["4096 bytes", "limit"])?;
    let code = |text| function(UserCode::new("mine.cu", text));
    refuses(
        code("__device__ float4 pixel(Source src, float x, int y) { return {}; }")?,
        &["`float x`", "i32"],
    )?;
    refuses(
        code("\n__device__ float4 point(float4 rgba) { return nothing; }")?,
        &["mine.cu did not compile", "nothing"],
    )?;
    ensure_refused(code("// float4 point(float4 rgba)"), &["mine.cu has no per-pixel function"])
}

fn new_values_compile_nothing() -> Result<()> {
    let stream = Target::Named.own_device(|options| options.cache_dir = None)?.stream()?;
    let src = Image::from_pixels(&stream, 1, 1, &[0.125f32])?;
    for factor in [1.0, 2.0] {
        assert_eq!(gain(factor)?.apply(&stream, &src)?.typed::<f32>()?.to_vec(&stream)?, [factor / 8.0]);
        // The kernel, and the one that records the signature.
        assert_eq!(stream.device().stats().kernels_compiled, 2);
    }
    Ok(())
}

fn functions_compile_with_nvrtc() -> Result<()> {
    let nvrtc = needs::nvrtc()?;
    for source in chain(Spec::new("u8x3".parse::<Format>()?, 1, 1)?)?.sources(Arch::OLDEST) {
        assert_eq!(nvrtc.cubin(Arch::OLDEST, &source)?.1.stack_bytes, 0, "{}", source.name());
    }
    Ok(())
}

fn a_warm_function_runs_from_a_bundle_and_allocates_nothing() -> Result<()> {
    needs::gpu()?;
    let device = Target::Named.own_device(|options| options.cache_dir = None)?;
    let (stream, arch) = (device.stream()?, device.info().arch);
    let (src, mut dst) = (Image::<u8>::new(&stream, 9, 9)?, Image::<u8>::new(&stream, 9, 9)?);
    let builder = Pipeline::builder(*src.layout()).then(gain(2.0)?)?;
    let sources = Vec::from_iter(builder.sources(arch).into_iter().map(|source| (arch, source)));
    device.add_bundle(Bundle::build(&needs::nvrtc()?, &sources)?.0)?;
    let pipeline = builder.build(&device);
    let mut run = || Ok(pipeline.apply_into(&stream, &src, &mut dst)?);
    run()?;
    assert_eq!(heap::measure(run)?.allocations, 0);
    ensure_refused(gain(2.0)?.arg(1).apply(&stream, &src), &["takes 3 arguments"])?;
    assert_eq!(device.stats().kernels_compiled, 0);
    Ok(())
}
