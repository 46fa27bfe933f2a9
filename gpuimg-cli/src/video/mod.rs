//! Video as Y4M or as raw YUV frames, read and written one frame at a time.
//!
//! Both hold samples of over 8 bits in little-endian order, which is native wherever CUDA runs.

mod format;
#[cfg(test)]
mod fuzz;
#[cfg(target_os = "linux")]
pub mod parallel;
mod reader;
#[cfg(test)]
mod tests;
mod writer;
mod y4m;

use std::path::Path;

pub use self::format::{FileFormat, Shape, Size};
pub use self::reader::Reader;
pub use self::writer::Writer;
pub use self::y4m::{Header, SIGNATURE as Y4M_SIGNATURE};

/// How a file holds its frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Y4m,
    /// One frame after another, and nothing else.
    Raw,
}

impl Container {
    /// What the extension names: `.y4m`, or `.yuv`, `.raw` or a format such as `.nv12`, in any letter case.
    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "y4m" => Some(Self::Y4m),
            "yuv" | "raw" => Some(Self::Raw),
            _ => FileFormat::from_extension(path).map(|_| Self::Raw),
        }
    }
}
