//! Image files at their full depth: PNG, JPEG, TIFF, WebP and `.npy`.
//!
//! A file gives the right pixels or an error that names the cause. Orientation is applied, alpha is
//! straight, and the colour description is kept.

mod codec;
mod convert;
mod interrupt;
mod jpeg;
mod layout;
mod metadata;
mod npy;
mod output;
mod picture;
mod png;
pub mod replace;
mod tag;
#[cfg(test)]
mod tests;
mod tiff;
mod webp;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

#[cfg(feature = "view")]
pub use self::convert::load;
use codec::Codec;
#[cfg(unix)]
pub use interrupt::clean_up_on_signals;
pub use metadata::Metadata;
pub use output::Output;
pub use picture::Picture;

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

/// Reads an image. The format comes from the content.
pub fn read(mut file: impl Read) -> Result<Picture> {
    // The signature comes first so that a huge file of another kind is not loaded.
    let mut data = signature(&mut file)?;
    let codec = Codec::from_signature(&data)?;
    file.read_to_end(&mut data)?;
    codec.decode(data)
}
