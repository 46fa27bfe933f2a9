//! The list of kernels to compile. `kernels.toml` shows the form.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use gpuimg_core::kernel::{Arch, Source, UserCode, core_sources};
use gpuimg_core::{Error, Format};
use gpuimg_filters::Step;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(default)]
    kernels: Vec<Entry>,
    #[serde(default)]
    files: Vec<File>,
}

/// Whole kernels of a user's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    path: PathBuf,
    /// Its `__global__` functions.
    entries: Vec<String>,
}

/// Each of the steps on each of the formats.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    steps: Vec<Parsed<Step>>,
    formats: Vec<Parsed<Format>>,
}

/// Parsed while the file is read, so that an error shows its line.
#[derive(Deserialize)]
#[serde(try_from = "String", bound = "T: FromStr<Err = Error>")]
struct Parsed<T> {
    text: String,
    value: T,
}

impl<T: FromStr<Err = Error>> TryFrom<String> for Parsed<T> {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        Ok(Self { value: text.parse()?, text })
    }
}

/// One source for one architecture.
pub struct Kernel {
    /// What first asked for it. A step with several kernels numbers those after its first.
    pub label: String,
    pub arch: Arch,
    pub source: Source,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&fs::read_to_string(path)?);
        read().with_context(|| format!("cannot read the manifest {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let manifest: Self = toml::from_str(text)?;
        ensure!(
            !manifest.kernels.is_empty() || manifest.files.iter().any(|file| !file.entries.is_empty()),
            "it would compile nothing: give it [[kernels]] or [[files]]"
        );
        for (number, entry) in (1..).zip(&manifest.kernels) {
            ensure!(
                !entry.steps.is_empty() && !entry.formats.is_empty(),
                "entry {number} would compile nothing: give it at least one step and one format"
            );
        }
        Ok(manifest)
    }

    /// Core's own kernels and the listed ones, each once for each of `archs`.
    pub fn kernels(&self, archs: &[Arch]) -> Result<Vec<Kernel>> {
        let mut kernels = Vec::new();
        for source in core_sources() {
            let kernel = |&arch| Kernel { label: source.entry().into(), arch, source: source.clone() };
            kernels.extend(archs.iter().map(kernel));
        }
        for Entry { steps, formats } in &self.kernels {
            for step in steps {
                for format in formats {
                    for &arch in archs {
                        kernels.extend(step_kernels(step, format.value, arch)?);
                    }
                }
            }
        }
        for File { path, entries } in &self.files {
            let code = UserCode::read(path)?;
            for entry in entries {
                kernels.extend(archs.iter().map(|&arch| Kernel {
                    label: entry.clone(),
                    arch,
                    source: code.source(entry),
                }));
            }
        }
        let mut seen = HashSet::new();
        kernels.retain(|kernel| seen.insert((kernel.arch, kernel.source.clone())));
        Ok(kernels)
    }
}

fn step_kernels(step: &Parsed<Step>, format: Format, arch: Arch) -> Result<impl Iterator<Item = Kernel>> {
    Ok((1..).zip(step.value.sources(arch, format)?).map(move |(number, source)| {
        let suffix = if number > 1 { format!(" {number}") } else { String::new() };
        Kernel { label: format!("{} {format}{suffix}", step.text), arch, source }
    }))
}
