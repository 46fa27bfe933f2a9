//! The devices that tests run on.

use std::sync::OnceLock;

use anyhow::Result;
use gpuimg_core::kernel::Arch;
use gpuimg_core::{Device, DeviceOptions, Selector, Stream};

use super::needs::Need;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The device that `GPUIMG_DEVICE` names.
    Named,
    /// The named device, running the kernels of the oldest supported GPU.
    Oldest,
    Host,
    /// The host in checking mode.
    Checking,
}

impl Target {
    /// For tests of ordering: a missing wait shows on a GPU sometimes, and in checking mode always.
    pub const NAMED_AND_CHECKING: [Self; 2] = [Self::Named, Self::Checking];

    /// What ends the name of a trial on this target.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Named => "",
            Self::Oldest => "::sm_75",
            Self::Host => "::host",
            Self::Checking => "::host_check",
        }
    }

    /// The device's name, with `auto` resolved.
    pub fn selector(self) -> Result<Selector> {
        Ok(self.shared()?.info().selector)
    }

    /// The device that all tests on this target share.
    pub fn device(self) -> Result<Device> {
        with_compiler(self.shared()?)
    }

    pub fn stream(self) -> Result<Stream> {
        Ok(self.device()?.stream()?)
    }

    /// A device for one test, whose pool, statistics and health no other test touches.
    pub fn own_device(self, configure: impl FnOnce(&mut DeviceOptions)) -> Result<Device> {
        with_compiler(self.open(configure)?)
    }

    /// A stream of an [`own_device`](Self::own_device) with the usual options.
    pub fn own_stream(self) -> Result<Stream> {
        Ok(self.own_device(|_| {})?.stream()?)
    }

    fn shared(self) -> gpuimg_core::Result<Device> {
        static DEVICES: [OnceLock<gpuimg_core::Result<Device>>; 4] = [const { OnceLock::new() }; 4];
        DEVICES[self as usize].get_or_init(|| self.open(|_| {})).clone()
    }

    fn open(self, configure: impl FnOnce(&mut DeviceOptions)) -> gpuimg_core::Result<Device> {
        let mut options = DeviceOptions::from_env()?;
        if self == Self::Oldest {
            options.arch = Some(Arch::OLDEST);
        }
        configure(&mut options);
        let selector = match self {
            Self::Named | Self::Oldest => Selector::from_env()?,
            Self::Host => Selector::Host,
            Self::Checking => Selector::HostChecking,
        };
        Device::open_with(selector, &options)
    }
}

fn with_compiler(device: Device) -> Result<Device> {
    let is_gpu = matches!(device.info().selector, Selector::Cuda(_));
    let need = if is_gpu { Need::Nvrtc } else { Need::CppCompiler };
    device.compiler().map_err(|error| need.missing(error))?;
    Ok(device)
}
