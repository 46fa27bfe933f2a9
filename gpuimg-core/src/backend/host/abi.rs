//! What the host device shares with a compiled kernel. `include/context.h` is the other side of each type.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::io::Write;

use libloading::Library;

use crate::{Error, Result};

#[repr(C)]
#[derive(Default)]
pub(super) struct Exchange {
    pub values: [Cell<u64>; 32],
    pub live_lanes: Cell<u32>,
}

#[repr(C)]
pub(super) struct Context {
    pub thread: Cell<[u32; 3]>,
    pub block: Cell<[u32; 3]>,
    pub block_size: [u32; 3],
    pub grid_size: [u32; 3],
    pub lane: Cell<u32>,
    pub dynamic_shared: *mut c_void,
    pub meet_warp: unsafe extern "C" fn(*const Context, mask: u32, value: u64) -> *const Exchange,
    pub meet_block: unsafe extern "C" fn(*const Context, line: u32, vote: bool) -> u32,
    pub check_access: unsafe extern "C" fn(*const Context, address: u64, bytes: u64, writes: bool),
    pub allow: unsafe extern "C" fn(*const Context, address: u64, bytes: u64, writes: bool),
    pub fault: unsafe extern "C" fn(*const Context, what: *const c_char, file: *const c_char, line: u32),
}

/// A kernel, loaded into this process.
pub(super) struct Module {
    pub name: String,
    pub run_thread: unsafe extern "C" fn(*const Context, parameters: *const *const c_void),
    /// Present when the kernel was built for the checking mode.
    pub prepare_checks: Option<unsafe extern "C" fn(*const Context)>,
    library: Library,
}

impl Module {
    /// # Safety
    /// `binary` is a shared library built from `include/entry.cpp`.
    pub unsafe fn load(binary: &[u8], name: &str) -> Result<Self> {
        const CALL: &str = "loading a host kernel from the temporary folder (TMPDIR)";
        let builder =
            tempfile::Builder::new().prefix("gpuimg-").suffix(std::env::consts::DLL_SUFFIX).tempfile();
        let path = builder
            .and_then(|mut file| file.write_all(binary).map(|()| file.into_temp_path()))
            .map_err(Error::during(CALL))?;
        // SAFETY: the caller's contract gives these symbols these types, and the library outlives them.
        unsafe {
            let library =
                Library::new(path.as_os_str()).map_err(|error| Error::during(CALL)(with_source(&error)))?;
            let run_thread = *library.get(c"gpuimg_run_thread").map_err(Error::during(CALL))?;
            let prepare_checks = library.get(c"gpuimg_prepare_checks").ok().map(|symbol| *symbol);
            Ok(Self { name: name.into(), run_thread, prepare_checks, library })
        }
    }

    /// # Safety
    /// The variable `name` is as long as `into`, and nothing writes it.
    pub unsafe fn read_global(&self, name: &CStr, into: &mut [u8]) -> Result<()> {
        // SAFETY: a variable's symbol is its address, and the caller vouches for its length.
        unsafe {
            let address =
                self.library.get::<*const u8>(name).map_err(Error::during("reading a host kernel"))?;
            into.copy_from_slice(std::slice::from_raw_parts(*address, into.len()));
        }
        Ok(())
    }
}

/// The loader's own words are in the error's source.
fn with_source(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"))
}
