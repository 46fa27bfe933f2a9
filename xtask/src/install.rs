//! Lays down the C library, its headers, a pkg-config file and a CMake package.

use std::fs;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use xshell::cmd;

use crate::workspace;

/// Each built library, with its folder in the prefix.
const LIBRARIES: &[(&str, &str)] = match cfg!(windows) {
    true => &[("gpuimg.dll", "bin"), ("gpuimg.dll.lib", "lib"), ("gpuimg.lib", "lib")],
    false => &[("libgpuimg.so", "lib"), ("libgpuimg.a", "lib")],
};
/// Each file of `gpuimg-capi`, with its folder in the prefix. They find the prefix from their own place.
const TEXTS: [(&str, &str); 5] = [
    ("include/gpuimg.h", "include"),
    ("include/gpuimg_opencv.hpp", "include"),
    ("package/gpuimg.pc", "lib/pkgconfig"),
    ("package/gpuimgConfig.cmake", "lib/cmake/gpuimg"),
    ("package/gpuimgConfigVersion.cmake", "lib/cmake/gpuimg"),
];

/// Arguments of `cargo xtask install`.
#[derive(clap::Args)]
pub struct Args {
    /// The folder that gets `include` and `lib`, such as /usr/local.
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
    /// Build nothing, and take the libraries from this folder.
    #[arg(long, value_name = "DIR")]
    built: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let (shell, prefix) = (workspace::shell()?, path::absolute(args.prefix)?);
    let built = match args.built {
        Some(folder) => path::absolute(folder)?,
        None => {
            cmd!(shell, "cargo build --release --package gpuimg-capi").run()?;
            workspace::target_folder()?.join("release")
        }
    };
    lay_down(&built, &prefix)?;
    println!("Installed in {}", prefix.display());
    Ok(())
}

pub fn lay_down(built: &Path, prefix: &Path) -> Result<()> {
    let shell = workspace::shell()?;
    for (name, folder) in LIBRARIES {
        write(&prefix.join(folder), name.as_ref(), &shell.read_binary_file(built.join(name))?)?;
    }
    TEXTS.into_iter().try_for_each(|(name, folder)| {
        let text = shell
            .read_file(Path::new("gpuimg-capi").join(name))?
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        write(&prefix.join(folder), name.as_ref(), text.as_bytes())
    })
}

/// By renaming, so that a program which has the old library loaded runs on.
fn write(folder: &Path, name: &Path, bytes: &[u8]) -> Result<()> {
    let path = folder.join(name.file_name().unwrap_or_default());
    let write = || {
        let mut file = fs::create_dir_all(folder).and_then(|()| AtomicWriteFile::open(&path))?;
        file.write_all(bytes).and_then(|()| file.commit())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
