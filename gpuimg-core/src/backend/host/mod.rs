//! The host backend: the same kernel source, built by a C++ compiler and run on the CPU.

mod abi;
mod block;
mod compiler;
mod extern_shared;
mod graph;
mod grid;
mod permissions;
mod queue;
mod thread;

use std::alloc::{self, Layout};
use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use self::abi::Module;
use self::compiler::HostCompiler;
use self::grid::Grid;
use self::queue::{Command, Marker, Queues};
use super::{Backend, Health, Launch, RawEvent, RawKernel, RawStream, RawTexture, Space, Transfer};
use crate::kernel::{Arch, Compiler};
use crate::{DeviceInfo, Error, Result, Sampling, Selector};

/// As on a GPU, any whole image can be a texture.
const ALIGNMENT: usize = crate::texture::TEXTURE_ALIGNMENT;

pub(crate) struct Host {
    info: DeviceInfo,
    queues: Queues,
    next_handle: AtomicUsize,
    /// Each event's latest recording.
    events: Mutex<HashMap<RawEvent, Arc<Marker>>>,
    compiler: OnceLock<Result<HostCompiler>>,
    modules: RwLock<Vec<Arc<Module>>>,
}

impl Host {
    pub fn open(selector: Selector, arch: Option<Arch>) -> Self {
        Self {
            info: DeviceInfo {
                selector,
                name: "CPU".into(),
                arch: arch.unwrap_or(Arch::HOPPER),
                memory: None,
            },
            queues: Queues::new(selector == Selector::HostChecking),
            next_handle: AtomicUsize::new(1),
            events: Mutex::default(),
            compiler: OnceLock::new(),
            modules: RwLock::default(),
        }
    }

    fn new_handle(&self) -> Result<usize> {
        self.health().check().map(|()| self.next_handle.fetch_add(1, Ordering::Relaxed))
    }

    fn marker(&self, event: RawEvent) -> Option<Arc<Marker>> {
        self.events.lock().get(&event).cloned()
    }
}

impl Backend for Host {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn health(&self) -> &Health {
        &self.queues.health
    }

    fn cuda_major(&self) -> Option<u32> {
        None
    }

    fn allocate(&self, _space: Space, bytes: usize) -> Result<Option<u64>> {
        // SAFETY: no image is empty. Zeroed, since Rust forbids even looking at unwritten bytes.
        let pointer =
            Layout::from_size_align(bytes, ALIGNMENT).map(|layout| unsafe { alloc::alloc_zeroed(layout) });
        Ok(pointer.ok().filter(|pointer| !pointer.is_null()).map(|pointer| pointer as u64))
    }

    unsafe fn free(&self, _space: Space, address: u64, bytes: usize) {
        // SAFETY: the caller's contract; `allocate` made the same layout.
        unsafe { alloc::dealloc(address as *mut u8, Layout::from_size_align_unchecked(bytes, ALIGNMENT)) };
    }

    fn check_foreign_address(&self, _address: u64) -> Result<u64> {
        self.health().check().map(|()| u64::MAX)
    }

    fn create_stream(&self) -> Result<RawStream> {
        self.new_handle().map(RawStream)
    }

    fn check_foreign_stream(&self, _stream: RawStream) -> Result<()> {
        self.health().check()
    }

    fn stream_id(&self, stream: RawStream) -> Result<u64> {
        Ok(stream.0 as u64)
    }

    fn synchronize(&self) -> Result<()> {
        self.queues.streams().into_iter().try_for_each(|stream| self.synchronize_stream(stream))
    }

    fn destroy_stream(&self, stream: RawStream) {
        let _ = self.synchronize_stream(stream);
    }

    fn stream_is_idle(&self, stream: RawStream) -> Result<bool> {
        self.queues.poll(stream, || false)
    }

    fn synchronize_stream(&self, stream: RawStream) -> Result<()> {
        self.queues.run_until(stream, || false)
    }

    fn create_event(&self, _timed: bool) -> Result<RawEvent> {
        self.new_handle().map(RawEvent)
    }

    fn destroy_event(&self, event: RawEvent) {
        self.events.lock().remove(&event);
    }

    fn record(&self, event: RawEvent, stream: RawStream) -> Result<()> {
        let marker = Arc::new(Marker { stream, reached: OnceLock::new() });
        // SAFETY: the command touches no memory.
        unsafe { self.queues.push(stream, Command::Record(marker.clone())) }?;
        self.events.lock().insert(event, marker);
        Ok(())
    }

    fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        // SAFETY: the command touches no memory.
        self.marker(event).map_or(Ok(()), |marker| unsafe { self.queues.push(stream, Command::Wait(marker)) })
    }

    fn event_is_complete(&self, event: RawEvent) -> Result<bool> {
        self.marker(event)
            .map_or(Ok(true), |marker| self.queues.poll(marker.stream, || marker.reached.get().is_some()))
    }

    fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        self.marker(event)
            .map_or(Ok(()), |marker| self.queues.run_until(marker.stream, || marker.reached.get().is_some()))
    }

    fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration> {
        let reached = |event| self.marker(event)?.reached.get().copied();
        Ok(reached(end)
            .zip(reached(start))
            .map(|(end, start)| end.saturating_duration_since(start))
            .unwrap_or_default())
    }

    unsafe fn copy(&self, stream: RawStream, transfer: Transfer) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.queues.push(stream, Command::Copy(transfer)) }
    }

    unsafe fn set_bytes(&self, stream: RawStream, address: u64, bytes: usize, value: u8) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.queues.push(stream, Command::SetBytes { address, bytes, value }) }
    }

    /// A kernel's argument holds all that the host needs of a texture.
    fn create_texture(
        &self,
        _address: u64,
        _layout: crate::Layout,
        _sampling: Sampling,
    ) -> Result<RawTexture> {
        self.new_handle().map(|handle| RawTexture(handle as u64))
    }

    fn destroy_texture(&self, _texture: RawTexture) {}

    fn compiler(&self) -> Result<&dyn Compiler> {
        let find = || HostCompiler::find(self.info.selector == Selector::HostChecking);
        Ok(self.compiler.get_or_init(find).as_ref().map_err(Error::clone)?)
    }

    unsafe fn load(&self, binary: &[u8], entry: &str) -> Result<RawKernel> {
        // SAFETY: the caller's contract.
        let module = unsafe { Module::load(binary, entry) }?;
        let mut modules = self.modules.write();
        modules.push(Arc::new(module));
        Ok(RawKernel(modules.len() - 1))
    }

    unsafe fn read_global(&self, kernel: RawKernel, name: &CStr, into: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.modules.read()[kernel.0].read_global(name, into) }
    }

    unsafe fn launch(&self, stream: RawStream, launch: &Launch<'_>) -> Result<()> {
        let module = self.modules.read()[launch.kernel.0].clone();
        // SAFETY: the caller's contract.
        unsafe { self.queues.push(stream, Command::Launch(Grid::new(module, launch))) }
    }
}
