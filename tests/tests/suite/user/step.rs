//! `kernel:FILE.cu` on the command line.

use anyhow::Result;
use gpuimg_core::Pixel;
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use crate::support::{Workspace, noise, npy, trials};

pub fn trials() -> Vec<Trial> {
    trials![either_form_runs_from_any_path, mistakes_are_named]
}

fn either_form_runs_from_any_path() -> Result<()> {
    let (workspace, source) = (Workspace::new()?, noise(<[u8; 3]>::FORMAT, 70, 9));
    workspace.write("in.npy", npy(&source))?;
    workspace.write(
        "invert.cuh",
        "__device__ float4 invert(float4 p) { return {1 - p.x, 1 - p.y, 1 - p.z, p.w}; }",
    )?;
    let including = |function| format!("#include \"invert.cuh\"\n__device__ float4 {function}");
    workspace
        .write("A,b=c.cu", including("pixel(Source src, int x, int y) { return invert(src(x, y)); }"))?;
    workspace.write("point.cu", including("point(float4 rgba) { return invert(rgba); }"))?;
    let inverted = Raster { bytes: source.bytes.iter().map(|byte| !byte).collect(), layout: source.layout };

    workspace.succeeds("run in.npy out.npy kernel:A,b=c.cu")?;
    workspace.ensure_npy("out.npy", &inverted)?;
    workspace.succeeds(
        "run in.npy out.npy kernel:A,b=c.cu,format=f32x4,border=wrap kernel:point.cu,format=u8x3",
    )?;
    workspace.ensure_npy("out.npy", &source)
}

fn mistakes_are_named() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(&noise(u8::FORMAT, 5, 4)))?;
    workspace.write("empty.cu", "")?;
    workspace.write("broken.cu", "__device__ float4 point(float4 rgba) { return nothing; }")?;
    workspace.fails("run in.npy out.npy kernel", 2, &["needs a .cu file"])?;
    workspace.fails("run in.npy out.npy kernel:gone.cu", 2, &["cannot read the kernel gone.cu"])?;
    workspace.fails("run in.npy out.npy kernel:empty.cu", 2, &["empty.cu has no per-pixel function"])?;
    workspace.fails("run in.npy out.npy kernel:broken.cu,size=3", 2, &["no option \"size\""])?;
    workspace.fails("run in.npy out.npy kernel:broken.cu", 1, &["broken.cu did not compile", "nothing"])
}
