//! Writes the frames that a pipeline gives.

use std::io::Write;

use anyhow::Result;

use super::{Container, Header, y4m};

pub struct Writer<'a> {
    out: &'a mut (dyn Write + Send),
    /// What is still to be written before the first frame. A run that fails early so leaves a pipe empty.
    preamble: String,
    frame_line: String,
    frame_bytes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut (dyn Write + Send), container: Container, header: &Header) -> Result<Self> {
        let (preamble, frame_line) = match container {
            Container::Y4m => (format!("{header}\n"), format!("{}\n", y4m::FRAME_MARK)),
            Container::Raw => Default::default(),
        };
        Ok(Self { out, preamble, frame_line, frame_bytes: header.shape.file_bytes()? })
    }

    /// Flushes too, so that the next program on a pipe gets the whole frame at once.
    pub fn write_frame(&mut self, frame: &[u8]) -> Result<()> {
        let preamble = std::mem::take(&mut self.preamble);
        for part in [preamble.as_bytes(), self.frame_line.as_bytes(), &frame[..self.frame_bytes]] {
            self.out.write_all(part)?;
        }
        Ok(self.out.flush()?)
    }
}
