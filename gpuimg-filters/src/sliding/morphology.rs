//! Erosion, dilation, and what is made of them.

use std::sync::Arc;

use gpuimg_core::pipeline::{Filter, Operation, PipelineBuilder};
use gpuimg_core::{Border, Result, Sample, Spec};

use super::Element;
use super::difference::{Chain, Difference};
use super::element::Places;
use super::engine::{Fold, Sliding};
use crate::color::make_opaque;
use crate::stencil::{masked_maximum, masked_minimum};

/// The least or the greatest sample of each channel under an [`Element`], or a combination of those, exactly as
/// `cv::morphologyEx` gives them.
///
/// Floats are ordered `-inf < -0 < +0 < +inf < NaN`, whatever the NaN's sign: erosion passes over a NaN, and dilation
/// spreads it. What lies outside the image is ignored unless a border is set.
#[derive(Clone, Debug, PartialEq)]
pub struct Morphology {
    /// The folds that give the result, in order, and those whose result is then subtracted, if any.
    folds: &'static [Fold],
    less: Option<&'static [Fold]>,
    element: Element,
    border: Option<Border>,
}

const OPENING: &[Fold] = &[Fold::Least, Fold::Greatest];
const CLOSING: &[Fold] = &[Fold::Greatest, Fold::Least];

impl Morphology {
    /// The least sample under `element`.
    pub fn erode(element: Element) -> Self {
        Self::new(&[Fold::Least], None, element)
    }

    /// The greatest sample under `element`, which is not mirrored.
    pub fn dilate(element: Element) -> Self {
        Self::new(&[Fold::Greatest], None, element)
    }

    /// Erosion and then dilation, which removes bright details smaller than `element`.
    pub fn open(element: Element) -> Self {
        Self::new(OPENING, None, element)
    }

    /// Dilation and then erosion, which removes dark details smaller than `element`.
    pub fn close(element: Element) -> Self {
        Self::new(CLOSING, None, element)
    }

    /// The dilation less the erosion. Here and in the two hats, integers saturate and a declared alpha channel
    /// becomes opaque.
    pub fn gradient(element: Element) -> Self {
        Self::new(&[Fold::Greatest], Some(&[Fold::Least]), element)
    }

    /// The image less its opening.
    pub fn top_hat(element: Element) -> Self {
        Self::new(&[], Some(OPENING), element)
    }

    /// The closing less the image.
    pub fn black_hat(element: Element) -> Self {
        Self::new(CLOSING, Some(&[]), element)
    }

    /// The same operation with a border, which each erosion and dilation in it sees.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border: Some(border), ..self }
    }

    fn new(folds: &'static [Fold], less: Option<&'static [Fold]>, element: Element) -> Self {
        Self { folds, less, element, border: None }
    }

    fn filter(&self, fold: Fold, input: Spec) -> Arc<dyn Filter> {
        let format = input.format();
        let border = self.border.unwrap_or_else(|| self.ignored_border(fold, format.sample()));
        match &self.element.places {
            Places::Rectangles(rectangles) => Arc::new(Sliding::new(fold, rectangles.clone(), border, input)),
            Places::Any(_) => {
                let masked = if fold == Fold::Least { masked_minimum } else { masked_maximum };
                Arc::new(masked(format, self.element.window(), |x, y| self.element.contains(x, y), border))
            }
        }
    }

    /// A border that changes no result.
    fn ignored_border(&self, fold: Fold, sample: Sample) -> Border {
        if let Places::Rectangles(_) = self.element.places {
            // With any place outside, a rectangle also covers the nearest one inside.
            return Border::Replicate;
        }
        let window = self.element.window();
        Border::constant(match (fold, sample) {
            // Without its anchor, a window may hold nothing else, and must not then make a NaN.
            (Fold::Least, Sample::F16 | Sample::F32) => {
                if self.element.contains(window.width / 2, window.height / 2) {
                    f32::NAN
                } else {
                    f32::INFINITY
                }
            }
            (Fold::Least, _) => sample.full_scale() as f32,
            (_, Sample::F16 | Sample::F32) => f32::NEG_INFINITY,
            (_, Sample::I16) => i16::MIN.into(),
            (_, Sample::U8 | Sample::U16) => 0.0,
        })
    }
}

impl Operation for Morphology {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let chain = |folds: &[Fold]| Chain::from_iter(folds.iter().map(|&fold| self.filter(fold, input)));
        match self.less {
            None => chain(self.folds).into_iter().try_for_each(|filter| pipeline.push_filter(filter)),
            Some(less) => {
                pipeline.push_filter(Arc::new(Difference([chain(self.folds), chain(less)])))?;
                make_opaque(pipeline)
            }
        }
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}
