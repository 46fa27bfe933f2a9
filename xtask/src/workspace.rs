//! Where the repository is, and its generated files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::Shell;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

/// A shell in the root. Paths from the command line are relative to the caller's folder instead.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    Ok(shell)
}

/// Where Cargo builds.
pub fn target_folder() -> Result<PathBuf> {
    Ok(cargo_metadata::MetadataCommand::new().current_dir(root()).no_deps().exec()?.target_directory.into())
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
