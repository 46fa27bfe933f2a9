//! Runs the benchmark, which is a package of its own so that it can be built in release and packed.

use std::ffi::OsString;

use anyhow::Result;
use xshell::{Shell, cmd};

/// Arguments of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Args {
    /// Passed on to the benchmark, whose --help lists them.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(Args { arguments }: Args) -> Result<()> {
    let shell = Shell::new()?;
    Ok(cmd!(shell, "cargo run --release --package gpuimg-bench -- {arguments...}").quiet().run()?)
}
