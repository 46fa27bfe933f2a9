//! TIFF and BigTIFF, of one page or a stack.

mod color;
mod content;
mod file;
mod notes;
mod number;
mod ome;
mod read;
mod records;
mod samples;
mod stack;
mod write;

use anyhow::{Error, anyhow};
use tiff::TiffError;
use tiff::decoder::Limits;

use self::content::Content;
use self::file::{Directory, File};
pub use self::notes::Notes;
pub use self::stack::Stack;
pub use self::write::encode;
use super::codec::Codec;

type Decoder<'a> = tiff::decoder::Decoder<Content<'a>>;

fn open<'a>(file: &'a File, directory: &'a Directory) -> Result<Decoder<'a>, TiffError> {
    // Pixels go into buffers of ours, so the other limits bound only the tags.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    Ok(Decoder::new(Content::new(file.starting_at(directory, None), false))?.with_limits(limits))
}

/// Adds the cure to an error of the `tiff` crate.
fn explain(error: Error) -> Error {
    match error.downcast() {
        Ok(TiffError::UnsupportedError(cause)) => anyhow!(
            "this kind of TIFF is not read ({cause}): save it uncompressed, or with LZW or Deflate (ZIP)"
        ),
        Ok(cause) => Codec::Tiff.damaged(cause),
        Err(other) => other,
    }
}
