//! An unchanged kernel is compiled once, and nothing wrong with the cache gives a wrong kernel.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Barrier;

use anyhow::{Result, ensure};
use gpuimg_core::kernel::{Arg, LaunchShape, Source};
use gpuimg_core::{Device, Error, Image, Pixel};
use libtest_mimic::Trial;

use crate::support::{Target, Workspace, ensure_refused, in_parallel, noise, npy, trials};

const TEXT: &str = include_str!("kernels/sum.cu");

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_second_device_compiles_nothing,
        any_change_to_the_source_compiles_again,
        a_damaged_entry_is_a_miss,
        another_kernels_entry_is_a_miss,
        a_cache_that_cannot_be_written_is_a_miss,
        racing_threads_and_devices_compile_once,
        a_compile_error_shows_the_file_and_line,
        a_missing_entry_point_is_named,
        two_files_cannot_share_a_name,
    ];
    #[cfg(unix)]
    trials.extend(trials![
        a_folder_that_others_can_write_is_not_used,
        six_commands_share_a_new_home,
        a_missing_home_is_not_created
    ]);
    trials
}

/// The kernel that writes `100 + from_macro + from_header`.
fn sum(text: impl Into<String>, from_macro: u8, from_header: u8) -> Source {
    Source::new("sum.cu", text.into(), "sum")
        .header("term.h", format!("constexpr int from_header = {from_header};"))
        .define("FROM_MACRO", from_macro)
}

fn device_with_cache(folder: &Path) -> Result<Device> {
    Target::Named.own_device(|options| options.cache_dir = Some(folder.into()))
}

fn run(device: &Device, source: &Source) -> Result<u8> {
    let (kernel, stream) = (device.kernel(source)?, device.stream()?);
    let mut image = Image::<u8>::new(&stream, 1, 1)?;
    // SAFETY: the argument matches, and one thread writes one pixel.
    unsafe { stream.launch(&kernel, LaunchShape::tiles(1, 1, [1, 1]), &[Arg::write(&mut image)]) }?;
    Ok(image.to_vec(&stream)?[0])
}

/// Whether a new device has to compile `source`, which must write `expected`.
fn compiles(folder: &Path, source: &Source, expected: u8) -> Result<bool> {
    let device = device_with_cache(folder)?;
    assert_eq!(run(&device, source)?, expected);
    Ok(device.stats().kernels_compiled > 0)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder.join("kernels"))?.map(|entry| Ok(entry?.path())).collect()
}

fn a_second_device_compiles_nothing() -> Result<()> {
    let (folder, source) = (tempfile::tempdir()?, sum(TEXT, 1, 2));
    assert!(compiles(folder.path(), &source, 103)?);
    assert!(!compiles(folder.path(), &source, 103)?);
    assert_eq!(entries(folder.path())?.len(), 1);
    Ok(())
}

fn any_change_to_the_source_compiles_again() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let edited = TEXT.replace("100", "200");
    let versions =
        [(sum(TEXT, 1, 2), 103), (sum(TEXT, 5, 2), 107), (sum(TEXT, 1, 9), 110), (sum(edited, 1, 2), 203)];
    for (source, expected) in &versions {
        ensure!(
            compiles(folder.path(), source, *expected)?,
            "the kernel that writes {expected} was not compiled"
        );
    }
    Ok(())
}

fn a_damaged_entry_is_a_miss() -> Result<()> {
    let (folder, source) = (tempfile::tempdir()?, sum(TEXT, 1, 2));
    compiles(folder.path(), &source, 103)?;
    let entry = &entries(folder.path())?[0];
    let intact = fs::read(entry)?;
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [&flipped[..], &intact[..intact.len() - 1], &[]] {
        fs::write(entry, damaged)?;
        assert!(compiles(folder.path(), &source, 103)?);
    }
    assert!(!compiles(folder.path(), &source, 103)?, "the entry was not repaired");
    Ok(())
}

fn another_kernels_entry_is_a_miss() -> Result<()> {
    let folder = tempfile::tempdir()?;
    compiles(folder.path(), &sum(TEXT, 1, 2), 103)?;
    let first = fs::read(&entries(folder.path())?[0])?;
    compiles(folder.path(), &sum(TEXT, 5, 2), 107)?;
    entries(folder.path())?.iter().try_for_each(|entry| fs::write(entry, &first))?;
    assert!(compiles(folder.path(), &sum(TEXT, 5, 2), 107)?);
    Ok(())
}

fn a_cache_that_cannot_be_written_is_a_miss() -> Result<()> {
    // A file in the folder's place stops root too, which permissions would not.
    let file = tempfile::NamedTempFile::new()?;
    assert!(compiles(file.path(), &sum(TEXT, 1, 2), 103)?);
    Ok(())
}

#[cfg(unix)]
fn a_folder_that_others_can_write_is_not_used() -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir()?;
    compiles(folder.path(), &sum(TEXT, 1, 2), 103)?;
    let kernels = folder.path().join("kernels");
    assert_eq!(fs::metadata(&kernels)?.permissions().mode() & 0o777, 0o700);

    fs::set_permissions(&kernels, fs::Permissions::from_mode(0o777))?;
    assert!(compiles(folder.path(), &sum(TEXT, 1, 2), 103)?, "it was read");
    compiles(folder.path(), &sum(TEXT, 5, 2), 107)?;
    assert_eq!(entries(folder.path())?.len(), 1, "it was written");
    Ok(())
}

fn racing_threads_and_devices_compile_once() -> Result<()> {
    const THREADS: usize = 8;
    let (folder, start) = (tempfile::tempdir()?, Barrier::new(THREADS));
    let devices = [device_with_cache(folder.path())?, device_with_cache(folder.path())?];
    in_parallel(devices.iter().cycle().take(THREADS), |_, device| {
        start.wait();
        ensure!(run(device, &sum(TEXT, 1, 2))? == 103);
        Ok(())
    })?;
    assert_eq!(devices.iter().map(|device| device.stats().kernels_compiled).sum::<usize>(), 1);
    Ok(())
}

/// Runs `count` commands at once, which need one kernel and have only `home` to find a cache by.
#[cfg(unix)]
fn run_commands(home: &Path, count: usize) -> Result<()> {
    Target::Named.device()?;
    let (workspace, source) = (Workspace::new()?, noise(u8::FORMAT, 9, 1));
    workspace.write("in.npy", npy(&source))?;
    in_parallel(0..count, |index, _| {
        let mut command = workspace.command(&format!("run in.npy {index}.npy flip:y"))?;
        command.env("HOME", home).env_remove("XDG_CACHE_HOME").env_remove("GPUIMG_CACHE_DIR");
        // The driver has a cache of its own there.
        let output = command.env("CUDA_CACHE_DISABLE", "1").output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        workspace.ensure_npy(&format!("{index}.npy"), &source)
    })
}

#[cfg(unix)]
fn six_commands_share_a_new_home() -> Result<()> {
    let home = tempfile::tempdir()?;
    run_commands(home.path(), 6)?;
    assert_eq!(entries(&home.path().join(".cache/gpuimg"))?.len(), 1);
    Ok(())
}

#[cfg(unix)]
fn a_missing_home_is_not_created() -> Result<()> {
    let folder = tempfile::tempdir()?;
    run_commands(&folder.path().join("nonexistent"), 1)?;
    ensure!(!folder.path().join("nonexistent/.cache").exists());
    Ok(())
}

fn a_compile_error_shows_the_file_and_line() -> Result<()> {
    let device = Target::Named.device()?;
    let result = device.kernel(&sum(TEXT.replace("100", "undeclared"), 1, 2));
    let Err(Error::Compile { name, log }) = result else { panic!("not a compile error: {result:?}") };
    // GCC's spelling, or NVRTC's.
    let has_place = log.contains("sum.cu:5:") || log.contains("sum.cu(5)");
    ensure!(name == "sum.cu" && has_place && log.contains("undeclared"), "{name}: {log}");
    assert_eq!(run(&device, &sum(TEXT, 1, 2))?, 103);
    Ok(())
}

fn two_files_cannot_share_a_name() -> Result<()> {
    let source = Source::new("twice.cu", "", "twice").header("a.cuh", "// one").header("a.cuh", "// two");
    ensure_refused(Target::Named.device()?.kernel(&source), &["two different files named a.cuh"])
}

fn a_missing_entry_point_is_named() -> Result<()> {
    let source = Source::new("empty.cu", "extern \"C\" __global__ void empty() {}", "misspelt");
    ensure_refused(Target::Named.device()?.kernel(&source), &["misspelt"])
}
