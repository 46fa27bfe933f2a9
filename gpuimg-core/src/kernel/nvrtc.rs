//! Compiling with NVRTC, which needs no GPU.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use cuda_sys::nvrtc::{Nvrtc as Table, nvrtcProgram, nvrtcResult};

use super::{Arch, Compiler, Resources, Source};
use crate::{Error, Result};

/// As on the host device, there is no implicit FMA, a function needs no `__device__`, and no header comes from the
/// working folder, which the cache would not know of.
const OPTIONS: [&str; 5] = [
    "--std=c++17",
    "--fmad=false",
    "--device-as-default-execution-space",
    "--no-source-include",
    "--ptxas-options=-v",
];
/// From this version NVRTC keeps a cache of its own, whose hits come without the assembler's report.
const FIRST_WITH_CACHE: (u32, u32) = (12, 9);

/// NVIDIA's run-time compiler.
#[derive(Clone)]
pub struct Nvrtc {
    table: Arc<Table>,
    path: PathBuf,
    version: (u32, u32),
    archs: Vec<Arch>,
}

/// What NVRTC is asked to make.
#[derive(Clone, Copy, Debug)]
enum Output {
    Cubin(Arch),
    /// For the driver to finish.
    Ptx(Arch),
}

/// NVRTC, set up for one GPU.
pub(crate) struct NvrtcTarget(Nvrtc, Output);

impl Nvrtc {
    /// The newest CUDA major version that gpuimg knows.
    pub const NEWEST_MAJOR: u32 = cuda_sys::library::NEWEST_MAJOR;

    /// Finds the newest NVRTC whose major version is at most `max_major`: where `GPUIMG_NVRTC` points,
    /// or in a toolkit, conda or pip install.
    ///
    /// # Errors
    /// [`Error::NoCompiler`], with the places searched and the cure.
    pub fn load(max_major: u32) -> Result<Self> {
        let (table, path) = Table::load(max_major).map_err(|error| {
            Error::NoCompiler(format!("{error}; or set GPUIMG_BUNDLE to a bundle that has the kernel"))
        })?;
        let mut count = 0;
        // SAFETY: each pointer is to a live local, and `archs` has the length that NVRTC asked for.
        let archs = unsafe {
            check(&table, "nvrtcGetNumSupportedArchs", (table.nvrtcGetNumSupportedArchs)(&mut count))?;
            let mut archs = vec![0; count as usize];
            check(&table, "nvrtcGetSupportedArchs", (table.nvrtcGetSupportedArchs)(archs.as_mut_ptr()))?;
            archs
        };
        let archs = archs.into_iter().map(|number| Arch::new(number as u32)).collect();
        Ok(Self { version: table.version(), table: Arc::new(table), path, archs })
    }

    /// The major and minor version.
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// Machine code for `arch`, and what it takes from each thread.
    ///
    /// # Errors
    /// [`Error::Compile`], or [`Error::Unsupported`] if this NVRTC lacks the architecture.
    pub fn cubin(&self, arch: Arch, source: &Source) -> Result<(Vec<u8>, Resources)> {
        source.check_names()?;
        if !self.archs.contains(&arch) {
            return Err(self.lacks(arch));
        }
        let (cubin, log) = self.compile(Output::Cubin(arch), source)?;
        let resources =
            resources(&log, &NvrtcTarget::symbol(&cubin)?.to_string_lossy()).ok_or_else(|| {
                source.compile_error(&format!("there is no __global__ function {}", source.entry()))
            })?;
        Ok((cubin, resources))
    }

    /// Targets a GPU of architecture `hardware` with code for `arch`: through PTX where that is an older
    /// one, or the GPU is newer than this NVRTC.
    pub(crate) fn for_gpu(self, arch: Arch, hardware: Arch) -> Result<NvrtcTarget> {
        let best = self
            .archs
            .iter()
            .copied()
            .filter(|&known| known <= arch)
            .max()
            .ok_or_else(|| self.lacks(arch))?;
        Ok(NvrtcTarget(self, if hardware.runs(best) { Output::Cubin(best) } else { Output::Ptx(best) }))
    }

    fn lacks(&self, arch: Arch) -> Error {
        Error::Unsupported(format!(
            "{self:?} cannot compile for {arch}: choose another architecture or install a newer NVRTC"
        ))
    }

    /// The binary, followed by the symbol of its kernel between two zeros, and the log.
    fn compile(&self, output: Output, source: &Source) -> Result<(Vec<u8>, String)> {
        let arch = match output {
            Output::Cubin(arch) => format!("--gpu-architecture=sm_{}", arch.number()),
            Output::Ptx(arch) => format!("--gpu-architecture=compute_{}", arch.number()),
        };
        let no_cache = (self.version >= FIRST_WITH_CACHE).then_some("--no-cache");
        let options = CStrings::new(
            OPTIONS
                .into_iter()
                .chain(no_cache)
                .map(String::from)
                .chain([arch])
                .chain(source.define_options()),
        )?;

        let (table, program) = (&*self.table, Program::new(&self.table, source)?);
        let entry = CStrings::new([source.entry()])?;
        // SAFETY: the program is live, and the name is a C string.
        check(table, "nvrtcAddNameExpression", unsafe {
            (table.nvrtcAddNameExpression)(program.raw, entry.pointers[0])
        })?;
        // SAFETY: the program is live, and the options are that many C strings.
        let status =
            unsafe { (table.nvrtcCompileProgram)(program.raw, options.count(), options.pointers.as_ptr()) };
        let log =
            program.fetch("nvrtcGetProgramLog", table.nvrtcGetProgramLogSize, table.nvrtcGetProgramLog)?;
        let log = String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned();
        if let Err(error) = check(table, "nvrtcCompileProgram", status) {
            return Err(if log.is_empty() { error } else { source.compile_error(&log) });
        }
        let binary = match output {
            Output::Cubin(_) => program.fetch("nvrtcGetCUBIN", table.nvrtcGetCUBINSize, table.nvrtcGetCUBIN),
            Output::Ptx(_) => program.fetch("nvrtcGetPTX", table.nvrtcGetPTXSize, table.nvrtcGetPTX),
        };
        let mut symbol = null();
        // SAFETY: the name was added before compiling, and NVRTC gives a C string that lives with the program.
        let symbol = unsafe {
            check(
                table,
                "nvrtcGetLoweredName",
                (table.nvrtcGetLoweredName)(program.raw, entry.pointers[0], &mut symbol),
            )?;
            CStr::from_ptr(symbol)
        };
        Ok(([&binary?[..], &[0], symbol.to_bytes_with_nul()].concat(), log))
    }
}

impl std::fmt::Debug for Nvrtc {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "NVRTC {}.{} ({})", self.version.0, self.version.1, self.path.display())
    }
}

impl NvrtcTarget {
    /// The kernel's symbol, which C++ may have mangled. It ends the binary, so that caches and bundles keep it.
    pub fn symbol(binary: &[u8]) -> Result<&CStr> {
        let name = binary.rsplit(|&byte| byte == 0).nth(1).unwrap_or_default();
        CStr::from_bytes_with_nul(&binary[binary.len().saturating_sub(name.len() + 1)..])
            .map_err(Error::during("finding the kernel's symbol"))
    }
}

impl Compiler for NvrtcTarget {
    fn description(&self) -> String {
        format!("{:?}", self.0)
    }

    fn fingerprint(&self) -> String {
        // NVRTC does not report its patch level, so the file's length stands in for it.
        let length = std::fs::metadata(&self.0.path).map(|file| file.len()).ok();
        format!("{:?}", (self.0.version, length, self.1, OPTIONS))
    }

    fn compile(&self, source: &Source) -> Result<Vec<u8>> {
        self.0.compile(self.1, source).map(|(binary, _)| binary)
    }
}

struct Program<'a> {
    table: &'a Table,
    raw: nvrtcProgram,
}

impl<'a> Program<'a> {
    fn new(table: &'a Table, source: &Source) -> Result<Self> {
        let main = CStrings::new([source.text(), source.name()])?;
        let names = CStrings::new(source.headers().map(|(name, _)| name))?;
        let texts = CStrings::new(source.headers().map(|(_, text)| text))?;
        let (mut raw, text, name) = (null_mut(), main.pointers[0], main.pointers[1]);
        // SAFETY: all are C strings, which NVRTC copies, and the two lists have one length.
        let status = unsafe {
            (table.nvrtcCreateProgram)(
                &mut raw,
                text,
                name,
                names.count(),
                texts.pointers.as_ptr(),
                names.pointers.as_ptr(),
            )
        };
        check(table, "nvrtcCreateProgram", status).map(|()| Self { table, raw })
    }

    /// One of the program's outputs, through its pair of size and get functions.
    fn fetch(
        &self,
        call: &'static str,
        size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>> {
        let mut length = 0;
        // SAFETY: the program is live, and the buffer has the length that NVRTC asked for.
        unsafe {
            check(self.table, call, size(self.raw, &mut length))?;
            let mut bytes = vec![0u8; length];
            check(self.table, call, get(self.raw, bytes.as_mut_ptr().cast())).map(|()| bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, and not used again.
        let _ = unsafe { (self.table.nvrtcDestroyProgram)(&mut self.raw) };
    }
}

/// An array of C strings.
struct CStrings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl CStrings {
    fn new(strings: impl IntoIterator<Item: Into<Vec<u8>>>) -> Result<Self> {
        let owned: Vec<CString> = strings
            .into_iter()
            .map(CString::new)
            .collect::<Result<_, _>>()
            .map_err(Error::during("passing source to NVRTC"))?;
        Ok(Self { pointers: owned.iter().map(|string| string.as_ptr()).collect(), _owned: owned })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }
}

fn check(table: &Table, call: &'static str, status: nvrtcResult) -> Result<()> {
    if status == nvrtcResult::SUCCESS {
        return Ok(());
    }
    // SAFETY: NVRTC returns a static string for every status.
    Err(Error::during(call)(unsafe { CStr::from_ptr((table.nvrtcGetErrorString)(status)) }.to_string_lossy()))
}

/// Reads the assembler's report on `entry`: "0 bytes stack frame, 0 bytes spill stores, ... Used 40 registers".
fn resources(log: &str, entry: &str) -> Option<Resources> {
    let (_, report) = log.split_once(&format!("Function properties for {entry}\n"))?;
    let before = |unit: &str| report.split_once(unit)?.0.split_whitespace().next_back()?.parse().ok();
    Some(Resources {
        registers: before("registers")?,
        spill_bytes: before("bytes spill stores")?,
        stack_bytes: before("bytes stack frame")?,
    })
}
