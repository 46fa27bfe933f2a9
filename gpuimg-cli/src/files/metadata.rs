//! What goes from the input file to the output file besides pixels.

use gpuimg_core::Color;

use super::png::ColorChunks;

/// The file's description of its colours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub(super) icc_profile: Option<Vec<u8>>,
    pub(super) png_color: ColorChunks,
}

impl Metadata {
    /// Says `color` and nothing else.
    pub fn describing(color: Color) -> Self {
        Self { icc_profile: None, png_color: ColorChunks::describing(color) }
    }

    /// The colour that the file states. ICC profiles are carried, and not read.
    pub fn color(&self) -> Option<Color> {
        self.png_color.color(self.icc_profile.is_some())
    }
}
