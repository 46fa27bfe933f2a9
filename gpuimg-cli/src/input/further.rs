//! The images that `--with` names: the further sources of the input.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gpuimg_core::{Frame, Image, Layout, Spec, Stream};

use super::Input;
use super::source::cannot_read;
use crate::files::{self, Pages, Picture, Reading};
use crate::report::ensure_usage;

/// A single image goes with every page of the input, and a stack goes page by page.
pub struct Further(Vec<(PathBuf, Pages)>);

impl Further {
    pub fn read(input: &Input) -> Result<Self> {
        let read = |path: &PathBuf| {
            let pages = files::open(path, Reading { page: None, ..input.reading })?;
            let page = input.reading.page.filter(|_| pages.count() > 1);
            anyhow::Ok((path.clone(), pages.pick(page)?))
        };
        let files = input.with.iter().map(|path| read(path).with_context(|| cannot_read(path)));
        files.collect::<Result<_>>().map(Self)
    }

    pub fn ensure_suits(&self, input_pages: usize) -> Result<()> {
        for (path, pages) in &self.0 {
            ensure_usage!(
                pages.count() == 1 || pages.count() == input_pages,
                "{} has {} pages and the input has {input_pages}: give --with one image, or a page for each",
                path.display(),
                pages.count()
            );
        }
        Ok(())
    }

    /// Those for one page of an input that they [suit](Self::ensure_suits).
    pub fn page(&self, index: usize) -> Result<Sources<'_>> {
        let pictures = self.0.iter().map(|(path, pages)| pages.get(index).with_context(|| cannot_read(path)));
        pictures.collect::<Result<_>>().map(Sources)
    }
}

#[derive(Default)]
pub struct Sources<'a>(Vec<Cow<'a, Picture>>);

impl Sources<'_> {
    /// `input` with these as its further sources.
    pub fn after(&self, input: Spec) -> Result<Spec> {
        Ok(self.0.iter().try_fold(input, |spec, picture| spec.with_source(picture.format))?)
    }

    /// A frame of `spec`, which [`Self::after`] gave, whose own planes are packed in `bytes`.
    pub fn upload_after(&self, stream: &Stream, spec: Spec, bytes: &[u8]) -> Result<Frame> {
        if self.0.is_empty() {
            return Ok(Frame::from_bytes(stream, spec, bytes)?);
        }
        let upload = |format, width, height, bytes| {
            Image::from_bytes(stream, Layout::tight(format, width, height)?, bytes)
        };
        let first = upload(spec.format(), spec.width(), spec.height(), bytes);
        let others = self
            .0
            .iter()
            .map(|picture| upload(picture.format, picture.width, picture.height, &picture.bytes));
        Ok(Frame::from_planes(spec, [first].into_iter().chain(others).collect::<Result<Vec<_>, _>>()?)?)
    }
}
