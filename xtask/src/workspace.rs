//! Where the repository is.

use std::path::Path;

use anyhow::Result;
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
