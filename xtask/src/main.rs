//! Developer commands.

mod bindings;

use clap::Parser;

/// Developer commands for gpuimg.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Prove the handwritten CUDA bindings against NVIDIA's headers.
    Bindings(bindings::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bindings(args) => bindings::run(args),
    }
}
