//! Running the `gpuimg` command in a temporary folder.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use gpuimg_core::Sample;
use gpuimg_reference::Raster;
use tempfile::TempDir;

use super::{ensure_same, ensure_says};

/// A folder for the command's files, and the variables that it runs with.
pub struct Workspace {
    folder: TempDir,
    variables: Vec<(&'static str, &'static str)>,
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()?, variables: Vec::new() })
    }

    pub fn set(&mut self, variable: &'static str, value: &'static str) {
        self.variables.push((variable, value));
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().context("a file needs a name")?)?;
        Ok(fs::write(path, bytes)?)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.folder.path().join(name)).with_context(|| format!("reading {name}"))
    }

    pub fn succeeds(&self, arguments: &str) -> Result<Printed> {
        self.run(arguments, 0)
    }

    /// Checks the exit code and the message, and that no file has appeared, gone or changed.
    pub fn fails(&self, arguments: &str, code: i32, phrases: &[&str]) -> Result<()> {
        let before = self.files()?;
        ensure_says(&self.run(arguments, code)?.stderr, phrases)?;
        ensure!(self.files()? == before, "`gpuimg {arguments}` failed, yet changed its folder");
        Ok(())
    }

    pub fn ensure_npy(&self, name: &str, expected: &Raster) -> Result<()> {
        let file = self.read(name)?;
        let header_end = 10 + usize::from(u16::from_le_bytes([file[8], file[9]]));
        let (header, samples) = file.split_at(header_end);
        ensure_says(&String::from_utf8_lossy(header), &npy_fields(expected).each_ref().map(String::as_str))?;
        ensure!(samples.len() == expected.bytes.len(), "{name} has {} bytes of samples", samples.len());
        ensure_same(&Raster { layout: expected.layout, bytes: samples.to_vec() }, expected)
    }

    /// The command, not yet started, for a test that connects its pipes.
    pub fn command(&self, arguments: &str) -> Result<Command> {
        let mut command = Command::new(program()?);
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        // The command starts in another folder, where a relative path would mean something else.
        for variable in ["GPUIMG_NVRTC", "GPUIMG_CACHE_DIR", "GPUIMG_BUNDLE"] {
            if let Some(path) = env::var_os(variable).and_then(|path| std::path::absolute(path).ok()) {
                command.env(variable, path);
            }
        }
        command.envs(self.variables.iter().copied());
        Ok(command)
    }

    pub fn run(&self, arguments: &str, code: i32) -> Result<Printed> {
        let output = self.command(arguments)?.output()?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        ensure!(
            output.status.code() == Some(code),
            "`gpuimg {arguments}` ended with {}, not {code}:\n{stderr}",
            output.status
        );
        Ok(Printed { stdout, stderr })
    }

    fn files(&self) -> Result<Vec<(PathBuf, Option<Vec<u8>>)>> {
        let entries = fs::read_dir(&self.folder)?.collect::<Result<Vec<_>, _>>()?;
        let mut files: Vec<_> =
            entries.iter().map(|entry| (entry.path(), fs::read(entry.path()).ok())).collect();
        files.sort();
        Ok(files)
    }
}

/// The command lies beside this binary in a packed folder, and one folder above it under Cargo.
fn program() -> Result<PathBuf> {
    let (suite, name) = (env::current_exe()?, format!("gpuimg{}", env::consts::EXE_SUFFIX));
    let found =
        suite.ancestors().skip(1).take(2).map(|folder| folder.join(&name)).find(|file| file.is_file());
    found.context("the gpuimg command is not beside the suite: run `cargo test --workspace`, which builds it")
}

/// The contents of a `.npy` file.
pub fn npy(raster: &Raster) -> Vec<u8> {
    let header = format!("{{{}}}\n", npy_fields(raster).join(", "));
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &raster.bytes]
        .concat()
}

fn npy_fields(raster: &Raster) -> [String; 3] {
    let (format, width, height) = (raster.layout.format(), raster.layout.width(), raster.layout.height());
    let descr = match format.sample() {
        Sample::U8 => "|u1",
        Sample::U16 => "<u2",
        Sample::I16 => "<i2",
        Sample::F16 => "<f2",
        Sample::F32 => "<f4",
    };
    let shape = match format.channels() {
        1 => format!("({height}, {width})"),
        channels => format!("({height}, {width}, {channels})"),
    };
    [format!("'descr': '{descr}'"), "'fortran_order': False".into(), format!("'shape': {shape}")]
}
