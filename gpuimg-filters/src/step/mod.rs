//! Operations written as text, as on the command line.

mod arguments;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Source};
use gpuimg_core::{Error, Format, Image, Result, Stream, View};

pub(crate) use self::arguments::{Arguments, number};

/// Every step. Each is declared beside its operation.
const STEPS: &[StepKind] = &[crate::median::MEDIAN_STEP, crate::median::PERCENTILE_STEP];

/// What a step needs of its operation.
pub(crate) trait Operation: fmt::Debug + Send + Sync {
    fn apply_dynamic(&self, stream: &Stream, src: View<'_>) -> Result<Image>;
    fn sources(&self, arch: Arch, format: Format) -> Vec<Source>;
}

pub(crate) struct StepKind {
    pub help: StepHelp,
    pub parse: fn(&mut Arguments<'_>) -> Result<Arc<dyn Operation>>,
}

/// Describes one kind of step to people.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StepHelp {
    /// The word that starts it.
    pub name: &'static str,
    /// What it does and takes.
    pub summary: &'static str,
    /// A complete step.
    pub example: &'static str,
}

/// An operation parsed from `name[:value][,key=value]...`, such as `median:15,border=reflect`.
/// Letter case does not matter.
#[derive(Clone, Debug)]
pub struct Step(Arc<dyn Operation>);

impl Step {
    /// Every kind of step.
    pub fn kinds() -> impl Iterator<Item = StepHelp> {
        STEPS.iter().map(|kind| kind.help)
    }

    /// Queues the operation and returns its result.
    ///
    /// # Errors
    /// Those of the operation.
    pub fn apply<'a, P: 'a>(&self, stream: &Stream, src: impl Into<View<'a, P>>) -> Result<Image> {
        self.0.apply_dynamic(stream, src.into().into_dynamic())
    }

    /// The kernels that it needs for `format` on `arch`, to put in a [`Bundle`](gpuimg_core::kernel::Bundle).
    pub fn sources(&self, arch: Arch, format: Format) -> Vec<Source> {
        self.0.sources(arch, format)
    }
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut arguments = Arguments::split(text)?;
        let kind = STEPS.iter().find(|kind| kind.help.name.eq_ignore_ascii_case(arguments.name)).ok_or_else(
            || {
                let names: Vec<&str> = Self::kinds().map(|help| help.name).collect();
                Error::Invalid(format!(
                    "there is no step {:?}: choose from {}",
                    arguments.name,
                    names.join(", ")
                ))
            },
        )?;
        let operation = (kind.parse)(&mut arguments)?;
        arguments.finish().map(|()| Self(operation))
    }
}
