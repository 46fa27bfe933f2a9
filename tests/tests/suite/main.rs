//! The integration suite. It runs on the device that `GPUIMG_DEVICE` names, and reads no file of the
//! repository, so that the binary also works alone on another machine.
//!
//! A test that lacks a GPU, NVRTC or a C++ compiler is ignored, with the reason. It fails instead if
//! `GPUIMG_TESTS_REQUIRE` lists what it lacks: `gpu`, `nvrtc`, or both with a comma between.
//! `GPUIMG_TESTS_SEED` draws other random cases.

mod median;
mod support;

use std::process::ExitCode;

fn main() -> ExitCode {
    let topics = [median::trials()];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), topics.into_iter().flatten().collect())
        .exit_code()
}
