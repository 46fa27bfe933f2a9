//! The input of a command: an image or a video, and what its values mean.

mod further;
pub mod meaning;
mod source;

use std::path::PathBuf;

use gpuimg_core::{Matrix, Primaries, Range, Siting, Transfer};

pub use self::further::{Further, Sources};
pub use self::source::{Source, cannot_read, open_image};
use crate::files::Reading;
use crate::video::{FileFormat, Size};

/// The name of standard input and of standard output.
pub const PIPE: &str = "-";

const COLOR: &str = "What the input is (by default, what the file states)";
pub const VIDEO: &str = "Video";

#[derive(Clone, clap::Args)]
pub struct Input {
    /// A PNG, JPEG, TIFF, OpenEXR, WebP, PNM, .npy, Y4M or raw YUV file, or - for standard input
    #[arg(value_name = "IN")]
    pub path: PathBuf,
    /// A further image, for a step such as add or remap; steps take these in order
    #[arg(long, value_name = "FILE")]
    pub with: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,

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
}
