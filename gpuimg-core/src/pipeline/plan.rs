//! Cutting a chain of steps into as few kernels as give the same result.

use std::sync::Arc;

use super::code::{Code, Stage, fit_one_kernel};
use super::point::PointPass;
use super::{Filter, FrameFilter, Fusion, Pipeline, PipelineBuilder};
use crate::frame::MOST_PLANES;
use crate::kernel::{Arch, Source};
use crate::{Error, Planes, PlanesMut, Result, Spec, Storage, Stream, Upsampling};

#[derive(Clone, Debug)]
pub(super) enum Node {
    Stage(Stage),
    Gather(Stage),
    Filter(Arc<dyn Filter>),
    FrameFilter(Arc<dyn FrameFilter>),
    Relabel,
    Writer(Code),
    EachPlane(Vec<PipelineBuilder>),
}

/// One read and one write of a frame.
#[derive(Debug)]
pub(super) struct Pass {
    pub output: Spec,
    work: Work,
}

#[derive(Debug)]
enum Work {
    Point(PointPass),
    Filter { filter: Arc<dyn Filter>, fusion: Fusion, before: Vec<Stage> },
    FrameFilter(Arc<dyn FrameFilter>),
    EachPlane(Vec<Pipeline>),
}

impl Pass {
    pub fn launch(&self, stream: &Stream, src: &Planes<'_>, dst: PlanesMut<'_>) -> Result<()> {
        match &self.work {
            Work::Point(point) => point.launch(stream, src, dst),
            Work::Filter { filter, fusion, .. } => dst.into_views().try_for_each(|dst| {
                // SAFETY: the pipeline has checked its frames against the plan, which asked the filter about the fusion.
                unsafe { filter.launch(stream, src.views()[0], dst, fusion) }
            }),
            // SAFETY: the pipeline has checked its frames against the plan.
            Work::FrameFilter(filter) => unsafe { filter.launch(stream, src, dst) },
            Work::EachPlane(_) if src.is_folded() || dst.planes().is_folded() => Err(Error::Invalid(
                "steps on each plane need separate planes, and this buffer has two chroma rows to a line: give it no gaps".into(),
            )),
            Work::EachPlane(pipelines) => {
                let mut planes = pipelines.iter().zip(src.views()).zip(dst.into_views());
                planes.try_for_each(|((pipeline, &src), dst)| pipeline.apply_into(stream, src, dst))
            }
        }
    }

    /// How many further sources it takes.
    pub fn source_count(&self) -> usize {
        if let Work::Point(point) = &self.work { point.source_count } else { 0 }
    }

    pub fn only_launches(&self) -> bool {
        match &self.work {
            Work::Point(_) | Work::FrameFilter(_) => true,
            Work::Filter { filter, .. } => filter.only_launches(),
            Work::EachPlane(pipelines) => {
                pipelines.iter().flat_map(|pipeline| &pipeline.passes).all(Self::only_launches)
            }
        }
    }

    pub fn sources(&self, arch: Arch) -> Vec<Source> {
        match &self.work {
            Work::Point(point) => vec![point.source()],
            Work::Filter { filter, fusion, .. } => filter.sources(arch, fusion),
            Work::FrameFilter(filter) => filter.sources(arch),
            Work::EachPlane(pipelines) => pipelines
                .iter()
                .flat_map(|pipeline| &pipeline.passes)
                .flat_map(|pass| pass.sources(arch))
                .collect(),
        }
    }
}

pub(super) fn passes(arch: Arch, input: Spec, nodes: &[(Node, Spec)], upsampling: Upsampling) -> Vec<Pass> {
    let mut planner = Planner {
        arch,
        upsampling,
        passes: Vec::new(),
        start: input,
        gather: None,
        stages: Vec::new(),
        end: input,
    };
    for (node, output) in nodes {
        planner.add(node, *output);
    }
    planner.flush();
    if planner.passes.is_empty() {
        planner.push_point_pass(None);
    }
    planner.passes
}

/// The passes so far, and the point work after them that has no pass yet: from `start` to `end`.
struct Planner {
    arch: Arch,
    upsampling: Upsampling,
    passes: Vec<Pass>,
    start: Spec,
    gather: Option<Stage>,
    stages: Vec<Stage>,
    end: Spec,
}

impl Planner {
    fn add(&mut self, node: &Node, output: Spec) {
        // Storing as YUV subsamples and rounds, which a later stage must see.
        if self.end.yuv_format().is_some() {
            self.flush();
        }
        match node {
            Node::Relabel => {}
            Node::Writer(writer) => {
                self.end = output;
                self.push_point_pass(Some(writer));
            }
            Node::Stage(stage) => {
                // This stage will end the chance, and narrower pixels are cheaper to hand on.
                if stage.needs_point_pass() && self.end.format().bytes() <= self.start.format().bytes() {
                    self.fuse_into_last_sink();
                }
                let all = || self.gather.iter().chain(&self.stages).chain([stage]);
                let planes =
                    self.start.planes().len() + all().map(|stage| stage.sources.len()).sum::<usize>();
                if !fit_one_kernel(all()) || planes > MOST_PLANES {
                    self.flush();
                }
                self.stages.push(stage.clone());
            }
            Node::Gather(gather) => {
                self.flush();
                self.gather = Some(gather.clone());
            }
            Node::Filter(filter) => self.add_filter(filter, output),
            Node::FrameFilter(filter) => {
                self.flush();
                self.passes.push(Pass { output, work: Work::FrameFilter(filter.clone()) });
                self.start = output;
            }
            Node::EachPlane(chains) => {
                self.flush();
                let pipelines = chains.iter().map(|chain| chain.build_for(self.arch)).collect();
                self.passes.push(Pass { output, work: Work::EachPlane(pipelines) });
                self.start = output;
            }
        }
        self.end = output;
    }

    fn add_filter(&mut self, filter: &Arc<dyn Filter>, output: Spec) {
        self.end = self.end.with_storage(Storage::Interleaved);
        // A sink runs a stage once for each pixel, and a loader again for each halo, so the sink comes first.
        self.fuse_into_last_sink();
        let fusion =
            |planner: &Self| Fusion::new(planner.start.format(), &planner.stages, output.format(), &[]);
        if !(self.is_between_images() && filter.fuses(self.arch, &fusion(self))) {
            self.flush();
        }
        let work = Work::Filter {
            filter: filter.clone(),
            fusion: fusion(self),
            before: std::mem::take(&mut self.stages),
        };
        self.passes.push(Pass { output, work });
        self.start = output;
    }

    /// Gives the pending work a place, if there is any.
    fn flush(&mut self) {
        self.fuse_into_last_sink();
        if self.gather.is_some() || !self.stages.is_empty() || self.start.storage() != self.end.storage() {
            self.push_point_pass(None);
        }
    }

    fn fuse_into_last_sink(&mut self) {
        if self.stages.is_empty() || !self.is_between_images() {
            return;
        }
        let Some(Pass { output, work: Work::Filter { filter, fusion, before } }) = self.passes.last_mut()
        else {
            return;
        };
        let fused = Fusion::new(fusion.outer_formats().0, before, output.format(), &self.stages);
        if !fusion.has_sink_stages()
            && fit_one_kernel(before.iter().chain(&self.stages))
            && filter.fuses(self.arch, &fused)
        {
            (*fusion, *output, self.start) = (fused, self.end, self.end);
            self.stages.clear();
        }
    }

    fn push_point_pass(&mut self, writer: Option<&Code>) {
        let (gather, stages) = (self.gather.take(), std::mem::take(&mut self.stages));
        let point = PointPass::new(self.start, gather.as_ref(), &stages, writer, self.end, self.upsampling);
        self.passes.push(Pass { output: self.end, work: Work::Point(point) });
        self.start = self.end;
    }

    /// Whether the pending work is only stages that a filter could run, from one image to another.
    fn is_between_images(&self) -> bool {
        self.gather.is_none()
            && !self.stages.iter().any(Stage::needs_point_pass)
            && [self.start, self.end].iter().all(|spec| spec.storage() == Storage::Interleaved)
    }
}
