//! Writes the C header from the sources of `gpuimg-capi`.

use anyhow::{Result, anyhow};

use crate::workspace;

const HEADER: &str = "gpuimg-capi/include/gpuimg.h";

/// Arguments of `cargo xtask header`.
#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail if the header is stale.
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let folder = workspace::root().join("gpuimg-capi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).map_err(|error| anyhow!(error))?;
    let mut text = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()?
        .write(&mut text);
    workspace::keep_fresh(HEADER, &String::from_utf8(text)?, args.check, "header")
}
