//! The kernel's side of a block: the state that running threads see, and the calls they make back.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};

use corosensei::Yielder;

use super::abi::{Context, Exchange};
use super::grid::{Aligned, Grid};
use super::permissions::Permissions;
use crate::backend::Grant;
use crate::memory::Span;
use crate::transfer::POISON;

/// Why a thread stopped running.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Warp {
        mask: u32,
        value: u64,
    },
    Barrier {
        line: u32,
        vote: bool,
    },
    /// The text is in [`Block::fault`]. The thread is never resumed.
    Fault,
}

/// A kernel is given the address of `context`, and hands it back in every call.
#[repr(C)]
pub(super) struct Block<'a> {
    pub context: Context,
    pub exchange: Exchange,
    pub barrier_votes: Cell<u32>,
    pub fault: Cell<String>,
    /// The running warp, and its lanes that have not started.
    pub warp: Cell<u32>,
    pub unstarted: Cell<u32>,
    /// The running coroutine's stack, from its limit to its base.
    pub stack: Cell<(u64, u64)>,
    /// In the checking mode: what picks the next lane, and the memory that the kernel may touch.
    pub shuffler: Option<RefCell<fastrand::Rng>>,
    allowed: RefCell<Permissions>,
    yielder: Cell<*const Yielder<(), Stop>>,
    thread_ids: Vec<[u32; 3]>,
    parameters: Vec<*const c_void>,
    dynamic_shared: Vec<Cell<Aligned>>,
    grid: &'a Grid,
}

impl<'a> Block<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let [width, height, depth] = grid.shape.block;
        let dynamic_shared =
            vec![Cell::new(Aligned([0; 16])); (grid.shape.shared_bytes as usize).div_ceil(16)];
        Self {
            context: Context {
                thread: Cell::default(),
                block: Cell::default(),
                block_size: grid.shape.block,
                grid_size: grid.shape.grid,
                lane: Cell::default(),
                dynamic_shared: dynamic_shared.as_ptr().cast_mut().cast(),
                meet_warp,
                meet_block,
                check_access,
                allow,
                fault,
            },
            exchange: Exchange::default(),
            barrier_votes: Cell::default(),
            fault: Cell::default(),
            warp: Cell::default(),
            unstarted: Cell::default(),
            stack: Cell::default(),
            shuffler: grid.module.prepare_checks.map(|_| RefCell::new(fastrand::Rng::with_seed(0))),
            allowed: RefCell::default(),
            yielder: Cell::new(std::ptr::null()),
            thread_ids: (0..width * height * depth)
                .map(|i| [i % width, i / width % height, i / width / height])
                .collect(),
            parameters: grid.parameters.iter().map(|parameter| parameter.as_ptr().cast()).collect(),
            dynamic_shared,
            grid,
        }
    }

    pub fn threads(&self) -> u32 {
        self.thread_ids.len() as u32
    }

    /// Makes this the block at `position`.
    pub fn begin(&self, position: [u32; 3], seed: u64) {
        self.context.block.set(position);
        let (Some(prepare_checks), Some(shuffler)) = (self.grid.module.prepare_checks, &self.shuffler) else {
            return;
        };
        shuffler.borrow_mut().seed(seed);
        self.dynamic_shared.iter().for_each(|chunk| chunk.set(Aligned([POISON; 16])));
        self.allowed.replace(Permissions::new(&self.grid.grants));
        self.allow(self.context.dynamic_shared as u64, self.grid.shape.shared_bytes as usize, true);
        self.allow(&raw const self.exchange as u64, size_of::<Exchange>(), false);
        self.allow(self.parameters.as_ptr() as u64, size_of_val(&self.parameters[..]), false);
        self.grid
            .parameters
            .iter()
            .for_each(|parameter| self.allow(parameter.as_ptr() as u64, size_of_val(&parameter[..]), false));
        // SAFETY: the context is live, and none of the module's threads is running on this one.
        unsafe { prepare_checks(self.as_context()) };
    }

    /// Removes one member from a set of lanes or warps: the lowest, or in the checking mode any.
    pub fn pick(&self, set: u32) -> Option<(u32, u32)> {
        let start = self.shuffler.as_ref().map_or(0, |shuffler| shuffler.borrow_mut().u32(..32));
        let member = (set.rotate_right(start).trailing_zeros() + start) % 32;
        (set != 0).then_some((member, set & !(1 << member)))
    }

    /// Makes `lane` of the running warp the current thread.
    pub fn enter(&self, lane: u32) {
        self.context.lane.set(lane);
        self.context.thread.set(self.thread_ids[(self.warp.get() * 32 + lane) as usize]);
    }

    /// A coroutine's body. It runs unstarted threads in a plain loop; if one of them has to wait, the
    /// coroutine stays with that thread, and a new one takes over the rest.
    pub fn run_unstarted(&self, yielder: &Yielder<(), Stop>) {
        self.yielder.set(yielder);
        while let Some((lane, rest)) = self.pick(self.unstarted.get()) {
            self.unstarted.set(rest);
            self.enter(lane);
            // SAFETY: whoever launched the kernel vouched for it and its parameters.
            unsafe { (self.grid.module.run_thread)(self.as_context(), self.parameters.as_ptr()) };
        }
    }

    /// Says where the current thread is.
    pub fn describe(&self, fault: &str) -> String {
        format!(
            "{fault} in kernel {}, block {:?}, thread {:?}",
            self.grid.module.name,
            self.context.block.get(),
            self.context.thread.get()
        )
    }

    fn as_context(&self) -> *const Context {
        std::ptr::from_ref(self).cast()
    }

    fn allow(&self, address: u64, bytes: usize, writes: bool) {
        if bytes > 0 {
            self.allowed.borrow_mut().add(Grant { span: Span::flat(address, bytes), writes });
        }
    }

    fn stop(&self, stop: Stop) {
        let yielder = self.yielder.get();
        // SAFETY: only kernel code calls this, which runs on the coroutine whose yielder is set.
        unsafe { &*yielder }.suspend(stop);
        self.yielder.set(yielder);
    }

    #[cold]
    fn stop_at_access(&self, address: u64, bytes: u64, writes: bool) {
        let access = format!("{} of {bytes} bytes at {address:#x}", if writes { "write" } else { "read" });
        let is_readable = self.allowed.borrow_mut().allow(address, bytes, false);
        self.stop_at_fault(match is_readable {
            true => format!("{access}, which is read-only,"),
            false => format!("out-of-bounds {access}"),
        });
    }

    fn stop_at_fault(&self, fault: String) {
        self.fault.set(fault);
        self.stop(Stop::Fault);
    }
}

/// # Safety
/// `context` is the pointer that a running kernel was given, as in all the calls below.
unsafe fn block<'a>(context: *const Context) -> &'a Block<'a> {
    // SAFETY: that pointer was made from a whole block, which outlives its threads.
    unsafe { &*context.cast() }
}

unsafe extern "C" fn meet_warp(context: *const Context, mask: u32, value: u64) -> *const Exchange {
    // SAFETY: the kernel passes its own context.
    let block = unsafe { block(context) };
    block.stop(Stop::Warp { mask, value });
    &block.exchange
}

unsafe extern "C" fn meet_block(context: *const Context, line: u32, vote: bool) -> u32 {
    // SAFETY: the kernel passes its own context.
    let block = unsafe { block(context) };
    block.stop(Stop::Barrier { line, vote });
    block.barrier_votes.get()
}

unsafe extern "C" fn check_access(context: *const Context, address: u64, bytes: u64, writes: bool) {
    // SAFETY: the kernel passes its own context.
    let block = unsafe { block(context) };
    let (limit, base) = block.stack.get();
    if !(limit..base).contains(&address) && !block.allowed.borrow_mut().allow(address, bytes, writes) {
        block.stop_at_access(address, bytes, writes);
    }
}

unsafe extern "C" fn allow(context: *const Context, address: u64, bytes: u64, writes: bool) {
    // SAFETY: the kernel passes its own context.
    unsafe { block(context) }.allow(address, bytes as usize, writes);
}

unsafe extern "C" fn fault(context: *const Context, what: *const c_char, file: *const c_char, line: u32) {
    // SAFETY: the kernel passes its own context and two string literals.
    let (block, what, file) = unsafe { (block(context), CStr::from_ptr(what), CStr::from_ptr(file)) };
    let text = format!("{} at {}:{line}", what.to_string_lossy(), file.to_string_lossy());
    block.stop_at_fault(text);
}
