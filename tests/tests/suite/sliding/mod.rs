//! The box blur and morphology, against the reference.

mod cases;
mod pipelines;
mod properties;

use anyhow::Result;
use gpuimg_filters::{Element, Window};
use gpuimg_reference::{Raster, sliding};
use libtest_mimic::Trial;

use crate::support::ensure_same;

pub fn trials() -> Vec<Trial> {
    [properties::trials(), pipelines::trials(), cases::trials()].into_iter().flatten().collect()
}

/// The element whose rows are written as in `"010 111"`.
fn mask(rows: &str) -> Result<Element> {
    let rows = Vec::from_iter(rows.split(' '));
    let places = Vec::from_iter(rows.concat().bytes().map(|place| place == b'1'));
    Ok(Element::mask(Window::from((rows[0].len(), rows.len())), &places)?)
}

/// Fails unless `found` is the reference's image, but for which NaNs it has.
fn ensure_same_but_for_nans(found: &Raster, expected: &Raster) -> Result<()> {
    let (layout, sample) = (found.layout, found.layout.format().sample());
    let bits = |x, y, channel| sliding::with_one_nan(sample, found.value(x, y, channel));
    ensure_same(&Raster::from_fn(layout.format(), layout.width(), layout.height(), bits), expected)
}
