//! A plan's constant data, such as weights, where there is too much for a kernel's arguments.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::Mutex;

use crate::{Buffer, Result, Stream};

/// What a stream keeps: enough for the different operations of one frame's loop.
const MOST_TABLES: usize = 128;
const MOST_BYTES: usize = 64 << 20;

/// Values on the host that never change. It holds no device memory, so a plan that has one suits any device.
/// Clones are the same table.
#[derive(Clone)]
pub struct Table(Arc<[u8]>);

impl Table {
    /// A copy of `values`, of which there must be at least one.
    pub fn new<T: Pod>(values: &[T]) -> Self {
        Self(bytemuck::cast_slice(values).into())
    }
}

/// A table equals only its clones.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a table of {} bytes", self.0.len())
    }
}

/// The tables that one stream has used, the latest first.
#[derive(Default)]
pub(crate) struct Tables(Mutex<Vec<(Table, Arc<Buffer<u8>>)>>);

impl Stream {
    /// `table` in device memory, for [`Arg::read_buffer`](super::Arg::read_buffer) in this call. The first use
    /// on a stream queues an upload, and the stream keeps the result.
    ///
    /// # Errors
    /// As [`Buffer::from_slice`].
    pub fn table(&self, table: &Table) -> Result<Arc<Buffer<u8>>> {
        let mut kept = self.tables.0.lock();
        match kept.iter().position(|(known, _)| known == table) {
            Some(index) => kept[..=index].rotate_right(1),
            None => {
                let buffer = Buffer::from_slice(&self.recording_into(None), &table.0)?;
                let mut bytes = 0;
                kept.truncate(MOST_TABLES - 1);
                kept.retain(|(known, _)| {
                    bytes += known.0.len();
                    Arc::strong_count(&known.0) > 1 && bytes <= MOST_BYTES
                });
                kept.insert(0, (table.clone(), Arc::new(buffer)));
            }
        }
        let buffer = kept[0].1.clone();
        if let Some(recording) = &self.recording {
            recording.lock().tables.push(buffer.clone());
        }
        Ok(buffer)
    }
}
