//! The thin, unsafe layer under a device. A backend does what it is told; checks and ordering live above it.

mod cuda;
mod graph;
mod host;

use std::ffi::CStr;
use std::sync::OnceLock;
use std::time::Duration;

pub(crate) use self::cuda::Cuda;
pub(crate) use self::graph::{Command, Graphs, RawGraph};
pub(crate) use self::host::Host;
use crate::kernel::{Compiler, LaunchShape};
use crate::memory::Span;
use crate::{DeviceInfo, Error, Layout, Result, Sampling};

/// Where memory lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Device,
    /// Page-locked host memory.
    Pinned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RawStream(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RawEvent(pub usize);

/// A loaded kernel. It lives as long as its backend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawKernel(pub usize);

#[derive(Clone, Copy, Debug)]
pub(crate) struct RawTexture(pub u64);

#[derive(Clone, Copy, Debug)]
pub(crate) struct RawArray(pub usize);

/// A copy between two spans of one shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub from: (Space, Span),
    pub to: (Space, Span),
}

/// Memory that a command may touch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grant {
    pub span: Span,
    pub writes: bool,
}

/// A kernel with everything it is launched with.
pub(crate) struct Launch<'a> {
    pub kernel: RawKernel,
    pub shape: LaunchShape,
    pub parameters: &'a [&'a [u8]],
    pub grants: &'a [Grant],
    /// Whether it may overlap the kernel before. A backend is free to ignore this.
    pub is_early: bool,
}

/// Every handle passed in must come from the same backend and not yet be destroyed.
pub(crate) trait Backend: Graphs + Send + Sync {
    fn info(&self) -> &DeviceInfo;
    fn health(&self) -> &Health;
    /// The CUDA major version of the driver, where the backend runs the cubins of its architecture.
    fn cuda_major(&self) -> Option<u32>;
    /// For what only a GPU has.
    fn cuda(&self) -> Result<&Cuda> {
        Err(Error::Unsupported(format!("{} is not a CUDA GPU", self.info())))
    }

    /// The address of new memory aligned to 256 bytes, or `None` if there is not enough.
    fn allocate(&self, space: Space, bytes: usize) -> Result<Option<u64>>;
    /// # Safety
    /// The arguments are those of one `allocate`, and nothing uses the memory any more.
    unsafe fn free(&self, space: Space, address: u64, bytes: usize);
    /// Refuses an address that is known not to be this device's memory. Gives where its allocation ends.
    fn check_foreign_address(&self, address: u64) -> Result<u64>;

    fn create_stream(&self) -> Result<RawStream>;
    /// Refuses a stream that is known not to be usable as this device's.
    fn check_foreign_stream(&self, stream: RawStream) -> Result<()>;
    /// Whether the stream's owner is capturing its work for a graph.
    fn is_capturing(&self, _stream: RawStream) -> Result<bool> {
        Ok(false)
    }
    /// A number that no other stream has had.
    fn stream_id(&self, stream: RawStream) -> Result<u64>;
    /// Queued work still completes.
    fn destroy_stream(&self, stream: RawStream);
    fn stream_is_idle(&self, stream: RawStream) -> Result<bool>;
    fn synchronize_stream(&self, stream: RawStream) -> Result<()>;

    /// Waits for every stream.
    fn synchronize(&self) -> Result<()>;

    fn create_event(&self, timed: bool) -> Result<RawEvent>;
    fn destroy_event(&self, event: RawEvent);
    fn record(&self, event: RawEvent, stream: RawStream) -> Result<()>;
    /// Makes later work on `stream` wait for the event's latest recording.
    fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()>;
    fn event_is_complete(&self, event: RawEvent) -> Result<bool>;
    fn synchronize_event(&self, event: RawEvent) -> Result<()>;
    /// The time between two timed, complete events; zero if `end` came first.
    fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration>;

    /// # Safety
    /// Both spans stay valid, and free of conflicting access, until the stream has run the copy.
    unsafe fn copy(&self, stream: RawStream, transfer: Transfer) -> Result<()>;
    /// # Safety
    /// As `copy`, for `bytes` of device memory.
    unsafe fn set_bytes(&self, stream: RawStream, address: u64, bytes: usize, value: u8) -> Result<()>;

    /// A texture object over `layout` at `address`. The memory is not touched until a kernel uses it.
    fn create_texture(&self, address: u64, layout: Layout, sampling: Sampling) -> Result<RawTexture>;
    /// No queued work may use it.
    fn destroy_texture(&self, texture: RawTexture);

    fn compiler(&self) -> Result<&dyn Compiler>;
    /// # Safety
    /// `binary` is the intact output of a compiler for this backend.
    unsafe fn load(&self, binary: &[u8], entry: &str) -> Result<RawKernel>;
    /// Copies out a variable that was compiled with `kernel`.
    ///
    /// # Safety
    /// The variable is as long as `into`, and nothing writes it.
    unsafe fn read_global(&self, kernel: RawKernel, name: &CStr, into: &mut [u8]) -> Result<()>;
    /// # Safety
    /// The parameters match the kernel's, and it touches only its grants, which are valid as for `copy`.
    unsafe fn launch(&self, stream: RawStream, launch: &Launch<'_>) -> Result<()>;
}

/// Remembers a backend's first fault.
#[derive(Default)]
pub(crate) struct Health(OnceLock<String>);

impl Health {
    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |fault| Err(Error::Poisoned(fault.clone())))
    }

    pub fn poison(&self, fault: String) -> Error {
        Error::Poisoned(self.0.get_or_init(|| fault).clone())
    }
}
