//! Every check that needs no GPU. `.ci/run` installs what they need.

mod lanes;

use std::path::{self, PathBuf};

use anyhow::Result;
use xshell::cmd;

use crate::workspace;

/// Compiled, and not run.
const OTHER_PLATFORMS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-unknown-linux-gnu"];

/// Arguments of `cargo xtask ci`.
#[derive(clap::Args)]
pub struct Args {
    /// A toolkit or pip tree of CUDA 12, with NVRTC and the headers.
    #[arg(long, value_name = "DIR")]
    cuda12: PathBuf,
    /// The same of CUDA 13. Its NVRTC also compiles the kernels.
    #[arg(long, value_name = "DIR")]
    cuda13: PathBuf,
    /// The public test images, with the videos that `cargo xtask ffmpeg` takes in `video`.
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// A pip tree of `tests/peers/requirements.txt`.
    #[arg(long, value_name = "DIR")]
    peers: PathBuf,
    /// A prefix with cargo-deny, and with the oldest supported Rust and its libraries for Windows and aarch64.
    #[arg(long, value_name = "DIR")]
    tools: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let shell = workspace::shell()?;
    shell.set_var("GPUIMG_NVRTC", path::absolute(args.cuda13)?);
    let cuda12 = path::absolute(args.cuda12)?;
    let data = path::absolute(args.data)?;
    let peers = path::absolute(args.peers)?;
    let tools = path::absolute(args.tools)?.join("bin");
    // Any other choice of packages would build them again, with other features.
    cmd!(shell, "cargo build --workspace --all-targets").run()?;
    let target = workspace::target_folder()?;
    let built = target.join("debug");
    let platforms = OTHER_PLATFORMS.into_iter().flat_map(|platform| ["--target", platform]);
    // A macro declares these modules, so `cargo fmt` does not find them.
    let mut adjustments = shell.read_dir("gpuimg-filters/src/color/adjust")?;
    adjustments.retain(|file| file.extension() == Some("rs".as_ref()));

    let quick = [
        cmd!(shell, "cargo fmt --all --check"),
        cmd!(shell, "rustfmt --edition 2024 --check {adjustments...}"),
        cmd!(shell, "{built}/xtask plot --check"),
        cmd!(shell, "{built}/xtask header --check"),
        cmd!(shell, "{tools}/cargo-deny check licenses"),
    ];
    let tests = cmd!(shell, "cargo test --workspace").env("GPUIMG_TESTS_REQUIRE", "nvrtc,gl,xvfb");
    let others = [
        cmd!(shell, "{built}/xtask bindings").env("GPUIMG_NVRTC", &cuda12),
        cmd!(shell, "{built}/xtask bindings"),
        cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings"),
        cmd!(shell, "cargo doc --workspace --all-features --no-deps").env("RUSTDOCFLAGS", "-D warnings"),
        // The oldest NVRTC accepts less than the newest.
        cmd!(shell, "cargo test --workspace --test suite every_family_compiles::sm_90")
            .env("GPUIMG_NVRTC", &cuda12)
            .env("GPUIMG_TESTS_REQUIRE", "nvrtc"),
        cmd!(shell, "{built}/xtask ffmpeg {data}/video --command {built}/gpuimg"),
        cmd!(shell, "{built}/xtask consumers --built {built}"),
        cmd!(shell, "{built}/xtask snippets --built {built}").env("PYTHONPATH", &peers),
        cmd!(shell, "{built}/examples/streams"),
        cmd!(shell, "{built}/examples/own_i420"),
        cmd!(shell, "{built}/examples/texture"),
        cmd!(shell, "{built}/examples/sdr_to_hdr10"),
        cmd!(shell, "{built}/examples/tiled_renderings"),
        cmd!(shell, "xvfb-run --auto-servernum {built}/examples/bgr_window 3"),
        cmd!(shell, "{built}/xtask packages --command {built}/gpuimg"),
        cmd!(shell, "{tools}/cargo check --locked --workspace --exclude xtask {platforms...}")
            .env("CARGO_TARGET_DIR", target.join("platforms"))
            .env("RUSTC", tools.join("rustc"))
            .env("RUSTFLAGS", "-D warnings"),
        cmd!(shell, "{built}/xtask kernels --arch sm_75,sm_120"),
        cmd!(shell, "python3 -m pytest -q -n auto tests/peers")
            .env("PYTHONPATH", &peers)
            .env("GPUIMG_DATA", &data)
            .env("GPUIMG", built.join("gpuimg")),
    ];
    quick.into_iter().try_for_each(lanes::run)?;
    lanes::run_side_by_side(tests, others)
}
