//! The images that `--with` names: the further sources of the input.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gpuimg_core::{Frame, Image, Layout, Spec, Stream};

use super::Input;
use super::source::cannot_read;
use crate::files::{self, Picture};

#[derive(Default)]
pub struct Further(Vec<Picture>);

impl Further {
    pub fn read(input: &Input) -> Result<Self> {
        let read = |path: &PathBuf| files::read(File::open(path)?);
        let pictures = input.with.iter().map(|path| read(path).with_context(|| cannot_read(path)));
        pictures.collect::<Result<_>>().map(Self)
    }

    /// `input` with these as its further sources.
    pub fn after(&self, input: Spec) -> Result<Spec> {
        Ok(self.0.iter().try_fold(input, |spec, picture| spec.with_source(picture.format))?)
    }

    /// A frame of `spec`, which [`Further::after`] gave, whose own planes are packed in `bytes`.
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
