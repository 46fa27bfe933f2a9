//! The memory for pixels: no abort where it runs out, and a bound on the files of a folder that are open at once.

use std::cell::RefCell;

use anyhow::{Context, Result};

use crate::budget::{Budget, Share};

/// For each file's largest buffer. A file has up to a few of that size.
static FILES: Budget = Budget::new(2 << 30);

thread_local! {
    static SHARE: RefCell<Option<Share<'static>>> = const { RefCell::new(None) };
}

/// Runs one file's work, whose allocations then wait while other threads' files hold too much.
pub fn within_budget<T>(work: impl FnOnce() -> T) -> T {
    SHARE.set(Some(FILES.join()));
    let result = work();
    SHARE.set(None);
    result
}

pub(super) fn wait_for_room(bytes: usize) {
    SHARE.with_borrow(|share| share.iter().for_each(|share| share.grow_to(bytes)));
}

/// An error where `vec!` would abort. The pages are not touched, so this is quick at any size.
pub(super) fn zeroed_bytes(count: usize) -> Result<Vec<u8>> {
    wait_for_room(count);
    bytemuck::allocation::try_zeroed_vec(count).ok().with_context(|| {
        format!("{count} bytes do not fit in memory: the file is damaged, or the image must be smaller")
    })
}

/// For before a codec crate allocates that much, since it would abort, and before work whose result needs that much.
pub fn ensure_memory(bytes: usize) -> Result<()> {
    zeroed_bytes(bytes).map(|room| drop(std::hint::black_box(room)))
}
