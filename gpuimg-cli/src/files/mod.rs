//! Image files at their full depth: PNG, JPEG, TIFF and `.npy`.
//!
//! A file gives the right pixels or an error that names the cause. Orientation is applied, alpha is
//! straight, and the colour description is kept.

mod codec;
mod convert;
mod jpeg;
mod layout;
mod npy;
mod output;
mod picture;
mod png;
mod replace;
mod tag;
#[cfg(test)]
mod tests;
mod tiff;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use codec::Codec;
pub use output::{Output, UnknownExtension};
pub use picture::{Metadata, Picture};

/// Reads an image. The format comes from the content, whatever the name.
pub fn read(path: &Path) -> Result<Picture> {
    let decode = || {
        let mut file = File::open(path)?;
        let mut data = Vec::new();
        // The signature comes first so that a huge file of another kind is not loaded.
        file.by_ref().take(Codec::SIGNATURE_BYTES).read_to_end(&mut data)?;
        let codec = Codec::from_signature(&data)?;
        file.read_to_end(&mut data)?;
        codec.decode(data)
    };
    decode().with_context(|| format!("cannot read {}", path.display()))
}
