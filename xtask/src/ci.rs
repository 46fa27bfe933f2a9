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
    /// A pip tree of `tests/peers/requirements.txt`.
    #[arg(long, value_name = "DIR")]
    peers: PathBuf,
}

/// Stops at the first failure.
pub fn run(args: Args) -> Result<()> {
    let shell = workspace::shell()?;
    shell.set_var("GPUIMG_NVRTC", path::absolute(args.cuda13)?);
    let cuda12 = path::absolute(args.cuda12)?;
    let videos = path::absolute(args.videos)?;
    // Any other choice of packages would build them again, with other features.
    cmd!(shell, "cargo build --workspace --all-targets").run()?;
    let built = workspace::target_folder()?.join("debug");
    let peers = path::absolute(args.peers)?;
    // A macro declares these modules, so `cargo fmt` does not find them.
    let mut adjustments = shell.read_dir("gpuimg-filters/src/color/adjust")?;
    adjustments.retain(|file| file.extension() == Some("rs".as_ref()));
    let checks = [
        cmd!(shell, "cargo fmt --all --check"),
        cmd!(shell, "rustfmt --edition 2024 --check {adjustments...}"),
        cmd!(shell, "{built}/xtask plot --check"),
        cmd!(shell, "{built}/xtask header --check"),
        cmd!(shell, "{built}/xtask bindings").env("GPUIMG_NVRTC", &cuda12),
        cmd!(shell, "{built}/xtask bindings"),
        cmd!(shell, "{built}/xtask kernels"),
        cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings"),
        // The command alone, since the rest of the workspace turns optional features on.
        cmd!(shell, "cargo check --no-default-features"),
        cmd!(shell, "cargo doc --workspace --all-features --no-deps").env("RUSTDOCFLAGS", "-D warnings"),
        cmd!(shell, "cargo test --workspace").env("GPUIMG_TESTS_REQUIRE", "nvrtc,gl,xvfb"),
        // The oldest NVRTC accepts less than the newest.
        cmd!(shell, "cargo test --workspace --test suite every_family_compiles::sm_90")
            .env("GPUIMG_NVRTC", &cuda12)
            .env("GPUIMG_TESTS_REQUIRE", "nvrtc"),
        cmd!(shell, "{built}/xtask ffmpeg {videos} --command {built}/gpuimg"),
        cmd!(shell, "python3 -m pytest -q -n auto tests/peers")
            .env("PYTHONPATH", peers)
            .env("GPUIMG", built.join("gpuimg")),
        cmd!(shell, "{built}/xtask consumers --built {built}"),
        cmd!(shell, "{built}/examples/streams"),
        cmd!(shell, "{built}/examples/own_i420"),
        cmd!(shell, "{built}/examples/texture"),
        cmd!(shell, "{built}/examples/sdr_to_hdr10"),
        cmd!(shell, "{built}/examples/tiled_renderings"),
        cmd!(shell, "xvfb-run --auto-servernum {built}/examples/bgr_window 3"),
        cmd!(shell, "{built}/gpuimg run samples/chelsea.png out.png median:5"),
    ];
    for check in checks {
        let start = Instant::now();
        check.run()?;
        eprintln!("passed in {} s\n", start.elapsed().as_secs());
    }
    Ok(())
}
