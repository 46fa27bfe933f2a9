//! Finds and opens CUDA's shared libraries.
//!
//! A toolkit library is looked for in these places. The newest allowed major version wins, and among
//! equals the earliest place.
//!
//! 1. `GPUIMG_NVRTC`: NVRTC's file, or a folder that holds it, a toolkit or a pip tree. When it is set, NVRTC
//!    is looked for nowhere else.
//! 2. Toolkits: `CUDA_HOME`, `CUDA_PATH`, `/usr/local/cuda*` and `/opt/cuda`.
//! 3. `CONDA_PREFIX`, with its pip packages, and the pip packages of `VIRTUAL_ENV` and `PYTHONPATH`.
//! 4. The system loader's own path.
//! 5. The pip packages of the Python on `PATH`. Starting it is slow, so this is done only if all else fails.

mod component;
mod places;

use std::error::Error;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{env, ptr};

pub use component::Component;

use crate::LoadError;

/// The oldest major version of CUDA that the tables serve.
pub const OLDEST_MAJOR: u32 = 12;
/// The newest major version of CUDA that the tables are proved against. No newer toolkit library is loaded.
pub const NEWEST_MAJOR: u32 = 13;

const DRIVER_VARIABLE: &str = "GPUIMG_CUDA_DRIVER";
const DRIVER_FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// An open shared library. It stays loaded for the life of the process, so its symbols never dangle.
#[derive(Debug)]
pub struct Library {
    handle: ManuallyDrop<libloading::Library>,
    path: PathBuf,
}

impl Library {
    fn open(path: &Path) -> Result<Self, LoadError> {
        // SAFETY: this runs the library's initialisers. It is one of NVIDIA's, which are sound to run at any
        // time, or the file that the user named in its place.
        match unsafe { libloading::Library::new(path) } {
            Ok(handle) => Ok(Self { handle: ManuallyDrop::new(handle), path: path.to_owned() }),
            Err(error) => {
                let reason = error.source().unwrap_or(&error).to_string();
                Err(LoadError::Unloadable { path: path.to_owned(), reason })
            }
        }
    }

    /// The library's file. This is a bare name if the system loader found it in its default folders.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The address of an exported symbol, or null if there is none.
    pub fn symbol(&self, name: &CStr) -> *const c_void {
        // SAFETY: the symbol is read only as an address.
        unsafe { self.handle.get::<*const c_void>(name) }.map_or(ptr::null(), |address| *address)
    }
}

/// Opens the installed driver, or the file that `GPUIMG_CUDA_DRIVER` names.
pub fn open_driver() -> Result<Library, LoadError> {
    let not_found = |place: String, cure: String| LoadError::NotFound {
        library: "the CUDA driver".into(),
        searched: vec![place],
        cure,
    };
    match env::var_os(DRIVER_VARIABLE).and_then(places::absolute) {
        Some(file) if file.exists() => Library::open(&file),
        Some(file) => Err(not_found(
            format!("{DRIVER_VARIABLE}={}", file.display()),
            format!("point {DRIVER_VARIABLE} at {DRIVER_FILE}, or unset it and install the NVIDIA driver"),
        )),
        None => Library::open(Path::new(DRIVER_FILE)).map_err(|error| {
            not_found(
                format!("the system loader's path ({})", loader_reason(error)),
                format!("install the NVIDIA driver, or set {DRIVER_VARIABLE} to its {DRIVER_FILE}"),
            )
        }),
    }
}

/// Loads the builtins beside `nvrtc`. NVRTC opens them by bare name when it compiles, which finds a copy
/// outside the loader's path only if that is already loaded.
pub(crate) fn open_nvrtc_builtins(nvrtc: &Path, major: u32, minor: u32) -> Result<(), LoadError> {
    if !nvrtc.is_absolute() {
        return Ok(());
    }
    let name = match cfg!(windows) {
        true => format!("nvrtc-builtins64_{major}{minor}.dll"),
        false => format!("libnvrtc-builtins.so.{major}.{minor}"),
    };
    let link_and_target = [nvrtc.to_owned()].into_iter().chain(nvrtc.canonicalize());
    match link_and_target.map(|file| file.with_file_name(&name)).find(|file| file.is_file()) {
        Some(builtins) => Library::open(&builtins).map(drop),
        // They may be on the loader's path. If not, NVRTC's log names the missing file.
        None => Ok(()),
    }
}

/// The loader's own words, for a list of places searched.
fn loader_reason(error: LoadError) -> String {
    match error {
        LoadError::Unloadable { reason, .. } => reason,
        other => other.to_string(),
    }
}
