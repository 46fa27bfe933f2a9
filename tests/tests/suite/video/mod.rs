//! The `gpuimg` command on video, and the colour that it carries from file to file.

mod clip;
mod color;
mod failures;
mod frames;
mod pipes;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    [frames::trials(), color::trials(), pipes::trials(), failures::trials()].into_iter().flatten().collect()
}
