//! `gpuimg run`: a file through steps to a file.

use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use gpuimg_core::{Device, Image, Layout, Pipeline, Selector};
use gpuimg_filters::Step;

use crate::files::{self, Output, Picture};

#[derive(clap::Args)]
#[command(after_help = steps_help())]
pub struct Args {
    /// A PNG, JPEG, TIFF or .npy file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write; its extension chooses the format
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Each is name[:value][,key=value]...
    #[arg(value_name = "STEP")]
    steps: Vec<Step>,
}

pub fn run(args: &Args, selector: Selector) -> Result<()> {
    let output = Output::new(&args.output)?;
    if args.steps.is_empty() {
        return output.write(&files::read(&args.input)?);
    }
    // Opening a GPU takes about as long as decoding a large picture.
    let (picture, device) = thread::scope(|scope| {
        let device = scope.spawn(|| Device::open(selector));
        (files::read(&args.input), device.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (mut picture, device) = (picture?, device?);
    eprintln!("device: {device}");
    apply(&device, &args.steps, &mut picture)?;
    output.write(&picture)
}

fn apply(device: &Device, steps: &[Step], picture: &mut Picture) -> Result<()> {
    let stream = device.stream()?;
    let layout = Layout::tight(picture.format, picture.width, picture.height)?;
    let uploaded = Image::from_bytes(&stream, layout, &picture.bytes)?;
    let pipeline = steps.iter().try_fold(Pipeline::builder(layout), |pipeline, step| pipeline.then(step))?;
    let result = pipeline.build(device).apply(&stream, &uploaded)?;

    (picture.format, picture.width, picture.height) = (result.format(), result.width(), result.height());
    let row_bytes = result.layout().row_bytes();
    picture.bytes.resize(row_bytes * result.height(), 0);
    Ok(stream.download_bytes(&result, &mut picture.bytes, row_bytes)?)
}

fn steps_help() -> String {
    let lines = Step::kinds().map(|step| {
        format!("\n  {:<12}{}\n  {:<12}for example {}", step.name, step.summary, "", step.example)
    });
    format!("Steps:{}\n\nBorders: replicate, reflect, reflect101, wrap, constant", lines.collect::<String>())
}
