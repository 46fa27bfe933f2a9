//! TIFF and BigTIFF of one page.

mod color;
mod read;
mod samples;
mod write;

use std::io::Cursor;

use anyhow::{Error, anyhow};
use tiff::TiffError;
use tiff::decoder::Limits;

use super::codec::Codec;
pub use read::decode;
pub use write::encode;

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

fn open(data: &[u8]) -> Result<Decoder<'_>, TiffError> {
    // Pixels go into buffers of ours, so the other limits bound only the tags.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    Ok(Decoder::new(Cursor::new(data))?.with_limits(limits))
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
