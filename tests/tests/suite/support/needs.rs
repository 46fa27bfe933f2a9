//! What a test may lack, and whether it may then be ignored.

use std::{env, fmt};

use anyhow::{Result, bail, ensure};
use cuda_sys::driver::{CUresult, Driver};
use gpuimg_core::Selector;
use gpuimg_core::kernel::Nvrtc;

use super::Target;

const REQUIRE: &str = "GPUIMG_TESTS_REQUIRE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Gpu,
    Nvrtc,
    CppCompiler,
    Gl,
    Xvfb,
}

/// The error by which a test says that it cannot run here.
#[derive(Debug)]
pub struct Skipped(pub String);

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Skipped {}

impl Need {
    /// The error for a test that lacks this: [`Skipped`], unless the run requires it.
    pub fn missing(self, reason: impl fmt::Display) -> anyhow::Error {
        match self.is_required() {
            Ok(false) => Skipped(reason.to_string()).into(),
            Ok(true) => anyhow::anyhow!("{REQUIRE} does not let this test be ignored: {reason}"),
            Err(error) => error,
        }
    }

    fn is_required(self) -> Result<bool> {
        let mut required = Vec::new();
        for word in env::var(REQUIRE).unwrap_or_default().split(',').map(str::trim) {
            match word {
                "" => {}
                "gpu" => required.push(Self::Gpu),
                "nvrtc" => required.push(Self::Nvrtc),
                "gl" => required.push(Self::Gl),
                "xvfb" => required.push(Self::Xvfb),
                _ => bail!("{REQUIRE} cannot list {word:?}: choose from gpu, nvrtc, gl, xvfb"),
            }
        }
        // With no compiler, a strict run on the host would pass having tested next to nothing.
        if !required.is_empty() && gpu_ordinal()?.is_none() {
            required.push(Self::CppCompiler);
        }
        Ok(required.contains(&self))
    }
}

/// The ordinal of the named device, which must be a GPU.
pub fn gpu() -> Result<usize> {
    gpu_ordinal()?.ok_or_else(|| Need::Gpu.missing("needs a GPU, and the device under test is the host"))
}

/// NVRTC, of a version whose kernels the named device can load.
pub fn nvrtc() -> Result<Nvrtc> {
    let newest = if gpu_ordinal()?.is_some() { driver_major()? } else { Nvrtc::NEWEST_MAJOR };
    Nvrtc::load(newest).map_err(|error| Need::Nvrtc.missing(error))
}

pub fn driver_major() -> Result<u32> {
    let (driver, mut version) = (Driver::load()?, 0);
    // SAFETY: the pointer is to a live integer.
    ensure!(unsafe { (driver.cuDriverGetVersion)(&mut version) } == CUresult::SUCCESS);
    Ok(version as u32 / 1000)
}

fn gpu_ordinal() -> Result<Option<usize>> {
    Ok(match Target::Named.selector()? {
        Selector::Cuda(ordinal) => Some(ordinal),
        _ => None,
    })
}
