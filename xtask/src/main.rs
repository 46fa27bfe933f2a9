//! Developer commands.

mod bench;
mod bindings;
mod ci;
mod kernels;
mod pack;
mod plot;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// Developer commands for gpuimg.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Time operations and record the figures.
    #[command(disable_help_flag = true)]
    Bench(bench::Args),
    /// Prove the handwritten CUDA bindings against NVIDIA's headers.
    Bindings(bindings::Args),
    /// Run every check that needs no GPU.
    Ci(ci::Args),
    /// Compile a manifest's kernels into a bundle, and report their registers and spills.
    Kernels(kernels::Args),
    /// Lay the suite, the benchmark and the command in pack/, for a GPU machine with no Rust.
    Pack(pack::Args),
    /// Draw docs/median.svg from the recorded figures.
    Plot(plot::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Bench(args) => bench::run(args),
        Command::Bindings(args) => bindings::run(args),
        Command::Ci(args) => ci::run(args),
        Command::Kernels(args) => kernels::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Plot(args) => plot::run(args),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
