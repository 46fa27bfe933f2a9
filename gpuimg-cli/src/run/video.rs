//! Runs that write a video: from a video, or from an image.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, Result};
use gpuimg_core::Spec;
use gpuimg_core::pipeline::FrameStream;
use gpuimg_filters::{Chain, Destination, Step, VideoOptions};

use super::image::{ensure_one_page, say_of};
use super::implied::Route;
use super::{Args, Runner, VideoOutput};
use crate::files::{Conventions, Pages};
use crate::input::{Further, cannot_read, meaning};
use crate::report::Usage;
use crate::timing::Phase;
use crate::video::Reader;

/// Reading, the device and writing are all at work at once.
pub fn video_to_video(args: &Args, mut video: Reader, output: &VideoOutput, runner: &Runner) -> Result<()> {
    let chain =
        chain_to_video(&args.steps, meaning::of_video(&args.input, video.header())?, output.options())?;
    meaning::say_assumed_of_video(&args.input, video.header(), &chain);
    let mut header = video.header().clone();
    header.range = args.input.range.or(header.range);
    for index in (0..args.steps.len()).filter(|&index| args.steps[index].name() == "resize") {
        let up_to =
            |end| Chain::new(chain.input, &args.steps[..end], Destination::Video(VideoOptions::default()));
        let (before, after) = (up_to(index)?, up_to(index + 1)?.pipeline.spec());
        let from = before.pipeline.spec();
        let [across, down] =
            [from.width() as u64 * after.height() as u64, from.height() as u64 * after.width() as u64];
        // The header still has the input's axes.
        if before.swaps_axes {
            header.stretch_aspect(down, across)
        } else {
            header.stretch_aspect(across, down)
        }
    }
    let device = runner.device()?;
    let pipeline = chain.pipeline.build(device);
    let mut frames = Phase::Opening.measure(|| FrameStream::new(device, &pipeline))?;
    output.write(&output.header(&chain, Some(&header))?, |write_frame| {
        let (read_times, mut written_at) = (mpsc::channel(), Instant::now());
        let read = |frame: &mut [u8]| {
            let is_read = Phase::Reading.measure(|| video.read_frame(frame));
            _ = read_times.0.send(Instant::now());
            is_read.with_context(|| cannot_read(&args.input.path))
        };
        let write = move |frame: &[u8]| {
            // The device is the cause of a wait only once the frame is read and the one before is written.
            Phase::Computing.add(read_times.1.recv()?.max(written_at).elapsed());
            Phase::Writing.measure(|| write_frame(frame))?;
            written_at = Instant::now();
            Ok(())
        };
        frames.run_on_two_threads(read, write).map(drop)
    })
}

pub fn image_to_video(args: &Args, pages: Pages, output: &VideoOutput, runner: &Runner) -> Result<()> {
    let options = VideoOptions { matrix: args.input.matrix, range: args.input.range, ..output.options() };
    ensure_one_page(&pages, false, &args.output)?;
    let (picture, further) = (pages.into_first()?, Further::read(&args.input)?);
    further.ensure_suits(1)?;
    let further = further.page(0)?;
    let input = further.after(meaning::of_image(&args.input, &args.steps, &picture)?)?;
    let route = Route::new(args, input, Some(&picture.metadata), Conventions::VIDEO)?;
    let chain = chain_to_video(&route.steps, input, options)?;
    let frame = runner.apply(&chain, &picture.bytes, &further)?;
    say_of(&args.output, route.notices);
    output.write(&output.header(&chain, None)?, |write_frame| Phase::Writing.measure(|| write_frame(&frame)))
}

fn chain_to_video(steps: &[Step], input: Spec, options: VideoOptions) -> Result<Chain> {
    let chain = |options| Chain::new(input, steps, Destination::Video(options));
    // Whatever fails only with the layout that was asked for is bad usage.
    chain(VideoOptions { layout: None, ..options })?;
    chain(options).map_err(|error| Usage(error.to_string()).into())
}
