//! Installs the C library in a scratch prefix, then builds and runs C and C++ programs against that.

use std::path::{self, PathBuf};

use anyhow::Result;
use xshell::cmd;

use crate::{install, workspace};

/// Arguments of `cargo xtask consumers`.
#[derive(clap::Args)]
pub struct Args {
    /// The folder with the built libraries.
    #[arg(long, value_name = "DIR", default_value = "target/debug")]
    built: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let shell = workspace::shell()?;
    let scratch = shell.create_temp_dir()?;
    let (prefix, build) = (scratch.path().join("prefix"), scratch.path().join("build"));
    install::lay_down(&path::absolute(args.built)?, &prefix)?;
    shell.set_var("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
    shell.set_var("GPUIMG_DEVICE", "host");
    shell.set_var("CXXFLAGS", "-fsanitize=address -g");
    // The leak checker of GCC 12 crashes on the thread-locals of libraries that are opened later, as kernels are.
    shell.set_var("ASAN_OPTIONS", "intercept_tls_get_addr=0");

    let flags = cmd!(shell, "pkg-config --cflags --libs gpuimg").read()?;
    let (flags, program) = (&Vec::from_iter(flags.split_whitespace()), scratch.path().join("interface"));
    let strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsanitize=address", "-g"];
    cmd!(shell, "cc {strict...} gpuimg-capi/tests/interface.c {flags...} -lOpenGL -lm -pthread -o {program}")
        .run()?;
    cmd!(shell, "cmake -S gpuimg-capi/tests/opencv -B {build} -DCMAKE_PREFIX_PATH={prefix}").run()?;
    cmd!(shell, "cmake --build {build} --parallel").run()?;

    // The host device builds kernels with these flags too.
    shell.set_var("CXXFLAGS", "");
    cmd!(shell, "{program}").env("LD_LIBRARY_PATH", prefix.join("lib")).run()?;
    cmd!(shell, "{build}/header").run()?;
    Ok(cmd!(shell, "{build}/call_cost 1").run()?)
}
