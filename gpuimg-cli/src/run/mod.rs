//! `gpuimg run`: an image or a video through steps to either, or a folder to a folder.

mod args;
mod folder;
mod image;
mod implied;
mod runner;
mod video;
mod video_output;

use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use gpuimg_core::Selector;

pub use self::args::Args;
use self::image::{image_to_image, video_to_image};
use self::runner::Runner;
use self::video_output::VideoOutput;
use crate::files::Output;
use crate::input::{Further, PIPE, Source, cannot_read};
use crate::report::ensure_usage;
use crate::timing::{self, Phase};

enum Sink {
    Image(Output),
    Video(VideoOutput),
}

pub fn run(args: &Args, selector: Selector) -> Result<()> {
    let (start, runner) = (Instant::now(), Runner::new(selector));
    let result = thread::scope(|scope| {
        // Opening a GPU takes about as long as decoding a large picture. Converting one seldom needs a device.
        if !args.steps.is_empty() {
            scope.spawn(|| runner.open());
        }
        if args.input.path.is_dir() { folder::run(args, &runner) } else { run_file(args, &runner) }
    });
    if args.time {
        timing::report(start.elapsed(), runner.stats());
    }
    result
}

fn run_file(args: &Args, runner: &Runner) -> Result<()> {
    // OUT may be meant as a folder, so this comes before its checks.
    if args.input.path.as_os_str() != PIPE {
        args.input.path.metadata().with_context(|| cannot_read(&args.input.path))?;
    }
    ensure_usage!(
        args.out_type.is_none(),
        "--out-type applies to folders: remove it, since OUT names its format"
    );
    let sink = match VideoOutput::new(args)? {
        Some(output) => Sink::Video(output),
        None => Sink::Image(Output::new(&args.output)?),
    };
    let source = Phase::Reading.measure(|| Source::open(&args.input));
    let source = source.with_context(|| cannot_read(&args.input.path))?;
    check_options_apply(args, matches!(source, Source::Video(_)), matches!(sink, Sink::Video(_)))?;
    match (source, &sink) {
        (Source::Image(pages), Sink::Image(output)) => {
            let further = Phase::Reading.measure(|| Further::read(&args.input))?;
            image_to_image(args, &args.input.path, pages, &further, output, runner)
        }
        (Source::Image(pages), Sink::Video(output)) => video::image_to_video(args, pages, output, runner),
        (Source::Video(video), Sink::Image(output)) => video_to_image(args, video, output, runner),
        (Source::Video(video), Sink::Video(output)) => video::video_to_video(args, video, output, runner),
    }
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
