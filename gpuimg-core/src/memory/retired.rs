//! Owners of foreign memory whose images were dropped while work on them was queued.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::Ledger;
use crate::surface::SurfaceObject;

/// Whatever keeps foreign memory alive.
#[expect(dead_code, reason = "owners are only dropped")]
pub(crate) enum Owner {
    Boxed(Box<dyn Send + Sync>),
    /// Not boxed, since one is made for each frame.
    Surface(SurfaceObject),
}

/// Owners are always dropped outside the lock, since their destructors may call back into the device.
#[derive(Default)]
pub(crate) struct Retired(Mutex<VecDeque<(Ledger, Owner)>>);

impl Retired {
    /// Drops `owner` now or, if its memory is in use, at a later call.
    pub(super) fn release(&self, mut ledger: Ledger, owner: Owner) {
        if !ledger.is_idle() {
            self.0.lock().push_back((ledger, owner));
        }
        // Only from the front, so that a long queue of work does not make each drop slow.
        let oldest_if_idle = || {
            let mut waiting = self.0.lock();
            waiting.front_mut()?.0.is_idle().then(|| waiting.pop_front())?
        };
        std::iter::from_fn(oldest_if_idle).for_each(drop);
    }

    /// Drops every owner whose memory is no longer in use.
    pub fn release_idle(&self) {
        let mut idle = Vec::new();
        let mut waiting = self.0.lock();
        for _ in 0..waiting.len() {
            let Some((mut ledger, owner)) = waiting.pop_front() else { break };
            if ledger.is_idle() { idle.push(owner) } else { waiting.push_back((ledger, owner)) }
        }
        drop(waiting);
    }

    /// Drops every owner, waiting for the work that uses its memory.
    pub fn release_all(&self) {
        let waiting = std::mem::take(&mut *self.0.lock());
        for (mut ledger, owner) in waiting {
            if !ledger.drain() {
                std::mem::forget(owner);
            }
        }
    }
}

impl Drop for Retired {
    fn drop(&mut self) {
        self.release_all();
    }
}
