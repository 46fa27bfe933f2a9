//! Allocations, and the record of queued work that makes them safe to share and to drop.

mod checked;
mod ledger;
mod pool;
mod retired;
mod span;

use std::sync::Arc;

use parking_lot::Mutex;

pub(crate) use self::checked::Checked;
pub(crate) use self::ledger::Ledger;
use self::pool::Block;
pub(crate) use self::pool::{IN_FLIGHT_BYTES, Pool};
pub(crate) use self::retired::{Owner, Retired};
pub(crate) use self::span::Span;
use crate::backend::Space;
use crate::stream::Timeline;
use crate::{Device, Error, Result};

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
    /// Foreign memory whose user orders all work on it, so that its ledger stays empty.
    Borrowed,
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

    pub fn has_ledger(&self) -> bool {
        !matches!(self.origin, Origin::Borrowed)
    }

    /// `bytes` at an address from the user, which is checked. With no `owner`, it is only borrowed.
    pub fn from_raw(
        device: &Device,
        address: u64,
        bytes: usize,
        alignment: usize,
        owner: Option<Owner>,
    ) -> Result<Self> {
        let last = address.checked_add(bytes as u64).map(|end| end - 1);
        let Some(last) = last.filter(|_| address != 0 && address.is_multiple_of(alignment as u64)) else {
            return Err(Error::Invalid(format!(
                "{address:#x} cannot be the address of these values: give a non-null device pointer aligned to {alignment} bytes"
            )));
        };
        if owner.is_some() || !device.checked().holds(address, last) {
            let end = device.backend().check_foreign_address(address)?;
            if end <= last {
                device.backend().check_foreign_address(last)?;
            }
            device.checked().add(address..end.max(last + 1));
        }
        let origin = owner.map_or(Origin::Borrowed, |owner| Origin::Foreign(Some(owner)));
        Ok(Self { device: device.clone(), space: Space::Device, address, ledger: Mutex::default(), origin })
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
            Origin::Lent { .. } | Origin::Borrowed => {}
            Origin::Foreign(owner) => {
                if let Some(owner) = owner.take() {
                    self.device.retired().release(ledger, owner);
                }
            }
        }
    }
}
