//! Lays out `pack/`: all that a GPU machine with no Rust needs to test and time this checkout.

#[path = "../bench/src/packed.rs"]
mod packed;

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message};
use xshell::{Shell, cmd};

use self::packed::{PHOTOS, PHOTOS_FOLDER, TARGETS_FILE};
use crate::install;
use crate::workspace::{self, SAMPLE};

/// The package, the kind and the name of each program.
const PROGRAMS: [(&str, &str, &str); 5] = [
    ("gpuimg-cli", "--bin", "gpuimg"),
    ("gpuimg-bench", "--bin", "gpuimg-bench"),
    ("gpuimg-tests", "--test", "suite"),
    ("gpuimg-filters", "--example", "cudarc"),
    ("gpuimg-gl", "--example", "bgr_window"),
];

/// Arguments of `cargo xtask pack`.
#[derive(clap::Args)]
pub struct Args {
    /// The folder with the benchmark's photos. Without them it can time only made-up patterns.
    #[arg(long, value_name = "DIR")]
    photos: Option<PathBuf>,
    /// The targets that the benchmark judges its rows by.
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let (shell, pack) = (workspace::shell()?, workspace::root().join("pack"));
    let files = data_files(args)?;
    let artifacts = build(&shell)?;

    // Staged, so that a failure leaves the last pack whole, and its own files can go into the next.
    let staged = workspace::root().join("target/pack");
    shell.remove_path(&staged)?;
    for (source, name) in files {
        shell.write_file(staged.join(name), shell.read_binary_file(source)?)?;
    }
    for (_, _, name) in PROGRAMS {
        let mut built = artifacts.iter().filter(|artifact| artifact.target.name == name);
        let program = built.find_map(|artifact| artifact.executable.as_ref());
        let program = program.with_context(|| format!("cargo built no program {name}"))?;
        cmd!(shell, "strip -o {staged}/{name} {program}").quiet().run()?;
    }
    shell.copy_file(workspace::root().join("tests/sanitize"), staged.join("sanitize"))?;
    let library = staged.join("lib/libgpuimg.so");
    install::lay_down(&workspace::target_folder()?.join("release"), &staged)?;
    // The static library alone would be several times the rest.
    shell.remove_path(library.with_extension("a"))?;
    cmd!(shell, "strip {library}").quiet().run()?;
    shell.remove_path(&pack)?;
    std::fs::rename(&staged, &pack).with_context(|| format!("cannot create {}", pack.display()))?;
    println!("Packed libgpuimg, {} in {}", PROGRAMS.map(|(_, _, name)| name).join(", "), pack.display());
    Ok(())
}

/// Each file to copy, with its path in the pack. They are checked now, since the build is slow.
fn data_files(args: Args) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut files = vec![(workspace::root().join(SAMPLE), SAMPLE.into())];
    if let Some(folder) = args.photos {
        let folder = path::absolute(folder)?;
        files.extend(PHOTOS.map(|name| (folder.join(name), Path::new(PHOTOS_FOLDER).join(name))));
    }
    if let Some(file) = args.targets {
        files.push((path::absolute(file)?, TARGETS_FILE.into()));
    }
    for (source, _) in &files {
        ensure!(source.is_file(), "there is no file {}", source.display());
    }
    Ok(files)
}

/// One invocation, so that features unify and nothing is built twice.
fn build(shell: &Shell) -> Result<Vec<Artifact>> {
    let selection = PROGRAMS.iter().flat_map(|&(package, kind, name)| ["--package", package, kind, name]);
    let cargo = cmd!(
        shell,
        "cargo build --release --message-format=json-render-diagnostics {selection...} --package gpuimg-capi --lib"
    );
    let output = Command::from(cargo).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the build failed");
    let artifacts = Message::parse_stream(&output.stdout[..]).filter_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
        _ => None,
    });
    Ok(artifacts.collect())
}
