//! Checks every block of code in the manual, and fails on one that it has no rule for.

mod blocks;
mod inputs;
mod lines;
mod sandbox;

use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use xshell::cmd;

use self::blocks::Block;
use self::sandbox::Sandbox;
use crate::workspace;

/// Arguments of `cargo xtask snippets`.
#[derive(clap::Args)]
pub struct Args {
    /// The pages to check. By default, those in the root and in docs.
    pages: Vec<PathBuf>,
    /// The folder with the built programs and libraries.
    #[arg(long, value_name = "DIR", default_value = "target/debug")]
    built: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let pages = if args.pages.is_empty() { blocks::manual()? } else { args.pages };
    let blocks = pages.iter().map(|page| blocks::of(page)).collect::<Result<Vec<_>>>()?.concat();
    let scratch = workspace::shell()?.create_temp_dir()?;
    let sandbox = Sandbox::new(scratch.path(), path::absolute(args.built)?)?;

    let failures = blocks.par_iter().with_max_len(1).filter_map(|block| {
        let error = check(block, &blocks, &sandbox).err()?;
        Some(format!("{}:{}: {error:#}", block.page.display(), block.line))
    });
    let failures: Vec<String> = failures.collect();
    ensure!(
        failures.is_empty(),
        "{} of {} blocks fail\n\n{}",
        failures.len(),
        blocks.len(),
        failures.join("\n\n")
    );
    println!("All {} blocks pass", blocks.len());
    Ok(())
}

fn check(block: &Block, all: &[Block], sandbox: &Sandbox) -> Result<()> {
    match block.language.as_str() {
        // Tables and synopses.
        "text" => Ok(()),
        "rust" => is_doctest(block),
        "sh" => {
            let program = all.iter().find(|other| other.page == block.page && other.language == "c");
            lines::check(&block.code, program, &sandbox.enter()?)
        }
        "c" => sandbox.enter()?.with_file("main.c", &block.code)?.script(
            "cc -std=c99 -Wall -Wextra -Wpedantic -Werror main.c $(pkg-config --cflags --libs gpuimg) \
             -Wl,-rpath,$HOME/.local/lib && ./a.out",
        ),
        // Not linked, since Debian's OpenCV has no CUDA.
        "cpp" => sandbox
            .enter()?
            .with_file("main.cpp", &block.code)?
            .script("c++ -std=c++11 -fsyntax-only -I/usr/include/opencv4 $(pkg-config --cflags gpuimg) main.cpp"),
        "cmake" => sandbox
            .enter()?
            .with_file("CMakeLists.txt", &format!("{CMAKE_PROJECT}{}", block.code))?
            .with_file("app.cpp", "#include <gpuimg.h>\nint main() { gpuimg_device_close(nullptr); }")?
            // Debian has the real one only in the package of all modules.
            .with_file("OpenCVConfig.cmake", "")?
            .script("cmake -S . -B build -DCMAKE_PREFIX_PATH=$HOME/.local -DOpenCV_DIR=$PWD && cmake --build build"),
        other => bail!("there is no rule for the language {other:?}: add one to {}", file!()),
    }
}

const CMAKE_PROJECT: &str =
    "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\nadd_executable(app app.cpp)\n";

/// `cargo test` runs the Rust of each page that a crate includes.
fn is_doctest(block: &Block) -> Result<()> {
    let page = path::absolute(&block.page)?;
    let page = page.strip_prefix(workspace::root()).context("the page is outside the repository")?;
    let attribute = format!("#[doc = include_str!(\"../../{}\")]", page.display());
    let shell = workspace::shell()?;
    cmd!(shell, "git grep --quiet --fixed-strings {attribute} -- */src/lib.rs")
        .quiet()
        .run()
        .ok()
        .with_context(|| format!("it is no doctest: put {attribute} in a crate's lib.rs"))
}
