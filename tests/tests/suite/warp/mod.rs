//! Warps and moves.

mod cases;
mod fusion;
mod moves;
mod properties;

use gpuimg_core::Format;
use gpuimg_filters::Step;
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    [properties::trials(), moves::trials(), fusion::trials(), cases::trials()].into_iter().flatten().collect()
}

fn format(name: &str) -> Format {
    name.parse().unwrap()
}

fn step(text: &str) -> Step {
    text.parse().unwrap()
}
