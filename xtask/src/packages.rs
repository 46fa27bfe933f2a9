//! Packages the crates, then installs and uses them outside the checkout, by each route of `docs/install.md`.

use std::fmt::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace::{self, SAMPLE};

const IN_EVERY_PACKAGE: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Arguments of `cargo xtask packages`.
#[derive(clap::Args)]
pub struct Args {
    /// The checkout's own command, whose result the installed ones must give.
    #[arg(long, value_name = "FILE", default_value = "target/debug/gpuimg")]
    command: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let shell = workspace::shell()?;
    let scratch = shell.create_temp_dir()?;
    shell.write_file(scratch.path().join(SAMPLE), shell.read_binary_file(SAMPLE)?)?;
    shell.change_dir(scratch.path());
    // Unoptimised, and with what the checkout has already built of the same dependencies.
    shell.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    shell.set_var("CARGO_INCREMENTAL", "0");
    shell.set_var("CARGO_BUILD_BUILD_DIR", workspace::target_folder()?);
    shell.set_var("CARGO_TARGET_DIR", scratch.path().join("target"));

    let expected = main_job(&shell, &path::absolute(args.command)?)?;
    let packages = scratch.path().join("packages");
    unpack(&shell, &packages)?;
    for command in [install_from_packages(&shell, &packages)?, install_from_git(&shell, scratch.path())?] {
        ensure!(main_job(&shell, &command)? == expected, "{} gives another picture", command.display());
    }
    run_in_a_new_crate(&shell, &packages)?;

    // The one package that nothing above has built.
    let _folder = enter_package(&shell, &packages.join(format!("gpuimg-capi-{VERSION}")))?;
    Ok(cmd!(shell, "cargo build").run()?)
}

/// The file that the README's command writes. Its kernels are compiled afresh, from the sources in `command`.
fn main_job(shell: &Shell, command: &Path) -> Result<Vec<u8>> {
    let cache = shell.create_temp_dir()?;
    shell.remove_path("out.png")?;
    cmd!(shell, "{command} run {SAMPLE} out.png median:5").env("GPUIMG_CACHE_DIR", cache.path()).run()?;
    Ok(shell.read_binary_file("out.png")?)
}

/// Unpacks each published crate's package in `folder`, where they then stand in for those of crates.io.
fn unpack(shell: &Shell, folder: &Path) -> Result<()> {
    let members = workspace::metadata()?.packages;
    let published = members.iter().filter(|member| member.publish.is_none());
    let names = Vec::from_iter(published.map(|member| member.name.as_str()));
    let selection = names.iter().flat_map(|name| ["--package", name]);
    let (checkout, target) = (workspace::shell()?, workspace::target_folder()?);
    // Building from them, below, is the verification.
    cmd!(checkout, "cargo package --quiet --locked --allow-dirty --no-verify {selection...}").run()?;

    shell.create_dir(folder)?;
    let mut config = String::from("[patch.crates-io]\n");
    for name in names {
        let package = format!("{name}-{VERSION}");
        // `-m`: a package's files all have one fixed time, by which Cargo would take an earlier build for fresh.
        cmd!(shell, "tar -xmf {target}/package/{package}.crate -C {folder}").quiet().run()?;
        for file in IN_EVERY_PACKAGE {
            let packaged = shell.read_file(folder.join(&package).join(file))?;
            ensure!(
                packaged == checkout.read_file(file)?,
                "{package} has a {file} that is not the project's"
            );
        }
        writeln!(config, "{name}.path = {package:?}")?;
    }
    Ok(shell.write_file(folder.join(".cargo/config.toml"), config)?)
}

/// Goes to a crate among the unpacked ones, and points its lock file at them. Other versions stay as locked.
fn enter_package<'a>(shell: &'a Shell, folder: &Path) -> Result<xshell::PushDir<'a>> {
    let entered = shell.push_dir(folder);
    cmd!(shell, "cargo update --quiet --workspace").run()?;
    Ok(entered)
}

fn install_from_packages(shell: &Shell, packages: &Path) -> Result<PathBuf> {
    let _folder = enter_package(shell, &packages.join(format!("gpuimg-cli-{VERSION}")))?;
    install(shell, &packages.join("installed"), &["--path", "."])
}

/// From a repository of the working tree as it is. With no viewer, which nothing else builds.
fn install_from_git(shell: &Shell, scratch: &Path) -> Result<PathBuf> {
    let (repository, checkout) = (scratch.join("gpuimg.git"), workspace::root());
    cmd!(shell, "git init --quiet --bare {repository}").run()?;
    let git = || cmd!(shell, "git --git-dir {repository} --work-tree {checkout}");
    git().args(["add", "--all"]).run()?;
    let author = ["-c", "user.name=xtask", "-c", "user.email=xtask@localhost"];
    git().args(author).args(["commit", "--quiet", "--no-gpg-sign", "--message=Snapshot"]).run()?;
    let url = format!("file://{}", repository.display());
    install(shell, &scratch.join("installed"), &["--git", &url, "gpuimg-cli", "--no-default-features"])
}

fn install(shell: &Shell, root: &Path, source: &[&str]) -> Result<PathBuf> {
    cmd!(shell, "cargo install --debug --locked --root {root} {source...}").run()?;
    Ok(root.join("bin/gpuimg"))
}

/// The README's example, which checks its own result.
fn run_in_a_new_crate(shell: &Shell, packages: &Path) -> Result<()> {
    let folder = packages.join("example");
    cmd!(shell, "cargo new --quiet --vcs none {folder}").run()?;
    let manifest = shell.read_file(folder.join("Cargo.toml"))?;
    let dependencies = format!("gpuimg-core = {VERSION:?}\ngpuimg-filters = {VERSION:?}\n");
    shell.write_file(folder.join("Cargo.toml"), manifest + &dependencies)?;
    shell.write_file(folder.join("src/main.rs"), workspace::snippet("README.md", "rust")?)?;
    shell.copy_file(workspace::root().join("Cargo.lock"), &folder)?;
    let _folder = enter_package(shell, &folder)?;
    Ok(cmd!(shell, "cargo run").env("GPUIMG_CACHE_DIR", folder.join("cache")).run()?)
}
