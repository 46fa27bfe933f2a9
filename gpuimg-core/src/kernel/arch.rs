//! GPU architectures.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A compute capability, such as `sm_90`. Tuning is a pure function of this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch(u32);

impl Arch {
    /// Turing, the oldest that gpuimg supports.
    pub const OLDEST: Self = Self(75);
    /// Hopper, whose kernels the host device runs unless told otherwise.
    pub const HOPPER: Self = Self(90);
    /// One of each family: between them, their kernels run on every supported desktop and server GPU.
    pub const FAMILIES: [Self; 5] = [Self(75), Self(80), Self(90), Self(100), Self(120)];

    /// The architecture numbered `major * 10 + minor`.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// `major * 10 + minor`.
    pub const fn number(self) -> u32 {
        self.0
    }

    /// The shared memory that a block may use on every GPU of this family, in bytes.
    pub const fn shared_memory(self) -> usize {
        1024 * match self.0 / 10 {
            ..=7 => 64,
            9 | 10 => 227,
            _ => 99,
        }
    }

    /// How far ahead of its loads a kernel prefetches: well inside the family's smallest L2 cache.
    pub(crate) const fn lookahead_bytes(self) -> usize {
        if self.0 >= Self::HOPPER.0 { 3 << 20 } else { 256 << 10 }
    }

    /// Whether this GPU runs machine code built for `built`.
    pub(crate) fn runs(self, built: Self) -> bool {
        // Orin and Thor are Tegra chips, which share machine code with no others.
        let is_tegra = |arch: Self| matches!(arch.0, 87 | 101 | 110);
        built == self || (self.0 / 10 == built.0 / 10 && built < self && !is_tegra(self) && !is_tegra(built))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("sm_{}", self.0))
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let arch = text.to_ascii_lowercase().trim_start_matches("sm_").parse().ok().map(Self);
        arch.filter(|arch| (Self::OLDEST.0..1000).contains(&arch.0)).ok_or_else(|| {
            Error::Invalid(format!(
                "{text:?} is not a supported architecture: write {} or later, as in sm_90",
                Self::OLDEST
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Arch;

    #[test]
    fn machine_code_serves_later_gpus_of_its_family_but_no_tegra() {
        let runs = |(gpu, built)| Arch(gpu).runs(Arch(built));
        assert_eq!([(89, 80), (87, 87), (121, 120)].map(runs), [true; 3]);
        assert_eq!([(80, 86), (90, 80), (87, 80), (89, 87), (101, 100)].map(runs), [false; 5]);
    }
}
