//! Code from files: includes, the cache, and the places in compile errors.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use gpuimg_core::kernel::{Arch, Arg, LaunchShape, UserCode};
use gpuimg_core::{Error, Image, Stream};
use libtest_mimic::Trial;

use super::declare;
use crate::support::{Target, ensure_refused, ensure_says, needs, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        includes_are_relative_and_part_of_the_key,
        embedded_headers_and_macros_work,
        errors_show_the_path_and_line,
        nvrtc_errors_show_the_path_and_line,
        what_cannot_be_included_is_named,
    ]
}

const AWKWARD: &str = "my \"kernels\", é=$(x) 'n'";
const MAIN: &str = "\u{feff}#include \"lib/a.cuh\" /* one\r\n#include \"gone.h\" */\r\n#if 0\r\n#include <vector>\r\n#endif\r\n\
                    __global__ void answer(gpuimg::View<float> dst) { dst(0, 0) = A; }\r\n";
const OUTER: &str = "#pragma once\r#include \"../lib/b.cuh\"\r#define A (B + 1)";

/// Writes a file that includes one that includes `inner`, which includes the second again.
fn project(folder: &Path, inner: &str) -> Result<UserCode> {
    let folder = folder.join(if cfg!(unix) { AWKWARD } else { "my kernels" });
    fs::create_dir_all(folder.join("lib"))?;
    fs::write(folder.join("main.cu"), MAIN)?;
    fs::write(folder.join("lib/a.cuh"), OUTER)?;
    fs::write(folder.join("lib/b.cuh"), format!("#include \"a.cuh\"\n{inner}"))?;
    Ok(UserCode::read(folder.join("main.cu"))?)
}

fn answer(stream: &Stream, code: &UserCode) -> gpuimg_core::Result<f32> {
    let mut dst = Image::new(stream, 1, 1)?;
    declare(stream, code, "answer")?.launch(
        stream,
        LaunchShape::covering(1, 1, [1, 1]),
        &[Arg::write(&mut dst)],
    )?;
    Ok(dst.to_vec(stream)?[0])
}

fn includes_are_relative_and_part_of_the_key() -> Result<()> {
    let (here, there, cache) = (tempfile::tempdir()?, tempfile::tempdir()?, tempfile::tempdir()?);
    let stream =
        Target::Named.own_device(|options| options.cache_dir = Some(cache.path().into()))?.stream()?;
    for (folder, value, compiled) in [(&here, 1.0, 1), (&here, 2.0, 2), (&there, 2.0, 2)] {
        assert_eq!(answer(&stream, &project(folder.path(), &format!("#define B {value}"))?)?, value + 1.0);
        assert_eq!(stream.device().stats().kernels_compiled, compiled);
    }
    Ok(())
}

fn embedded_headers_and_macros_work() -> Result<()> {
    let code =
        UserCode::with_headers("main.cu", MAIN, &[("lib/a.cuh", OUTER), ("lib/b.cuh", "#define B ROWS")]);
    assert_eq!(answer(&Target::Named.stream()?, &code.define("ROWS", 4))?, 5.0);
    Ok(())
}

fn ensure_shows_place<T>(compile: impl Fn(&UserCode) -> gpuimg_core::Result<T>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let code = project(folder.path(), "#define B 1\n__device__ int f() { return undeclared; }")?;
    let Err(Error::Compile { name, log }) = compile(&code) else { bail!("not a compile error") };
    let header = Path::new(&name).with_file_name("lib").join("../lib/b.cuh").display().to_string();
    ensure!(name.ends_with("main.cu") && Path::new(&name).is_file(), "{name}");
    // GCC's spelling, or NVRTC's.
    ensure!(log.contains(&format!("{header}:3:")) || log.contains(&format!("{header}(3)")), "{log}");
    ensure_says(&log, &["undeclared"])
}

fn errors_show_the_path_and_line() -> Result<()> {
    let stream = Target::Named.stream()?;
    ensure_shows_place(|code| answer(&stream, code))
}

fn nvrtc_errors_show_the_path_and_line() -> Result<()> {
    let nvrtc = needs::nvrtc()?;
    ensure_shows_place(|code| nvrtc.cubin(Arch::OLDEST, &code.source("answer")))
}

fn what_cannot_be_included_is_named() -> Result<()> {
    let (stream, folder) = (Target::Named.stream()?, tempfile::tempdir()?);
    let refuses = |inner, phrases| ensure_refused(answer(&stream, &project(folder.path(), inner)?), phrases);
    refuses("#include <vector>", &["b.cuh", "<vector> is not available in a kernel"])?;
    refuses("#include \"gone.h\"", &["b.cuh", "cannot include gone.h"])?;
    fs::write(folder.path().join("wide.cu"), b"\xff\xfe#\0i\0")?;
    ensure_refused(UserCode::read(folder.path().join("wide.cu")), &["wide.cu", "UTF-8"])?;
    ensure_refused(UserCode::read(folder.path().join("gone.cu")), &["cannot read the kernel", "gone.cu"])
}
