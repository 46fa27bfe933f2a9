//! Allocations, and the record of queued work that makes them safe to share and to drop.

mod ledger;
mod pool;
mod retired;
mod span;

use std::sync::Arc;

use parking_lot::Mutex;

pub(crate) use self::ledger::Ledger;
use self::pool::Block;
pub(crate) use self::pool::{IN_FLIGHT_BYTES, Pool};
pub(crate) use self::retired::{Owner, Retired};
pub(crate) use self::span::Span;
use crate::backend::Space;
use crate::stream::Timeline;
use crate::{Device, Result};

/// One allocation. Only the last handle to a device waits when it drops: a ledger goes wherever its memory does.
pub(crate) struct Memory {
    pub device: Device,
    pub space: Space,
    pub address: u64,
    pub ledger: Mutex<Ledger>,
    origin: Origin,
}

enum Origin {
    Pool {
        bytes: usize,
    },
    Foreign(Option<Owner>),
    /// A graph's block, whose own ledger is the one that counts.
    Lent {
        _block: Arc<Memory>,
    },
}

impl Memory {
    /// Unwritten memory from the pool, chosen to suit its first user: a stream, or the host.
    pub fn allocate(
        device: &Device,
        space: Space,
        bytes: usize,
        user: Option<&Arc<Timeline>>,
    ) -> Result<Self> {
        let Block { address, bytes, ledger } =
            device.pool(space).take(bytes, user, || device.retired().release_all())?;
        Ok(Self {
            device: device.clone(),
            space,
            address,
            ledger: Mutex::new(ledger),
            origin: Origin::Pool { bytes },
        })
    }

    /// The same memory as `block`, for a recording stream alone.
    pub fn lent(block: &Arc<Self>) -> Self {
        let Self { ref device, space, address, .. } = **block;
        let origin = Origin::Lent { _block: block.clone() };
        Self { device: device.clone(), space, address, ledger: Mutex::default(), origin }
    }

    pub fn is_lent(&self) -> bool {
        matches!(self.origin, Origin::Lent { .. })
    }

    pub fn foreign(device: &Device, address: u64, owner: Owner) -> Self {
        let origin = Origin::Foreign(Some(owner));
        Self { device: device.clone(), space: Space::Device, address, ledger: Mutex::default(), origin }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let ledger = std::mem::take(self.ledger.get_mut());
        match &mut self.origin {
            &mut Origin::Pool { bytes } => {
                self.device.pool(self.space).give_back(Block { address: self.address, bytes, ledger })
            }
            Origin::Lent { .. } => {}
            Origin::Foreign(owner) => {
                if let Some(owner) = owner.take() {
                    self.device.retired().release(ledger, owner);
                }
            }
        }
    }
}
