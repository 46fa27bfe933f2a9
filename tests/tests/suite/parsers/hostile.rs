//! Absurd sizes and awkward names, through the command.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use gpuimg_core::Pixel;
use libtest_mimic::Trial;

use crate::support::{Target, Workspace, ensure_says, noise, npy, trials};

/// Steps with a size, a window or a count, which stands as `N`.
const SIZED: &str = "median:N median:3xN percentile:50,size=N gaussian:N gaussian:1,size=N gaussian:0,size=Nx1 unsharp:N \
    sobel:x,size=N box:N box:1xN erode:N dilate:N,shape=ellipse open:N,shape=cross close:Nx1 gradient:N tophat:N blackhat:N \
    laplacian,size=N bilateral:N,color=1,space=1 resize:NxN resize:NxN,filter=nearest tensor:NxN \
    tensor:NxN,filter=lanczos,letterbox=0 tensor:8x8,crop=NxN affine:1/0/0//0/1/0,size=NxN \
    perspective:1/0/0//0/1/0//0/0/1,size=NxN remap,size=NxN crop:NxN crop:1x1,x=N pad:N pad,left=N,top=N clahe,grid=N";
/// The first two pass some steps' limits, and then need more memory than there is.
const ABSURD: [&str; 4] = ["65535", "4194303", "4294967297", "18446744073709551615"];
/// Each side is within its limit, and the cause is what the refusal says.
const TOO_LARGE_TOGETHER: [(&str, &str); 5] = [
    ("resize:4194304x4194304 resize:8x8", "out of device memory"),
    ("tensor:4194304x1024", "from 1 to 65536"),
    ("resize:4194304x1000", "do not fit in memory"),
    ("pad:2000000 tensor:8x8,filter=lanczos", "68719476736 pixels"),
    ("pad:33000000 rotate:45", "from 1 to 67108864"),
];

pub fn trials() -> Vec<Trial> {
    if cfg!(not(unix)) {
        return Vec::new();
    }
    let mut trials = trials![on [Target::Host] => absurd_sizes_are_refused_within_2_gb];
    trials.extend(trials![a_kernels_path_stays_a_path]);
    trials
}

/// `command` with 2 GB of address space, which is too little for CUDA.
fn capped(command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "ulimit -v 2097152 && exec \"$@\"", "sh"])
        .arg(command.get_program())
        .args(command.get_args());
    shell.current_dir(command.get_current_dir().expect("it runs in a workspace"));
    shell
}

fn absurd_sizes_are_refused_within_2_gb(target: Target) -> Result<()> {
    let (workspace, device) = (Workspace::new()?, target.selector()?);
    workspace.write("in.npy", npy(&noise(<[u8; 3]>::FORMAT, 9, 7)))?;
    let sized =
        SIZED.split_whitespace().flat_map(|step| ABSURD.map(|size| (step.replace('N', size), "error: ")));
    for (steps, cause) in sized.chain(TOO_LARGE_TOGETHER.map(|(steps, cause)| (steps.into(), cause))) {
        let output =
            capped(&workspace.command(&format!("--device {device} run in.npy out.npy {steps}"))?).output()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(
            matches!(output.status.code(), Some(1 | 2)),
            "{steps} ended with {}:\n{stderr}",
            output.status
        );
        ensure_says(&stderr, &[cause]).context(steps.clone())?;
        ensure!(workspace.read("out.npy").is_err(), "{steps} left a file");
    }
    Ok(())
}

/// Both names give the same source, and so one kernel.
fn a_kernels_path_stays_a_path() -> Result<()> {
    Target::Named.device()?;
    let (workspace, source) = (Workspace::new()?, noise(u8::FORMAT, 9, 7));
    workspace.write("in.npy", npy(&source))?;
    for path in ["-o \"\n#error e\n\\/\" -e\\\n.cu", "@'$(exit)', */ \r/`e`;.cu"] {
        workspace.write(path, "__device__ float4 point(float4 rgba) { return rgba; }")?;
        workspace.write("out.npy", "")?;
        let output = workspace.command("run in.npy out.npy")?.arg(format!("kernel:{path}")).output()?;
        ensure!(output.status.success(), "{path:?}: {}", String::from_utf8_lossy(&output.stderr));
        workspace.ensure_npy("out.npy", &source)?;
    }
    Ok(())
}
