//! Building a kernel for the host with the system's C++ compiler.

use std::path::Path;
use std::{fs, io};

use super::extern_shared;
use crate::kernel::{Arch, Compiler, Source, is_in_prelude};
use crate::transfer::POISON;
use crate::{Error, Result};

macro_rules! support {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("include/", $name)))),*] };
}

const SUPPORT: &[(&str, &str)] = &support!(
    "entry.cpp",
    "atomics.h",
    "builtins.h",
    "checks.h",
    "context.h",
    "floats.h",
    "integers.h",
    "maths.h",
    "threads.h",
    "vectors.h"
);

const FLAGS: &[&str] = &[
    "-std=c++17",
    "-O1",
    "-shared",
    "-s",
    "-w",
    "-fmax-errors=8",
    "-fno-exceptions",
    // Otherwise GCC merges the shared arrays of templates across loaded kernels.
    "-fvisibility=hidden",
    // Device code reads memory through whichever type suits, and its integers wrap.
    "-fno-strict-aliasing",
    "-fwrapv",
    // No implicit FMA, as with NVRTC.
    "-ffp-contract=off",
    // A GPU has no `errno`.
    "-fno-math-errno",
];

/// Instruments every access, but links none of the sanitizers' run times: `checks.h` has the hooks.
const CHECK_FLAGS: &[&str] =
    &["-fsanitize=kernel-address,alignment,bounds", "-nodefaultlibs", "-lm", "-lc", "-lgcc"];
const GCC_CHECK_FLAGS: &[&str] =
    &["--param=asan-instrumentation-with-call-threshold=0", "--param=asan-stack=0", "--param=asan-globals=0"];
const CLANG_CHECK_FLAGS: &[&str] = &[
    "-mllvm",
    "-asan-instrumentation-with-call-threshold=0",
    "-mllvm",
    "-asan-stack=0",
    "-mllvm",
    "-asan-globals=0",
];

pub(super) struct HostCompiler {
    tool: cc::Tool,
    version: String,
    flags: Vec<String>,
}

impl HostCompiler {
    /// The compiler that `CXX` names, or the system's own.
    pub fn find(checking: bool) -> Result<Self> {
        let missing = |cause: String| {
            Error::NoCompiler(format!(
                "the host device needs a C++ compiler and {cause}: install g++ or clang++, or set CXX to one of them"
            ))
        };
        let target = env!("GPUIMG_TARGET");
        let mut build = cc::Build::new();
        build
            .cpp(true)
            .target(target)
            .host(target)
            .opt_level(1)
            .debug(false)
            .no_default_flags(true)
            .warnings(false);
        build.cargo_metadata(false).cargo_warnings(false).emit_rerun_if_env_changed(false);
        let tool = build.try_get_compiler().map_err(|error| missing(format!("found none ({error})")))?;
        let name = tool.path().display();
        let output = tool
            .to_command()
            .arg("--version")
            .output()
            .map_err(|error| missing(format!("cannot run {name} ({error})")))?;
        if tool.is_like_msvc() || !output.status.success() {
            return Err(missing(format!("{name} is neither GCC nor Clang")));
        }
        let version = String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned();

        let mut flags: Vec<String> = FLAGS.iter().map(|&flag| flag.into()).collect();
        flags.extend(machine_flags().map(String::from));
        if checking {
            let own = if tool.is_like_clang() { CLANG_CHECK_FLAGS } else { GCC_CHECK_FLAGS };
            flags.extend(CHECK_FLAGS.iter().chain(own).map(|&flag| flag.into()));
            flags.push(format!("-DGPUIMG_POISON={POISON}"));
        }
        Ok(Self { tool, version, flags })
    }

    /// The library's bytes, or the compiler's messages.
    fn build(&self, source: &Source) -> io::Result<Result<Vec<u8>, String>> {
        let folder = tempfile::Builder::new().prefix("gpuimg-").tempdir()?;
        let (support, sources) = (folder.path().join("support"), folder.path().join("source"));
        write_files(&support, SUPPORT.iter().copied())?;
        let mut has_extern_shared = false;
        for (name, text) in source.headers().chain([(source.name(), source.text())]) {
            let bound = if is_in_prelude(name) { None } else { extern_shared::bind(text) };
            has_extern_shared |= bound.is_some();
            write_files(&sources, [(name, bound.as_deref().unwrap_or(text))])?;
        }
        let library = folder.path().join("kernel").with_extension(std::env::consts::DLL_EXTENSION);

        let mut command = self.tool.to_command();
        command
            .current_dir(&sources)
            .arg(support.join("entry.cpp"))
            .args(["-I.", "-o"])
            .arg(&library)
            .args(&self.flags);
        command
            .arg(format!("-DGPUIMG_SOURCE=<{}>", source.name()))
            .arg(format!("-DGPUIMG_ENTRY={}", source.entry()));
        if has_extern_shared {
            let most = Arch::FAMILIES.map(Arch::shared_memory).into_iter().max().unwrap_or_default();
            command.arg(format!("-DGPUIMG_EXTERN_SHARED={most}"));
        }
        let output = command.args(source.define_options()).output()?;
        if output.status.success() {
            fs::read(library).map(Ok)
        } else {
            Ok(Err(without_own_includes(&String::from_utf8_lossy(&output.stderr))))
        }
    }
}

impl Compiler for HostCompiler {
    fn description(&self) -> String {
        self.version.clone()
    }

    fn fingerprint(&self) -> String {
        format!(
            "{:?}",
            (env!("GPUIMG_TARGET"), self.tool.path(), self.tool.args(), &self.version, &self.flags, SUPPORT)
        )
    }

    fn compile(&self, source: &Source) -> Result<Vec<u8>> {
        let built = self
            .build(source)
            .map_err(Error::during("building a host kernel in the temporary folder (TMPDIR)"))?;
        built.map_err(|log| source.compile_error(&log))
    }
}

/// Flags that depend on the system and the processor. Being in the fingerprint, they keep a shared cache right.
fn machine_flags() -> impl Iterator<Item = &'static str> {
    let flags = [
        // Clang refuses it for Windows.
        ("-fPIC", cfg!(unix)),
        // Without these, each `fmaf`, `rintf` and `__popc` is a call into a library.
        #[cfg(target_arch = "x86_64")]
        ("-mfma", is_x86_feature_detected!("fma")),
        #[cfg(target_arch = "x86_64")]
        ("-mpopcnt", is_x86_feature_detected!("popcnt")),
    ];
    flags.into_iter().filter_map(|(flag, applies)| applies.then_some(flag))
}

/// `log` less the lines that trace an include back to `entry.cpp`, which would bury the error.
fn without_own_includes(log: &str) -> String {
    let is_trace =
        |line: &str| line.starts_with("In file included from ") || line.starts_with("                 from ");
    Vec::from_iter(log.lines().filter(|line| !is_trace(line))).join("\n")
}

fn write_files<'a>(root: &Path, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> io::Result<()> {
    files.into_iter().try_for_each(|(name, text)| {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)
    })
}
