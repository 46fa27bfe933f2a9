//! The list of kernels to compile. `kernels.toml` shows the form.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use gpuimg_core::kernel::{Arch, Source, UserCode, core_sources};
use gpuimg_core::{Error, Format};
use gpuimg_filters::{MeanStd, MinMax, Statistic, Step, TileMeans};
use serde::Deserialize;

use super::chains::ChainEntry;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(default)]
    kernels: Vec<Entry>,
    #[serde(default)]
    chains: Vec<ChainEntry>,
    #[serde(default)]
    files: Vec<File>,
    #[serde(default)]
    stats: Vec<Stats>,
}

/// What `gpuimg stats` needs for each of the formats.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stats {
    formats: Vec<Parsed<Format>>,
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
pub struct Parsed<T> {
    pub text: String,
    pub value: T,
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
            !manifest.kernels.is_empty()
                || !manifest.chains.is_empty()
                || manifest.stats.iter().any(|stats| !stats.formats.is_empty())
                || manifest.files.iter().any(|file| !file.entries.is_empty()),
            "it would compile nothing: give it [[kernels]], [[chains]], [[stats]] or [[files]]"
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
                        let label = format!("{} {}", step.text, format.value);
                        kernels.extend(numbered(&label, arch, step.value.sources(arch, format.value)?));
                    }
                }
            }
        }
        for (number, entry) in (1..).zip(&self.chains) {
            for (label, chain) in entry.chains().with_context(|| format!("in chain {number}"))? {
                archs
                    .iter()
                    .for_each(|&arch| kernels.extend(numbered(&label, arch, chain.pipeline.sources(arch))));
            }
        }
        for &Parsed { value: format, .. } in self.stats.iter().flat_map(|stats| &stats.formats) {
            let sources =
                [MeanStd.sources(format), MinMax.sources(format), TileMeans::new(1)?.sources(format)];
            for &arch in archs {
                kernels.extend(numbered(&format!("stats {format}"), arch, sources.concat()));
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

fn numbered(label: &str, arch: Arch, sources: Vec<Source>) -> impl Iterator<Item = Kernel> {
    (1..).zip(sources).map(move |(number, source)| {
        let suffix = if number > 1 { format!(" {number}") } else { String::new() };
        Kernel { label: format!("{label}{suffix}"), arch, source }
    })
}
