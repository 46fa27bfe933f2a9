//! Runs that write an image file: from an image, from each page of a stack, or from one frame of video.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use gpuimg_core::{Color, Spec, Transfer};
use gpuimg_filters::{Chain, Destination, Step};

use super::implied::{Route, has_any};
use super::{Args, Runner};
use crate::files::{Colors, Metadata, Output, Pages, Picture, Unchanged};
use crate::input::{Further, Sources, cannot_read, meaning};
use crate::report::{ensure_usage, say};
use crate::timing::Phase;
use crate::video::Reader;

/// Steps after which a pixel covers another area, or its sides lie along other axes.
const CHANGE_SCALE: [&str; 7] = ["affine", "perspective", "remap", "resize", "rotate", "tensor", "transpose"];
const ONLY_MOVE: [&str; 3] = ["crop", "flip", "pad"];
/// Steps whose results are picked or averaged from their input. So are those of most that move pixels.
const KEEP_UNITS: [&str; 10] =
    ["bilateral", "box", "close", "dilate", "erode", "gaussian", "median", "open", "percentile", "unsharp"];

/// `pages` are those of the file `input`.
pub fn image_to_image(
    args: &Args,
    input: &Path,
    pages: Pages,
    further: &Further,
    output: &Output,
    runner: &Runner,
) -> Result<()> {
    let count = pages.count();
    further.ensure_suits(count)?;
    let mut run = Run { args, output, runner, notices: BTreeSet::new() };
    if count == 1 {
        output.write(&run.process(pages.into_first()?, &further.page(0)?)?)?;
    } else {
        ensure_one_page(&pages, output.holds_stack(), output.path())?;
        let results = (0..count).map(|index| {
            let page =
                Phase::Reading.measure(|| pages.get(index)).with_context(|| cannot_read(input))?.into_owned();
            run.process(page, &further.page(index)?).with_context(|| format!("page {}", index + 1))
        });
        output.write_stack(results, pages.weight())?;
    }
    say_of(output.path(), run.notices);
    Ok(())
}

pub fn ensure_one_page(pages: &Pages, holds_stack: bool, output: &Path) -> Result<()> {
    ensure_usage!(
        pages.count() == 1 || holds_stack,
        "the input has {} pages, and {} takes one: write a .tif file, or pick one with --page",
        pages.count(),
        output.display()
    );
    Ok(())
}

pub fn video_to_image(args: &Args, mut video: Reader, output: &Output, runner: &Runner) -> Result<()> {
    ensure_usage!(
        !video.has_another().with_context(|| cannot_read(&args.input.path))?,
        "the input has more than one frame, and {} holds one: write a .y4m or .yuv file, or pick a frame first",
        args.output.display()
    );
    let input = meaning::of_video(&args.input, video.header())?;
    let route = Route::new(args, input, None, output.conventions())?;
    let chain = Chain::new(input, &route.steps, Destination::Image)?;
    meaning::say_assumed_of_video(&args.input, video.header(), &chain);
    let mut frame = vec![0; chain.input.packed_bytes()];
    video.read_frame(&mut frame)?;
    let result = chain.pipeline.spec();
    // Stills of ordinary video go untagged, so that viewers show them as players show the video.
    let is_ordinary = result.color() == Color::BT709 && !meaning::converts_color(&route.steps);
    let metadata = if is_ordinary { Metadata::default() } else { Metadata::describing(result.color()) };
    let lost = unrecorded_color(output, &route.steps, result.color(), &metadata);
    output.write(&picture(result, runner.apply(&chain, &frame, &Sources::default())?, metadata))?;
    say_of(output.path(), route.notices.into_iter().chain(lost));
    Ok(())
}

pub fn say_of(output: &Path, notices: impl IntoIterator<Item = String>) {
    notices.into_iter().for_each(|notice| say(format_args!("{}: {notice}", output.display())));
}

struct Run<'a> {
    args: &'a Args,
    output: &'a Output,
    runner: &'a Runner,
    /// A stack's pages would each repeat them.
    notices: BTreeSet<String>,
}

impl Run<'_> {
    fn process(&mut self, source: Picture, further: &Sources) -> Result<Picture> {
        let (args, conventions) = (self.args, self.output.conventions());
        let input = further.after(meaning::of_image(&args.input, &args.steps, &source)?)?;
        let route = Route::new(args, input, Some(&source.metadata), conventions)?;
        let chain = Chain::new(input, &route.steps, Destination::Image)?;
        if route.straightens() && source.has_light_without_alpha() {
            self.notices.insert("straight alpha cannot hold the light of pixels whose alpha is 0".into());
        }
        let Picture { mut bytes, mut metadata, .. } = source;
        if !route.steps.is_empty() {
            bytes = self.runner.apply(&chain, &bytes, further)?;
        }

        let result = chain.pipeline.spec();
        let is_gray = |spec: Spec| spec.format().channels() < 3;
        if meaning::converts_color(&route.steps)
            || is_gray(result) != is_gray(input)
            || result.color() != metadata.color().unwrap_or(Color::SRGB)
        {
            metadata.describe(result.color());
        }
        metadata.keep_what_is_true(unchanged(&route.steps, input, result));
        self.notices.extend(unrecorded_color(self.output, &route.steps, result.color(), &metadata));
        self.notices.extend(self.output.losses(&metadata).chain(route.notices));
        Ok(picture(result, bytes, metadata))
    }
}

fn picture(spec: Spec, bytes: Vec<u8>, metadata: Metadata) -> Picture {
    Picture { format: spec.format(), width: spec.width(), height: spec.height(), bytes, metadata }
}

fn unchanged(steps: &[Step], input: Spec, result: Spec) -> Unchanged {
    let shape = |spec: Spec| (spec.width(), spec.height(), spec.format().channels());
    let scale = !has_any(steps, &CHANGE_SCALE);
    let keeps_units = |step: &Step| {
        step.name() != "tensor"
            && [&KEEP_UNITS[..], &CHANGE_SCALE, &ONLY_MOVE].concat().contains(&step.name())
    };
    let is_same_size = (input.width(), input.height()) == (result.width(), result.height());
    Unchanged {
        shape: shape(input) == shape(result),
        sample: input.format().sample() == result.format().sample(),
        places: scale && is_same_size && !has_any(steps, &ONLY_MOVE),
        scale,
        units: steps.iter().all(keeps_units),
    }
}

/// The options with which to read the output, if it cannot say them itself.
fn unrecorded_color(output: &Output, steps: &[Step], color: Color, metadata: &Metadata) -> Option<String> {
    let (conventions, Color { transfer, primaries }) = (output.conventions(), color);
    let is_lost = match conventions.colors {
        Colors::Stated => false,
        Colors::Linear => transfer != Transfer::Linear && meaning::converts_color(steps),
        _ if conventions.holds_profile && metadata.has_profile() && !transfer.is_hdr() => false,
        _ => metadata.color().is_some_and(|color| color != Color::SRGB),
    };
    is_lost.then(|| format!("this format cannot record --transfer {transfer} --primaries {primaries}"))
}
