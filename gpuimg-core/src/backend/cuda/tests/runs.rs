//! Typical uses of a device. Each checks its pixels, and most end with work in flight.

use std::sync::{Arc, LazyLock};

use super::driver::FAKE;
use super::gpu::{Handle, Kind};
use crate::kernel::{Arch, Arg, Bundle, LaunchShape, Scratch, Source, Table, UserCode, UserKernel, Variant};
use crate::pipeline::{Filter, FrameStream, Fusion};
use crate::*;

pub type Run = fn(&Device, &Caller) -> Result<()>;

pub const RUNS: [(&str, Run); 7] = [
    ("two streams", two_streams),
    ("a graph", a_graph),
    ("pinned memory", pinned_memory),
    ("a large transfer", a_large_transfer),
    ("a texture", a_texture),
    ("foreign objects", foreign_objects),
    ("a frame stream", a_frame_stream),
];

const WIDTH: usize = 5;
const HEIGHT: usize = 3;
const PIXELS: usize = WIDTH * HEIGHT;

/// What an application does about a failed call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    GivesUp,
    /// Once the driver works again.
    Repeats,
}

impl Caller {
    pub fn call<T>(&self, mut call: impl FnMut() -> Result<T>) -> Result<T> {
        call().or_else(|error| {
            if *self == Self::GivesUp {
                return Err(error);
            }
            FAKE.lock().failure = None;
            call()
        })
    }
}

fn user_code() -> UserCode {
    UserCode::new("user.cu", "")
}

pub fn bundle() -> Bundle {
    static BUNDLE: LazyLock<Bundle> = LazyLock::new(|| {
        Bundle::of_names(
            Arch::HOPPER,
            &[Named("add").source(), Named("fetch").source(), user_code().source("user")],
        )
    });
    BUNDLE.clone()
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Named(&'static str);

impl Variant for Named {
    fn source(&self) -> Source {
        Source::new("fake.cu", "", self.0)
    }
}

fn launch(stream: &Stream, kernel: &'static str, args: &[Arg<'_>]) -> Result<()> {
    // SAFETY: the fake's kernels touch only their first two arguments.
    unsafe { stream.launch(&stream.device().kernel(&Named(kernel))?, LaunchShape::tiles(1, 1, [1, 1]), args) }
}

pub fn add_one(stream: &Stream, src: &Image<u8>, dst: &mut Image<u8>) -> Result<()> {
    launch(stream, "add", &[Arg::read(src), Arg::write(dst)])
}

fn check(caller: &Caller, stream: &Stream, image: &Image<u8>, expected: u8) -> Result<()> {
    let pixels = caller.call(|| image.to_vec(stream))?;
    assert!(pixels == vec![expected; pixels.len()], "the pixels are not {expected}");
    Ok(())
}

fn uploaded(caller: &Caller, stream: &Stream, value: u8) -> Result<Image<u8>> {
    caller.call(|| Image::from_pixels(stream, WIDTH, HEIGHT, &[value; PIXELS]))
}

/// Takes all that a filter may, in two kernels.
#[derive(Debug)]
struct AddTwo(Table);

// SAFETY: it only launches, and writes all of `dst`.
unsafe impl Filter for AddTwo {
    fn output(&self, input: Spec) -> Result<Spec> {
        Ok(input)
    }

    fn fuses(&self, _: Arch, fusion: &Fusion) -> bool {
        fusion.linked().is_none()
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, _: &Fusion) -> Result<()> {
        let (table, workspace, mut scratch) =
            (stream.table(&self.0)?, stream.workspace(1)?, Scratch::new(stream, 1)?);
        // SAFETY: the first kernel writes it.
        let mut between = unsafe { Image::unwritten_like(stream, src) }?;
        let others = [Arg::read_buffer(&table), Arg::workspace(&workspace), Arg::scratch(&mut scratch)];
        launch(
            stream,
            "add",
            &Vec::from_iter([Arg::read(src), Arg::write(&mut between)].into_iter().chain(others)),
        )?;
        let (kernel, shape) = (stream.device().kernel(&Named("add"))?, LaunchShape::tiles(1, 1, [1, 1]));
        // SAFETY: the fake's kernels touch only their views, and never overlap.
        unsafe { stream.launch_early(&kernel, shape, &[Arg::read(&between), Arg::write(dst)]) }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, _: &Fusion) -> Vec<Source> {
        vec![Named("add").source()]
    }
}

fn adding_two(device: &Device) -> Result<Pipeline> {
    let mut builder = Pipeline::builder(Spec::new(u8::FORMAT, WIDTH, HEIGHT)?);
    builder.push_filter(Arc::new(AddTwo(Table::new(&[1u8]))))?;
    Ok(builder.build(device))
}

fn two_streams(device: &Device, caller: &Caller) -> Result<()> {
    let (first, second) = (caller.call(|| device.stream())?, caller.call(|| device.stream())?);
    let (mut a, mut b) = (uploaded(caller, &first, 10)?, caller.call(|| Image::new(&second, WIDTH, HEIGHT))?);
    let start = caller.call(|| first.record())?;
    caller.call(|| add_one(&first, &a, &mut b))?;
    caller.call(|| add_one(&second, &b, &mut a))?;
    let end = caller.call(|| second.record())?;
    caller.call(|| first.wait(&end))?;
    assert!(!caller.call(|| first.is_idle())?);
    check(caller, &first, &a, 12)?;
    caller.call(|| end.since(&start))?;
    caller.call(|| first.synchronize())?;
    caller.call(|| add_one(&second, &a, &mut b))
}

fn a_graph(device: &Device, caller: &Caller) -> Result<()> {
    let (stream, pipeline) = (caller.call(|| device.stream())?, adding_two(device)?);
    let (mut a, mut b) = (uploaded(caller, &stream, 10)?, uploaded(caller, &stream, 0)?);
    for _ in 0..2 {
        caller.call(|| pipeline.apply_into(&stream, &a, &mut b))?;
        std::mem::swap(&mut a, &mut b);
    }
    check(caller, &stream, &a, 14)?;
    let plain = adding_two(device)?.replay(pipeline::Replay::Never);
    caller.call(|| plain.apply_into(&stream, &a, &mut b))?;
    check(caller, &stream, &b, 16)?;
    caller.call(|| pipeline.apply_into(&stream, &a, &mut b))
}

fn pinned_memory(device: &Device, caller: &Caller) -> Result<()> {
    let stream = caller.call(|| device.stream())?;
    let mut pinned = caller.call(|| PinnedImage::<u8>::new(device, WIDTH, HEIGHT))?;
    let mut image = caller.call(|| Image::new(&stream, WIDTH, HEIGHT))?;
    caller.call(|| pinned.pixels_mut().map(|pixels| pixels.fill(3)))?;
    caller.call(|| stream.upload_async(&pinned, &mut image))?;
    caller.call(|| pinned.pixels_mut().map(|pixels| pixels.fill(4)))?;
    caller.call(|| stream.download_async(&image, &mut pinned))?;
    assert_eq!(caller.call(|| pinned.pixels())?, [3; PIXELS]);
    caller.call(|| stream.download_async(&image, &mut pinned))?;
    drop((pinned, image));
    device.trim();
    Ok(())
}

/// In bands, on other threads.
fn a_large_transfer(device: &Device, caller: &Caller) -> Result<()> {
    let (stream, pixels) = (caller.call(|| device.stream())?, vec![9; 2048 * 1025]);
    check(caller, &stream, &caller.call(|| Image::from_pixels(&stream, 2048, 1025, &pixels))?, 9)
}

fn a_texture(device: &Device, caller: &Caller) -> Result<()> {
    let stream = caller.call(|| device.stream())?;
    // SAFETY: it is never launched.
    caller.call(|| unsafe { UserKernel::new(device, &user_code(), "user") })?;
    let (src, mut dst) = (uploaded(caller, &stream, 10)?, uploaded(caller, &stream, 0)?);
    let mut fetch = || {
        let texture = caller.call(|| Texture::new(&src, Sampling::default()))?;
        caller.call(|| launch(&stream, "fetch", &[Arg::texture(&texture), Arg::write(&mut dst)]))?;
        Ok(texture)
    };
    drop(fetch()?);
    let _kept = fetch()?;
    check(caller, &stream, &dst, 11)?;
    let texture = caller.call(|| Texture::new(&dst, Sampling::default()))?;
    let mut last = uploaded(caller, &stream, 0)?;
    caller.call(|| launch(&stream, "fetch", &[Arg::texture(&texture), Arg::write(&mut last)]))
}

/// Another library's object, which it releases by itself.
struct Foreign(Kind, Handle);

impl Drop for Foreign {
    fn drop(&mut self) {
        FAKE.lock().gpu.release(self.0, self.1);
    }
}

fn foreign_objects(device: &Device, caller: &Caller) -> Result<()> {
    let own = caller.call(|| device.stream())?;
    let (src, layout) = (uploaded(caller, &own, 10)?, Layout::tight(u8::FORMAT, WIDTH, HEIGHT)?);
    let mut dst = caller.call(|| {
        let address = FAKE.lock().gpu.allocate(Kind::DeviceMemory, PIXELS);
        // SAFETY: the memory lives until its owner is dropped.
        unsafe { Image::from_raw(device, address as u64, layout, Foreign(Kind::DeviceMemory, address)) }?
            .typed()
    })?;
    let on_a_passing_stream = |dst: &mut Image<u8>| {
        let foreign = Foreign(Kind::Stream, FAKE.lock().gpu.create(Kind::Stream));
        // SAFETY: the stream outlives its wrapper.
        caller.call(|| unsafe { Stream::id_of_raw(device, foreign.1 as *mut _) })?;
        // SAFETY: as above.
        let stream = caller.call(|| unsafe { Stream::from_raw(device, foreign.1 as *mut _) })?;
        caller.call(|| add_one(&stream, &src, dst))
    };
    on_a_passing_stream(&mut dst)?;
    check(caller, &own, &dst, 11)?;
    let texels = TexelFormat { format: u8::FORMAT, is_integer: false };
    // SAFETY: the fake takes any array, and no work is queued on it.
    caller.call(|| unsafe {
        Surface::from_array(device, std::ptr::dangling_mut(), texels, ArrayAccess::Direct)
    })?;
    on_a_passing_stream(&mut dst)
}

fn a_frame_stream(device: &Device, caller: &Caller) -> Result<()> {
    let pipeline = adding_two(device)?;
    let mut frames = caller.call(|| FrameStream::new(device, &pipeline))?;
    let results = caller.call(|| {
        let (mut values, mut results) = ([10, 20, 30, 40].into_iter(), Vec::new());
        let fill = |frame: &mut [u8]| Ok(values.next().map(|value| frame.fill(value)).is_some());
        let taken = frames.run(fill, |frame| {
            results.push(frame.to_vec());
            Ok(())
        });
        taken.map(|_| results)
    })?;
    assert_eq!(results, [12, 22, 32, 42].map(|value| [value; PIXELS]));
    Ok(())
}
