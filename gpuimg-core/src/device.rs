//! A device: one backend with its memory pools and its kernels.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use cuda_sys::driver::CUresult;
use parking_lot::Mutex;

use crate::backend::{Backend, Cuda, Host, Space};
use crate::kernel::{Arch, Bundle, Kernel, Registry, Variant};
use crate::memory::{Checked, Pool, Retired};
use crate::{DeviceOptions, Error, Result, Selector, Stream};

/// What a device is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The selector that opens it; never [`Selector::Auto`].
    pub selector: Selector,
    /// The product name.
    pub name: String,
    /// The architecture that its kernels are tuned for.
    pub arch: Arch,
    /// A GPU's memory, in bytes.
    pub memory: Option<usize>,
}

/// What a device holds and has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceStats {
    /// Device memory in live images, in bytes.
    pub live_bytes: usize,
    /// Device memory that the pool keeps for reuse, in bytes.
    pub pooled_bytes: usize,
    /// The bytes of all the device memory that was ever asked for, scratch included.
    pub requested_bytes: u64,
    /// Kernels that no cache or bundle had.
    pub kernels_compiled: usize,
    /// Spent on finding, compiling and loading kernels for their first use, by all threads together.
    pub kernel_loading_time: std::time::Duration,
    /// The bytes of all the uploads and downloads that were queued.
    pub transferred_bytes: u64,
}

/// A CUDA GPU, or the host standing in for one. Clones are the same device.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    retired: Retired,
    checked: Checked,
    device_pool: Pool,
    pinned_pool: Pool,
    kernels: Registry,
    transferred_bytes: AtomicU64,
    backend: Arc<dyn Backend>,
}

impl Device {
    /// The device that `GPUIMG_DEVICE` names; else the first CUDA GPU, or the host where there is none.
    ///
    /// # Errors
    /// As [`Device::open`].
    pub fn best() -> Result<Self> {
        Self::open(Selector::from_env()?)
    }

    /// Opens a device with [`DeviceOptions::from_env`]. Opening it again gives the same device.
    ///
    /// # Errors
    /// [`Error::NoGpu`] if a CUDA GPU is named and there is none; [`Error::Unsupported`] if it or its
    /// driver is too old.
    pub fn open(selector: Selector) -> Result<Self> {
        static OPEN: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());
        let selector = resolve(selector)?;
        let mut open = OPEN.lock();
        open.retain(|device| device.strong_count() > 0);
        let known =
            open.iter().filter_map(Weak::upgrade).map(Self).find(|device| device.info().selector == selector);
        known.map(Ok).unwrap_or_else(|| {
            let device = Self::open_with(selector, &DeviceOptions::from_env()?)?;
            open.push(Arc::downgrade(&device.0));
            Ok(device)
        })
    }

    /// Opens a separate device with its own pool and kernels. Its images work only with its own streams.
    ///
    /// # Errors
    /// As [`Device::open`], and [`Error::Bundle`] if the options name a bundle that does not load.
    pub fn open_with(selector: Selector, options: &DeviceOptions) -> Result<Self> {
        let backend: Arc<dyn Backend> = match resolve(selector)? {
            Selector::Cuda(ordinal) => Arc::new(Cuda::open(ordinal, options.arch)?),
            host => Arc::new(Host::open(host, options.arch)),
        };
        Self::over(backend, options)
    }

    pub(crate) fn over(backend: Arc<dyn Backend>, options: &DeviceOptions) -> Result<Self> {
        let device = Self(Arc::new(Shared {
            retired: Retired::default(),
            checked: Checked::default(),
            device_pool: Pool::new(backend.clone(), Space::Device, options.memory_limit),
            pinned_pool: Pool::new(backend.clone(), Space::Pinned, None),
            kernels: Registry::new(options.cache_dir.as_deref()),
            transferred_bytes: AtomicU64::new(0),
            backend,
        }));
        if let Some(path) = &options.bundle {
            device.add_bundle(Bundle::read(path)?)?;
        }
        Ok(device)
    }

    /// The CUDA GPUs of this machine, without opening them.
    ///
    /// # Errors
    /// [`Error::NoGpu`], with the reason, if there is none.
    pub fn gpus() -> Result<Vec<DeviceInfo>> {
        Cuda::list()
    }

    /// What this device is.
    pub fn info(&self) -> &DeviceInfo {
        self.0.backend.info()
    }

    /// A new stream. It does not synchronise with CUDA's default stream.
    ///
    /// # Errors
    /// [`Error::Poisoned`] after a fault, as every call that reaches the device.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self)
    }

    /// The compiled kernel for `variant`: from memory, a bundle, the disk cache or the compiler, in that order.
    ///
    /// Source is trusted as the program's own is: the host device loads it into this process.
    ///
    /// # Errors
    /// [`Error::NoCompiler`] or [`Error::Compile`].
    pub fn kernel<V: Variant>(&self, variant: &V) -> Result<Kernel> {
        self.0.kernels.get(&self.0.backend, variant)
    }

    /// Makes the bundle's kernels available without a compiler. The host device has no use for them.
    ///
    /// # Errors
    /// [`Error::Bundle`] if it was built by a newer CUDA major version than the driver's.
    pub fn add_bundle(&self, bundle: Bundle) -> Result<()> {
        self.0.kernels.add_bundle(self.backend().as_ref(), bundle)
    }

    /// Names the compiler that builds this device's kernels.
    ///
    /// # Errors
    /// [`Error::NoCompiler`], with the places searched and the cure.
    pub fn compiler(&self) -> Result<String> {
        Ok(self.0.backend.compiler()?.description())
    }

    /// Releases the memory that the pools keep and the owners of dropped foreign images, waiting for
    /// work that still uses them.
    pub fn trim(&self) {
        self.0.retired.release_all();
        self.0.device_pool.trim();
        self.0.pinned_pool.trim();
    }

    /// Blocks until the work of every stream is complete, other libraries' too.
    ///
    /// # Errors
    /// [`Error::Poisoned`] if a kernel has faulted.
    pub fn synchronize(&self) -> Result<()> {
        self.backend().synchronize()
    }

    /// What the device holds and has done.
    pub fn stats(&self) -> DeviceStats {
        let (live_bytes, pooled_bytes) = self.0.device_pool.usage();
        DeviceStats {
            live_bytes,
            pooled_bytes,
            requested_bytes: self.0.device_pool.requested_bytes(),
            kernels_compiled: self.0.kernels.compiled(),
            kernel_loading_time: self.0.kernels.loading_time(),
            transferred_bytes: self.0.transferred_bytes.load(Relaxed),
        }
    }

    /// Makes one call of the CUDA driver, named `name`, with this device's context current. The caller's
    /// context is left as it was.
    ///
    /// # Errors
    /// [`Error::System`] or [`Error::Poisoned`] if it fails; [`Error::Unsupported`] on the host device.
    pub fn call_driver(&self, name: &'static str, call: impl FnOnce() -> CUresult) -> Result<()> {
        self.backend().cuda()?.call(name, call)
    }

    pub(crate) fn backend(&self) -> &Arc<dyn Backend> {
        &self.0.backend
    }

    pub(crate) fn pool(&self, space: Space) -> &Pool {
        match space {
            Space::Device => &self.0.device_pool,
            Space::Pinned => &self.0.pinned_pool,
        }
    }

    pub(crate) fn count_transfer(&self, bytes: usize) {
        self.0.transferred_bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn checked(&self) -> &Checked {
        &self.0.checked
    }

    pub(crate) fn retired(&self) -> &Retired {
        &self.0.retired
    }

    /// Checks that `what`, made by `owner`, is this device's.
    pub(crate) fn check_owns(&self, what: &'static str, owner: &Arc<dyn Backend>) -> Result<()> {
        if Arc::ptr_eq(self.backend(), owner) {
            return Ok(());
        }
        Err(Error::DeviceMismatch { what, owner: owner.info().to_string(), user: self.to_string() })
    }
}

fn resolve(selector: Selector) -> Result<Selector> {
    if selector != Selector::Auto {
        return Ok(selector);
    }
    match Cuda::list() {
        Ok(_) => Ok(Selector::Cuda(0)),
        Err(Error::NoGpu(_)) => Ok(Selector::Host),
        Err(error) => Err(error),
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.selector, self.name)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info().fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).finish()
    }
}
