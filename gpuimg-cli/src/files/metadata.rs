//! What goes from the input file to the output file besides pixels.

use gpuimg_core::{Alpha, Color};

use super::png::ColorChunks;

/// The file's description of its colours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub(super) icc_profile: Option<Vec<u8>>,
    pub(super) png_color: ColorChunks,
    /// Whether the channels are just numbers, of which none is alpha.
    pub(super) is_plain_data: bool,
}

impl Metadata {
    /// Says `color` and nothing else.
    pub fn describing(color: Color) -> Self {
        Self { png_color: ColorChunks::describing(color), ..Self::default() }
    }

    /// What the last of two or four channels is.
    pub fn alpha(&self) -> Alpha {
        if self.is_plain_data { Alpha::None } else { Alpha::Straight }
    }

    /// The colour that the file states. ICC profiles are carried, and not read.
    pub fn color(&self) -> Option<Color> {
        self.png_color.color(self.icc_profile.is_some())
    }
}
