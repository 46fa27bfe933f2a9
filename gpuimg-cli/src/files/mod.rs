//! Image files at their full depth: PNG, JPEG, TIFF and `.npy`.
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

use std::io::Read;

use anyhow::Result;

#[cfg(unix)]
#[cfg(feature = "view")]
pub use self::convert::load;
use codec::Codec;
pub use interrupt::clean_up_on_signals;
pub use metadata::Metadata;
pub use output::Output;
pub use picture::Picture;

/// Whether a file that starts with these bytes is an image.
pub fn is_image(start: &[u8]) -> bool {
    Codec::from_signature(start).is_ok()
}

/// Reads an image. The format comes from the content.
pub fn read(mut file: impl Read) -> Result<Picture> {
    let mut data = Vec::new();
    // The signature comes first so that a huge file of another kind is not loaded.
    file.by_ref().take(Codec::SIGNATURE_BYTES).read_to_end(&mut data)?;
    let codec = Codec::from_signature(&data)?;
    file.read_to_end(&mut data)?;
    codec.decode(data)
}
