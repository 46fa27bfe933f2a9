//! A global allocator that counts for each thread, so that other tests do not disturb a measurement.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use anyhow::Result;

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub allocations: usize,
    /// Allocated less freed.
    pub net_bytes: isize,
}

const UNUSED: Usage = Usage { allocations: 0, net_bytes: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(UNUSED) };
}

/// What `work` does to the heap from this thread.
pub fn measure(work: impl FnOnce() -> Result<()>) -> Result<Usage> {
    USAGE.set(UNUSED);
    work().map(|()| USAGE.get())
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(allocations: usize, bytes: isize) {
    let usage = USAGE.get();
    USAGE.set(Usage { allocations: usage.allocations + allocations, net_bytes: usage.net_bytes + bytes });
}

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}
