//! Collecting a pipeline's steps.

use std::sync::Arc;

use super::code::{Code, Stage};
use super::plan::{self, Node};
use super::{Filter, FrameFilter, Operation, Pipeline};
use crate::graph::{PerStream, Replay};
use crate::kernel::{Arch, CallCheck, Source};
use crate::surface::Twins;
use crate::{Alpha, Device, Error, Format, Layout, Result, Spec, Storage, Upsampling};

/// A chain of steps, not yet planned. Users call [`then`](Self::then); an [`Operation`] calls the `push` methods.
#[derive(Clone, Debug)]
pub struct PipelineBuilder {
    input: Spec,
    upsampling: Upsampling,
    plane_of: Option<(Spec, usize)>,
    /// Each with what it gives.
    nodes: Vec<(Node, Spec)>,
    checks: Vec<CallCheck>,
    /// For each further source that a step has taken, the size that it must have, if any.
    source_sizes: Vec<Option<(usize, usize)>>,
}

impl PipelineBuilder {
    pub(super) fn new(input: Spec) -> Self {
        Self {
            input,
            upsampling: Upsampling::Bilinear,
            plane_of: None,
            nodes: Vec::new(),
            checks: Vec::new(),
            source_sizes: Vec::new(),
        }
    }

    /// Adds a step.
    ///
    /// # Errors
    /// The operation's, if it cannot take what the steps so far give.
    pub fn then(mut self, operation: impl Operation) -> Result<Self> {
        operation.add_to(&mut self).map(|()| self)
    }

    /// Adds steps that run on each plane of a planar frame as on a gray image, at that plane's own size.
    ///
    /// # Errors
    /// The steps' own; [`Error::Invalid`] if a plane has several channels, if the steps change its format, or
    /// if they give it a size that does not suit the first plane's.
    pub fn each_plane(mut self, steps: &[impl Operation]) -> Result<Self> {
        let mut frame = self.spec();
        let mut chains = Vec::from_iter(frame.planes().map(|plane| Self::new(plane.into())));
        for step in steps {
            for (index, chain) in chains.iter_mut().enumerate() {
                chain.plane_of = Some((frame, index));
                step.add_to(chain)?;
            }
            frame = frame.with_size(chains[0].spec().width(), chains[0].spec().height())?;
        }
        let suits = |(chain, plane): (&Self, Layout)| {
            plane.format().channels() == 1 && chain.spec().check_stores_as(&plane.into()).is_ok()
        };
        if !chains.iter().zip(frame.planes()).all(suits) {
            return Err(Error::Invalid(format!(
                "these steps cannot run on each plane of {}: it must be planar, and they must keep its format and subsampling",
                self.spec()
            )));
        }
        self.checks.extend(chains.iter().flat_map(|chain| chain.checks.clone()));
        self.push(Node::EachPlane(chains), frame).map(|()| self)
    }

    /// For a step of [`each_plane`](Self::each_plane): the frame that it is given a plane of, and which plane.
    pub fn plane_of(&self) -> Option<(Spec, usize)> {
        self.plane_of
    }

    /// What [`upsampling`](Self::upsampling) has set.
    pub fn chosen_upsampling(&self) -> Upsampling {
        self.upsampling
    }

    /// How subsampled chroma is read. It is bilinear unless set.
    #[must_use]
    pub fn upsampling(self, upsampling: Upsampling) -> Self {
        Self { upsampling, ..self }
    }

    /// Plans the kernels for `device`. Each is compiled when it first runs.
    pub fn build(&self, device: &Device) -> Pipeline {
        self.build_for(device.info().arch)
    }

    /// The kernels that it needs on `arch`, to put in a [`Bundle`](crate::kernel::Bundle). They do not
    /// depend on the frame's size.
    pub fn sources(&self, arch: Arch) -> Vec<Source> {
        let probes = self.checks.iter().map(CallCheck::source);
        self.build_for(arch).passes.iter().flat_map(|pass| pass.sources(arch)).chain(probes).collect()
    }

    pub(crate) fn build_for(&self, arch: Arch) -> Pipeline {
        Pipeline {
            arch,
            graphs: PerStream::new(Replay::Auto),
            input: self.input,
            output: self.spec(),
            passes: plan::passes(arch, self.input.without_sources(), &self.nodes, self.upsampling),
            checks: self.checks.clone(),
            source_sizes: self.source_sizes.clone(),
            twins: Twins::new(self.clone()),
        }
    }

    /// What the steps so far give.
    pub fn spec(&self) -> Spec {
        self.nodes.last().map_or(self.input.without_sources(), |&(_, spec)| spec)
    }

    /// The formats of the input's [further sources](Storage::WithSources) that no step has taken yet. Steps take
    /// them in order.
    pub fn further_sources(&self) -> impl Iterator<Item = Format> + use<> {
        self.input.sources().skip(self.source_sizes.len())
    }

    /// What the steps so far give, as one image: the input of most operations.
    ///
    /// # Errors
    /// [`Error::Invalid`] if that is YUV.
    pub fn pixels(&self) -> Result<Spec> {
        let spec = self.spec();
        match spec.yuv_format() {
            None => Ok(spec.with_storage(Storage::Interleaved)),
            Some(_) => Err(Error::Invalid(format!("this step cannot take {spec}: convert it to RGB first"))),
        }
    }

    /// Adds a point stage. Its results are rounded to `output`'s format.
    pub fn push_stage(&mut self, code: Code, output: Spec) -> Result<()> {
        self.push(
            Node::Stage(Stage { code, output: output.format(), rounds: true, sources: Vec::new() }),
            output,
        )
    }

    /// Adds a point stage that only gives values that `output`'s format can hold, such as a swizzle.
    pub fn push_exact_stage(&mut self, code: Code, output: Spec) -> Result<()> {
        self.push(
            Node::Stage(Stage { code, output: output.format(), rounds: false, sources: Vec::new() }),
            output,
        )
    }

    /// Adds a point stage on [`pixels`](Self::pixels) and the next [further source](Self::further_sources), which
    /// must be of the same size in each run. Its results are rounded to `output`'s format.
    pub fn push_binary_stage(&mut self, code: Code, output: Spec) -> Result<()> {
        self.push_relabel(self.pixels()?)?;
        let sources = self.take_sources(1, Some(output))?;
        self.push(Node::Stage(Stage { code, output: output.format(), rounds: true, sources }), output)
    }

    /// Adds the point stage whose each channel is the input's of that number; 4 stands for zero and 5 for full scale.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there are 1 to 4 numbers, and the input has those channels.
    pub fn push_swizzle(&mut self, channels: &[usize]) -> Result<()> {
        let input = self.pixels()?;
        let (format, count) = (input.format(), input.format().channels());
        if let Some(&missing) =
            channels.iter().find(|&&channel| channel >= count && !matches!(channel, 4 | 5))
        {
            let name = "rgba".chars().nth(missing).map_or(missing.to_string(), String::from);
            return Err(Error::Invalid(format!(
                "a {format} image has no channel {name}: use 0 or 1 in its place"
            )));
        }
        let output = input.with_format(Format::new(format.sample(), channels.len())?);
        let output =
            if channels.last() == Some(&(count - 1)) { output } else { output.with_alpha(Alpha::None) };
        let numbers = Vec::from_iter(channels.iter().map(usize::to_string)).join(", ");
        self.push_exact_stage(Code::prelude(format!("gpuimg::Swizzle<{numbers}>")), output)
    }

    /// Adds a reader, which makes each pixel of `output` from anywhere in the planes so far, and itself
    /// rounds it to that format. `output` may be of any size. Later point stages fuse with it.
    pub fn push_gather(&mut self, code: Code, output: Spec) -> Result<()> {
        self.push_gather_taking(code, output, 0, None)
    }

    /// Adds a reader whose planes are [`pixels`](Self::pixels) and the next `maps` [further
    /// sources](Self::further_sources), which must be of `output`'s size in each run.
    pub fn push_gather_with_maps(&mut self, code: Code, output: Spec, maps: usize) -> Result<()> {
        self.push_gather_taking(code, output, maps, Some(output))
    }

    pub(super) fn push_gather_taking(
        &mut self,
        code: Code,
        output: Spec,
        count: usize,
        size_of: Option<Spec>,
    ) -> Result<()> {
        if count > 0 {
            self.push_relabel(self.pixels()?)?;
        }
        let sources = self.take_sources(count, size_of)?;
        self.push(Node::Gather(Stage { code, output: output.format(), rounds: false, sources }), output)
    }

    /// Adds a filter on [`pixels`](Self::pixels).
    pub fn push_filter(&mut self, filter: Arc<dyn Filter>) -> Result<()> {
        let output = filter.output(self.pixels()?)?;
        self.push(Node::Filter(filter), output.with_storage(Storage::Interleaved))
    }

    /// Adds a step with a kernel of its own, from the planes so far to those of `output`. Nothing fuses with it.
    pub fn push_frame_filter(&mut self, filter: Arc<dyn FrameFilter>, output: Spec) -> Result<()> {
        self.push(Node::FrameFilter(filter), output)
    }

    /// Changes the storage or the colour that the pixels are said to have, and not the pixels.
    pub fn push_relabel(&mut self, output: Spec) -> Result<()> {
        output.check_stores_as(&self.spec().with_storage(output.storage()))?;
        self.push(Node::Relabel, output)
    }

    /// Ends the chain in a writer that takes the place of the one for an image.
    pub(crate) fn push_writer(&mut self, code: Code) -> Result<()> {
        self.push(Node::Writer(code), self.pixels()?)
    }

    /// These steps, and then `later`'s, which take what these give.
    pub(crate) fn followed_by(mut self, later: &Self) -> Self {
        self.nodes.push((Node::Relabel, later.input));
        self.nodes.extend_from_slice(&later.nodes);
        Self { input: self.input, nodes: self.nodes, ..later.clone() }
    }

    /// Adds a check that must pass before anything runs.
    pub(super) fn push_check(&mut self, check: CallCheck) {
        self.checks.push(check);
    }

    fn take_sources(&mut self, count: usize, size_of: Option<Spec>) -> Result<Vec<Format>> {
        let sources = Vec::from_iter(self.further_sources().take(count));
        if sources.len() < count {
            return Err(Error::Invalid(format!(
                "the steps take more images than {}: give a further source for each",
                self.input
            )));
        }
        self.source_sizes
            .extend(std::iter::repeat_n(size_of.map(|spec| (spec.width(), spec.height())), count));
        Ok(sources)
    }

    fn push(&mut self, node: Node, output: Spec) -> Result<()> {
        let input = self.spec();
        let changes_size = (input.width(), input.height()) != (output.width(), output.height());
        let is_point = matches!(node, Node::Stage(_) | Node::Relabel);
        let reformats = matches!(node, Node::Relabel) && input.format() != output.format();
        if (is_point && changes_size) || reformats || matches!(output.storage(), Storage::WithSources(_)) {
            return Err(Error::Invalid(format!("this kind of step cannot turn {input} into {output}")));
        }
        self.nodes.push((node, output));
        Ok(())
    }
}
