//! Where snippets run: a scratch home with the C library installed, and a folder of inputs for each block.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::inputs;
use crate::install;

/// Finds the built command, and quits the viewer once its title shows that it has drawn a picture.
const PRELUDE: &str = r#"
set -o pipefail
gpuimg() {
  if [[ $1 == view ]]; then xdotool search --sync --name '%.*gpuimg$' windowfocus --sync key q >/dev/null & fi
  timeout 120 "$BUILT/gpuimg" "$@"
}
"#;

pub struct Sandbox {
    home: PathBuf,
    built: PathBuf,
    folders: AtomicUsize,
}

impl Sandbox {
    pub fn new(home: &Path, built: PathBuf) -> Result<Self> {
        install::lay_down(&built, &home.join(".local"))?;
        let shell = Shell::new()?;
        shell.change_dir(shell.create_dir(home.join("inputs"))?);
        inputs::make(&shell, &built.join("gpuimg"))?;
        Ok(Self { home: home.into(), built, folders: AtomicUsize::new(0) })
    }

    /// A new folder with the inputs, so that no block sees what another wrote.
    pub fn enter(&self) -> Result<Folder<'_>> {
        let shell = Shell::new()?;
        let name = self.folders.fetch_add(1, Ordering::Relaxed).to_string();
        shell.change_dir(&self.home);
        cmd!(shell, "cp -r inputs {name}").quiet().run()?;
        shell.change_dir(name);
        shell.set_var("GPUIMG_DEVICE", "host");
        Ok(Folder { shell, home: &self.home, built: &self.built })
    }
}

pub struct Folder<'a> {
    pub shell: Shell,
    pub built: &'a Path,
    home: &'a Path,
}

impl Folder<'_> {
    pub fn with_file(self, name: &str, text: &str) -> Result<Self> {
        self.shell.write_file(name, text)?;
        Ok(self)
    }

    /// Runs `text` in Bash, with the scratch home's library in pkg-config's reach.
    pub fn script(&self, text: &str) -> Result<()> {
        let _path = self.shell.push_env("PKG_CONFIG_PATH", self.home.join(".local/lib/pkgconfig"));
        self.line(text, &[])
    }

    /// Runs `text` in Bash, itself started by the command `wrapper`.
    pub fn line(&self, text: &str, wrapper: &[&str]) -> Result<()> {
        let bash = cmd!(self.shell, "env {wrapper...} bash -c").arg(format!("{PRELUDE}{text}"));
        succeeds(bash.env("HOME", self.home).env("BUILT", self.built)).map(drop)
    }
}

/// What `command` printed, which is in the error if it failed.
pub fn succeeds(command: Cmd<'_>) -> Result<String> {
    let (is_ok, said) = outcome(command)?;
    ensure!(is_ok, "it failed:\n{said}");
    Ok(said)
}

/// For a program that cannot do its work here: it succeeds, or says `sign`, which follows its check of the arguments.
pub fn gets_as_far_as(command: Cmd<'_>, sign: &str) -> Result<()> {
    let (is_ok, said) = outcome(command)?;
    ensure!(is_ok || said.contains(sign), "it ended before it said {sign:?}:\n{said}");
    Ok(())
}

fn outcome(command: Cmd<'_>) -> Result<(bool, String)> {
    let output = command.ignore_status().output()?;
    Ok((output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()))
}
