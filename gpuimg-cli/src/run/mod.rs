//! `gpuimg run`: an image or a video through steps to either, or a folder to a folder.

mod args;
mod folder;
mod image;
mod implied;
mod video_output;

use std::thread;

use anyhow::{Context, Result};
use gpuimg_core::pipeline::FrameStream;
use gpuimg_core::{Device, Selector, Spec, Stream};
use gpuimg_filters::{Chain, Destination, Step, VideoOptions};

pub use self::args::Args;
use self::image::{ensure_one_page, image_to_image, say_of, video_to_image};
use self::implied::Route;
use self::video_output::VideoOutput;
use crate::files::{Conventions, Output, Pages};
use crate::input::{Further, Source, Sources, cannot_read, meaning};
use crate::report::{Usage, ensure_usage, say};
use crate::video::Reader;

enum Sink {
    Image(Output),
    Video(VideoOutput),
}

pub fn run(args: &Args, selector: Selector) -> Result<()> {
    if args.input.path.is_dir() {
        return folder::run(args, selector);
    }
    ensure_usage!(
        args.out_type.is_none(),
        "--out-type applies to folders: remove it, since OUT names its format"
    );
    let sink = match VideoOutput::new(args)? {
        Some(output) => Sink::Video(output),
        None => Sink::Image(Output::new(&args.output)?),
    };
    thread::scope(|scope| {
        // Opening a GPU takes about as long as decoding a large picture. Converting one seldom needs a device.
        let opening = (!args.steps.is_empty()).then(|| scope.spawn(|| Device::open(selector)));
        let device = || {
            let joined =
                opening.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            let device = joined.unwrap_or_else(|| Device::open(selector))?;
            say(format_args!("device: {device}"));
            Ok(device)
        };
        let source = Source::open(&args.input).with_context(|| cannot_read(&args.input.path))?;
        check_options_apply(args, matches!(source, Source::Video(_)), matches!(sink, Sink::Video(_)))?;
        match (source, &sink) {
            (Source::Image(pages), Sink::Image(output)) => {
                image_to_image(args, &args.input.path, pages, &Further::read(&args.input)?, output, device)
            }
            (Source::Image(pages), Sink::Video(output)) => image_to_video(args, pages, output, &device()?),
            (Source::Video(video), Sink::Image(output)) => video_to_image(args, video, output, device),
            (Source::Video(video), Sink::Video(output)) => video_to_video(args, video, output, &device()?),
        }
    })
}

fn check_options_apply(args: &Args, reads_video: bool, writes_video: bool) -> Result<()> {
    ensure_usage!(
        args.input.with.is_empty() || !(reads_video || args.steps.is_empty()),
        "--with gives an image to a step such as add, when the input is an image too: remove it"
    );
    ensure_usage!(
        reads_video || args.input.siting.is_none(),
        "--siting applies to YUV input, and this is an image: remove it"
    );
    ensure_usage!(
        reads_video || writes_video || (args.input.matrix.is_none() && args.input.range.is_none()),
        "--matrix and --range apply to YUV, and both files are images: remove them"
    );
    Ok(())
}

fn image_to_video(args: &Args, pages: Pages, output: &VideoOutput, device: &Device) -> Result<()> {
    let options = VideoOptions { matrix: args.input.matrix, range: args.input.range, ..output.options() };
    ensure_one_page(&pages, false, &args.output)?;
    let (picture, further) = (pages.into_first()?, Further::read(&args.input)?);
    further.ensure_suits(1)?;
    let further = further.page(0)?;
    let input = further.after(meaning::of_image(&args.input, &args.steps, &picture)?)?;
    let route = Route::new(args, input, Some(&picture.metadata), Conventions::VIDEO)?;
    let chain = chain_to_video(&route.steps, input, options)?;
    let frame = apply(&device.stream()?, &chain, &picture.bytes, &further)?;
    say_of(&args.output, route.notices);
    output.write(&output.header(&chain, None)?, |write_frame| write_frame(&frame))
}

fn video_to_video(args: &Args, mut video: Reader, output: &VideoOutput, device: &Device) -> Result<()> {
    let chain =
        chain_to_video(&args.steps, meaning::of_video(&args.input, video.header())?, output.options())?;
    meaning::say_assumed_of_video(&args.input, video.header(), &chain);
    let mut header = video.header().clone();
    header.range = args.input.range.or(header.range);
    let pipeline = chain.pipeline.build(device);
    output.write(&output.header(&chain, Some(&header))?, |write_frame| {
        let read_frame =
            |frame: &mut [u8]| video.read_frame(frame).with_context(|| cannot_read(&args.input.path));
        FrameStream::new(device, &pipeline)?.run(read_frame, write_frame).map(drop)
    })
}

fn chain_to_video(steps: &[Step], input: Spec, options: VideoOptions) -> Result<Chain> {
    let chain = |options| Chain::new(input, steps, Destination::Video(options));
    // Whatever fails only with the layout that was asked for is bad usage.
    chain(VideoOptions { layout: None, ..options })?;
    chain(options).map_err(|error| Usage(error.to_string()).into())
}

/// Runs one frame, from packed planes to packed planes.
fn apply(stream: &Stream, chain: &Chain, bytes: &[u8], further: &Sources) -> Result<Vec<u8>> {
    let frame = further.upload_after(stream, chain.input, bytes)?;
    Ok(chain.pipeline.build(stream.device()).apply_frame(stream, &frame)?.to_bytes(stream)?)
}
