//! Pipelines: a chain of steps, planned once and run on each frame.
//!
//! Neighbouring point stages fuse into one kernel, or into the loader or the sink of a filter beside them.
//! Each still rounds to its own output format, so a pipeline equals its steps run one by one, bit for bit.
//!
//! To write a step, implement [`Operation`]: push a [`Code`] for a point stage or a reader, or a [`Filter`].

mod builder;
mod code;
mod filter;
mod frame_stream;
mod function;
mod operation;
mod plan;
mod point;
mod replay;

pub use self::builder::PipelineBuilder;
pub use self::code::{Code, Linked, pixel_type};
pub use self::filter::{Filter, FrameFilter, Fusion};
pub use self::frame_stream::FrameStream;
pub use self::function::PixelFunction;
pub(crate) use self::operation::copying_pipeline;
pub use self::operation::{Apply, Operation};
use self::plan::Pass;
use crate::graph::PerStream;
pub use crate::graph::Replay;
use crate::kernel::{Arch, CallCheck};
use crate::surface::Twins;
use crate::{Error, Frame, Image, Planes, PlanesMut, Result, Spec, Stream, View};

/// A planned chain of steps. Running it allocates nothing: frames between its kernels come from the pool,
/// or belong to its graph (see [`Replay`]). One pipeline can serve any number of threads and streams.
#[derive(Debug)]
pub struct Pipeline {
    pub(crate) arch: Arch,
    graphs: PerStream,
    input: Spec,
    output: Spec,
    /// At least one.
    passes: Vec<Pass>,
    checks: Vec<CallCheck>,
    /// For each further source that a step takes, the size that it must have, if any.
    source_sizes: Vec<Option<(usize, usize)>>,
    pub(crate) twins: Twins,
}

impl Pipeline {
    /// Starts a chain that takes frames of `input`. With no steps, it copies.
    pub fn builder(input: impl Into<Spec>) -> PipelineBuilder {
        PipelineBuilder::new(input.into())
    }

    /// What it takes.
    pub fn input(&self) -> &Spec {
        &self.input
    }

    /// What it gives.
    pub fn output(&self) -> &Spec {
        &self.output
    }

    /// How many times it reads and writes a frame: 1 if everything fused.
    pub fn passes(&self) -> usize {
        self.passes.len()
    }

    /// Queues the steps and returns their result, which must be one image.
    ///
    /// # Errors
    /// As [`Pipeline::apply_into`].
    pub fn apply<'a>(&self, stream: &Stream, src: impl Into<Planes<'a>>) -> Result<Image> {
        self.apply_frame(stream, src)?.into_image()
    }

    /// Queues the steps and returns their result.
    ///
    /// # Errors
    /// As [`Pipeline::apply_into`].
    pub fn apply_frame<'a>(&self, stream: &Stream, src: impl Into<Planes<'a>>) -> Result<Frame> {
        let mut dst = Frame::unwritten(stream, self.output)?;
        self.run(stream, src.into(), (&mut dst).into()).map(|()| dst)
    }

    /// Queues the steps from `src` to `dst`.
    ///
    /// # Errors
    /// A frame that is not of the planned format, size or storage; a mismatch of devices;
    /// [`Error::Overlap`]; [`Error::OutOfMemory`]; [`Error::NoCompiler`] or [`Error::Compile`] on first use.
    pub fn apply_into<'a>(
        &self,
        stream: &Stream,
        src: impl Into<Planes<'a>>,
        dst: impl Into<PlanesMut<'a>>,
    ) -> Result<()> {
        self.run(stream, src.into(), dst.into())
    }

    fn run(&self, stream: &Stream, src: Planes<'_>, dst: PlanesMut<'_>) -> Result<()> {
        self.check(stream, &src, &dst.planes())?;
        self.queue(stream, src, dst)
    }

    fn launch_passes(&self, stream: &Stream, src: Planes<'_>, dst: PlanesMut<'_>) -> Result<()> {
        let (last, earlier) = self.passes.split_last().expect("a pipeline has a pass");
        let (src, mut further) = src.split_sources();
        let mut between: Option<Frame> = None;
        for pass in earlier {
            let mut next = Frame::unwritten(stream, pass.output)?;
            let taken = further.split_off(..pass.source_count()).unwrap_or_default();
            pass.launch(
                stream,
                &between.as_ref().map_or(src, Planes::from).followed_by(taken),
                (&mut next).into(),
            )?;
            between = Some(next);
        }
        last.launch(stream, &between.as_ref().map_or(src, Planes::from).followed_by(further), dst)
    }

    fn check_sources(&self, sources: &[View<'_>]) -> Result<()> {
        if sources.len() != self.source_sizes.len() {
            return Err(Error::Invalid(format!(
                "the steps take {} of the {} further sources of {}: leave out the others",
                self.source_sizes.len(),
                sources.len(),
                self.input
            )));
        }
        sources.iter().zip(&self.source_sizes).try_for_each(|(source, size)| match *size {
            Some((width, height)) if (width, height) != (source.width(), source.height()) => Err(Error::Invalid(format!(
                "a further source is {}x{}, and the step that takes it gives {width}x{height}: make them the same size",
                source.width(),
                source.height()
            ))),
            _ => Ok(()),
        })
    }

    fn check(&self, stream: &Stream, src: &Planes<'_>, dst: &Planes<'_>) -> Result<()> {
        let arch = stream.device().info().arch;
        if arch != self.arch {
            return Err(Error::Invalid(format!(
                "the pipeline was built for {}, and the stream's device is {arch}: build it for that one",
                self.arch
            )));
        }
        self.checks.iter().try_for_each(|check| check.run(stream.device()))?;
        self.input.check_stores_as(src.spec())?;
        self.check_sources(src.split_sources().1)?;
        self.output.check_stores_as(dst.spec())?;
        src.views()
            .iter()
            .try_for_each(|&src| dst.views().iter().try_for_each(|&dst| stream.check_apart(src, dst)))
    }
}
