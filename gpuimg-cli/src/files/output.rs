//! The file that a run writes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::codec::{Codec, root_cause};
use super::picture::{self, Picture};
use super::{Conventions, Metadata, convert, cure_for_compressed_video, replace, tiff};
use crate::report::{Usage, say};
use crate::timing::Phase;

/// A checked place to write an image, in the format that its extension names.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    codec: Codec,
}

impl Output {
    /// Checks the extension, in any letter case, and that the file can be written. Creates nothing.
    pub fn new(path: &Path) -> Result<Self> {
        if let Some(cure) = cure_for_compressed_video(path) {
            bail!(Usage(format!("cannot write {}: {cure}", path.display())));
        }
        let codec = Codec::from_extension(path).ok_or_else(|| {
            let known = Codec::EXTENSIONS.map(|(extension, _)| extension).join(", .");
            Usage(format!(
                "cannot tell what format to write {} in: end the name with one of .{known} or, for video, .y4m or .yuv",
                path.display()
            ))
        })?;
        let output = Self { path: path.to_owned(), codec };
        replace::check(path).with_context(|| output.cannot_write())?;
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn conventions(&self) -> Conventions {
        self.codec.conventions()
    }

    pub fn holds_stack(&self) -> bool {
        self.codec == Codec::Tiff
    }

    /// A line about each part of `metadata` that this file will lack and that readers would miss.
    pub fn losses(&self, metadata: &Metadata) -> impl Iterator<Item = String> + use<> {
        let loses_profile =
            metadata.has_profile() && !self.conventions().holds_profile && self.codec != Codec::Npy;
        let channels = metadata.exr.lost_channels(self.codec == Codec::Exr);
        [
            loses_profile.then(|| format!("{} cannot hold the ICC profile", self.codec)),
            (!channels.is_empty()).then(|| format!("these channels are left out: {}", channels.join(", "))),
        ]
        .into_iter()
        .flatten()
        .chain(metadata.tiff.records.losses(self.codec == Codec::Tiff))
    }

    /// Writes all the pages or nothing, to a file that [holds a stack](Self::holds_stack). Together they have about
    /// `weight` times the pixels of the first.
    pub fn write_stack(&self, mut pages: impl Iterator<Item = Result<Picture>>, weight: f64) -> Result<()> {
        let (first, mut failure) = (pages.next().context("a stack needs a page")??, None);
        let later =
            pages.map(|page| page.map_err(|error| failure = Some(error)).ok().context("a page is missing"));
        let written = Phase::Writing.measure(|| {
            replace::write(&self.path, |out| {
                tiff::encode(&first, later, weight, out).map_err(|error| root_cause(&error).into())
            })
        });
        // A failure to read or to compute is not one of writing.
        failure.map_or(Ok(()), Err).and(written.with_context(|| self.cannot_write()))
    }

    /// Writes the whole file or nothing. If the format cannot hold the picture's sample type or
    /// channels, converts them and says so on standard error.
    pub fn write(&self, picture: &Picture) -> Result<()> {
        if let Some(notice) =
            Phase::Writing.measure(|| self.convert_and_write(picture)).with_context(|| self.cannot_write())?
        {
            say(notice);
        }
        Ok(())
    }

    /// Returns a line about the conversion, if there was one.
    pub(super) fn convert_and_write(&self, picture: &Picture) -> Result<Option<String>> {
        let expected = picture::byte_count(picture.format, picture.width, picture.height)?;
        ensure!(picture.bytes.len() == expected, "the image has {} of {expected} bytes", picture.bytes.len());
        let write = |picture| replace::write(&self.path, |out| self.codec.encode(picture, out));
        let (from, to) = (picture.format, self.codec.nearest(picture.format)?);
        if from == to {
            write(picture)?;
            return Ok(None);
        }
        let (converted, clipped) = convert::to_format(picture, to)?;
        write(&converted)?;
        let mut notice = format!("{}: {} cannot hold {from}, so it is {to}", self.path.display(), self.codec);
        if from.channels() % 2 == 0 && to.channels() % 2 == 1 {
            notice += ", without alpha";
        }
        if clipped > 0 {
            notice += &format!(", with {clipped} samples clipped to between 0 and full scale");
        }
        Ok(Some(notice + "; .tif and .npy hold any image exactly"))
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}
