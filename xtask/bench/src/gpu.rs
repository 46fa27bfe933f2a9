//! The bare driver, for the figures that ours are compared with.

use std::ffi::{c_int, c_uint};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use cuda_sys::driver::{CUcontext, CUdevice, CUresult, Driver};
use gpuimg_core::{Device, Selector};

/// The primary context of an open device. It is retained until the process ends.
pub struct Gpu {
    pub driver: Driver,
    pub ordinal: c_int,
    device: CUdevice,
    context: CUcontext,
}

impl Gpu {
    /// `None` for the host device.
    pub fn of(device: &Device) -> Result<Option<Self>> {
        let Selector::Cuda(ordinal) = device.info().selector else { return Ok(None) };
        let (driver, ordinal) = (Driver::load()?, ordinal as c_int);
        let (mut device, mut context) = (0, null_mut());
        // SAFETY: opening the device started the driver, and each pointer is to a live local.
        unsafe {
            check(&driver, (driver.cuDeviceGet)(&mut device, ordinal))?;
            check(&driver, (driver.cuDevicePrimaryCtxRetain)(&mut context, device))?;
        }
        Ok(Some(Self { driver, ordinal, device, context }))
    }

    /// Runs `work` with the context current. It is not left so, because our own calls would then skip the
    /// switch that they pay for in a plain Rust program.
    pub fn in_context<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // SAFETY: the context is retained.
        self.check(unsafe { (self.driver.cuCtxPushCurrent)(self.context) })?;
        let (result, mut popped) = (work(), null_mut());
        // SAFETY: this balances the push, and the pointer is to a live local.
        let status = unsafe { (self.driver.cuCtxPopCurrent)(&mut popped) };
        result.and_then(|value| self.check(status).map(|()| value))
    }

    pub fn attribute(&self, attribute: c_uint) -> Result<c_int> {
        let mut value = 0;
        // SAFETY: the pointer is to a live integer.
        self.check(unsafe { (self.driver.cuDeviceGetAttribute)(&mut value, attribute, self.device) })?;
        Ok(value)
    }

    /// The newest major version of CUDA that the driver runs.
    pub fn cuda_major(&self) -> Result<u32> {
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        self.check(unsafe { (self.driver.cuDriverGetVersion)(&mut version) })?;
        Ok(version as u32 / 1000)
    }

    pub fn check(&self, status: CUresult) -> Result<()> {
        check(&self.driver, status)
    }
}

fn check(driver: &Driver, status: CUresult) -> Result<()> {
    ensure!(status == CUresult::SUCCESS, "{}", driver.describe(status));
    Ok(())
}
