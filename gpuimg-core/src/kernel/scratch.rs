//! Working memory for the kernels of one call.

use crate::backend::Grant;
use crate::memory::{Memory, Span};
use crate::stream::Access;
use crate::{Result, Stream};

/// Unwritten device memory from the pool, aligned to 256 bytes. Only kernels can touch it, through
/// [`Arg::scratch`](super::Arg::scratch). Take one for each call, and drop it once the kernels are queued.
pub struct Scratch {
    memory: Memory,
    bytes: usize,
}

impl Scratch {
    /// At least one byte, for use on `stream`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    pub fn new(stream: &Stream, bytes: usize) -> Result<Self> {
        let bytes = bytes.max(1);
        let mut scratch = Self { memory: stream.allocate(bytes)?, bytes };
        stream.poison_if_checking(scratch.write())?;
        Ok(scratch)
    }

    pub(super) fn write(&mut self) -> Access<'_> {
        Access {
            memory: &self.memory,
            grant: Grant { span: Span::flat(self.memory.address, self.bytes), writes: true },
        }
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes of scratch on {}", self.bytes, self.memory.device)
    }
}
