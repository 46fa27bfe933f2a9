//! Foreign allocations that were lately found to be the device's, so that a call for each frame need not ask again.

use std::collections::VecDeque;
use std::ops::Range;

use parking_lot::Mutex;

/// Enough for the buffers of one frame's loop.
const MOST_RANGES: usize = 64;

/// The latest first. One that has been freed since only weakens a check of what the caller vouches for anyway.
#[derive(Default)]
pub(crate) struct Checked(Mutex<VecDeque<Range<u64>>>);

impl Checked {
    pub(super) fn holds(&self, first: u64, last: u64) -> bool {
        self.0.lock().iter().any(|range| range.start <= first && last < range.end)
    }

    pub(super) fn add(&self, range: Range<u64>) {
        let mut ranges = self.0.lock();
        ranges.truncate(MOST_RANGES - 1);
        ranges.push_front(range);
    }
}
