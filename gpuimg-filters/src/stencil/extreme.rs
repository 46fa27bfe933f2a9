//! The least or the greatest sample under a mask: erosion and dilation by any shape.

use gpuimg_core::{Border, Format};

use super::engine::{Mask, Rule, Stencil};
use crate::Window;

/// The filter that gives the least sample of each channel among the places of `window` for which
/// `is_set(x, y)`, on images of `format`. At least one must be.
///
/// The anchor is at half the width and the height, rounded down, and the mask is not mirrored. Samples are
/// ordered as in `gpuimg/order.cuh`. Planning visits the whole window, so keep the result.
pub(crate) fn masked_minimum(
    format: Format,
    window: Window,
    is_set: impl Fn(usize, usize) -> bool,
    border: Border,
) -> Stencil {
    masked(Rule::Extreme { is_greatest: false }, format, window, is_set, border)
}

/// As [`masked_minimum`], for the greatest sample.
pub(crate) fn masked_maximum(
    format: Format,
    window: Window,
    is_set: impl Fn(usize, usize) -> bool,
    border: Border,
) -> Stencil {
    masked(Rule::Extreme { is_greatest: true }, format, window, is_set, border)
}

fn masked(
    rule: Rule,
    format: Format,
    window: Window,
    is_set: impl Fn(usize, usize) -> bool,
    border: Border,
) -> Stencil {
    let mask = Mask::from_fn(window, |x, y| is_set(x, y).then_some(0.0));
    Stencil::new(rule, [0.0; 2], &mask, border, format)
}
