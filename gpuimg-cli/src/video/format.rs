//! The format and size of a file's frames.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use gpuimg_core::{Layout, Matrix, Spec, YuvFormat, YuvLayout};

/// The most pixels that a frame may claim.
const MAX_PIXELS: u64 = 1 << 32;

/// A YUV layout, or luma alone. A pipeline sees the latter as 4:2:0 with neutral chroma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileFormat {
    pub layout: YuvLayout,
    pub is_mono: bool,
}

impl FileFormat {
    pub fn all() -> impl Iterator<Item = Self> {
        let colored = YuvLayout::ALL.iter().map(|&layout| Self { layout, is_mono: false });
        let has_mono_twin = |format: &Self| format.is_planar() && format.layout.subsampling() == (2, 2);
        colored.clone().chain(colored.filter(has_mono_twin).map(|format| Self { is_mono: true, ..format }))
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// Whether its planes are Y, Cb, Cr or Y alone, as in Y4M.
    pub fn is_planar(self) -> bool {
        self.layout == self.layout.planar()
    }

    /// Whether it has chroma at less than full resolution, and so a siting.
    pub fn is_subsampled(self) -> bool {
        !self.is_mono && self.layout.subsampling() != (1, 1)
    }
}

impl Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.is_mono, self.layout.bits()) {
            (false, _) => self.layout.fmt(f),
            (true, 8) => write!(f, "mono"),
            (true, bits) => write!(f, "mono{bits}"),
        }
    }
}

impl FromStr for FileFormat {
    type Err = Error;

    /// Takes ffmpeg's names too, such as `yuv420p10le`.
    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase().replace("yuv4", "i4").replace("gray", "mono");
        let name = match name.strip_suffix("le").or(name.strip_suffix('p')).unwrap_or(&name) {
            "yuyv422" => "yuyv",
            "uyvy422" => "uyvy",
            name => name,
        };
        Self::all().find(|format| format.to_string() == name).with_context(|| {
            let names: Vec<String> = Self::all().map(|format| format.to_string()).collect();
            format!("{text:?} is not a YUV format: choose from {}", names.join(", "))
        })
    }
}

/// A frame's width and height, neither zero nor absurd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn new(width: usize, height: usize) -> Result<Self> {
        let sides_fit = [width, height].iter().all(|side| (1..=Layout::MAX_SIDE).contains(side));
        ensure!(
            sides_fit && width as u64 * height as u64 <= MAX_PIXELS,
            "a frame cannot be {width}x{height}: it must have 1 to {} pixels a side, and at most {MAX_PIXELS} in all",
            Layout::MAX_SIDE
        );
        Ok(Self { width, height })
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text
            .split_once(['x', 'X'])
            .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
        let (width, height) =
            sides.with_context(|| format!("{text:?} is not a size: write it as 1920x1080"))?;
        Self::new(width, height)
    }
}

/// All that fixes where a frame's bytes lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub size: Size,
    pub format: FileFormat,
}

impl Shape {
    /// The bytes of a frame in the file. In a pipeline, a mono frame's chroma follows them.
    pub fn file_bytes(self) -> Result<usize> {
        let planes = if self.format.is_mono { 1 } else { self.format.layout.planes() };
        let any_matrix = YuvFormat::new(self.format.layout, Matrix::Bt709);
        let spec = Spec::yuv(any_matrix, self.size.width, self.size.height)?;
        Ok(spec.planes().take(planes).map(|plane| plane.extent()).sum())
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} {}", self.size.width, self.size.height, self.format)
    }
}
