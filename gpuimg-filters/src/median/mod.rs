//! Exact median and percentile filters. Three algorithms serve them; `plan` chooses one.

mod network;
mod plan;
mod step;
mod tile_sort;
mod wavelet;

use std::marker::PhantomData;
use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Source};
use gpuimg_core::pipeline::{Filter, Fusion, Operation, PipelineBuilder};
use gpuimg_core::{Border, Device, Error, Image, Layout, Result, Spec, Stream, View, ViewMut};

use self::plan::Plan;
pub(crate) use self::step::{MEDIAN_STEP, PERCENTILE_STEP};
use crate::Window;

/// Replaces each sample by the middle one of its window. [`RankFilter`] has the methods.
pub type Median = RankFilter<kind::Middle>;

/// Replaces each sample by a percentile, or any rank, of its window. [`RankFilter`] has the methods.
pub type Percentile = RankFilter<kind::Chosen>;

mod kind {
    /// Either of the two.
    pub trait Kind: Copy + std::fmt::Debug + Send + Sync + 'static {}
    impl Kind for Middle {}
    impl Kind for Chosen {}

    /// Marks a `Median`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Middle {}

    /// Marks a `Percentile`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Chosen {}
}

/// A [`Median`] or a [`Percentile`].
///
/// The result is exactly that of padding by the border, sorting each channel's window and taking one rank,
/// so it is always one of the window's values. Floats sort as `-inf < -0 < +0 < +inf < NaN`, whatever the
/// NaN's sign. The window may exceed the image, and the border is [`Border::Replicate`] unless set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankFilter<Kind> {
    selection: Selection,
    border: Border,
    algorithm: Algorithm,
    kind: PhantomData<Kind>,
}

/// How a [`RankFilter`] is computed. The result is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest for the GPU, format and window.
    #[default]
    Auto,
    /// The 2D wavelet matrix, whose time hardly depends on the window or the data.
    Wavelet,
}

/// What each output is: the sample of 0-based `rank` among those of an odd window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Selection {
    window: Window,
    rank: usize,
}

impl Median {
    /// A median over `window`, such as `5` or `(5, 3)`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless both sides are odd and at most [`Median::MAX_SIDE`].
    pub fn new(window: impl Into<Window>) -> Result<Self> {
        Self::selecting(window.into(), |area| Ok(area / 2))
    }
}

impl Percentile {
    /// The `percent`-th percentile of `window`, at the rank that `scipy.ndimage.percentile_filter` takes:
    /// `floor(area * percent / 100)`, or the last for 100.
    ///
    /// # Errors
    /// As [`Median::new`], and [`Error::Invalid`] unless `percent` is from 0 to 100.
    pub fn new(percent: f64, window: impl Into<Window>) -> Result<Self> {
        Self::selecting(window.into(), |area| match percent {
            0.0..=100.0 => Ok(((area as f64 * percent / 100.0) as usize).min(area - 1)),
            _ => {
                Err(Error::Invalid(format!("a percentile cannot be {percent}: give a number from 0 to 100")))
            }
        })
    }

    /// The sample of `rank` in `window`, where 0 is the least.
    ///
    /// # Errors
    /// As [`Median::new`], and [`Error::Invalid`] unless `rank` is less than the window's area.
    pub fn rank(rank: usize, window: impl Into<Window>) -> Result<Self> {
        let window = window.into();
        Self::selecting(window, |area| match rank < area {
            true => Ok(rank),
            false => Err(Error::Invalid(format!(
                "a {window} window has no rank {rank}: give one from 0 to {}",
                area - 1
            ))),
        })
    }
}

impl<Kind: kind::Kind> RankFilter<Kind> {
    /// The longest side of a window.
    pub const MAX_SIDE: usize = 4095;

    fn selecting(window: Window, rank_in_area: impl FnOnce(usize) -> Result<usize>) -> Result<Self> {
        if [window.width, window.height].iter().any(|side| side % 2 == 0 || *side > Self::MAX_SIDE) {
            return Err(Error::Invalid(format!(
                "the window cannot be {window}: each side must be odd, from 1 to {}",
                Self::MAX_SIDE
            )));
        }
        let selection = Selection { window, rank: rank_in_area(window.width * window.height)? };
        Ok(Self { selection, border: Border::Replicate, algorithm: Algorithm::Auto, kind: PhantomData })
    }

    /// The same filter with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    /// The same filter, computed another way.
    #[must_use]
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// The device memory that a call on an image of `layout` borrows from the pool while it runs, in bytes.
    ///
    /// For windows up to 255 a side, it is at most eight times the image or 512 MB, whichever is more.
    pub fn scratch_bytes(&self, device: &Device, layout: &Layout) -> usize {
        self.plan(device.info().arch, &Fusion::none(layout.format(), layout.format())).scratch_bytes(layout)
    }

    /// Queues the filter and returns its result.
    ///
    /// # Errors
    /// As [`RankFilter::apply_into`].
    pub fn apply<'a, P: 'a>(&self, stream: &Stream, src: impl Into<View<'a, P>>) -> Result<Image<P>> {
        let src = src.into();
        // SAFETY: the filter writes every pixel, and on failure the image is dropped.
        let mut dst = unsafe { Image::unwritten_like(stream, src) }?;
        self.apply_into(stream, src, &mut dst).map(|()| dst)
    }

    /// Queues the filter from `src` to `dst`.
    ///
    /// # Errors
    /// A mismatch of size, format or device; [`Error::Overlap`]; [`Error::Unrepresentable`] for a constant
    /// border that the format cannot hold; [`Error::OutOfMemory`]; [`Error::NoCompiler`] on first use.
    pub fn apply_into<'a, P: 'a>(
        &self,
        stream: &Stream,
        src: impl Into<View<'a, P>>,
        dst: impl Into<ViewMut<'a, P>>,
    ) -> Result<()> {
        let (src, dst) = (src.into().into_dynamic(), dst.into().into_dynamic());
        stream.check_same_shape_and_apart(src, &dst)?;
        // SAFETY: the views have one format and size, and there are no stages.
        unsafe { self.launch(stream, src, dst, &Fusion::none(src.format(), src.format())) }
    }

    fn plan(&self, arch: Arch, fusion: &Fusion) -> Plan {
        Plan::choose(arch, fusion, self.selection, self.algorithm)
    }
}

impl<Kind: kind::Kind> Operation for RankFilter<Kind> {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        pipeline.push_filter(Arc::new(*self))
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}

// SAFETY: each algorithm writes every pixel, with kernels and scratch alone.
unsafe impl<Kind: kind::Kind> Filter for RankFilter<Kind> {
    fn output(&self, input: Spec) -> Result<Spec> {
        self.border.to_arg(input.format()).map(|_| input)
    }

    fn fuses(&self, arch: Arch, fusion: &Fusion) -> bool {
        self.plan(arch, fusion).fuses()
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let border = self.border.to_arg(fusion.input())?;
        self.plan(stream.device().info().arch, fusion).launch(stream, src, dst, border, fusion)
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, arch: Arch, fusion: &Fusion) -> Vec<Source> {
        self.plan(arch, fusion).sources()
    }
}
