//! The command starts. Having an integration test also makes `cargo test` build it, for the suite in `tests`.

use std::process::Command;

#[test]
fn the_command_prints_its_version() {
    let output = Command::new(env!("CARGO_BIN_EXE_gpuimg")).arg("--version").output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), concat!("gpuimg ", env!("CARGO_PKG_VERSION")));
}
