//! Kernels compile with NVRTC for every architecture, and a bundle stands in for NVRTC.

use anyhow::{Result, ensure};
use gpuimg_core::kernel::{self, Arch, Bundle, Source};
use gpuimg_core::{Border, Error, Format, Pixel};
use gpuimg_filters::Step;
use gpuimg_reference::reference;
use libtest_mimic::Trial;

use crate::support::needs::{self, Need};
use crate::support::{NOWHERE, Target, Workspace, ensure_refused, noise, npy, trial, trials};

/// A step and a format for each way that a kernel is put together.
const FAMILIES: &[(&str, &str)] = &[
    // Linear filters
    ("gaussian:4", "u8x1"),
    ("gaussian:130x0.5", "f16x3"),
    ("unsharp:3", "u16x4"),
    ("sobel:x", "u8x1"),
    ("scharr:y", "i16x2"),
    ("separable:1/1//1", "f32x3"),
    // Box and morphology
    ("box:3", "u8x1"),
    ("box:15x3", "f16x2"),
    ("box:501", "u16x1"),
    ("erode:31", "u8x3"),
    ("erode:501", "u8x1"),
    ("dilate:17,shape=ellipse", "f32x1"),
    ("open:3", "u8x1"),
    ("close:3", "u8x1"),
    ("gradient:3", "u8x1"),
    ("tophat:3", "u8x1"),
    ("blackhat:3", "u8x1"),
    // Stencils
    ("filter2d:1/2//3/0//4/5,to=f16", "u16x3"),
    ("laplacian", "u8x1"),
    ("bilateral:9,color=0.1,space=3", "f32x4"),
    ("canny:50,high=150", "u8x3"),
    // Resizing
    ("resize:9x9", "u8x3"),
    ("tensor:9x9,type=f16", "u8x4"),
    // Warps and moves
    ("affine:1/0.2/0//0/1/0", "u8x3"),
    ("perspective:1/0/0//0/1/0//0.01/0/1,filter=cubic", "f16x2"),
    ("remap", "u16x1"),
    ("rotate:30", "u8x1"),
    ("crop:1x1", "u8x3"),
    ("pad:1", "u8x3"),
    ("flip:x", "f32x1"),
    ("transpose", "f32x3"),
    // Statistics
    ("equalize", "u8x3"),
    ("clahe", "u16x1"),
    ("threshold:1", "f32x1"),
    // Arithmetic
    ("add", "u8x3"),
    ("subtract", "u8x3"),
    ("blend:0.5", "u8x3"),
    ("absdiff", "i16x1"),
    ("multiply", "f16x4"),
    ("lut:255/0", "u8x1"),
    // Ranks and colour
    ("median:3", "u8x1"),
    ("median:7", "u8x3"),
    ("median:5", "f16x1"),
    ("median:3", "f32x2"),
    ("median:17", "f32x2"),
    ("median:101", "u16x1"),
    ("gray", "f16x4"),
    ("convert:f32", "u8x3"),
    ("scale:2,offset=1", "i16x1"),
    ("swizzle:bgr1", "u8x3"),
    ("bgr", "u8x4"),
    ("invert", "u8x3"),
    ("gamma:2.2", "u8x3"),
    ("premultiply", "u8x4"),
    ("unpremultiply", "f16x2"),
    ("color:pq", "u8x3"),
    ("color:hlg", "f16x2"),
    ("percentile:25,size=3", "u8x1"),
    ("median:3,algorithm=wavelet", "f16x1"),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_bundle_round_trips_and_refuses_damage,
        a_bundle_that_cannot_be_read_is_named,
        the_command_runs_from_a_bundle_without_nvrtc,
    ];
    trials.push(trial::in_child(
        module_path!(),
        "no_header_comes_from_the_working_folder",
        &[],
        stray_header,
    ));
    trials.extend(Arch::FAMILIES.map(|arch| {
        trial::new(module_path!(), format!("every_family_compiles::{arch}"), move || {
            every_family_compiles(arch)
        })
    }));
    trials
}

/// The core's kernels and those of `steps`.
fn sources(arch: Arch, steps: &[(&str, &str)]) -> Result<Vec<(Arch, Source)>> {
    let mut sources = kernel::core_sources();
    for (step, format) in steps {
        sources.extend(step.parse::<Step>()?.sources(arch, format.parse::<Format>()?)?);
    }
    Ok(sources.into_iter().map(|source| (arch, source)).collect())
}

fn stray_header() -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("stray.h"), "__global__ void stray() {}")?;
    std::env::set_current_dir(&folder)?;
    let source = Source::new("main.cu", "#include \"stray.h\"", "stray");
    ensure_refused(needs::nvrtc()?.cubin(Arch::OLDEST, &source), &["stray.h"])
}

fn every_family_compiles(arch: Arch) -> Result<()> {
    // `kernel` needs a file, and the tests of users' code compile it.
    for kind in Step::kinds().filter(|kind| kind.name != "kernel") {
        ensure!(
            FAMILIES.iter().any(|(step, _)| step.starts_with(kind.name)),
            "add {} to FAMILIES",
            kind.name
        );
    }
    let nvrtc = needs::nvrtc()?;
    // These two have the fallbacks and the newest instructions. The others take turns, to save time.
    let has_all = [Arch::OLDEST, Arch::HOPPER].contains(&arch);
    let others = Vec::from_iter(
        Arch::FAMILIES.into_iter().filter(|other| ![Arch::OLDEST, Arch::HOPPER].contains(other)),
    );
    let is_due = |index: &usize| has_all || others[index % others.len()] == arch;
    let steps = Vec::from_iter((0..FAMILIES.len()).filter(is_due).map(|index| FAMILIES[index]));
    let mut compiled = Vec::new();
    for (arch, source) in sources(arch, &steps)? {
        if compiled.contains(&source) {
            continue;
        }
        compiled.push(source.clone());
        let (cubin, resources) = match nvrtc.cubin(arch, &source) {
            Err(error @ Error::Unsupported(_)) => return Err(Need::Nvrtc.missing(error)),
            compiled => compiled?,
        };
        ensure!(cubin.starts_with(b"\x7fELF") && resources.registers > 0, "{}: {resources:?}", source.name());
    }
    Ok(())
}

fn a_bundle_round_trips_and_refuses_damage() -> Result<()> {
    let (nvrtc, sources) =
        (needs::nvrtc()?, [sources(Arch::OLDEST, &[])?, sources(Arch::HOPPER, &[])?].concat());
    let (bundle, resources) = Bundle::build(&nvrtc, &sources)?;
    assert_eq!(resources.len(), sources.len());
    let bytes = bundle.to_bytes();
    let read_back = Bundle::from_bytes(&bytes)?;
    assert_eq!(read_back.cuda_version(), nvrtc.version());
    assert!(read_back.to_bytes() == bytes);

    let flipped = [0, bytes.len() / 2, bytes.len() - 1].map(|index| {
        let mut bytes = bytes.clone();
        bytes[index] ^= 1;
        bytes
    });
    let resized = [Vec::new(), bytes[..bytes.len() - 1].to_vec(), [&bytes[..], &[0]].concat()];
    flipped.iter().chain(&resized).try_for_each(|damaged| {
        ensure_refused(Bundle::from_bytes(damaged), &["not an intact kernel bundle", "cargo xtask kernels"])
    })
}

fn a_bundle_that_cannot_be_read_is_named() -> Result<()> {
    let mut workspace = Workspace::new()?;
    workspace.write("in.npy", npy(&noise(u8::FORMAT, 5, 4)))?;
    workspace.set("GPUIMG_BUNDLE", "my.bundle");
    workspace.fails("run in.npy out.npy median:3", 1, &["cannot load the bundle my.bundle"])?;
    workspace.write("my.bundle", "something else")?;
    workspace.fails("run in.npy out.npy median:3", 1, &["my.bundle", "not an intact kernel bundle"])
}

fn the_command_runs_from_a_bundle_without_nvrtc() -> Result<()> {
    needs::gpu()?;
    let arch = Target::Named.device()?.info().arch;
    let (bundle, _) = Bundle::build(&needs::nvrtc()?, &sources(arch, &[("median:3", "u8x1")])?)?;
    let (mut workspace, source) = (Workspace::new()?, noise(u8::FORMAT, 70, 33));
    workspace.write("in.npy", npy(&source))?;
    workspace.write("my.bundle", bundle.to_bytes())?;
    workspace.set("GPUIMG_NVRTC", NOWHERE);
    workspace.set("GPUIMG_CACHE_DIR", "empty-cache");
    let cure = ["NVRTC", NOWHERE, "pip install", "GPUIMG_BUNDLE"];
    workspace.fails("run in.npy out.npy median:3", 1, &cure)?;

    workspace.set("GPUIMG_BUNDLE", "my.bundle");
    workspace.succeeds("run in.npy out.npy median:3")?;
    workspace.ensure_npy("out.npy", &reference::median(&source, 3.into(), Border::Replicate))?;
    workspace.fails("run in.npy other.npy median:5", 1, &cure)
}
