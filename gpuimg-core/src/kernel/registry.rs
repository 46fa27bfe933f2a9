//! A device's kernels in memory, and the search for those it does not have yet.

use std::any::Any;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};

use super::cache::DiskCache;
use super::seal::digest;
use super::{Bundle, Kernel, Source, Variant};
use crate::backend::{Backend, RawKernel};
use crate::{Error, Result};

/// Locked while its kernel is built, so that other threads wait for that one and no other.
type Slot = Arc<Mutex<Option<RawKernel>>>;

pub(crate) struct Registry {
    /// A `HashMap<V, Slot>` for each variant type `V`.
    families: RwLock<Vec<Box<dyn Any + Send + Sync>>>,
    bundles: RwLock<Vec<Bundle>>,
    disk: DiskCache,
    compiled: AtomicUsize,
    loading_time: Mutex<Duration>,
}

impl Registry {
    pub fn new(cache_dir: Option<&Path>) -> Self {
        Self {
            families: RwLock::default(),
            bundles: RwLock::default(),
            disk: DiskCache::new(cache_dir),
            compiled: AtomicUsize::new(0),
            loading_time: Mutex::default(),
        }
    }

    pub fn get<V: Variant>(&self, backend: &Arc<dyn Backend>, variant: &V) -> Result<Kernel> {
        let slot = self.slot(variant);
        let mut slot = slot.lock();
        let raw = match *slot {
            Some(raw) => raw,
            None => {
                let start = Instant::now();
                let raw = self.load(backend.as_ref(), &variant.source())?;
                *self.loading_time.lock() += start.elapsed();
                *slot.insert(raw)
            }
        };
        Ok(Kernel { backend: backend.clone(), raw })
    }

    pub fn add_bundle(&self, backend: &dyn Backend, bundle: Bundle) -> Result<()> {
        let Some(driver) = backend.cuda_major() else { return Ok(()) };
        let (built, _) = bundle.cuda_version();
        if built > driver {
            return Err(Error::Bundle(format!(
                "the bundle was built with CUDA {built}, and the driver supports CUDA {driver}: update the driver, or rebuild with NVRTC {driver}"
            )));
        }
        self.bundles.write().push(bundle);
        Ok(())
    }

    pub fn compiled(&self) -> usize {
        self.compiled.load(Ordering::Relaxed)
    }

    pub fn loading_time(&self) -> Duration {
        *self.loading_time.lock()
    }

    fn slot<V: Variant>(&self, variant: &V) -> Slot {
        let known = self
            .families
            .read()
            .iter()
            .find_map(|family| family.downcast_ref::<HashMap<V, Slot>>()?.get(variant).cloned());
        known.unwrap_or_else(|| {
            let mut families = self.families.write();
            if let Some(family) =
                families.iter_mut().find_map(|family| family.downcast_mut::<HashMap<V, Slot>>())
            {
                return family.entry(variant.clone()).or_default().clone();
            }
            let slot = Slot::default();
            families.push(Box::new(HashMap::from([(variant.clone(), slot.clone())])));
            slot
        })
    }

    fn load(&self, backend: &dyn Backend, source: &Source) -> Result<RawKernel> {
        source.check_names()?;
        let source_digest = source.digest();
        let bundles = self.bundles.read();
        let bundled = bundles
            .iter()
            .find_map(|bundle| bundle.find(&source_digest, backend.info().arch))
            .map(<[u8]>::to_vec);
        drop(bundles);
        let binary = bundled.map(Ok).unwrap_or_else(|| {
            let compiler = backend.compiler()?;
            self.disk.get_or_build(&digest([&source_digest[..], compiler.fingerprint().as_bytes()]), || {
                self.compiled.fetch_add(1, Ordering::Relaxed);
                compiler.compile(source)
            })
        })?;
        // SAFETY: the binary is fresh from this backend's compiler, or was and has a matching checksum.
        unsafe { backend.load(&binary, source.entry()) }
    }
}
