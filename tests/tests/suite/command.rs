//! The `gpuimg` command, from outside.

use anyhow::{Result, ensure};
use gpuimg_core::{Border, Pixel};
use gpuimg_filters::{Median, Step};
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use crate::support::{
    NOWHERE, PHOTOGRAPH, Target, Workspace, decode_rgb, ensure_same, ensure_says, noise, npy, trial, trials,
};

/// A name, the arguments, the exit code, and what the message says.
const FAILURES: &[(&str, &str, i32, &[&str])] = &[
    ("no_output", "run in.npy", 2, &["<OUT>"]),
    ("unknown_step", "run in.npy out.npy mode:3", 2, &["\"mode\"", "median"]),
    ("mistyped_step", "run in.npy out.npy Gausian:3", 2, &["did you mean gaussian?"]),
    ("even_window", "run in.npy out.npy median:4", 2, &["4x4", "odd"]),
    ("unknown_device", "--device tpu run in.npy out.npy median:3", 2, &["\"tpu\"", "host"]),
    ("unknown_extension", "run in.npy out.xyz median:3", 2, &["out.xyz", ".png"]),
    ("missing_input", "run absent.png out.npy median:3", 1, &["absent.png"]),
    ("damaged_input", "run cut.png out.npy median:3", 1, &["cut.png"]),
    ("missing_folder", "run in.npy absent/out.npy median:3", 1, &["absent"]),
    ("constant_too_large", "run in.npy out.npy median:3,border=constant,value=256", 1, &["256", "0 to 255"]),
    ("over_an_old_output", "run in.npy old.npy median:3,border=constant,value=-1", 1, &["-1", "0 to 255"]),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_photograph_equals_the_reference,
        steps_apply_in_order,
        no_step_only_converts,
        the_option_overrides_the_variable,
        an_oversized_window_is_bad_usage,
        a_missing_driver_is_an_error_only_if_cuda_is_named,
        a_missing_cpp_compiler_is_named,
        devices_lists_the_chosen_one_with_its_compiler,
        completions_know_the_options,
        time_is_told_by_part,
        help_gives_every_step_an_example,
    ];
    trials.extend(["u8x1", "u16x3", "i16x2", "f16x4", "f32x1"].map(|format| {
        trial::new(module_path!(), format!("an_array_equals_the_reference::{format}"), move || {
            Target::Named.device()?;
            let source = noise(format.parse()?, 70, 33);
            let workspace = with_input(&source)?;
            workspace.succeeds("run in.npy out.npy median:5,border=reflect")?;
            workspace.ensure_npy("out.npy", &reference::median(&source, 5.into(), Border::Reflect))
        })
    }));
    trials.extend(FAILURES.iter().map(|&(name, arguments, code, phrases)| {
        trial::new(module_path!(), format!("fails::{name}"), move || {
            let workspace = with_input(&small())?;
            workspace.write("cut.png", &PHOTOGRAPH[..PHOTOGRAPH.len() / 2])?;
            workspace.write("old.npy", "an earlier result")?;
            workspace.fails(arguments, code, phrases)
        })
    }));
    trials
}

fn time_is_told_by_part() -> Result<()> {
    Target::Named.device()?;
    let workspace = with_input(&small())?;
    let parts = [
        "ms  in all",
        "ms  reading",
        "ms  opening the device",
        "ms  loading kernels",
        "ms  waiting",
        "ms  encoding",
    ];
    ensure_says(&workspace.succeeds("run in.npy out.npy median:3 --time")?.stderr, &parts)?;
    ensure!(
        !workspace.succeeds("run in.npy out.npy --time")?.stderr.contains("device"),
        "no device was opened"
    );
    ensure!(!workspace.succeeds("run in.npy out.npy")?.stderr.contains(" ms "), "it was not asked for");
    Ok(())
}

fn help_gives_every_step_an_example() -> Result<()> {
    let examples = Vec::from_iter(Step::kinds().map(|kind| kind.example));
    ["--help", "run --help"]
        .iter()
        .try_for_each(|asked| ensure_says(&Workspace::new()?.succeeds(asked)?.stdout, &examples))
}

fn small() -> Raster {
    noise(u8::FORMAT, 17, 13)
}

fn with_input(source: &Raster) -> Result<Workspace> {
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(source))?;
    Ok(workspace)
}

/// Decodes through the `image` crate, apart from the command's own reader.
fn a_photograph_equals_the_reference() -> Result<()> {
    let (device, workspace) = (Target::Named.device()?, Workspace::new()?);
    workspace.write("in.png", PHOTOGRAPH)?;
    let printed = workspace.succeeds("run in.png out.png median:5")?;
    assert_eq!((printed.stdout, printed.stderr), (String::new(), format!("device: {device}\n")));
    let expected = reference::median(&decode_rgb(PHOTOGRAPH)?, 5.into(), Border::Replicate);
    ensure_same(&decode_rgb(&workspace.read("out.png")?)?, &expected)
}

fn steps_apply_in_order() -> Result<()> {
    Target::Named.device()?;
    let workspace = with_input(&small())?;
    workspace.succeeds("run in.npy in.npy median:3,border=wrap median:5x3,border=constant,value=9")?;
    let first = reference::median(&small(), 3.into(), Border::Wrap);
    workspace.ensure_npy("in.npy", &reference::median(&first, (5, 3).into(), Border::constant(9.0)))
}

fn no_step_only_converts() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.png", PHOTOGRAPH)?;
    workspace.succeeds("run in.png out.npy")?;
    workspace.ensure_npy("out.npy", &decode_rgb(PHOTOGRAPH)?)
}

fn the_option_overrides_the_variable() -> Result<()> {
    Target::Checking.device()?;
    let mut workspace = with_input(&small())?;
    workspace.set("GPUIMG_DEVICE", "cuda:99");
    let printed = workspace.succeeds("run in.npy out.npy median:3 --device host:check")?;
    ensure_says(&printed.stderr, &["device: host:check"])
}

fn an_oversized_window_is_bad_usage() -> Result<()> {
    let (side, limit) = (Median::MAX_SIDE + 2, format!("1 to {}", Median::MAX_SIDE));
    with_input(&small())?.fails(&format!("run in.npy out.npy median:{side}"), 2, &[&limit])
}

fn a_missing_driver_is_an_error_only_if_cuda_is_named() -> Result<()> {
    let mut workspace = with_input(&small())?;
    workspace.set("GPUIMG_CUDA_DRIVER", NOWHERE);
    let cure = ["CUDA driver was not found", NOWHERE, "install the NVIDIA driver", "GPUIMG_DEVICE=host"];
    workspace.fails("--device cuda run in.npy out.npy median:3", 1, &cure)?;
    ensure_says(
        &workspace.succeeds("--device auto devices")?.stdout,
        &[&cure[..], &["chosen  host"]].concat(),
    )
}

fn a_missing_cpp_compiler_is_named() -> Result<()> {
    let mut workspace = with_input(&small())?;
    workspace.set("CXX", NOWHERE);
    workspace.fails("--device host run in.npy out.npy median:3", 1, &["C++ compiler", NOWHERE, "install g++"])
}

fn completions_know_the_options() -> Result<()> {
    ensure_says(
        &Workspace::new()?.succeeds("completions bash")?.stdout,
        &["complete -F", "--out-type", "median"],
    )
}

fn devices_lists_the_chosen_one_with_its_compiler() -> Result<()> {
    let device = Target::Named.device()?;
    // The path that may follow depends on the folder that the command runs in.
    let compiler = device.compiler()?;
    let compiler = compiler.split(" (").next().unwrap_or_default();
    let printed = Workspace::new()?.succeeds("devices")?;
    ensure_says(&printed.stdout, &["host    CPU", "\ngl      ", compiler, &format!("chosen  {device}")])
}
