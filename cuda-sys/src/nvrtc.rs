//! NVRTC, the run-time compiler of CUDA C++, from `nvrtc.h`.

use std::ffi::{c_char, c_int};
use std::path::PathBuf;

use crate::library::{self, Component};
use crate::{LoadError, function_table};

/// What a [`nvrtcProgram`] points to.
#[repr(C)]
pub struct _nvrtcProgram {
    _opaque: [u8; 0],
}
/// A source file, and what compiling it produced.
pub type nvrtcProgram = *mut _nvrtcProgram;

/// The status of an NVRTC call. The constants drop C's `NVRTC_` and `NVRTC_ERROR_` prefixes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct nvrtcResult(pub u32);

impl nvrtcResult {
    /// The call succeeded.
    pub const SUCCESS: Self = Self(0);
    /// The source has errors, which the program's log lists.
    pub const COMPILATION: Self = Self(6);
}

function_table! {
    /// NVRTC's functions.
    pub struct Nvrtc: extern "C" in "NVRTC" {
        fn nvrtcVersion(major: *mut c_int, minor: *mut c_int) -> nvrtcResult;
        fn nvrtcGetErrorString(result: nvrtcResult) -> *const c_char;
        fn nvrtcGetNumSupportedArchs(count: *mut c_int) -> nvrtcResult;
        fn nvrtcGetSupportedArchs(architectures: *mut c_int) -> nvrtcResult;

        fn nvrtcCreateProgram(
            program: *mut nvrtcProgram, source: *const c_char, name: *const c_char,
            header_count: c_int, headers: *const *const c_char, header_names: *const *const c_char,
        ) -> nvrtcResult;
        fn nvrtcDestroyProgram(program: *mut nvrtcProgram) -> nvrtcResult;
        fn nvrtcAddNameExpression(program: nvrtcProgram, expression: *const c_char) -> nvrtcResult;
        fn nvrtcCompileProgram(
            program: nvrtcProgram, option_count: c_int, options: *const *const c_char,
        ) -> nvrtcResult;

        fn nvrtcGetProgramLogSize(program: nvrtcProgram, bytes: *mut usize) -> nvrtcResult;
        fn nvrtcGetProgramLog(program: nvrtcProgram, log: *mut c_char) -> nvrtcResult;
        fn nvrtcGetLoweredName(
            program: nvrtcProgram, expression: *const c_char, symbol: *mut *const c_char,
        ) -> nvrtcResult;
        fn nvrtcGetCUBINSize(program: nvrtcProgram, bytes: *mut usize) -> nvrtcResult;
        fn nvrtcGetCUBIN(program: nvrtcProgram, cubin: *mut c_char) -> nvrtcResult;
        fn nvrtcGetPTXSize(program: nvrtcProgram, bytes: *mut usize) -> nvrtcResult;
        fn nvrtcGetPTX(program: nvrtcProgram, ptx: *mut c_char) -> nvrtcResult;
    }
}

impl Nvrtc {
    /// Loads the newest NVRTC whose major version is at most `max_major`, and says which file it is.
    ///
    /// [`library`] lists the places searched. Pass the driver's major version, or `u32::MAX` for no limit.
    pub fn load(max_major: u32) -> Result<(Self, PathBuf), LoadError> {
        let library = Component::NVRTC.open(max_major)?;
        let path = library.path();
        // SAFETY: the signatures are those of NVRTC's header, and the library is never unloaded.
        let nvrtc =
            unsafe { Self::from_lookup(|name| library.symbol(name)) }.map_err(|error| error.in_file(path))?;

        // A file that the user chose may have any name, so ask the library itself.
        let (major, minor) = nvrtc.version();
        Component::NVRTC.check_major(path, major, max_major)?;
        library::open_nvrtc_builtins(path, major, minor)?;
        Ok((nvrtc, path.to_owned()))
    }

    /// The major and minor version.
    pub fn version(&self) -> (u32, u32) {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: both pointers are valid for a write. The call fails only on a null one.
        unsafe { (self.nvrtcVersion)(&mut major, &mut minor) };
        (major as u32, minor as u32)
    }
}
