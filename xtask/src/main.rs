//! Developer commands.

mod bench;
mod bindings;
mod ci;
mod consumers;
mod ffmpeg;
mod header;
mod install;
mod kernels;
mod pack;
mod packages;
mod plot;
mod snippets;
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
    /// Build and run C and C++ programs against the installed library, under AddressSanitizer.
    Consumers(consumers::Args),
    /// Compare the command with ffmpeg on real video.
    Ffmpeg(ffmpeg::Args),
    /// Write gpuimg.h from the C interface's sources.
    Header(header::Args),
    /// Install the C library, its headers, a pkg-config file and a CMake package.
    Install(install::Args),
    /// Compile a manifest's kernels into a bundle, and report their registers and spills.
    Kernels(kernels::Args),
    /// Lay the suite, the benchmark and the command in pack/, for a GPU machine with no Rust.
    Pack(pack::Args),
    /// Package the crates, then install and use them outside the checkout.
    Packages(packages::Args),
    /// Draw docs/median.svg from the recorded figures.
    Plot(plot::Args),
    /// Compile or run every block of code in the manual.
    Snippets(snippets::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Bench(args) => bench::run(args),
        Command::Bindings(args) => bindings::run(args),
        Command::Ci(args) => ci::run(args),
        Command::Ffmpeg(args) => ffmpeg::run(args),
        Command::Consumers(args) => consumers::run(args),
        Command::Header(args) => header::run(args),
        Command::Install(args) => install::run(args),
        Command::Kernels(args) => kernels::run(args),
        Command::Pack(args) => pack::run(args),
        Command::Packages(args) => packages::run(args),
        Command::Plot(args) => plot::run(args),
        Command::Snippets(args) => snippets::run(args),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
