//! The rules for lines of shell. A line is run, unless it needs a GPU or a build: then its arguments are checked.

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{MetadataCommand, Package};
use clap::Parser;
use xshell::cmd;

use super::blocks::Block;
use super::sandbox::{Folder, gets_as_far_as, succeeds};
use crate::workspace;

/// `program` is the page's block of C, which its `cc` line compiles.
pub fn check(code: &str, program: Option<&Block>, folder: &Folder<'_>) -> Result<()> {
    let code = code.replace("\\\n", "");
    code.lines().try_for_each(|line| check_line(line, program, folder).with_context(|| format!("`{line}`")))
}

fn check_line(line: &str, program: Option<&Block>, folder: &Folder<'_>) -> Result<()> {
    let words = shlex::split(line).context("a quote is not closed")?;
    let words = Vec::from_iter(words.iter().map(String::as_str).skip_while(|word| word.contains('=')));
    let (shell, built, root) = (&folder.shell, folder.built, workspace::root());
    match words[..] {
        [] => Ok(()),
        ["gpuimg" | "ffmpeg", ..] if words.windows(2).any(|pair| pair == ["gpuimg", "view"]) => {
            folder.line(line, &["xvfb-run", "--auto-servernum"])
        }
        ["gpuimg" | "ffmpeg", ..] => folder.line(line, &[]),
        ["cc", source, ..] => {
            shell.write_file(source, &program.context("the page has no block of C")?.code)?;
            folder.line(&format!("{line}\n./a.out"), &[])
        }
        ["cargo", "xtask", "kernels", ..] => {
            succeeds(cmd!(shell, "{built}/xtask").args(&words[2..])).map(drop)
        }

        ["cargo", "xtask", "bench", "--rank", file] => {
            succeeds(cmd!(shell, "{built}/gpuimg-bench --rank {root}/{file}")).map(drop)
        }
        ["cargo", "xtask", "bench", ref arguments @ ..] | ["pack/gpuimg-bench", ref arguments @ ..] => {
            let bench = cmd!(shell, "{built}/gpuimg-bench {arguments...}").env("GPUIMG_DEVICE", "none");
            gets_as_far_as(bench, "\"none\" is not a device")
        }
        ["cargo", "xtask", ..] => Ok(crate::Command::try_parse_from(&words[1..]).map(drop)?),
        // CI itself runs these.
        ["cargo", "build"] | ["cargo", "test", "--workspace"] => Ok(()),
        ["cargo", "install", "--path", path] | ["cargo", "install", "--locked", "--path", path] => {
            has_target("gpuimg", |package| package.manifest_path == root.join(path).join("Cargo.toml"))
        }
        ["cargo", "test", "-p", name, "--test", "suite", "--", ref arguments @ ..] => {
            has_target("suite", |package| package.name == name).and_then(|()| selects_tests(arguments))
        }
        ["pack/suite", ref arguments @ ..] => selects_tests(arguments),
        ["pack/cudarc"] => has_target("cudarc", |_| true),
        ["pack/sanitize", ref arguments @ ..] => gets_as_far_as(
            cmd!(shell, "/bin/bash {root}/tests/sanitize {arguments...}").env("PATH", shell.current_dir()),
            "compute-sanitizer is not on PATH",
        ),
        [script @ "gpuimg-capi/tests/gpu/run", "pack"] => {
            succeeds(cmd!(shell, "bash -n {root}/{script}")).map(drop)
        }
        // It stops at its first photo, which is missing.
        ["python3", script @ "xtask/command_bench/main.py", ref arguments @ ..] => {
            gets_as_far_as(cmd!(shell, "python3 -B {root}/{script} {arguments...}"), "job,code,")
        }
        _ => bail!("there is no rule for this line: add one to {}", file!()),
    }
}

fn has_target(name: &str, is_meant: impl Fn(&Package) -> bool) -> Result<()> {
    let members = MetadataCommand::new().current_dir(workspace::root()).no_deps().exec()?.packages;
    let mut targets = members.iter().filter(|package| is_meant(package)).flat_map(|package| &package.targets);
    ensure!(targets.any(|target| target.name == name), "it names no package that has {name}");
    Ok(())
}

fn selects_tests(arguments: &[&str]) -> Result<()> {
    let shell = workspace::shell()?;
    let list = succeeds(cmd!(shell, "cargo test --workspace --test suite -- --list {arguments...}"))?;
    ensure!(list.lines().any(|line| line.ends_with(": test")), "it selects no test");
    Ok(())
}
