//! Steps with kernels of their own, and the point stages that fuse into them.

use std::fmt::Debug;

use super::code::{Linked, Linker, Stage};
use crate::kernel::{Arch, Arg, Source};
use crate::{Format, Planes, PlanesMut, Result, Spec, Stream, View, ViewMut};

/// A step that turns one image into another with its own kernels.
///
/// # Safety
/// A launch that succeeds writes every pixel of `dst`, and [`Filter::only_launches`] tells the truth.
pub unsafe trait Filter: Debug + Send + Sync {
    /// The image that it makes of `input`.
    ///
    /// # Errors
    /// If it cannot take that.
    fn output(&self, input: Spec) -> Result<Spec>;

    /// Whether its kernel can run `fusion`'s stages, through `gpuimg/fused.cuh`. If not, they get a
    /// kernel of their own.
    fn fuses(&self, arch: Arch, fusion: &Fusion) -> bool;

    /// Queues the work.
    ///
    /// # Safety
    /// The views have the sizes of [`Filter::output`]'s argument and result and `fusion`'s outer formats, and do not overlap. `fusion` has no
    /// stages unless [`Filter::fuses`] accepts it.
    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()>;

    /// Whether `launch` does nothing but launch kernels on its views, on [tables](Stream::table), on the
    /// [workspace](Stream::workspace), and on [`Scratch`](crate::kernel::Scratch) and unwritten images that it
    /// drops before it returns. Only then can a pipeline replay as a graph: `launch` is given a stream that
    /// collects the launches, and they may be thrown away.
    fn only_launches(&self) -> bool {
        false
    }

    /// The kernels that `launch` needs.
    fn sources(&self, arch: Arch, fusion: &Fusion) -> Vec<Source>;
}

/// A step that turns whole frames into others, YUV or planar too, with its own kernels.
///
/// # Safety
/// A launch that succeeds writes every pixel of `dst`, and [only launches](Filter::only_launches).
pub unsafe trait FrameFilter: Debug + Send + Sync {
    /// Queues the work.
    ///
    /// # Safety
    /// The frames are stored as the specs before and after the step say, and do not overlap.
    unsafe fn launch(&self, stream: &Stream, src: &Planes<'_>, dst: PlanesMut<'_>) -> Result<()>;

    /// The kernels that `launch` needs.
    fn sources(&self, arch: Arch) -> Vec<Source>;
}

/// The point stages that run in a filter's loader and sink; perhaps none.
#[derive(Clone, Debug)]
pub struct Fusion {
    /// The source's format, the filter's input and output, and the destination's.
    formats: [Format; 4],
    has_loader_stages: bool,
    has_sink_stages: bool,
    linked: Option<Linked>,
    parameters: Vec<u8>,
}

impl Fusion {
    /// No stages, around a filter from `input` to `output`. Nothing is allocated.
    pub fn none(input: Format, output: Format) -> Self {
        Self {
            formats: [input, input, output, output],
            has_loader_stages: false,
            has_sink_stages: false,
            linked: None,
            parameters: Vec::new(),
        }
    }

    pub(super) fn new(source: Format, before: &[Stage], output: Format, after: &[Stage]) -> Self {
        let end = |start, stages: &[Stage]| stages.last().map_or(start, |stage| stage.output);
        let (linked, parameters) = link(source, before, output, after);
        let linked = (!before.is_empty() || !after.is_empty()).then_some(linked);
        Self {
            formats: [source, end(source, before), output, end(output, after)],
            has_loader_stages: !before.is_empty(),
            has_sink_stages: !after.is_empty(),
            linked,
            parameters,
        }
    }

    /// Whether any stage runs before the filter.
    pub fn has_loader_stages(&self) -> bool {
        self.has_loader_stages
    }

    pub(super) fn has_sink_stages(&self) -> bool {
        self.has_sink_stages
    }

    /// The format that the filter itself reads.
    pub fn input(&self) -> Format {
        self.formats[1]
    }

    /// The formats of the views: the source's and the destination's.
    pub fn outer_formats(&self) -> (Format, Format) {
        (self.formats[0], self.formats[3])
    }

    /// The stages, for the kernel's variant, or `None` if there are none.
    pub fn linked(&self) -> Option<&Linked> {
        self.linked.as_ref()
    }

    /// Whether the stages' parameters leave room for `bytes` of a kernel's other arguments.
    pub fn leaves_room_for(&self, bytes: usize) -> bool {
        const MOST_ARGUMENT_BYTES: usize = 4096;
        bytes + self.parameters.len() <= MOST_ARGUMENT_BYTES
    }

    /// The kernel's `FusedParameters` argument.
    pub fn argument(&self) -> Arg<'_> {
        if self.parameters.is_empty() { Arg::value(&[0u32; 4]) } else { Arg::bytes(&self.parameters) }
    }
}

impl Source {
    /// Adds what `gpuimg/fused.cuh` needs, for a filter from `input` to `output`.
    #[must_use]
    pub fn fused(self, linked: Option<&Linked>, input: Format, output: Format) -> Self {
        linked.cloned().unwrap_or_else(|| link(input, &[], output, &[]).0).add_to(self)
    }
}

fn link(source: Format, before: &[Stage], output: Format, after: &[Stage]) -> (Linked, Vec<u8>) {
    let mut linker = Linker::default();
    linker.chain("Before", source, before);
    linker.chain("After", output, after);
    linker.finish()
}
