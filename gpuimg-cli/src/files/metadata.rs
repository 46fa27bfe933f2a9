//! What goes from the input file to the output file besides pixels.

use gpuimg_core::{Alpha, Color};

use super::png::ColorChunks;
use super::resolution::Resolution;
use super::{exr, tiff};

/// The file's description of its pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub(super) icc_profile: Option<Vec<u8>>,
    /// Also holds the colour that any other kind of file states.
    pub(super) png_color: ColorChunks,
    /// Whether the channels are just numbers, of which none is alpha.
    pub(super) is_plain_data: bool,
    pub(super) is_premultiplied: bool,
    pub(super) resolution: Option<Resolution>,
    pub(super) tiff: tiff::Notes,
    pub(super) exr: exr::Extras,
}

/// What steps have left as it was.
#[derive(Clone, Copy)]
pub struct Unchanged {
    /// The width, the height and the number of channels.
    pub shape: bool,
    /// The type of a sample.
    pub sample: bool,
    /// Where each pixel lies.
    pub places: bool,
    /// How much a pixel covers along each axis.
    pub scale: bool,
    /// What a value measures.
    pub units: bool,
}

impl Metadata {
    /// Says `color` and nothing else.
    pub fn describing(color: Color) -> Self {
        Self { png_color: ColorChunks::describing(color), ..Self::default() }
    }

    /// Replaces all that it says of colour.
    pub fn describe(&mut self, color: Color) {
        (self.icc_profile, self.png_color) = (None, ColorChunks::describing(color));
        self.exr.forget_chromaticities();
    }

    pub fn keep_what_is_true(&mut self, unchanged: Unchanged) {
        self.resolution.take_if(|_| !unchanged.scale);
        self.tiff.keep_what_is_true(unchanged);
        self.exr.keep_what_is_true(unchanged);
    }

    /// What the last of two or four channels is.
    pub fn alpha(&self) -> Alpha {
        match self {
            Self { is_plain_data: true, .. } => Alpha::None,
            Self { is_premultiplied: true, .. } => Alpha::Premultiplied,
            _ => Alpha::Straight,
        }
    }

    /// The colour that the file states. ICC profiles are carried, and not read.
    pub fn color(&self) -> Option<Color> {
        self.png_color.color(self.has_profile())
    }

    pub fn has_profile(&self) -> bool {
        self.icc_profile.is_some()
    }

    /// Whether the file states primaries that gpuimg does not know, and [`Self::color`] is wrong about them.
    pub fn has_unknown_primaries(&self) -> bool {
        self.exr.has_unknown_primaries()
    }
}
