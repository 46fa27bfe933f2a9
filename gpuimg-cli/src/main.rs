//! The `gpuimg` command.

mod devices;
mod files;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gpuimg_core::Selector;

/// Exact, fast image processing on the GPU, or on the CPU where there is none.
#[derive(Parser)]
#[command(name = "gpuimg", version)]
struct Cli {
    /// auto, cuda[:N], host or host:check
    #[arg(long, global = true, env = "GPUIMG_DEVICE", default_value = "auto")]
    device: Selector,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Apply steps to an image file; with no step, convert it
    Run(run::Args),
    /// List the devices, and what each needs to run kernels
    Devices,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        Command::Run(args) => run::run(&args, cli.device),
        Command::Devices => devices::list(cli.device),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<files::UnknownExtension>() { 2 } else { 1 })
}
