//! The `gpuimg` command.

// Comments on arguments are their help text, where square brackets mark what is optional.
#![allow(rustdoc::broken_intra_doc_links)]

mod budget;
mod devices;
mod files;
mod input;
mod report;
mod run;
mod stats;
mod timing;
mod video;
#[cfg(feature = "view")]
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser, Subcommand};
use gpuimg_core::Selector;
use gpuimg_filters::Step;

/// Exact, fast image processing on the GPU, or on the CPU where there is none.
#[derive(Parser)]
#[command(name = "gpuimg", version, after_long_help = report::steps_help())]
struct Cli {
    /// auto, cuda[:N], host or host:check
    #[arg(long, global = true, env = "GPUIMG_DEVICE", default_value = "auto")]
    device: Selector,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Apply steps to an image, a video or a folder of images; with no step, convert it
    Run(run::Args),
    /// Print the sum, mean, standard deviation, minimum and maximum of each channel of an image
    Stats(stats::Args),
    /// Show an image or a video through steps, in a window
    #[cfg(feature = "view")]
    View(view::Args),
    /// List the devices, and what each needs to run kernels
    Devices,
    /// Print a script that completes this command's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let Err(error) = execute(Cli::parse()) else { return ExitCode::SUCCESS };
    report::say(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<report::Usage>() { 2 } else { 1 })
}

fn execute(cli: Cli) -> anyhow::Result<()> {
    #[cfg(unix)]
    files::clean_up_on_signals()?;
    match cli.command {
        Command::Run(args) => run::run(&args, cli.device),
        Command::Stats(args) => stats::print(&args, cli.device),
        #[cfg(feature = "view")]
        Command::View(args) => view::show(args, cli.device),
        Command::Devices => devices::list(cli.device),
        Command::Completions { shell } => {
            // Written straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            let names = PossibleValuesParser::new(Step::kinds().map(|kind| kind.name));
            let mut command = Cli::command().mut_subcommand("run", |run| {
                run.mut_args(
                    |arg| if arg.get_id() == "steps" { arg.value_parser(names.clone()) } else { arg },
                )
            });
            clap_complete::generate(shell, &mut command, "gpuimg", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
