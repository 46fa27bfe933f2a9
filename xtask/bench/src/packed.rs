//! What `cargo xtask pack` lays beside the benchmark. Both programs include this file.

pub const PHOTOS: [&str; 4] = ["astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg"];
pub const PHOTOS_FOLDER: &str = "photos";
pub const TARGETS_FILE: &str = "targets.csv";
