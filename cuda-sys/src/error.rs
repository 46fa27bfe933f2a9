//! Why a library could not be loaded.

use std::path::{Path, PathBuf};

use crate::library::OLDEST_MAJOR;

/// Why a library could not be loaded. Each message names the library and the cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// No usable copy of the library is installed.
    #[error("{library} was not found. Searched: {}. To fix this, {cure}", .searched.join("; "))]
    NotFound {
        /// What was looked for.
        library: String,
        /// Each place searched, and each copy that was passed over with the reason.
        searched: Vec<String>,
        /// How to install it.
        cure: String,
    },

    /// The file exists, but the system loader rejects it.
    #[error("{} cannot be loaded ({reason}). To fix this, name an intact library built for this machine", .path.display())]
    Unloadable {
        /// The file.
        path: PathBuf,
        /// What the loader said.
        reason: String,
    },

    /// The library lacks a function, so it is too old or is some other library.
    #[error(
        "{library} has no function {symbol}. To fix this, install the one from CUDA {OLDEST_MAJOR}.0 or later"
    )]
    MissingSymbol {
        /// The library, and its file where that is known.
        library: String,
        /// The exported name that is missing.
        symbol: &'static str,
    },

    /// The copy that the user chose is from a newer CUDA than the caller, usually the driver, allows.
    #[error(
        "{} is from CUDA {major}, which is too new: the limit here is CUDA {max_major}. To fix this, {cure}",
        .path.display()
    )]
    TooNew {
        /// The file.
        path: PathBuf,
        /// Its major version.
        major: u32,
        /// The newest major version allowed.
        max_major: u32,
        /// How to get one that fits.
        cure: String,
    },

    /// A library, or the driver that limits the choice of one, predates CUDA 12.
    #[error(
        "{library} is from CUDA {major}, which is too old. To fix this, install the one from CUDA {OLDEST_MAJOR}.0 or later"
    )]
    TooOld {
        /// The library.
        library: String,
        /// Its major version.
        major: u32,
    },
}

impl LoadError {
    /// Adds the file to a missing symbol's error, since a lookup closure does not know it.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::MissingSymbol { library, symbol } => {
                Self::MissingSymbol { library: format!("{library} ({})", path.display()), symbol }
            }
            other => other,
        }
    }
}
