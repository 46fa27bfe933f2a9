//! Every check that needs no GPU, the quickest first. `.ci/run` installs what they need.

use std::path::{self, PathBuf};
use std::time::Instant;

use anyhow::Result;
use xshell::cmd;

use crate::workspace;

/// Arguments of `cargo xtask ci`.
#[derive(clap::Args)]
pub struct Args {
    /// A toolkit or pip tree of CUDA 12, with NVRTC and the headers.
    #[arg(long, value_name = "DIR")]
    cuda12: PathBuf,
    /// The same of CUDA 13. Its NVRTC also compiles the kernels.
    #[arg(long, value_name = "DIR")]
    cuda13: PathBuf,
    /// The folder of videos that `cargo xtask ffmpeg` takes.
    #[arg(long, value_name = "DIR")]
    videos: PathBuf,
}

/// Stops at the first failure.
pub fn run(args: Args) -> Result<()> {
    let shell = workspace::shell()?;
    shell.set_var("GPUIMG_NVRTC", path::absolute(args.cuda13)?);
    let cuda12 = path::absolute(args.cuda12)?;
    let videos = path::absolute(args.videos)?;
    let checks = [
        cmd!(shell, "cargo fmt --all --check"),
        cmd!(shell, "cargo xtask plot --check"),
        cmd!(shell, "cargo xtask bindings").env("GPUIMG_NVRTC", &cuda12),
        cmd!(shell, "cargo xtask bindings"),
        cmd!(shell, "cargo xtask kernels"),
        cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings"),
        // Only the default members, since the rest of the workspace turns optional features on.
        cmd!(shell, "cargo check"),
        cmd!(shell, "cargo doc --workspace --all-features --no-deps").env("RUSTDOCFLAGS", "-D warnings"),
        cmd!(shell, "cargo test --workspace").env("GPUIMG_TESTS_REQUIRE", "nvrtc,gl,xvfb"),
        // The oldest NVRTC accepts less than the newest.
        cmd!(shell, "cargo test --workspace --test suite every_family_compiles::sm_90")
            .env("GPUIMG_NVRTC", &cuda12)
            .env("GPUIMG_TESTS_REQUIRE", "nvrtc"),
        cmd!(shell, "cargo xtask ffmpeg {videos}"),
        cmd!(shell, "cargo run --package gpuimg-filters --example streams"),
        cmd!(shell, "cargo run --package gpuimg-filters --example own_i420"),
        cmd!(shell, "cargo run --package gpuimg-filters --example texture"),
        cmd!(shell, "cargo run --package gpuimg-filters --example sdr_to_hdr10"),
        cmd!(shell, "cargo run --package gpuimg-gl --example tiled_renderings"),
        cmd!(shell, "cargo run --release -- run samples/chelsea.png out.png median:5"),
    ];
    for check in checks {
        let start = Instant::now();
        check.run()?;
        eprintln!("passed in {} s\n", start.elapsed().as_secs());
    }
    Ok(())
}
