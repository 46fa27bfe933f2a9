//! Streams: ordered queues of device work.

mod event;
mod submit;
mod timeline;

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::event::Event;
pub(crate) use self::submit::{Access, Fencing};
pub(crate) use self::timeline::{Fence, Timeline};
use crate::backend::{RawStream, Space};
use crate::graph::Recording;
use crate::kernel::{Tables, Workspace};
use crate::memory::Memory;
use crate::{Device, Result};

/// A queue of work on one device. Calls return once the work is queued, except downloads to borrowed memory.
/// The plain host device runs it at once.
///
/// Work on different streams overlaps, except where one writes an image that the other uses: there the later call waits,
/// on the device, for the earlier one. Threads may share a stream. Dropping it does not cancel its work.
pub struct Stream {
    device: Device,
    pub(crate) timeline: Arc<Timeline>,
    /// Where launches go instead, while a graph is recorded.
    pub(crate) recording: Option<Arc<Mutex<Recording>>>,
    pub(crate) tables: Arc<Tables>,
    pub(crate) workspace: Arc<Mutex<Option<Workspace>>>,
}

impl Stream {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        Ok(Self::over(device, device.backend().create_stream()?, false))
    }

    fn over(device: &Device, raw: RawStream, is_foreign: bool) -> Self {
        let timeline = Timeline::new(device.backend().clone(), raw, is_foreign);
        Self {
            device: device.clone(),
            timeline,
            recording: None,
            tables: Arc::default(),
            workspace: Arc::default(),
        }
    }

    /// The same stream. With a recording it queues nothing: it collects its launches, and refuses other work.
    pub(crate) fn recording_into(&self, recording: Option<&Arc<Mutex<Recording>>>) -> Self {
        Self {
            device: self.device.clone(),
            timeline: self.timeline.clone(),
            recording: recording.cloned(),
            tables: self.tables.clone(),
            workspace: self.workspace.clone(),
        }
    }

    /// Unwritten device memory whose first user is this stream.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Memory> {
        match &self.recording {
            Some(recording) => recording.lock().lend(&self.device, &self.timeline, bytes),
            None => Memory::allocate(&self.device, Space::Device, bytes, Some(&self.timeline)),
        }
    }

    /// Queues work on another library's `CUstream` or `cudaStream_t`. Null is CUDA's default stream.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it is not of the device's primary context, or is
    /// `cudaStreamPerThread`.
    ///
    /// # Safety
    /// `raw` is a live stream for as long as the returned value is used.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Result<Self> {
        let raw = RawStream(raw as usize);
        device.backend().check_foreign_stream(raw)?;
        Ok(Self::over(device, raw, true))
    }

    /// A number for the stream `raw` that no other has had. CUDA gives a destroyed stream's handle to later ones.
    ///
    /// # Safety
    /// `raw` is a live stream.
    pub unsafe fn id_of_raw(device: &Device, raw: *mut c_void) -> Result<u64> {
        device.backend().stream_id(RawStream(raw as usize))
    }

    /// The `CUstream`, which is also a `cudaStream_t`. On the host device it is only a name.
    pub fn as_raw(&self) -> *mut c_void {
        self.timeline.raw.0 as *mut c_void
    }

    /// The device that runs this stream.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Whether all queued work is complete.
    ///
    /// # Errors
    /// [`Error::Poisoned`](crate::Error::Poisoned) if a kernel has faulted.
    pub fn is_idle(&self) -> Result<bool> {
        self.device.backend().stream_is_idle(self.timeline.raw)
    }

    /// Blocks until all queued work is complete.
    ///
    /// # Errors
    /// [`Error::Poisoned`](crate::Error::Poisoned) if a kernel has faulted.
    pub fn synchronize(&self) -> Result<()> {
        self.device.backend().synchronize_stream(self.timeline.raw)?;
        self.device.retired().release_idle();
        Ok(())
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream on {}", self.device)
    }
}
