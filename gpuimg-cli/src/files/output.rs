//! The file that a run writes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::codec::Codec;
use super::picture::{self, Picture};
use super::{convert, replace};
use crate::report::{Usage, say};

/// A checked place to write an image, in the format that its extension names.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    codec: Codec,
}

impl Output {
    /// Checks the extension, in any letter case, and that the file can be written. Creates nothing.
    pub fn new(path: &Path) -> Result<Self> {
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

    /// Whether the format can say what transfer and primaries its pixels have.
    pub fn records_color(&self) -> bool {
        matches!(self.codec, Codec::Png)
    }

    /// Writes the whole file or nothing. If the format cannot hold the picture's sample type or
    /// channels, converts them and says so on standard error.
    pub fn write(&self, picture: &Picture) -> Result<()> {
        if let Some(notice) = self.convert_and_write(picture).with_context(|| self.cannot_write())? {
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
        let (converted, clipped) = convert::to_unsigned(picture, to)?;
        write(&converted)?;
        let mut notice = format!("{}: {} cannot hold {from}, so it is {to}", self.path.display(), self.codec);
        if to.channels() < from.channels() {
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
