//! What a test may lack, and whether it may then be ignored.

use std::{env, fmt};

use anyhow::{Result, bail};
use gpuimg_core::Selector;

use super::Target;

const REQUIRE: &str = "GPUIMG_TESTS_REQUIRE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Gpu,
    Nvrtc,
    CppCompiler,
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
                _ => bail!("{REQUIRE} cannot list {word:?}: choose from gpu, nvrtc"),
            }
        }
        // With no compiler, a strict run on the host would pass having tested next to nothing.
        if !required.is_empty() && !matches!(Target::Named.selector()?, Selector::Cuda(_)) {
            required.push(Self::CppCompiler);
        }
        Ok(required.contains(&self))
    }
}
