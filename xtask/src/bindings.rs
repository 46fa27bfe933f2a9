//! Proves the handwritten declarations of `cuda-sys` and `gl-interop-sys` against NVIDIA's headers.
//!
//! bindgen turns the headers into Rust, so one parser reads both sides. Ours is read from its source, so
//! whatever it declares is checked without being listed a second time.

mod compare;
mod declarations;
mod handwritten;
mod headers;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Result, ensure};

/// Arguments of `cargo xtask bindings`.
#[derive(clap::Args)]
pub struct Args {
    /// A folder of CUDA headers. Repeat it if one version's headers lie in several.
    /// By default, those installed with the NVRTC that is found (see GPUIMG_NVRTC).
    #[arg(long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
}

/// Fails with a list of every difference.
pub fn run(args: Args) -> Result<()> {
    let include = if args.include.is_empty() { headers::beside_nvrtc()? } else { args.include };
    let ours = handwritten::read()?;
    let headers = headers::read(&include, &ours.bindings)?;
    let version = format!("CUDA {}.{}", headers.version / 1000, headers.version % 1000 / 10);

    let report = compare::compare(&ours, &headers);
    ensure!(
        report.differences.is_empty(),
        "our declarations differ from the headers of {version}:\n  {}",
        report.differences.join("\n  ")
    );
    println!(
        "{} functions, {} constants and {} types match the headers of {version}",
        report.functions, report.constants, report.types
    );
    Ok(())
}
