//! The command line of `gpuimg run`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use gpuimg_filters::Step;

use crate::files;
use crate::input::{Input, VIDEO};
use crate::report::steps_help;
use crate::video::FileFormat;

#[derive(clap::Args)]
#[command(after_help = steps_help())]
pub struct Args {
    #[command(flatten)]
    pub input: Input,
    /// The file to write, whose extension chooses the format; a folder, if IN is one; or - for Y4M on standard output
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
    /// Each is name[:value][,key=value]...
    #[arg(value_name = "STEP")]
    pub steps: Vec<Step>,
    /// The format of the files written to a folder; by default each input's own
    #[arg(long, value_name = "EXTENSION", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(files::extensions()))]
    pub out_type: Option<String>,
    /// Print where the time went, on standard error
    #[arg(long)]
    pub time: bool,

    /// The format of the output frames; by default the input's, with 10 bits or more for PQ and HLG
    #[arg(long, value_name = "FORMAT", help_heading = VIDEO)]
    pub out_format: Option<FileFormat>,
    /// Write raw frames to standard output, in place of Y4M
    #[arg(long, help_heading = VIDEO)]
    pub out_raw: bool,
}
