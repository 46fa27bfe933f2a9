//! Which device to open and how: from code, or from the `GPUIMG_*` environment variables.

use std::path::PathBuf;
use std::str::FromStr;
use std::{env, fmt};

use crate::kernel::Arch;
use crate::{Error, Result};

/// Names a device. Written `auto`, `cuda`, `cuda:N`, `host` or `host:check`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    /// The first CUDA GPU, or the host where there is none.
    Auto,
    /// The CUDA GPU with this ordinal.
    Cuda(usize),
    /// The CPU, running the same kernel source.
    Host,
    /// The host in checking mode: it shuffles threads, defers streams, poisons fresh and shared memory,
    /// and faults on out-of-bounds or misaligned access and on divergent barriers.
    HostChecking,
}

impl Selector {
    /// The device that `GPUIMG_DEVICE` names, or [`Selector::Auto`].
    ///
    /// # Errors
    /// [`Error::Invalid`] if the variable names no device.
    pub fn from_env() -> Result<Self> {
        Ok(parsed_variable("GPUIMG_DEVICE")?.unwrap_or(Self::Auto))
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "cuda" => Some(Self::Cuda(0)),
            "host" => Some(Self::Host),
            "host:check" => Some(Self::HostChecking),
            other => other.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()).map(Self::Cuda),
        }
        .ok_or_else(|| {
            Error::Invalid(format!("{text:?} is not a device: write auto, cuda, cuda:N, host or host:check"))
        })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.pad("auto"),
            Self::Cuda(ordinal) => f.pad(&format!("cuda:{ordinal}")),
            Self::Host => f.pad("host"),
            Self::HostChecking => f.pad("host:check"),
        }
    }
}

/// Settings for [`Device::open_with`](crate::Device::open_with). Start from [`DeviceOptions::from_env`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// Where compiled kernels are kept, or `None` to keep them in memory only.
    /// From `GPUIMG_CACHE_DIR`, else `gpuimg` in the user's cache folder.
    pub cache_dir: Option<PathBuf>,
    /// A [`Bundle`](crate::kernel::Bundle) file to load. From `GPUIMG_BUNDLE`.
    pub bundle: Option<PathBuf>,
    /// Runs the kernels meant for this older architecture, to test its paths. From `GPUIMG_ARCH`.
    pub arch: Option<Arch>,
    /// The most device memory that images and the pool may hold together, in bytes.
    pub memory_limit: Option<usize>,
}

impl DeviceOptions {
    /// The defaults, with what the environment sets.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `GPUIMG_ARCH` names no architecture.
    pub fn from_env() -> Result<Self> {
        Ok(Self {
            cache_dir: variable("GPUIMG_CACHE_DIR").map(PathBuf::from).or_else(usual_cache_dir),
            bundle: variable("GPUIMG_BUNDLE").map(PathBuf::from),
            arch: parsed_variable("GPUIMG_ARCH")?,
            memory_limit: None,
        })
    }
}

/// None inside a home that does not exist, such as a service's `/nonexistent`, which root would create.
fn usual_cache_dir() -> Option<PathBuf> {
    let (cache, missing_home) = (dirs::cache_dir()?, dirs::home_dir().filter(|home| !home.is_dir()));
    missing_home.is_none_or(|home| !cache.starts_with(home)).then(|| cache.join("gpuimg"))
}

fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn parsed_variable<T: FromStr<Err = Error>>(name: &str) -> Result<Option<T>> {
    let parsed = variable(name).map(|value| value.to_string_lossy().parse());
    parsed.transpose().map_err(|error| Error::Invalid(format!("{name}: {error}")))
}
