//! `gpuimg run`: an image or a video through steps to either, or a folder to a folder.

mod args;
mod folder;
mod video_output;

use std::thread;

use anyhow::{Context, Result};
use gpuimg_core::pipeline::FrameStream;
use gpuimg_core::{Color, Device, Selector, Spec};
use gpuimg_filters::{Chain, Destination, VideoOptions};

pub use self::args::Args;
use self::video_output::VideoOutput;
use crate::files::{Metadata, Output, Picture};
use crate::input::{Further, Source, cannot_read, meaning};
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
        // Opening a GPU takes about as long as decoding a large picture. Converting one needs no device.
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
            (Source::Image(picture), Sink::Image(output)) => {
                image_to_image(args, picture, &Further::read(&args.input)?, output, device)
            }
            (Source::Image(picture), Sink::Video(output)) => {
                image_to_video(args, &picture, output, &device()?)
            }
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

fn image_to_image(
    args: &Args,
    mut picture: Picture,
    further: &Further,
    output: &Output,
    device: impl FnOnce() -> Result<Device>,
) -> Result<()> {
    let input = meaning::of_image(&args.input, &args.steps, &picture)?;
    let chain = Chain::new(further.after(input)?, &args.steps, Destination::Image)?;
    if !args.steps.is_empty() {
        picture.bytes = apply(&device()?, &chain, &picture.bytes, further)?;
    }
    let result = chain.pipeline.spec();
    let is_gray = |spec: Spec| spec.format().channels() < 3;
    let is_still_true = !meaning::converts_color(&args.steps)
        && is_gray(result) == is_gray(input)
        && result.color() == picture.metadata.color().unwrap_or(Color::SRGB);
    write_image(output, result, picture.bytes, is_still_true.then_some(picture.metadata))
}

fn image_to_video(args: &Args, picture: &Picture, output: &VideoOutput, device: &Device) -> Result<()> {
    let options = VideoOptions { matrix: args.input.matrix, range: args.input.range, ..output.options() };
    let further = Further::read(&args.input)?;
    let chain =
        chain_to_video(args, further.after(meaning::of_image(&args.input, &args.steps, picture)?)?, options)?;
    let frame = apply(device, &chain, &picture.bytes, &further)?;
    output.write(&output.header(&chain, None)?, |write_frame| write_frame(&frame))
}

fn video_to_image(
    args: &Args,
    mut video: Reader,
    output: &Output,
    device: impl FnOnce() -> Result<Device>,
) -> Result<()> {
    ensure_usage!(
        !video.has_another().with_context(|| cannot_read(&args.input.path))?,
        "the input has more than one frame, and {} holds one: write a .y4m or .yuv file, or pick a frame first",
        args.output.display()
    );
    let chain = Chain::new(meaning::of_video(&args.input, video.header())?, &args.steps, Destination::Image)?;
    meaning::say_assumed_of_video(&args.input, video.header(), &chain);
    let mut frame = vec![0; chain.input.packed_bytes()];
    video.read_frame(&mut frame)?;
    let result = chain.pipeline.spec();
    // Stills of ordinary video go untagged, so that viewers show them as players show the video.
    let untagged =
        (result.color() == Color::BT709 && !meaning::converts_color(&args.steps)).then(Metadata::default);
    write_image(output, result, apply(&device()?, &chain, &frame, &Further::default())?, untagged)
}

fn video_to_video(args: &Args, mut video: Reader, output: &VideoOutput, device: &Device) -> Result<()> {
    let chain = chain_to_video(args, meaning::of_video(&args.input, video.header())?, output.options())?;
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

fn chain_to_video(args: &Args, input: Spec, options: VideoOptions) -> Result<Chain> {
    let chain = |options| Chain::new(input, &args.steps, Destination::Video(options));
    // Whatever fails only with the layout that was asked for is bad usage.
    chain(VideoOptions { layout: None, ..options })?;
    chain(options).map_err(|error| Usage(error.to_string()).into())
}

/// Runs one frame, from packed planes to packed planes.
fn apply(device: &Device, chain: &Chain, bytes: &[u8], further: &Further) -> Result<Vec<u8>> {
    let stream = device.stream()?;
    let frame = further.upload_after(&stream, chain.input, bytes)?;
    Ok(chain.pipeline.build(device).apply_frame(&stream, &frame)?.to_bytes(&stream)?)
}

/// With no `kept` metadata, the file describes `spec`'s colour, if it can.
fn write_image(output: &Output, spec: Spec, bytes: Vec<u8>, kept: Option<Metadata>) -> Result<()> {
    let color = spec.color();
    let metadata = kept.unwrap_or_else(|| Metadata::describing(color));
    let is_lost = !output.records_color() && metadata.color().is_some_and(|color| color != Color::SRGB);
    output.write(&Picture {
        format: spec.format(),
        width: spec.width(),
        height: spec.height(),
        bytes,
        metadata,
    })?;
    if is_lost {
        let (name, Color { transfer, primaries }) = (output.path().display(), color);
        say(format_args!("{name}: this format cannot record --transfer {transfer} --primaries {primaries}"));
    }
    Ok(())
}
