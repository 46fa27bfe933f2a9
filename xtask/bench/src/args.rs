//! The command line.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use gpuimg_core::{Format, Layout};
use gpuimg_filters::Window;

use crate::buffers::Placement;
use crate::picture::Content;
use crate::{ops, sweep};

pub const STANDARD_SIZE: (usize, usize) = (3840, 2160);

/// Times gpuimg on the device that GPUIMG_DEVICE names, or the best one.
///
/// Host-side rows run where --op names them, and in a run that changes no pixel, window or input.
#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask bench")]
pub struct Args {
    /// The folder with astronaut.png, coffee.png, chelsea.png and rocket.jpg [default: photos, beside this program]
    #[arg(long, value_name = "DIR")]
    pub photos: Option<PathBuf>,
    /// A CSV with op, pixel, window and target_us, to judge each row by [default: targets.csv, if beside this program]
    #[arg(long, value_name = "FILE")]
    pub targets: Option<PathBuf>,

    /// Only these operations
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(ops::all().map(|op| op.name)))]
    pub op: Vec<String>,
    /// These formats, such as f16x3, in place of each operation's own
    #[arg(long, value_delimiter = ',')]
    pub pixel: Vec<Format>,
    /// These windows, such as 13 or 3x9, in place of each operation's own
    #[arg(long, value_delimiter = ',')]
    pub window: Vec<Window>,

    /// The image's size [default: 3840x2160]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(usize, usize)>,
    #[command(flatten)]
    pub placement: Placement,
    /// What the image shows
    #[arg(long, value_enum, default_value_t = Content::Photo)]
    pub pattern: Content,
    /// Skip NPP
    #[arg(long)]
    pub no_peers: bool,

    /// The file that rows by the standard method are merged into [default: docs/benchmarks/h100.csv, on an H100]
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Measure nothing, and merge this file's rows instead
    #[arg(long, value_name = "FILE")]
    pub merge: Option<PathBuf>,

    #[command(flatten)]
    pub sweep: sweep::Options,
}

impl Args {
    /// The image to time, in tight rows.
    pub fn layout(&self, format: Format) -> gpuimg_core::Result<Layout> {
        let (width, height) = self.size.unwrap_or(STANDARD_SIZE);
        Layout::tight(format, width, height)
    }

    pub fn has_standard_size(&self) -> bool {
        self.size.is_none_or(|size| size == STANDARD_SIZE)
    }

    /// Whether the input is the one that recorded figures and targets are for.
    pub fn is_standard(&self) -> bool {
        self.has_standard_layout() && self.pattern == Content::Photo
    }

    pub fn has_standard_layout(&self) -> bool {
        self.has_standard_size() && self.placement == Placement::default()
    }
}

/// The file or folder `name` beside this program, if there is one.
pub fn beside_program(name: &str) -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.with_file_name(name)).filter(|path| path.exists())
}

fn parse_size(text: &str) -> Result<(usize, usize), &'static str> {
    let sides = text.split_once('x').and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or("write a size as 1920x1080")
}
