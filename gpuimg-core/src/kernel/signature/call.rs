//! Checking a call that is planned before there is a device to compile for.

use std::sync::OnceLock;

use super::{Given, Signature};
use crate::kernel::Source;
use crate::{Device, Result};

/// A call to a device function, and an empty kernel that records the function's signature.
#[derive(Clone, Debug)]
pub(crate) struct CallCheck {
    probe: Source,
    function: &'static str,
    parameter_lists: Vec<Vec<String>>,
    arguments: Vec<Given>,
    passed: OnceLock<()>,
}

impl CallCheck {
    /// The probe for `function`, which the text `definition` defines.
    pub fn probe(definition: &str, function: &str) -> Source {
        Source::new("gpuimg-probe.cu", include_str!("probe.cu"), "gpuimg_probe")
            .header("gpuimg/generated.h", definition.to_owned())
            .define("GPUIMG_FUNCTION", function)
    }

    pub fn new(
        probe: Source,
        function: &'static str,
        parameter_lists: Vec<Vec<String>>,
        arguments: Vec<Given>,
    ) -> Self {
        Self { probe, function, parameter_lists, arguments, passed: OnceLock::new() }
    }

    /// What a bundle needs for it.
    pub fn source(&self) -> Source {
        self.probe.clone()
    }

    /// Costs nothing once it has passed.
    pub fn run(&self, device: &Device) -> Result<()> {
        if self.passed.get().is_none() {
            let signature =
                Signature::read(&device.kernel(&self.probe)?, self.function, &self.parameter_lists)?;
            signature.check(self.arguments.iter().copied())?;
            let _ = self.passed.set(());
        }
        Ok(())
    }
}
