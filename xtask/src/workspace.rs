//! Where the repository is, and its generated files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, MetadataCommand};
use xshell::Shell;

/// The picture that the README's command reads.
pub const SAMPLE: &str = "samples/chelsea.png";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

/// A shell in the root. Paths from the command line are relative to the caller's folder instead.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    Ok(shell)
}

/// Cargo's description of the members.
pub fn metadata() -> Result<Metadata> {
    Ok(MetadataCommand::new().current_dir(root()).no_deps().exec()?)
}

/// Where Cargo builds.
pub fn target_folder() -> Result<PathBuf> {
    Ok(metadata()?.target_directory.into())
}

/// The first block of code in `language` on a page of the manual.
pub fn snippet(page: &str, language: &str) -> Result<String> {
    let text = shell()?.read_file(page)?;
    let code = text.split_once(&format!("```{language}\n")).and_then(|(_, rest)| rest.split_once("```"));
    Ok(code.with_context(|| format!("{page} has no example in {language}"))?.0.into())
}

/// Writes `text` to the file `name`, or only checks that it is there. `command` is the one that generates it.
pub fn keep_fresh(name: &str, text: &str, only_checks: bool, command: &str) -> Result<()> {
    let shell = shell()?;
    if !only_checks {
        return Ok(shell.write_file(name, text)?);
    }
    ensure!(
        shell.read_file(name).is_ok_and(|found| found == text),
        "{name} is stale: run `cargo xtask {command}`"
    );
    Ok(())
}
