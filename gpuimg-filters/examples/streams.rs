//! One pipeline on several streams: first by hand, with a thread for each camera, and then as a frame stream.

use std::thread;

use gpuimg_core::pipeline::FrameStream;
use gpuimg_core::{Device, Error, Image, Pipeline, Pixel, Result, Spec};
use gpuimg_filters::Median;

const WIDTH: usize = 160;
const HEIGHT: usize = 120;
const CAMERAS: u8 = 3;
const FRAMES: u8 = 8;

fn main() -> Result<()> {
    let device = Device::best()?;
    let denoise = Pipeline::builder(Spec::new(u8::FORMAT, WIDTH, HEIGHT)?)
        .then(Median::new(3)?)?
        .then(Median::new(3)?)?
        .build(&device);
    cameras(&device, &denoise)?;
    video(&device, &denoise)?;
    println!("{} runs were graphs", denoise.replays());
    Ok(())
}

/// Each thread has a stream of its own, so their work overlaps. They share the pipeline.
fn cameras(device: &Device, denoise: &Pipeline) -> Result<()> {
    let camera = |level: u8| {
        let (stream, mut pixels) = (device.stream()?, vec![0; WIDTH * HEIGHT]);
        capture(level, &mut pixels);
        denoise.apply(&stream, &Image::from_pixels(&stream, WIDTH, HEIGHT, &pixels)?)
    };
    let results: Result<Vec<Image>> = thread::scope(|scope| {
        let threads: Vec<_> = (0..CAMERAS).map(|level| scope.spawn(move || camera(level))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a camera does not panic")).collect()
    });

    // Yet another stream reads the results. It needs no events: each image knows what it waits for.
    let viewer = device.stream()?;
    for (level, image) in (0..).zip(results?) {
        assert!(image.to_bytes(&viewer)?.iter().all(|&pixel| pixel == level));
    }
    println!("{CAMERAS} cameras were denoised, each on its own stream");
    Ok(())
}

/// A frame stream keeps three streams busy from one thread: one uploads, one computes and one downloads.
fn video(device: &Device, denoise: &Pipeline) -> Result<()> {
    let (mut levels, mut expected) = (0..FRAMES, 0);
    let count = FrameStream::new(device, denoise)?.run(
        |input| Ok::<_, Error>(levels.next().map(|level| capture(level, input)).is_some()),
        |output| {
            assert!(output.iter().all(|&pixel| pixel == expected));
            expected += 1;
            Ok(())
        },
    )?;
    println!("{count} frames came back in order");
    Ok(())
}

/// A flat picture with some hot pixels.
fn capture(level: u8, pixels: &mut [u8]) {
    pixels.fill(level);
    pixels.iter_mut().step_by(97).for_each(|pixel| *pixel = u8::MAX);
}
