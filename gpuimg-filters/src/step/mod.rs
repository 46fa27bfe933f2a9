//! Operations written as text, as on the command line.

mod arguments;
mod chain;
mod order;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Source};
use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Error, Format, Pipeline, Pixel, Result, Spec};

pub(crate) use self::arguments::{Arguments, grid, number, number_rows, size};
pub use self::chain::{Chain, Destination, VideoOptions};

/// The steps by family, but for the adjustments, which list their own. Each is declared beside its operation.
const STEPS: &[StepKind] = &[
    // Ranks
    crate::median::MEDIAN_STEP,
    crate::median::PERCENTILE_STEP,
    // Linear filters
    crate::linear::step::GAUSSIAN,
    crate::linear::step::UNSHARP,
    crate::linear::step::SOBEL,
    crate::linear::step::SCHARR,
    crate::linear::step::SEPARABLE,
    // Box and morphology
    crate::sliding::step::BOX,
    crate::sliding::step::ERODE,
    crate::sliding::step::DILATE,
    crate::sliding::step::OPEN,
    crate::sliding::step::CLOSE,
    crate::sliding::step::GRADIENT,
    crate::sliding::step::TOP_HAT,
    crate::sliding::step::BLACK_HAT,
    // Stencils
    crate::stencil::step::FILTER2D,
    crate::stencil::step::LAPLACIAN,
    crate::stencil::step::BILATERAL,
    crate::stencil::step::CANNY,
    // Resizing
    crate::resize::RESIZE_STEP,
    crate::resize::TENSOR_STEP,
    // Warps and moves
    crate::warp::step::AFFINE,
    crate::warp::step::PERSPECTIVE,
    crate::warp::step::REMAP,
    crate::warp::step::ROTATE,
    crate::warp::step::CROP,
    crate::warp::step::PAD,
    crate::warp::step::FLIP,
    crate::warp::step::TRANSPOSE,
    // Statistics
    crate::stats::EQUALIZE_STEP,
    crate::stats::CLAHE_STEP,
    crate::stats::THRESHOLD_STEP,
    // Arithmetic
    crate::arithmetic::step::ADD,
    crate::arithmetic::step::SUBTRACT,
    crate::arithmetic::step::ABSDIFF,
    crate::arithmetic::step::MULTIPLY,
    crate::arithmetic::step::BLEND,
    crate::arithmetic::step::LUT,
    // Colour
    crate::color::BGR_STEP,
    crate::color::COLOR_STEP,
    crate::color::CONVERT_STEP,
    crate::color::GRAY_STEP,
    crate::color::PREMULTIPLY_STEP,
    crate::color::SCALE_STEP,
    crate::color::SWIZZLE_STEP,
    crate::color::UNPREMULTIPLY_STEP,
    // Users' code
    crate::kernel_step::KERNEL_STEP,
];

fn every_step() -> impl Iterator<Item = &'static StepKind> {
    STEPS.iter().chain(crate::color::ADJUSTMENT_STEPS)
}

/// An operation that a step can hold.
pub(crate) trait AnyOperation: Operation + fmt::Debug + Send + Sync {}

impl<T: Operation + fmt::Debug + Send + Sync> AnyOperation for T {}

pub(crate) struct StepKind {
    pub help: StepHelp,
    pub parse: fn(&mut Arguments<'_>) -> Result<Arc<dyn AnyOperation>>,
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
/// Letter case does not matter, except in a path.
///
/// `kernel:FILE.cu` reads that file and runs its code in this process. Give it only files that you would run
/// as a program.
#[derive(Clone, Debug)]
pub struct Step {
    name: &'static str,
    text: Arc<str>,
    files: Arc<[PathBuf]>,
    operation: Arc<dyn AnyOperation>,
}

impl Step {
    /// Every kind of step.
    pub fn kinds() -> impl Iterator<Item = StepHelp> {
        every_step().map(|kind| kind.help)
    }

    /// The word that starts it, as in [`StepHelp::name`].
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The files that were read to make it. To read them again, parse its text again.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The kernels that it needs by itself for `format` on `arch`, to put in a
    /// [`Bundle`](gpuimg_core::kernel::Bundle).
    ///
    /// # Errors
    /// If it cannot take that format.
    pub fn sources(&self, arch: Arch, format: Format) -> Result<Vec<Source>> {
        let on = |input| Ok(Pipeline::builder(input).then(self)?.sources(arch));
        Self::at_any_size(Spec::new(format, 1, 1)?, |alone| {
            // It may take a second image, or a map.
            let with_source = |source| on(alone.with_source(source)?);
            on(alone).or_else(|error| {
                with_source(format).or_else(|_| with_source(<[f32; 2]>::FORMAT)).map_err(|_| error)
            })
        })
    }

    /// What `plan` makes of `input` at a size that it takes, for listing kernels. They do not depend on the size,
    /// but no one size suits all steps: a crop needs a large frame, and a tensor refuses to shrink too much.
    ///
    /// # Errors
    /// If it takes none: an error that does not come of the size, where there is one, and else the smallest size's.
    pub fn at_any_size<T>(input: Spec, plan: impl Fn(Spec) -> Result<T>) -> Result<T> {
        let mut errors = Vec::new();
        for side in [1, 1 << 9, 1 << 11, 1 << 13, 1 << 17, 1 << 18] {
            match plan(input.with_size(side, side)?) {
                Ok(planned) => return Ok(planned),
                Err(error) => errors.push(error),
            }
        }
        let is_repeated = |pair: &[Error]| pair[0].to_string() == pair[1].to_string();
        let index = errors.windows(2).position(is_repeated).unwrap_or(0);
        Err(errors.swap_remove(index))
    }
}

impl Operation for Step {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        self.operation.add_to(pipeline)
    }

    fn treats_channels_apart(&self) -> bool {
        self.operation.treats_channels_apart()
    }
}

/// The text that it was parsed from.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// A step equals its clones, which lets [`Apply`](gpuimg_core::Apply) keep its plan.
impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.operation, &other.operation)
    }
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut arguments = Arguments::split(text)?;
        let kind = every_step().find(|kind| kind.help.name.eq_ignore_ascii_case(arguments.name)).ok_or_else(
            || {
                let names: Vec<&str> = Self::kinds().map(|help| help.name).collect();
                let typed = arguments.name.to_ascii_lowercase();
                let distances = names.iter().map(|name| (strsim::osa_distance(&typed, name), name));
                let nearest = distances.min().filter(|&(edits, name)| edits <= name.len().div_ceil(3));
                let guess = nearest.map(|(_, name)| format!(" (did you mean {name}?)")).unwrap_or_default();
                Error::Invalid(format!(
                    "there is no step {:?}{guess}: choose from {}",
                    arguments.name,
                    names.join(", ")
                ))
            },
        )?;
        let operation = (kind.parse)(&mut arguments)?;
        let files = std::mem::take(&mut arguments.files).into();
        arguments.finish().map(|()| Self { name: kind.help.name, text: text.into(), files, operation })
    }
}
