//! A GPU's primary context, and the one way into the driver from it.

use std::ptr::null_mut;

use cuda_sys::driver::{CUcontext, CUdevice, CUresult, Driver};

use super::discovery::check;
use crate::Result;
use crate::backend::Health;

/// A retained primary context: the one that runtime-API code uses too.
pub(super) struct Context {
    driver: &'static Driver,
    device: CUdevice,
    pub raw: CUcontext,
    pub health: Health,
}

// SAFETY: a CUDA context may be current on any number of threads at once.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn retain(driver: &'static Driver, device: CUdevice) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the pointer is to a live handle.
        check(driver, "cuDevicePrimaryCtxRetain", unsafe {
            (driver.cuDevicePrimaryCtxRetain)(&mut raw, device)
        })?;
        Ok(Self { driver, device, raw, health: Health::default() })
    }

    /// Makes one driver call with this context current, and leaves the caller's context as it was.
    pub fn enter(&self, call: impl FnOnce(&Driver) -> CUresult) -> CUresult {
        let mut current = null_mut();
        // SAFETY: the context is retained, each pointer is to a live handle, and a pop follows the push.
        unsafe {
            if (self.driver.cuCtxGetCurrent)(&mut current) == CUresult::SUCCESS && current == self.raw {
                return call(self.driver);
            }
            let pushed = (self.driver.cuCtxPushCurrent)(self.raw);
            if pushed != CUresult::SUCCESS {
                return pushed;
            }
            let status = call(self.driver);
            let _ = (self.driver.cuCtxPopCurrent)(&mut current);
            status
        }
    }

    /// Makes a call that must succeed.
    pub fn call(&self, name: &'static str, call: impl FnOnce(&Driver) -> CUresult) -> Result<()> {
        self.call_unless(name, CUresult::SUCCESS, call).map(drop)
    }

    /// Makes a call that succeeds (`true`) or returns `tolerated` (`false`).
    pub fn call_unless(
        &self,
        name: &'static str,
        tolerated: CUresult,
        call: impl FnOnce(&Driver) -> CUresult,
    ) -> Result<bool> {
        self.health.check()?;
        match self.enter(call) {
            CUresult::SUCCESS => Ok(true),
            status if status == tolerated => Ok(false),
            status if status.is_fatal() => Err(self.health.poison(self.driver.describe(status))),
            status => check(self.driver, name, status).map(|()| true),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this balances the retain.
        let _ = unsafe { (self.driver.cuDevicePrimaryCtxRelease)(self.device) };
    }
}
