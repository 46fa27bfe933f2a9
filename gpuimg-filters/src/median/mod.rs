//! The exact median filter.

mod network;

use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Source, Variant};
use gpuimg_core::{Border, Error, Format, Image, Result, Stream, View, ViewMut};

use self::network::Network;
use crate::Window;
use crate::step::{Operation, StepHelp, StepKind};

pub(crate) const MEDIAN_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "median",
        summary: "The exact median of an odd K or WxH window; takes border= and value=",
        example: "median:5,border=reflect",
    },
    parse: |arguments| {
        let median = Median::new(arguments.value("a window size")?.parse::<Window>()?)?;
        Ok(Arc::new(median.border(arguments.border(Border::Replicate)?)))
    },
};

/// Replaces each sample by the middle one of its window, channel by channel.
///
/// The result is exactly that of padding by the border, sorting the window and taking the middle, so it is
/// always one of the window's values. Floats sort as `-inf < -0 < +0 < +inf < NaN`, whatever the NaN's sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Median {
    window: Window,
    border: Border,
}

impl Median {
    /// The longest side of a window.
    pub const MAX_SIDE: usize = 15;

    /// A median over `window`, such as `5` or `(5, 3)`, with replicated borders. It may exceed the image.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless both sides are odd and at most [`Median::MAX_SIDE`].
    pub fn new(window: impl Into<Window>) -> Result<Self> {
        let window = window.into();
        if [window.width, window.height].iter().any(|side| side % 2 == 0 || *side > Self::MAX_SIDE) {
            return Err(Error::Invalid(format!(
                "a median's window cannot be {window}: each side must be odd, from 1 to {}",
                Self::MAX_SIDE
            )));
        }
        Ok(Self { window, border: Border::Replicate })
    }

    /// The same median with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    /// Queues the filter and returns its result.
    ///
    /// # Errors
    /// As [`Median::apply_into`], and [`Error::OutOfMemory`].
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
    /// border that the format cannot hold; [`Error::NoCompiler`] on first use.
    pub fn apply_into<'a, P: 'a>(
        &self,
        stream: &Stream,
        src: impl Into<View<'a, P>>,
        dst: impl Into<ViewMut<'a, P>>,
    ) -> Result<()> {
        self.run(stream, src.into().into_dynamic(), dst.into().into_dynamic())
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        src.layout().check_matches(dst.layout())?;
        let border = self.border.to_arg(src.format())?;
        Network::new(stream.device().info().arch, src.format(), self.window).launch(stream, src, dst, border)
    }
}

impl Operation for Median {
    fn apply_dynamic(&self, stream: &Stream, src: View<'_>) -> Result<Image> {
        self.apply(stream, src)
    }

    fn sources(&self, arch: Arch, format: Format) -> Vec<Source> {
        vec![Network::new(arch, format, self.window).source()]
    }
}
