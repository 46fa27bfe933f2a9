//! The mean of a rectangle.

use std::sync::Arc;

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{Border, Result};

use super::engine::{Fold, LONGEST_SIDE, Sliding};
use crate::Window;
use crate::color::weighted_by_alpha;

/// Replaces each sample by the mean of its window, as `cv::blur` does, in a time that hardly depends on the window.
///
/// Integer means are rounded exactly, with halves going up. Floats are summed in `f32`, and a result depends only on
/// its own window. An even window reaches one pixel further left and up than right and down. The window may exceed
/// the image, and the border is [`Border::Reflect101`] unless set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxBlur {
    window: Window,
    border: Border,
}

impl BoxBlur {
    /// The longest side of a window.
    pub const MAX_SIDE: usize = LONGEST_SIDE;

    /// A blur over `window`, such as `5` or `(4, 3)`.
    ///
    /// # Errors
    /// [`Error::Invalid`](gpuimg_core::Error::Invalid) unless each side is from 1 to [`BoxBlur::MAX_SIDE`].
    pub fn new(window: impl Into<Window>) -> Result<Self> {
        Ok(Self { window: window.into().within(Self::MAX_SIDE)?, border: Border::Reflect101 })
    }

    /// The same blur with another border.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }
}

impl Operation for BoxBlur {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        weighted_by_alpha(pipeline, self.border, |pipeline, border| {
            let sliding = Sliding::new(Fold::Sum, [self.window].into(), border, pipeline.pixels()?);
            pipeline.push_filter(Arc::new(sliding))
        })
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}
