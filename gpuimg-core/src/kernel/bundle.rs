//! Kernels compiled ahead of time, for machines that have only the driver.

use std::collections::BTreeMap;
use std::path::Path;

use super::seal::{Digest, seal, unseal};
use super::{Arch, Nvrtc, Source};
use crate::{Error, Result};

/// Sealed in, so that a bundle of another layout fails its checksum.
const LABEL: &[u8] = b"gpuimg bundle 2";

/// Machine code for chosen sources and architectures. It serves only the exact sources that it was built
/// from, so rebuild it with each version of gpuimg. It is executable code: load only bundles you trust.
#[derive(Clone)]
pub struct Bundle {
    cuda_version: (u32, u32),
    /// By source digest and architecture number.
    cubins: BTreeMap<(Digest, u32), Vec<u8>>,
}

/// What a compiled kernel takes from each thread, as the assembler reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Registers.
    pub registers: u32,
    /// Bytes stored to local memory for want of registers.
    pub spill_bytes: u32,
    /// Bytes of local memory, spills included.
    pub stack_bytes: u32,
}

impl Bundle {
    /// Compiles each source for its architecture, in parallel. Also gives their resources, in order.
    ///
    /// # Errors
    /// [`Error::Compile`], or [`Error::Unsupported`] if this NVRTC lacks an architecture.
    pub fn build(nvrtc: &Nvrtc, kernels: &[(Arch, Source)]) -> Result<(Self, Vec<Resources>)> {
        use rayon::prelude::*;
        let compiled: Vec<_> =
            kernels.par_iter().map(|(arch, source)| nvrtc.cubin(*arch, source)).collect::<Result<_>>()?;
        let (cubins, resources): (Vec<_>, _) = compiled.into_iter().unzip();
        let keys = kernels.iter().map(|(arch, source)| (source.digest(), arch.number()));
        Ok((Self { cuda_version: nvrtc.version(), cubins: keys.zip(cubins).collect() }, resources))
    }

    /// The major and minor version of the NVRTC that built it.
    pub fn cuda_version(&self) -> (u32, u32) {
        self.cuda_version
    }

    /// The bundle as a file's contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        let payload = postcard::to_stdvec(&(self.cuda_version, &self.cubins));
        seal(LABEL, &payload.expect("maps and vectors have known lengths"))
    }

    /// Reads what [`Bundle::to_bytes`] wrote, from `include_bytes!` for example.
    ///
    /// # Errors
    /// [`Error::Bundle`] if it is damaged or something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (cuda_version, cubins) =
            unseal(LABEL, bytes).and_then(|payload| postcard::from_bytes(payload).ok()).ok_or_else(|| {
                Error::Bundle(
                    "not an intact kernel bundle of this version: rebuild it with `cargo xtask kernels`"
                        .into(),
                )
            })?;
        Ok(Self { cuda_version, cubins })
    }

    /// Reads a bundle file.
    ///
    /// # Errors
    /// [`Error::Bundle`] if it cannot be read, or as [`Bundle::from_bytes`].
    pub fn read(path: &Path) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::Bundle(format!("cannot load the bundle {}: {cause}", path.display()))
        };
        Self::from_bytes(&std::fs::read(path).map_err(|error| failed(&error))?)
            .map_err(|error| failed(&error))
    }

    /// The machine code of a source that runs best on `gpu`.
    pub(super) fn find(&self, source: &Digest, gpu: Arch) -> Option<&[u8]> {
        let mut older = self.cubins.range((*source, 0)..=(*source, gpu.number()));
        older.rfind(|((_, built), _)| gpu.runs(Arch::new(*built))).map(|(_, cubin)| &cubin[..])
    }
}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Bundle of {} kernels from CUDA {}.{}",
            self.cubins.len(),
            self.cuda_version.0,
            self.cuda_version.1
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::NvrtcTarget;

    const ROUNDS: usize = 20_000;

    impl Bundle {
        /// For a fake driver: each kernel's code is only its name.
        pub(crate) fn of_names(arch: Arch, sources: &[Source]) -> Self {
            let entry = |source: &Source| {
                ((source.digest(), arch.number()), format!("{0}\0{0}\0", source.entry()).into_bytes())
            };
            Self { cuda_version: (12, 0), cubins: sources.iter().map(entry).collect() }
        }
    }

    /// Damage is also sealed in afresh, since the checksum would keep all of it from the decoder.
    #[test]
    fn damaged_bundles_are_refused_or_usable() {
        let sources = ["a", "b", "c"].map(|name| Source::new(name, "", name));
        let intact = Bundle::of_names(Arch::HOPPER, &sources).to_bytes();
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..ROUNDS {
            let mut bytes = intact.clone();
            for _ in 0..rng.usize(1..4) {
                let start = rng.usize(..=bytes.len());
                let end = bytes.len().min(start + rng.usize(..3));
                // A run of 0xFF is a huge length.
                let byte = [0, 0xFF, rng.u8(..)][rng.usize(..3)];
                bytes.splice(start..end, vec![byte; [0, 1, 1, 9][rng.usize(..4)]]);
            }
            if rng.usize(..8) == 0 {
                bytes.truncate(rng.usize(..=bytes.len()));
            }
            assert_eq!(Bundle::from_bytes(&bytes).is_ok(), bytes == intact);

            let Ok(bundle) = Bundle::from_bytes(&seal(LABEL, &bytes)) else { continue };
            accepted += 1;
            assert_eq!(Bundle::from_bytes(&bundle.to_bytes()).unwrap().cubins, bundle.cubins);
            for (digest, _) in bundle.cubins.keys() {
                let Some(cubin) = bundle.find(digest, Arch::HOPPER) else { continue };
                let symbol = NvrtcTarget::symbol(cubin);
                assert!(symbol.ok().is_none_or(|symbol| cubin.ends_with(symbol.to_bytes_with_nul())));
            }
        }
        assert!((ROUNDS / 20..ROUNDS).contains(&accepted), "{accepted} were accepted");
    }
}
