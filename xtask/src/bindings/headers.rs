//! Finds NVIDIA's headers and reads them with bindgen.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use cuda_sys::Binding;
use cuda_sys::nvrtc::Nvrtc;

use super::declarations::Declarations;

/// Followed by a function's name, this names a string: the symbol that the header maps that name to.
pub const SYMBOL_OF: &str = "SYMBOL_OF_";

const HEADERS: [&str; 4] = ["cuda.h", "cudaGL.h", "cuda_runtime_api.h", "nvrtc.h"];
/// The runtime's header includes this one, which pip ships in another package.
const INDIRECT_HEADER: &str = "crt/host_defines.h";
const CURE: &str = "run `pip install nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-crt` (for CUDA 12: \
                    nvidia-cuda-nvrtc-cu12 nvidia-cuda-runtime-cu12 nvidia-cuda-nvcc-cu12), or pass --include";

/// bindgen's names for types that have none in C, and ours. An inner type comes before its outer one.
const UNNAMED_TYPES: [(&str, &str); 4] = [
    ("CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_1", "CUDA_RESOURCE_ARRAY"),
    ("CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4", "CUDA_RESOURCE_PITCH2D"),
    ("CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_5", "CUDA_RESOURCE_RESERVED"),
    ("CUDA_RESOURCE_DESC_st__bindgen_ty_1", "CUDA_RESOURCE"),
];

pub struct Headers {
    /// `CUDA_VERSION`: 12090 for 12.9.
    pub version: u64,
    /// What a program sees.
    pub public: Declarations,
    /// `cuda.h` as the driver's own build sees it, with the older symbols that it still exports.
    pub internal: Declarations,
}

/// The include folders of the install that holds NVRTC.
pub fn beside_nvrtc() -> Result<Vec<PathBuf>> {
    let (_, library) = Nvrtc::load(u32::MAX)?;
    let package = library.ancestors().find(|folder| folder.join("include/nvrtc.h").is_file());
    let package = package.with_context(|| format!("no headers lie beside {}: {CURE}", library.display()))?;
    // CUDA 12's pip packages have a folder each.
    let siblings: &[&str] =
        if package.ends_with("cuda_nvrtc") { &["cuda_runtime", "cuda_nvcc"] } else { &[] };
    let packages = siblings.iter().map(|name| package.with_file_name(name)).chain([package.to_owned()]);
    Ok(packages.map(|package| package.join("include")).collect())
}

pub fn read(include: &[PathBuf], bindings: &[Binding]) -> Result<Headers> {
    // Clang would otherwise fall back on the system's headers, which may be of another version.
    for header in HEADERS.into_iter().chain([INDIRECT_HEADER]) {
        ensure!(
            include.iter().any(|folder| folder.join(header).is_file()),
            "{header} is not in {include:?}: {CURE}"
        );
    }

    let mut source = String::from_iter(HEADERS.map(|header| format!("#include <{header}>\n")));
    source += "#define QUOTE(name) #name\n#define EXPAND_AND_QUOTE(name) QUOTE(name)\n";
    for Binding { field, .. } in bindings {
        source += &format!("const char *const {SYMBOL_OF}{field} = EXPAND_AND_QUOTE({field});\n");
    }
    let public = translate(&source, include)?;
    let internal = translate("#define __CUDA_API_VERSION_INTERNAL\n#include <cuda.h>\n", include)?;
    let version = public.constants.get("CUDA_VERSION").and_then(|constant| constant.value);
    Ok(Headers { version: version.context("cuda.h does not define CUDA_VERSION")?, public, internal })
}

fn translate(source: &str, include: &[PathBuf]) -> Result<Declarations> {
    let builder = bindgen::builder()
        .header_contents("bindings.h", source)
        .clang_args(include.iter().map(|folder| format!("-I{}", folder.display())))
        .prepend_enum_name(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None);
    // bindgen panics when libclang is missing.
    let generated = panic::catch_unwind(AssertUnwindSafe(|| builder.generate()))
        .map_err(|_| {
            anyhow!("bindgen failed. It needs libclang: install libclang-dev, or set LIBCLANG_PATH")
        })?
        .context("clang cannot parse the CUDA headers, which need GL/gl.h from libgl-dev")?;
    let text =
        UNNAMED_TYPES.iter().fold(generated.to_string(), |text, (theirs, ours)| text.replace(theirs, ours));
    Ok(Declarations::from_items(&syn::parse_file(&text)?.items))
}
