//! Reads frames into buffers of a pipeline's input.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail, ensure};

use super::{Container, Header, Shape, y4m};

/// Longer than any real header, and a bound on what a damaged one can cost.
const MAX_LINE_BYTES: u64 = 4096;

/// A video that has at least one frame.
pub struct Reader {
    header: Header,
    container: Container,
    source: Box<dyn BufRead>,
    frame_bytes: usize,
    /// Read on opening, so that nothing is allocated for a size that the data does not bear out.
    first_frame: Option<Vec<u8>>,
    frames_begun: u64,
}

impl Reader {
    pub fn y4m(mut source: Box<dyn BufRead>) -> Result<Self> {
        Self::open(Header::parse(&read_line(&mut source)?)?, Container::Y4m, source)
    }

    /// `length` is that of the whole source, where it is known.
    pub fn raw(source: Box<dyn BufRead>, shape: Shape, length: Option<u64>) -> Result<Self> {
        let frame_bytes = shape.file_bytes()? as u64;
        if let Some(length) = length.filter(|length| length % frame_bytes != 0) {
            bail!(not_whole_frames(shape, frame_bytes, length));
        }
        Self::open(Header::plain(shape), Container::Raw, source)
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Fills `frame` with the next one's planes, or returns `false` at the end.
    pub fn read_frame(&mut self, frame: &mut [u8]) -> Result<bool> {
        let (stored, missing_chroma) = frame.split_at_mut(self.frame_bytes);
        if let Some(first) = self.first_frame.take() {
            stored.copy_from_slice(&first);
        } else if self.begin_frame()? {
            let found = read_up_to(&mut self.source, stored)?;
            self.check_whole(found)?;
        } else {
            return Ok(false);
        }
        match self.header.shape.format.layout.bits() {
            8 => missing_chroma.fill(128),
            bits => missing_chroma.as_chunks_mut().0.fill((1u16 << (bits - 1)).to_ne_bytes()),
        }
        Ok(true)
    }

    /// Whether a frame follows the last that came from the source.
    pub fn has_another(&mut self) -> Result<bool> {
        Ok(!self.source.fill_buf()?.is_empty())
    }

    fn open(header: Header, container: Container, source: Box<dyn BufRead>) -> Result<Self> {
        let frame_bytes = header.shape.file_bytes()?;
        let mut reader = Self { header, container, source, frame_bytes, first_frame: None, frames_begun: 0 };
        ensure!(reader.begin_frame()?, "it has no frames: check the program that made it");
        let mut first = Vec::new();
        let found = reader.source.by_ref().take(frame_bytes as u64).read_to_end(&mut first)?;
        reader.check_whole(found)?;
        Ok(Self { first_frame: Some(first), ..reader })
    }

    fn begin_frame(&mut self) -> Result<bool> {
        if !self.has_another()? {
            return Ok(false);
        }
        self.frames_begun += 1;
        if self.container == Container::Y4m {
            let checked = read_line(&mut self.source).and_then(|line| y4m::check_frame_line(&line));
            checked.with_context(|| format!("frame {}", self.frames_begun))?;
        }
        Ok(true)
    }

    fn check_whole(&self, found: usize) -> Result<()> {
        let (shape, number, expected) = (self.header.shape, self.frames_begun, self.frame_bytes as u64);
        match self.container {
            _ if found == self.frame_bytes => Ok(()),
            Container::Raw => {
                bail!(not_whole_frames(shape, expected, (number - 1) * expected + found as u64))
            }
            Container::Y4m => bail!(
                "it is cut short, with {found} of the {expected} bytes of frame {number} ({shape}): copy or make it again"
            ),
        }
    }
}

fn not_whole_frames(shape: Shape, frame_bytes: u64, length: u64) -> String {
    format!(
        "its {length} bytes are not a whole number of {shape} frames, which have {frame_bytes} bytes each: check --size and --format"
    )
}

fn read_line(source: &mut impl BufRead) -> Result<String> {
    let mut line = Vec::new();
    source.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    ensure!(line.ends_with(b"\n"), "a Y4M header is cut short or damaged: copy or make the file again");
    Ok(String::from_utf8_lossy(&line).into())
}

/// As `read_exact`, but tells how much there was before the end.
fn read_up_to(source: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match source.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
