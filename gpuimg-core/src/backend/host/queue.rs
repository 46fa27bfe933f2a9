//! Host streams and events. Commands normally run at once. The checking mode defers each until something
//! waits for it, so that a missing dependency gives a wrong result every time.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;

use super::grid::Grid;
use crate::Result;
use crate::backend::{Health, RawStream, Transfer};

/// Past this, a deferred stream runs its oldest command, as a full CUDA stream blocks its caller.
const MOST_DEFERRED: usize = 1024;

/// One recording of an event.
pub(super) struct Marker {
    pub stream: RawStream,
    pub reached: OnceLock<Instant>,
}

pub(super) enum Command {
    Copy(Transfer),
    SetBytes { address: u64, bytes: usize, value: u8 },
    Launch(Grid),
    Record(Arc<Marker>),
    Wait(Arc<Marker>),
}

type Deferred = HashMap<RawStream, VecDeque<Command>>;

pub(super) struct Queues {
    /// Locked while deferred commands run, so that a wait can run another stream's.
    deferred: Option<Mutex<Deferred>>,
    pub health: Health,
}

impl Queues {
    pub fn new(defers: bool) -> Self {
        Self { deferred: defers.then(Mutex::default), health: Health::default() }
    }

    /// # Safety
    /// The command's memory stays valid, and free of conflicting access, until it has run.
    pub unsafe fn push(&self, stream: RawStream, command: Command) -> Result<()> {
        self.health.check()?;
        let Some(deferred) = &self.deferred else { return self.execute(&mut Deferred::new(), command) };
        let mut deferred = deferred.lock();
        let queue = deferred.entry(stream).or_default();
        queue.push_back(command);
        if queue.len() > MOST_DEFERRED { self.step(&mut deferred, stream).map(drop) } else { Ok(()) }
    }

    /// Those that may have deferred commands.
    pub fn streams(&self) -> Vec<RawStream> {
        self.deferred.as_ref().map_or(Vec::new(), |deferred| deferred.lock().keys().copied().collect())
    }

    /// Runs `stream` until `done` holds or nothing is left.
    pub fn run_until(&self, stream: RawStream, done: impl Fn() -> bool) -> Result<()> {
        self.health.check()?;
        self.deferred.as_ref().map_or(Ok(()), |deferred| self.advance(&mut deferred.lock(), stream, &done))
    }

    /// Whether `done` holds or `stream` is empty. If not, one command runs, so that polling ends.
    pub fn poll(&self, stream: RawStream, done: impl Fn() -> bool) -> Result<bool> {
        self.health.check()?;
        self.deferred
            .as_ref()
            .map_or(Ok(true), |deferred| Ok(done() || !self.step(&mut deferred.lock(), stream)?))
    }

    fn advance(&self, deferred: &mut Deferred, stream: RawStream, done: &dyn Fn() -> bool) -> Result<()> {
        while !done() && self.step(deferred, stream)? {}
        Ok(())
    }

    /// Runs the oldest command of `stream`; `false` if there is none.
    fn step(&self, deferred: &mut Deferred, stream: RawStream) -> Result<bool> {
        self.health.check()?;
        match deferred.get_mut(&stream).and_then(VecDeque::pop_front) {
            Some(command) => self.execute(deferred, command).map(|()| true),
            None => {
                deferred.remove(&stream);
                Ok(false)
            }
        }
    }

    fn execute(&self, deferred: &mut Deferred, command: Command) -> Result<()> {
        match command {
            Command::Copy(Transfer { from: (_, from), to: (_, to) }) => (0..from.rows).for_each(|row| {
                // SAFETY: the contract of `push`.
                unsafe {
                    std::ptr::copy_nonoverlapping(
                        from.row_address(row) as *const u8,
                        to.row_address(row) as *mut u8,
                        from.row_bytes,
                    )
                }
            }),
            // SAFETY: the contract of `push`.
            Command::SetBytes { address, bytes, value } => unsafe {
                std::ptr::write_bytes(address as *mut u8, value, bytes)
            },
            Command::Launch(grid) => {
                return grid.run()?.map_or(Ok(()), |fault| Err(self.health.poison(fault)));
            }
            Command::Record(marker) => drop(marker.reached.set(Instant::now())),
            Command::Wait(marker) => {
                self.advance(deferred, marker.stream, &|| marker.reached.get().is_some())?
            }
        }
        Ok(())
    }
}
