//! Whole kernels: ordinary CUDA works, and arguments are checked.

use anyhow::{Result, ensure};
use gpuimg_core::kernel::{Arch, Arg, Bundle, LaunchShape};
use gpuimg_core::{Image, Layout, Pixel, Rect, Stream};
use libtest_mimic::Trial;

use super::{code, declare};
use crate::support::{Target, ensure_refused, heap, needs, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        built_in_functions_give_what_cuda_gives,
        atomics_count_every_thread,
        a_template_uses_extern_shared_memory,
        each_kind_of_argument_arrives,
    ];
    trials.extend(trials![
        wrong_arguments_are_named,
        too_little_shared_memory_is_caught,
        a_warm_launch_allocates_nothing,
        user_kernels_compile_with_nvrtc,
        a_bundle_has_the_signature,
    ]);
    trials
}

const ONE_THREAD: LaunchShape = LaunchShape { grid: [1; 3], block: [1; 3], shared_bytes: 0 };

fn words(stream: &Stream, image: &Image<[u8; 4]>) -> Result<Vec<i32>> {
    Ok(image.to_vec(stream)?.into_iter().map(i32::from_ne_bytes).collect())
}

fn built_in_functions_give_what_cuda_gives(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let two = Image::from_pixels(&stream, 1, 1, &[2f32])?;
    let mut line = Image::from_pixels(&stream, 1, 1, &[[255; 4]])?;
    declare(&stream, &code!("ordinary.cu"), "claims")?.launch(
        &stream,
        ONE_THREAD,
        &[Arg::read(&two), Arg::write(&mut line)],
    )?;
    assert_eq!(words(&stream, &line)?, [0], "the line of a false claim");
    Ok(())
}

fn atomics_count_every_thread(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let (mut counters, mut total) = (Image::new(&stream, 8, 1)?, Image::<f32>::new(&stream, 1, 1)?);
    let args = [Arg::write(&mut counters), Arg::write(&mut total)];
    declare(&stream, &code!("ordinary.cu"), "atomics")?.launch(
        &stream,
        LaunchShape::covering(1024, 1, [64, 1]),
        &args,
    )?;
    assert_eq!(words(&stream, &counters)?, [1024, 1023, -1023, 255, 24, 3072, 7, 1024]);
    assert_eq!(total.to_vec(&stream)?, [512.0]);
    Ok(())
}

fn mirror(stream: &Stream, shared_bytes: usize) -> gpuimg_core::Result<Vec<u16>> {
    let src = Image::from_pixels(stream, 100, 2, &Vec::from_iter(0..200u16))?;
    let mut dst = Image::<u16>::new(stream, 100, 2)?;
    let shape = LaunchShape::tiles(1, 2, [64, 1]).with_shared_bytes(shared_bytes);
    let kernel = declare(stream, &code!("ordinary.cu"), "rows::mirror<unsigned short>")?;
    kernel.launch(stream, shape, &[Arg::read(&src), Arg::write(&mut dst)])?;
    dst.to_vec(stream)
}

fn a_template_uses_extern_shared_memory(target: Target) -> Result<()> {
    assert_eq!(mirror(&target.stream()?, 200)?, Vec::from_iter((0..100).rev().chain((100..200).rev())));
    Ok(())
}

fn too_little_shared_memory_is_caught() -> Result<()> {
    ensure_refused(mirror(&Target::Checking.own_stream()?, 198), &["out-of-bounds write", "mirror"])
}

/// The arguments of `adjust`.
fn arguments<'a>(src: &'a Image<[u8; 3]>, dst: &'a mut Image<[f32; 4]>) -> [Arg<'a>; 6] {
    [
        Arg::read(src),
        Arg::write(dst),
        Arg::value(&0.5f32),
        Arg::value(&[1, 0]),
        Arg::value(&[10f32, 20.0]),
        Arg::flag(true),
    ]
}

type Images = (Image<[u8; 3]>, Image<[f32; 4]>);

fn images(stream: &Stream) -> Result<Images> {
    Ok((Image::from_pixels(stream, 2, 1, &[[1, 2, 3], [4, 5, 6]])?, Image::new(stream, 2, 1)?))
}

fn adjusts(stream: &Stream) -> Result<()> {
    let (src, mut dst) = images(stream)?;
    let kernel = declare(stream, &code!("typed.cu"), "adjust")?;
    kernel.launch(stream, LaunchShape::covering(2, 1, [32, 8]), &arguments(&src, &mut dst))?;
    assert_eq!(dst.to_vec(stream)?, [[2.0, 15.0, 26.0, 1.0]; 2]);
    ensure_refused(
        kernel.launch(stream, ONE_THREAD, &arguments(&src, &mut dst)[..5]),
        &["takes 6 arguments", "gets 5", "bool is_opaque"],
    )
}

fn each_kind_of_argument_arrives(target: Target) -> Result<()> {
    adjusts(&target.stream()?)
}

fn wrong_arguments_are_named() -> Result<()> {
    let stream = Target::Named.stream()?;
    let kernel = declare(&stream, &code!("typed.cu"), "adjust")?;
    let (gray, float) = (Image::<u8>::new(&stream, 2, 1)?, Image::<[f32; 4]>::new(&stream, 2, 1)?);
    let whole = Image::<f32>::new(&stream, 16, 1)?;
    let address = whole.region(Rect::new(1, 0, 8, 1))?.address();
    // SAFETY: two pixels fit in the image, which nothing else uses.
    let mut skewed = unsafe {
        Image::from_raw(stream.device(), address, Layout::tight(<[f32; 4]>::FORMAT, 2, 1)?, whole)
    }?;
    let cases: [(usize, Arg<'_>, &[&str]); 9] = [
        (0, Arg::read(&gray), &["argument 1 of adjust", "src`", "u8x1", "View<const uchar3>", "u8x3"]),
        (0, Arg::value(&0u64), &["argument 1", "u64", "Arg::read"]),
        (1, Arg::read(&float), &["argument 2", "read-only", "View<float4>", "Arg::write"]),
        (1, Arg::write(&mut skewed), &["argument 2", "multiples of 16"]),
        (2, Arg::value(&0.5), &["argument 3", "`float gain`", "f64", "pass f32"]),
        (2, Arg::value(&1), &["argument 3", "i32", "pass f32"]),
        (3, Arg::value(&[1u32, 0]), &["argument 4", "[u32; 2]", "int2", "pass [i32; 2]"]),
        (4, Arg::value(&[0f32; 3]), &["argument 5", "12 bytes", "struct of 8 bytes"]),
        (5, Arg::value(&1u8), &["argument 6", "u8", "pass bool"]),
    ];
    for (index, wrong, phrases) in cases {
        let (src, mut dst) = images(&stream)?;
        let mut args = arguments(&src, &mut dst);
        args[index] = wrong;
        ensure_refused(kernel.launch(&stream, ONE_THREAD, &args), phrases)?;
    }
    let raw = declare(&stream, &code!("typed.cu"), "raw")?;
    ensure_refused(raw.launch(&stream, ONE_THREAD, &[Arg::value(&0u64)]), &["a pointer", "gpuimg::View<T>"])?;
    ensure_refused(declare(&stream, &code!("typed.cu"), "misspelt"), &["typed.cu", "misspelt"])
}

fn a_warm_launch_allocates_nothing() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.stream()?;
    let (kernel, (src, mut dst)) = (declare(&stream, &code!("typed.cu"), "adjust")?, images(&stream)?);
    let mut launch = || Ok(kernel.launch(&stream, ONE_THREAD, &arguments(&src, &mut dst))?);
    launch()?;
    assert_eq!(heap::measure(launch)?.allocations, 0);
    Ok(())
}

fn user_kernels_compile_with_nvrtc() -> Result<()> {
    let nvrtc = needs::nvrtc()?;
    let ordinary =
        ["claims", "atomics", "rows::mirror<float>"].map(|entry| code!("ordinary.cu").source(entry));
    for source in ordinary
        .iter()
        .chain(&[code!("typed.cu").source("adjust"), code!("fetch.cu").source("fetch<float4>")])
    {
        for arch in [Arch::OLDEST, Arch::HOPPER] {
            ensure!(nvrtc.cubin(arch, source)?.1.registers > 0);
        }
    }
    Ok(())
}

fn a_bundle_has_the_signature() -> Result<()> {
    needs::gpu()?;
    let device = Target::Named.own_device(|options| options.cache_dir = None)?;
    let sources = [(device.info().arch, code!("typed.cu").source("adjust"))];
    device.add_bundle(Bundle::from_bytes(&Bundle::build(&needs::nvrtc()?, &sources)?.0.to_bytes())?)?;
    adjusts(&device.stream()?)?;
    assert_eq!(device.stats().kernels_compiled, 0);
    Ok(())
}
