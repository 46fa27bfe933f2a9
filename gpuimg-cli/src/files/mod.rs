//! Image files at their full depth: PNG, JPEG, TIFF, OpenEXR, WebP, PNM and `.npy`.
//!
//! A file gives the right pixels or an error that names the cause. Orientation is applied, alpha is
//! straight except in OpenEXR, and the colour description is kept.

mod codec;
mod conventions;
mod convert;
mod exr;
mod interrupt;
mod jpeg;
mod layout;
mod memory;
mod metadata;
mod npy;
mod number;
mod output;
mod pages;
mod picture;
mod png;
mod pnm;
pub mod replace;
mod resolution;
mod tag;
#[cfg(test)]
mod tests;
mod tiff;
mod webp;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::Result;

#[cfg(feature = "view")]
pub use self::convert::load;
use codec::Codec;
pub use conventions::{Colors, Conventions, Transparency};
#[cfg(unix)]
pub use interrupt::clean_up_on_signals;
pub use memory::{ensure_memory, within_budget};
pub use metadata::{Metadata, Unchanged};
pub use output::Output;
pub use pages::{Pages, Reading};
pub use picture::Picture;

/// For messages.
pub const FORMATS: &str = "PNG, JPEG, TIFF, OpenEXR, WebP, PNM or .npy";

/// Whether a file that starts with these bytes is an image.
pub fn is_image(start: &[u8]) -> bool {
    Codec::from_signature(start).is_ok()
}

/// The extensions that name a format, in lower case.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    Codec::EXTENSIONS.into_iter().map(|(extension, _)| extension)
}

pub fn has_image_extension(path: &Path) -> bool {
    Codec::from_extension(path).is_some()
}

/// What to do, if the name is that of a video which needs a codec.
pub fn cure_for_compressed_video(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    ["mp4", "m4v", "mkv", "mov", "webm", "avi"]
        .iter()
        .any(|name| extension.eq_ignore_ascii_case(name))
        .then_some(
            "compressed video goes through ffmpeg, as in \
         `ffmpeg -i in.mp4 -f yuv4mpegpipe - | gpuimg run - - median:5 | ffmpeg -i - out.mp4`",
        )
}

/// The usual extension of the file's format, if it is an image.
pub fn extension_for_content(path: &Path) -> Result<Option<&'static str>> {
    let codec = Codec::from_signature(&signature(File::open(path)?)?).ok();
    Ok(Codec::EXTENSIONS.into_iter().find(|&(_, of)| Some(of) == codec).map(|(extension, _)| extension))
}

/// Reads as many bytes as [`is_image`] needs.
pub fn signature(file: impl Read) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(Codec::SIGNATURE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// As [`read`], but a TIFF on a disk is not held in memory.
pub fn open(path: &Path, reading: Reading) -> Result<Pages> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        if Codec::from_signature(&signature(&mut file)?)? == Codec::Tiff {
            return Pages::of_tiff(tiff::Stack::open(file, reading.round)?)?.pick(reading.page);
        }
        file.rewind()?;
        memory::wait_for_room(metadata.len().try_into()?);
    }
    read(file, reading)
}

/// Reads an image or a stack. The format comes from the content.
pub fn read(mut file: impl Read, reading: Reading) -> Result<Pages> {
    // The signature comes first so that a huge file of another kind is not loaded.
    let mut data = signature(&mut file)?;
    let codec = Codec::from_signature(&data)?;
    file.read_to_end(&mut data)?;
    codec.decode(data, reading.round)?.pick(reading.page)
}
