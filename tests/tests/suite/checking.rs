//! The checking mode catches wrong kernels, a fault poisons its device, and right kernels agree everywhere.

use anyhow::{Context, Result};
use gpuimg_core::kernel::{Arg, LaunchShape, Source};
use gpuimg_core::{Image, PinnedImage, Pixel, Rect, Stream};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use crate::support::{
    Target, ensure_all, ensure_refused, ensure_same, needs, noise, trial, trials, uniform, wrap,
};

const POISON: u8 = 0xCD;

/// Each kernel of `wrong.cu` that faults, and what the error says.
const FAULTS: &[(&str, &[&str])] = &[
    ("read_past_the_row", &["out-of-bounds read of 1 bytes", "thread [63, 0, 0]"]),
    ("read_above_the_view", &["out-of-bounds read"]),
    ("write_before_the_row", &["out-of-bounds write", "thread [0, 0, 0]"]),
    ("write_the_source", &["write of 1 bytes", "read-only"]),
    ("write_past_dynamic_shared", &["out-of-bounds write", "thread [63, 0, 0]"]),
    ("misaligned_load", &["misaligned access", "wrong.cu:16"]),
    ("index_past_a_shared_array", &["out-of-bounds array index", "wrong.cu:21"]),
    ("barrier_that_some_skip", &["divergent barrier", "40 of 64", "line 27"]),
    ("two_different_barriers", &["divergent barrier", "lines 32 and 34"]),
    ("shuffle_that_some_skip", &["divergent warp"]),
    ("call_trap", &["__trap()", "wrong.cu:13"]),
];

/// A kernel of `wrong.cu` for each tool of compute-sanitizer.
const FOR_SANITIZERS: [(&str, &str); 4] = [
    ("memcheck", "write_past_the_image"),
    ("racecheck", "missing_barrier"),
    ("initcheck", "read_past_the_row"),
    ("synccheck", "lanes_outside_their_mask"),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        shuffling_exposes_a_missing_barrier,
        unwritten_shared_memory_is_poisoned,
        an_unwritten_image_is_poisoned,
        work_is_deferred_until_something_waits,
    ];
    trials.extend(FAULTS.iter().map(|&(entry, phrases)| {
        trial::new(module_path!(), format!("catches::{entry}"), move || {
            let result = run_wrong(&Target::Checking.own_stream()?, entry);
            ensure_refused(result, &[phrases, &[entry, "unusable after a fault"]].concat())
        })
    }));
    // A fault on a GPU ends every use of its context in the process.
    trials.push(trial::in_child(
        module_path!(),
        "a_fault_poisons_the_device",
        &[],
        a_fault_poisons_the_device,
    ));
    trials.extend(
        trials![on [Target::Named, Target::Oldest, Target::Host, Target::Checking] => threads_cooperate],
    );
    trials.extend(trials![on [Target::Named, Target::Oldest] => a_gpu_runs_its_architectures_code]);
    // These are no tests: `tests/sanitize` runs them to see its tools fail.
    if std::env::var_os("GPUIMG_TESTS_WRONG").is_some() {
        trials.extend(FOR_SANITIZERS.map(|(tool, entry)| {
            trial::new(module_path!(), format!("wrong_for::{tool}"), move || run_for_sanitizer(entry))
        }));
    }
    trials
}

fn wrong(entry: &'static str) -> Source {
    Source::new("wrong.cu", include_str!("kernels/wrong.cu"), entry)
}

/// The images are new allocations, and the source is unwritten.
fn run_for_sanitizer(entry: &'static str) -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let (kernel, mut dst) = (stream.device().kernel(&wrong(entry))?, Image::<u8>::new(&stream, 512, 1)?);
    // SAFETY: not kept, on purpose. Only a GPU's memory is at stake, in a process that does nothing else.
    unsafe {
        let src = Image::unwritten_like(&stream, dst.view())?;
        stream.launch(
            &kernel,
            LaunchShape::tiles(1, 1, [64, 1]),
            &[Arg::read(&src), Arg::write(&mut dst)],
        )?;
    }
    Ok(stream.synchronize()?)
}

/// On a newer GPU, the oldest architecture's code can only have come through PTX.
fn a_gpu_runs_its_architectures_code(target: Target) -> Result<()> {
    needs::gpu()?;
    let stream = target.stream()?;
    let text = "#include \"gpuimg/plane.cuh\"\n__global__ void arch(gpuimg::Plane dst) { dst.data[0] = __CUDA_ARCH__ / 10; }";
    let (kernel, mut dst) =
        (stream.device().kernel(&Source::new("arch.cu", text, "arch"))?, uniform(&stream, 0)?);
    // SAFETY: the argument matches, and one thread writes one pixel.
    unsafe { stream.launch(&kernel, LaunchShape::tiles(1, 1, [1, 1]), &[Arg::write(&mut dst)]) }?;
    assert_eq!(u32::from(dst.to_vec(&stream)?[0]), stream.device().info().arch.number());
    Ok(())
}

/// What a kernel of `wrong.cu` leaves in its destination.
fn run_wrong(stream: &Stream, entry: &'static str) -> gpuimg_core::Result<Vec<u8>> {
    let kernel = stream.device().kernel(&wrong(entry))?;
    let (src, mut dst) = (Image::<u8>::new(stream, 128, 3)?, Image::<u8>::new(stream, 128, 3)?);
    let (view, shape) = (Rect::new(16, 1, 64, 1), LaunchShape::tiles(1, 1, [64, 1]).with_shared_bytes(64));
    // SAFETY: the arguments match. Accesses outside the views run only in checking mode, which stops them,
    // and the host runs a block's threads one at a time, so that their race is not the processor's.
    unsafe {
        stream.launch(&kernel, shape, &[Arg::read(src.region(view)?), Arg::write(dst.region_mut(view)?)])
    }?;
    dst.region(view)?.to_vec(stream)
}

fn shuffling_exposes_a_missing_barrier() -> Result<()> {
    let in_order: Vec<u8> = (0..64u8).map(|thread| thread.saturating_sub(1)).collect();
    assert_eq!(run_wrong(&Target::Host.stream()?, "missing_barrier")?, in_order);
    assert_ne!(run_wrong(&Target::Checking.stream()?, "missing_barrier")?, in_order);
    Ok(())
}

fn unwritten_shared_memory_is_poisoned() -> Result<()> {
    assert_eq!(run_wrong(&Target::Checking.stream()?, "read_unwritten_shared")?, [POISON; 64]);
    Ok(())
}

fn an_unwritten_image_is_poisoned() -> Result<()> {
    let stream = Target::Checking.stream()?;
    // SAFETY: the checking mode writes every pixel itself.
    let image = unsafe { Image::unwritten_like(&stream, uniform(&stream, 0)?.view()) }?;
    ensure_all(&stream, &image, POISON)
}

/// Every test of ordering in checking mode rests on this.
fn work_is_deferred_until_something_waits() -> Result<()> {
    let writer = Target::Checking.own_stream()?;
    let (reader, mut image) = (writer.device().stream()?, uniform(&writer, 1)?);
    // SAFETY: the image outlives the downloads, and the checking mode runs one command at a time.
    let unordered = unsafe { wrap(image.view(), ()) }?;
    writer.fill(&mut image, 2)?;
    ensure_all(&reader, &unordered, 1)?;
    writer.synchronize()?;
    ensure_all(&reader, &unordered, 2)
}

fn a_fault_poisons_the_device() -> Result<()> {
    let stream = Target::Named.stream()?;
    let (device, mut image, event) = (stream.device(), uniform(&stream, 7)?, stream.record()?);
    let calls = [
        ("the launch", run_wrong(&stream, "call_trap").map(drop)),
        ("synchronize", stream.synchronize()),
        ("is_idle", stream.is_idle().map(drop)),
        ("a new stream", device.stream().map(drop)),
        ("a new image", Image::<u8>::new(&stream, 1, 1).map(drop)),
        ("a new pinned image", PinnedImage::<u8>::new(device, 1, 1).map(drop)),
        ("a fill", stream.fill(&mut image, 1)),
        ("a download", image.to_vec(&stream).map(drop)),
        ("a new event", stream.record().map(drop)),
        ("an old event", event.synchronize()),
    ];
    calls.into_iter().try_for_each(|(call, result)| {
        ensure_refused(result, &["unusable after a fault", "restart the process"]).context(call)
    })
}

fn threads_cooperate(target: Target) -> Result<()> {
    const THREADS: usize = 96;
    const BLOCKS: usize = 3;
    let source = noise(u16::FORMAT, BLOCKS * THREADS, 1);
    let value = |x: usize| source.bits(x, 0, 0);
    let results = |x: usize| {
        let (thread, lane) = (x % THREADS, x % 32);
        let (block, warp) = (x - thread, x - lane);
        [
            value(warp + 5),
            value(x - lane % 8 + 3),
            value(if lane >= 3 { x - 3 } else { x }),
            value(if lane % 16 + 3 < 16 { x + 3 } else { x }),
            value(x ^ 9),
            value(if lane < 16 { warp } else { warp + 31 }),
            (0..32).map(|lane| (value(warp + lane) & 1) << lane).sum(),
            u32::from(thread / 32 == 1),
            u32::from(thread / 32 != 1),
            (block..block + THREADS).map(|x| value(x) & 1).sum(),
            u32::from(block == THREADS),
            u32::from(block != THREADS),
            value(block + THREADS - 1 - thread),
            (block..=x).map(value).sum(),
        ]
    };
    let expected =
        Raster::from_fn(f32::FORMAT, BLOCKS * THREADS, results(0).len(), |x, row, _| results(x)[row]);

    let stream = target.stream()?;
    let text = include_str!("kernels/cooperate.cu");
    let kernel = stream.device().kernel(&Source::new("cooperate.cu", text, "cooperate"))?;
    let src = source.upload(&stream)?;
    let mut dst = Image::with_format(&stream, f32::FORMAT, BLOCKS * THREADS, expected.layout.height())?;
    // More shared memory than CUDA gives a kernel that has not asked for it.
    let shape = LaunchShape::tiles(BLOCKS, 1, [THREADS as u32 / 2, 2]).with_shared_bytes(50 << 10);
    // SAFETY: the arguments match, and each thread reads and writes only its own column.
    unsafe { stream.launch(&kernel, shape, &[Arg::read(&src), Arg::write(&mut dst)]) }?;
    ensure_same(&Raster::download(&stream, &dst)?, &expected)
}
