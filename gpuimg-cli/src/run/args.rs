//! The command line of `gpuimg run`.

use std::path::PathBuf;

use gpuimg_core::{Matrix, Primaries, Range, Siting, Transfer};
use gpuimg_filters::Step;

use crate::video::{FileFormat, Size};

const COLOR: &str = "What the input is (by default, what the file states)";
const VIDEO: &str = "Video";

#[derive(clap::Args)]
#[command(after_help = steps_help())]
pub struct Args {
    /// A PNG, JPEG, TIFF, .npy, Y4M or raw YUV file, or - for standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The file to write, whose extension chooses the format, or - for Y4M on standard output
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
    /// Each is name[:value][,key=value]...
    #[arg(value_name = "STEP")]
    pub steps: Vec<Step>,
    /// A further image, for a step such as add or remap; steps take these in order
    #[arg(long, value_name = "FILE")]
    pub with: Vec<PathBuf>,

    /// srgb, linear, bt709, pq or hlg
    #[arg(long, help_heading = COLOR)]
    pub transfer: Option<Transfer>,
    /// bt709, p3 or bt2020
    #[arg(long, help_heading = COLOR)]
    pub primaries: Option<Primaries>,
    /// bt601, bt709 or bt2020; from an image to video, that of the output
    #[arg(long, help_heading = COLOR)]
    pub matrix: Option<Matrix>,
    /// limited or full; from an image to video, that of the output
    #[arg(long, help_heading = COLOR)]
    pub range: Option<Range>,
    /// Where subsampled chroma lies: left, center or topleft
    #[arg(long, help_heading = COLOR)]
    pub siting: Option<Siting>,

    /// The size of raw input frames
    #[arg(long, value_name = "WxH", help_heading = VIDEO)]
    pub size: Option<Size>,
    /// The format of raw input frames: nv12, i420, p010, yuyv, i444p10, mono...
    #[arg(long, help_heading = VIDEO)]
    pub format: Option<FileFormat>,
    /// The format of the output frames; by default the input's, with 10 bits or more for PQ and HLG
    #[arg(long, value_name = "FORMAT", help_heading = VIDEO)]
    pub out_format: Option<FileFormat>,
    /// Write raw frames to standard output, in place of Y4M
    #[arg(long, help_heading = VIDEO)]
    pub out_raw: bool,
}

impl Args {
    /// Whether a step's result depends on the transfer and the primaries.
    pub fn converts_color(&self) -> bool {
        self.steps.iter().any(|step| step.name() == "color")
    }
}

fn steps_help() -> String {
    let lines = Step::kinds().map(|step| {
        format!("\n  {:<12}{}\n  {:<12}for example {}", step.name, step.summary, "", step.example)
    });
    format!("Steps:{}\n\nBorders: replicate, reflect, reflect101, wrap, constant", lines.collect::<String>())
}
