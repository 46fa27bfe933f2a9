//! Bad input gives an error that names the cause, and leaves the device usable.

use anyhow::{Context, Result};
use gpuimg_core::kernel::{Arch, LaunchShape};
use gpuimg_core::{
    Border, Device, Format, Image, Layout, PinnedImage, Pixel, Rect, Sample, Selector, Stream,
};
use gpuimg_filters::{Median, Percentile, Step};
use libtest_mimic::Trial;

use crate::median::ensure_works;
use crate::support::{
    NOWHERE, Target, ensure_all, ensure_refused, launch_spin, spin, trial, trials, uniform, wrap,
};

pub fn trials() -> Vec<Trial> {
    let on_a_stream = |name: &str, test: fn(&Stream) -> Result<()>| {
        trial::new(module_path!(), name, move || {
            let stream = Target::Named.stream()?;
            test(&stream)?;
            ensure_works(&stream).context("afterwards")
        })
    };
    let mut trials = trials![windows, ranks, step_text, names, pitches];
    trials.extend([
        on_a_stream("sizes", sizes),
        on_a_stream("regions", regions),
        on_a_stream("host_buffers", host_buffers),
        on_a_stream("constants", constants),
        on_a_stream("mismatched_images", mismatched_images),
        on_a_stream("another_device", another_device),
        on_a_stream("overlap", overlap),
        on_a_stream("addresses", addresses),
        on_a_stream("launches", launches),
        trial::in_child(module_path!(), "no_driver", &[("GPUIMG_CUDA_DRIVER", NOWHERE)], no_driver),
        trial::in_child(module_path!(), "no_cpp_compiler", &[("CXX", NOWHERE)], no_cpp_compiler),
    ]);
    trials
}

fn windows() -> Result<()> {
    let (over, limit) = (Median::MAX_SIDE + 2, format!("from 1 to {}", Median::MAX_SIDE));
    let windows = [(0, 0), (2, 2), (3, 4), (4, 3), (0, 3), (over, over), (1, over), (usize::MAX, 1)];
    windows.into_iter().try_for_each(|(width, height)| {
        let phrases = [&format!("{width}x{height}"), "odd", &limit];
        ensure_refused(Median::new((width, height)), &phrases)?;
        ensure_refused(Percentile::new(25.0, (width, height)), &phrases)?;
        ensure_refused(Percentile::rank(0, (width, height)), &phrases)
    })
}

fn ranks() -> Result<()> {
    for percent in [-0.001, 100.001, f64::NAN, f64::INFINITY] {
        ensure_refused(Percentile::new(percent, 3), &[&percent.to_string(), "from 0 to 100"])?;
    }
    ensure_refused(Percentile::rank(15, (5, 3)), &["5x3", "rank 15", "from 0 to 14"])
}

fn step_text() -> Result<()> {
    let cases: &[(&str, &[&str])] = &[
        ("", &["no step \"\"", "median"]),
        ("mode:3", &["no step \"mode\"", "median"]),
        ("median", &["needs a window size"]),
        ("median:", &["\"\" is not a window size"]),
        ("median:-3", &["\"-3\"", "5x3"]),
        ("median:3x", &["\"3x\"", "5x3"]),
        ("median:3x3x3", &["\"3x3x3\"", "5x3"]),
        ("median:99999999999999999999", &["99999999999999999999"]),
        ("median:4", &["4x4", "odd"]),
        ("median:3,wrap", &["\"wrap\"", "key=value"]),
        ("median:3,border=mirror", &["\"mirror\"", "reflect101"]),
        ("median:3,border=wrap,border=wrap", &["border is given twice"]),
        ("median:3,value=1", &["border=constant"]),
        ("median:3,border=constant,value=red", &["\"red\" is not a number"]),
        ("median:3,sigma=2", &["no option \"sigma\"", "border"]),
        ("median:3,algorithm=fast", &["\"fast\"", "wavelet"]),
        ("percentile", &["needs a number from 0 to 100"]),
        ("percentile:25", &["size=K"]),
        ("percentile:half,size=3", &["\"half\" is not a number"]),
        ("percentile:101,size=3", &["101", "from 0 to 100"]),
        ("percentile:nan,size=3", &["NaN", "from 0 to 100"]),
        ("percentile:25,size=4097", &["4097x4097", "4095"]),
    ];
    cases.iter().try_for_each(|&(text, phrases)| ensure_refused(text.parse::<Step>(), phrases).context(text))
}

fn names() -> Result<()> {
    ensure_refused("cuda:x".parse::<Selector>(), &["\"cuda:x\"", "cuda:N"])?;
    ensure_refused("u32x1".parse::<Format>(), &["\"u32x1\"", "u8x3"])?;
    ensure_refused("sm_60".parse::<Arch>(), &["\"sm_60\"", "sm_75 or later"])?;
    ensure_refused(Format::new(Sample::U8, 5), &["1 to 4 channels, not 5"])
}

fn pitches() -> Result<()> {
    let layout = Layout::tight(<[u16; 3]>::FORMAT, 10, 4)?;
    [0, 58, 61, Layout::MAX_PITCH + 1, usize::MAX].into_iter().try_for_each(|pitch| {
        ensure_refused(layout.with_pitch(pitch), &[&format!("pitch of {pitch}"), "a multiple of 2 from 60"])
    })
}

fn sizes(stream: &Stream) -> Result<()> {
    [(0, 4), (4, 0), (Layout::MAX_SIDE + 1, 1), (usize::MAX, usize::MAX)].into_iter().try_for_each(
        |(width, height)| {
            let phrases = [&format!("{width}x{height}")[..], &format!("from 1 to {}", Layout::MAX_SIDE)];
            ensure_refused(Image::<u8>::new(stream, width, height), &phrases)?;
            ensure_refused(PinnedImage::<u8>::new(stream.device(), width, height), &phrases)
        },
    )
}

fn regions(stream: &Stream) -> Result<()> {
    let mut image = Image::<u8>::new(stream, 8, 6)?;
    let huge = usize::MAX;
    for (x, y, width, height) in
        [(0, 0, 0, 1), (0, 0, 9, 1), (7, 0, 2, 1), (0, 6, 1, 1), (1, 1, huge, 1), (0, huge, 1, 2)]
    {
        let region = format!("{width}x{height} at ({x}, {y})");
        ensure_refused(image.region(Rect::new(x, y, width, height)), &[&region, "inside the 8x6 image"])?;
    }
    let inner = image.region(Rect::new(1, 1, 3, 3))?;
    ensure_refused(inner.region(Rect::new(1, 1, 3, 3)), &["inside the 3x3 image"])?;
    [0, 8, huge].into_iter().try_for_each(|at| {
        ensure_refused(image.view_mut().split_rows(at), &["8x6"])?;
        ensure_refused(image.view_mut().split_columns(at), &["8x6"])
    })
}

fn host_buffers(stream: &Stream) -> Result<()> {
    let mut image = Image::<u8>::new(stream, 4, 3)?;
    for length in [0, 11, 13] {
        let (mut pixels, phrases) = (vec![1; length], [&format!("has {length} pixels")[..], "needs 12"]);
        ensure_refused(Image::from_pixels(stream, 4, 3, &pixels), &phrases)?;
        ensure_refused(stream.upload(&pixels, &mut image), &phrases)?;
        ensure_refused(stream.download(&image, &mut pixels), &phrases)?;
    }
    let mut bytes = [1; 15];
    for (pitch, phrases) in [(6, ["has 15 bytes", "needs 16"]), (3, ["pitch of 3", "from 4"])] {
        ensure_refused(stream.upload_bytes(&bytes, pitch, &mut image), &phrases)?;
        ensure_refused(stream.download_bytes(&image, &mut bytes, pitch), &phrases)?;
    }
    ensure_refused(stream.fill_bytes(image.view_mut().into_dynamic(), &[1, 2]), &["u8x1", "1 bytes, not 2"])?;
    ensure_all(stream, &image, 0)
}

fn constants(stream: &Stream) -> Result<()> {
    let cases = [
        ("u8x1", 256.0, "0 to 255"),
        ("u8x3", 0.5, "whole number"),
        ("u8x1", f32::NAN, "whole number"),
        ("u16x1", -1.0, "0 to 65535"),
        ("i16x2", 32768.0, "-32768 to 32767"),
        ("f16x1", 70000.0, "65504"),
    ];
    cases.into_iter().try_for_each(|(format, value, range)| {
        let image = Image::with_format(stream, format.parse()?, 4, 4)?;
        let result = Median::new(3)?.border(Border::constant(value)).apply(stream, &image);
        ensure_refused(result, &[&format!("{value} does not fit"), range])
    })
}

/// Both operations that take two images refuse these, with `phrases`.
fn ensure_pair_refused<P>(
    stream: &Stream,
    src: &Image<P>,
    dst: &mut Image<P>,
    phrases: &[&str],
) -> Result<()> {
    ensure_refused(stream.copy(src, &mut *dst), phrases).context("copy")?;
    ensure_refused(Median::new(3)?.apply_into(stream, src, dst), phrases).context("median")
}

fn mismatched_images(stream: &Stream) -> Result<()> {
    let src = Image::with_format(stream, u16::FORMAT, 4, 3)?;
    let cases = [
        ("u16x1", 3, 4, "is 3x4 where 4x3 is needed"),
        ("u16x1", 4, 4, "is 4x4 where 4x3 is needed"),
        ("i16x1", 4, 3, "is i16x1 where u16x1 is needed"),
        ("u8x2", 4, 3, "is u8x2 where u16x1 is needed"),
    ];
    cases.into_iter().try_for_each(|(format, width, height, phrase)| {
        let format = format.parse()?;
        ensure_pair_refused(
            stream,
            &src,
            &mut Image::with_format(stream, format, width, height)?,
            &[phrase],
        )?;
        let mut pinned = PinnedImage::with_format(stream.device(), format, width, height)?;
        ensure_refused(stream.download_async(&src, &mut pinned), &[phrase])
    })
}

fn another_device(stream: &Stream) -> Result<()> {
    let other = Target::Named.own_stream()?;
    let (mut ours, mut theirs) = (uniform(stream, 1)?, uniform(&other, 2)?);
    let phrases = ["the image belongs to", "another device", "create both from one Device"];
    ensure_pair_refused(stream, &ours, &mut theirs, &phrases)?;
    ensure_pair_refused(stream, &theirs, &mut ours, &phrases)?;
    ensure_refused(stream.fill(&mut theirs, 3), &phrases)?;
    ensure_refused(theirs.to_vec(stream), &phrases)?;
    let pinned = PinnedImage::new(other.device(), ours.width(), ours.height())?;
    ensure_refused(stream.upload_async(&pinned, &mut ours), &phrases)?;

    ensure_refused(stream.wait(&other.record()?), &["the event belongs to"])?;
    ensure_refused(stream.record()?.since(&other.record()?), &["the event belongs to"])?;
    let launched = launch_spin(stream, other.device(), LaunchShape::tiles(1, 1, [1, 1]));
    ensure_refused(launched, &["the kernel belongs to"])?;
    ensure_all(stream, &ours, 1)?;
    ensure_all(&other, &theirs, 2)
}

fn overlap(stream: &Stream) -> Result<()> {
    let image = uniform(stream, 7)?;
    // SAFETY: the image outlives the work on it, which is all on one stream.
    let wrap_at = |x, y| unsafe { wrap(image.region(Rect::new(x, y, 8, 4))?, ()) };
    let src = wrap_at(8, 4)?;
    // In place, and sharing just one corner pixel.
    for (x, y) in [(8, 4), (1, 1), (15, 1), (1, 7), (15, 7)] {
        ensure_pair_refused(stream, &src, &mut wrap_at(x, y)?, &["overlaps", "separate image"])?;
    }
    for (x, y) in [(0, 4), (16, 4), (8, 0), (8, 8)] {
        stream.copy(&src, &mut wrap_at(x, y)?).context("neighbours do not overlap")?;
    }
    ensure_all(stream, &image, 7)
}

fn addresses(stream: &Stream) -> Result<()> {
    let (image, layout) = (uniform(stream, 0)?, Layout::tight(f32::FORMAT, 2, 2)?);
    [0, image.view().address() + 2, u64::MAX - 3].into_iter().try_for_each(|address| {
        // SAFETY: the image is never used.
        let wrapped = unsafe { Image::from_raw(stream.device(), address, layout, ()) };
        ensure_refused(wrapped, &[&format!("{address:#x}"), "aligned to 4 bytes"])
    })
}

fn launches(stream: &Stream) -> Result<()> {
    let one = LaunchShape::tiles(1, 1, [1, 1]);
    let shapes = [
        LaunchShape { grid: [0, 1, 1], ..one },
        LaunchShape { grid: [1, 65_536, 1], ..one },
        LaunchShape { block: [32, 33, 1], ..one },
        one.with_shared_bytes(1 << 20),
    ];
    for shape in shapes {
        ensure_refused(
            launch_spin(stream, stream.device(), shape),
            &[&format!("{shape:?}"), "the limits are"],
        )?;
    }
    ensure_refused(stream.device().kernel(&spin().header("../up.h", "")), &["\"../up.h\"", "letters, digits"])
}

/// Moving pixels needs no kernel.
fn ensure_copies(stream: &Stream) -> Result<()> {
    let mut copy = Image::new(stream, 2, 2)?;
    stream.copy(&Image::from_pixels(stream, 2, 2, &[7; 4])?, &mut copy)?;
    ensure_all(stream, &copy, 7)
}

fn no_driver() -> Result<()> {
    let phrases = ["CUDA driver was not found", NOWHERE, "GPUIMG_DEVICE=host"];
    ensure_refused(Device::open(Selector::Cuda(0)), &phrases)?;
    ensure_refused(Device::gpus(), &phrases)?;
    let device = Device::open(Selector::Auto)?;
    assert_eq!(device.info().selector, Selector::Host);
    ensure_copies(&device.stream()?)
}

fn no_cpp_compiler() -> Result<()> {
    let stream = Device::open(Selector::Host)?.stream()?;
    let result = Median::new(3)?.apply(&stream, &Image::<u8>::new(&stream, 4, 4)?);
    ensure_refused(result, &["needs a C++ compiler", NOWHERE, "set CXX"])?;
    ensure_copies(&stream)
}
