//! A user's own device code: files, whole kernels, textures and per-pixel functions.

mod files;
mod functions;
mod kernels;
mod step;
mod textures;

use anyhow::Result;
use gpuimg_core::Stream;
use gpuimg_core::kernel::{UserCode, UserKernel};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    let topics =
        [kernels::trials(), files::trials(), textures::trials(), functions::trials(), step::trials()];
    topics.into_iter().flatten().collect()
}

/// The code of a file in `kernels/user`.
macro_rules! code {
    ($name:literal) => {
        gpuimg_core::kernel::UserCode::new($name, include_str!(concat!("../kernels/user/", $name)))
    };
}
use code;

fn declare(stream: &Stream, code: &UserCode, entry: &str) -> Result<UserKernel, gpuimg_core::Error> {
    // SAFETY: each of these tests' kernels keeps to its views in the launches that are made of it.
    unsafe { UserKernel::new(stream.device(), code, entry) }
}
