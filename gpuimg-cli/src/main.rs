//! The `gpuimg` command.

fn main() {}
