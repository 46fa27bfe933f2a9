//! Loading the driver, and asking it which GPUs there are.

use std::ffi::{CStr, c_int, c_uint};
use std::sync::OnceLock;

use cuda_sys::LoadError;
use cuda_sys::driver::*;
use cuda_sys::library::OLDEST_MAJOR;

use crate::kernel::Arch;
use crate::{DeviceInfo, Error, Result, Selector};

/// The initialised driver.
pub(super) struct System {
    pub driver: Driver,
    pub cuda_major: u32,
}

impl System {
    pub fn get() -> Result<&'static Self> {
        static SYSTEM: OnceLock<Result<System>> = OnceLock::new();
        SYSTEM.get_or_init(Self::load).as_ref().map_err(Error::clone)
    }

    fn load() -> Result<Self> {
        let driver = Driver::load().map_err(|error| match error {
            LoadError::NotFound { .. } => Error::NoGpu(error.to_string()),
            _ => Error::Unsupported(error.to_string()),
        })?;
        Self::start(driver)
    }

    pub fn start(driver: Driver) -> Result<Self> {
        // SAFETY: the flags must be 0.
        match unsafe { (driver.cuInit)(0) } {
            CUresult::SUCCESS => {}
            status @ (CUresult::NO_DEVICE | CUresult::STUB_LIBRARY) => {
                return Err(Error::NoGpu(driver.describe(status)));
            }
            status => {
                let cause = driver.describe(status);
                return Err(Error::Unsupported(format!(
                    "the CUDA driver did not start ({cause}): check it with nvidia-smi"
                )));
            }
        }
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        check(&driver, "cuDriverGetVersion", unsafe { (driver.cuDriverGetVersion)(&mut version) })?;
        let cuda_major = version as u32 / 1000;
        if cuda_major < OLDEST_MAJOR {
            return Err(Error::Unsupported(format!(
                "the driver supports CUDA {cuda_major}, and gpuimg needs {OLDEST_MAJOR} or later: update the NVIDIA driver"
            )));
        }
        Ok(Self { driver, cuda_major })
    }

    /// Every GPU, in ordinal order; at least one.
    pub fn gpus(&self) -> Result<Vec<(CUdevice, DeviceInfo)>> {
        let mut count = 0;
        // SAFETY: the pointer is to a live integer.
        check(&self.driver, "cuDeviceGetCount", unsafe { (self.driver.cuDeviceGetCount)(&mut count) })?;
        if count == 0 {
            return Err(Error::NoGpu("the driver lists none".into()));
        }
        (0..count).map(|ordinal| self.gpu(ordinal)).collect()
    }

    fn gpu(&self, ordinal: c_int) -> Result<(CUdevice, DeviceInfo)> {
        let driver = &self.driver;
        let (mut device, mut memory, mut name) = (0, 0, [0u8; 256]);
        // SAFETY: each pointer is to a live local, and the name's last byte is left as its terminator.
        unsafe {
            check(driver, "cuDeviceGet", (driver.cuDeviceGet)(&mut device, ordinal))?;
            check(driver, "cuDeviceTotalMem", (driver.cuDeviceTotalMem)(&mut memory, device))?;
            check(
                driver,
                "cuDeviceGetName",
                (driver.cuDeviceGetName)(name.as_mut_ptr().cast(), 255, device),
            )?;
        }
        let major = self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let info = DeviceInfo {
            selector: Selector::Cuda(ordinal as usize),
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
            arch: Arch::new(major as u32 * 10 + minor as u32),
            memory: Some(memory),
        };
        Ok((device, info))
    }

    pub fn attribute(&self, device: CUdevice, attribute: c_uint) -> Result<c_int> {
        let mut value = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { (self.driver.cuDeviceGetAttribute)(&mut value, attribute, device) };
        check(&self.driver, "cuDeviceGetAttribute", status).map(|()| value)
    }
}

pub(super) fn check(driver: &Driver, call: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::SUCCESS {
        Ok(())
    } else {
        Err(Error::System { call, cause: driver.describe(status) })
    }
}
