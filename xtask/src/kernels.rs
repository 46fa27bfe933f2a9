//! Compiles kernels ahead of time, for machines that have only the driver.

mod manifest;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use gpuimg_core::kernel::{Arch, Bundle, Nvrtc};
use rayon::prelude::*;

use self::manifest::{Kernel, Manifest};
use crate::workspace;

/// Arguments of `cargo xtask kernels`.
#[derive(clap::Args)]
pub struct Args {
    /// The steps and formats to compile. By default, the workspace's kernels.toml.
    manifest: Option<PathBuf>,
    /// The architectures to compile for.
    #[arg(long, value_delimiter = ',', default_values_t = Arch::FAMILIES)]
    arch: Vec<Arch>,
    /// The bundle to write, for GPUIMG_BUNDLE to name. By default, the workspace's target/kernels.bundle.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write each kernel's machine code into this folder, to disassemble.
    #[arg(long, value_name = "DIR")]
    cubins: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let manifest = args.manifest.unwrap_or_else(|| workspace::root().join("kernels.toml"));
    let out = args.out.unwrap_or_else(|| workspace::root().join("target/kernels.bundle"));
    let kernels = Manifest::read(&manifest)?.kernels(&args.arch)?;
    let nvrtc = Nvrtc::load(Nvrtc::NEWEST_MAJOR)?;
    let sources = Vec::from_iter(kernels.iter().map(|kernel| (kernel.arch, kernel.source.clone())));
    let (bundle, resources) = Bundle::build(&nvrtc, &sources)?;

    let width = kernels.iter().map(|kernel| kernel.label.len()).max().unwrap_or_default();
    println!("{:width$}  arch    registers  spill bytes  stack bytes", "kernel");
    for (Kernel { label, arch, .. }, used) in kernels.iter().zip(resources) {
        println!(
            "{label:width$}  {arch:6}  {:9}  {:11}  {:11}",
            used.registers, used.spill_bytes, used.stack_bytes
        );
    }
    write_whole(&out, &bundle.to_bytes())?;
    println!("Wrote {} kernels from {nvrtc:?} to {}", kernels.len(), out.display());

    let Some(folder) = args.cubins else { return Ok(()) };
    // A bundle does not give its machine code back, so this compiles again.
    kernels.par_iter().try_for_each(|Kernel { label, arch, source }| {
        let name = label.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        write_whole(&folder.join(format!("{name}.{arch}.cubin")), &nvrtc.cubin(*arch, source)?.0)
    })
}

fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
