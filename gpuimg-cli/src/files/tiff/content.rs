//! What the `tiff` crate reads from. It stops inflating at a chunk's last pixel, short of the checksum, so Deflate is
//! undone here and the crate is told that there is no compression.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use flate2::read::ZlibDecoder;

use super::file::PageFile;

/// Writers may pad a chunk, by this much or by as much as a whole one holds.
const PADDING_BYTES: u64 = 1 << 20;

pub enum Content<'a> {
    Stored(BufReader<PageFile<'a>>),
    /// Each seek starts a strip or a tile.
    Inflated(ZlibDecoder<PageFile<'a>>),
}

impl<'a> Content<'a> {
    pub fn new(file: PageFile<'a>, inflates: bool) -> Self {
        if inflates { Self::Inflated(ZlibDecoder::new(file)) } else { Self::Stored(BufReader::new(file)) }
    }

    /// Reads on to the chunk's checksum, if it has one.
    pub fn finish_chunk(&mut self, chunk_bytes: u64) -> io::Result<()> {
        let Self::Inflated(stream) = self else { return Ok(()) };
        let limit = chunk_bytes.max(PADDING_BYTES);
        if io::copy(&mut stream.take(limit), &mut io::sink())? == limit {
            return Err(io::Error::new(ErrorKind::InvalidData, "a strip or tile has too many pixels"));
        }
        Ok(())
    }
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Stored(file) => file.read(buffer),
            Self::Inflated(stream) => stream.read(buffer),
        }
    }
}

impl Seek for Content<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Stored(file) => file.seek(to),
            Self::Inflated(stream) => {
                stream.reset(stream.get_ref().clone());
                stream.get_mut().seek(to)
            }
        }
    }
}
