//! What a TIFF says of its pixels' size and of its stack's axes, kept while it is true.

use std::io::{Seek, Write};

use anyhow::Result;
use tiff::decoder::ifd::Value;
use tiff::encoder::{DirectoryEncoder, Rational, TiffKind};
use tiff::tags::{ResolutionUnit, Tag, Type};

use super::super::metadata::Unchanged;
use super::Decoder;

const IMAGEJ: &str = "ImageJ=";
/// The start of `tifffile`'s description, which gives the shape of the whole array.
const SHAPED: &str = r#"{"shape":"#;

/// Those of ImageJ's keys that no step makes untrue.
const IMAGEJ_AXES: [&str; 11] = [
    "ImageJ",
    "images",
    "channels",
    "slices",
    "frames",
    "hyperstack",
    "mode",
    "loop",
    "fps",
    "finterval",
    "tunit",
];
const IMAGEJ_SCALE: [&str; 4] = ["unit", "yunit", "zunit", "spacing"];
const IMAGEJ_PLACE: [&str; 3] = ["xorigin", "yorigin", "zorigin"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// ImageJ's or `tifffile`'s. Any other may say what is no longer so, as OME's names the file that holds the pixels.
    description: Option<String>,
    resolution: Option<Resolution>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Resolution {
    /// Pixels to the unit along x and y, as fractions.
    density: [(u32, u32); 2],
    unit: u16,
}

impl Resolution {
    /// TIFF requires the tags.
    const UNKNOWN: Self = Self { density: [(1, 1); 2], unit: ResolutionUnit::None.to_u16() };
}

impl Notes {
    /// A tag that is malformed is left out, since the pixels do not depend on it.
    pub fn read(decoder: &mut Decoder) -> Self {
        let description = decoder.get_tag_ascii_string(Tag::ImageDescription).ok();
        let unit = decoder.get_tag_unsigned(Tag::ResolutionUnit).unwrap_or(ResolutionUnit::Inch.to_u16());
        let resolution = match [Tag::XResolution, Tag::YResolution].map(|tag| decoder.get_tag(tag)) {
            [Ok(Value::Rational(a, b)), Ok(Value::Rational(c, d))] => {
                Some(Resolution { density: [(a, b), (c, d)], unit })
            }
            _ => None,
        };
        Self {
            description: description.filter(|text| text.starts_with(IMAGEJ) || text.starts_with(SHAPED)),
            resolution: resolution.filter(|&resolution| resolution != Resolution::UNKNOWN),
        }
    }

    pub fn imagej_images(&self) -> Option<usize> {
        let text = self.description.as_ref()?.strip_prefix(IMAGEJ)?;
        text.lines().find_map(|line| line.strip_prefix("images="))?.trim().parse().ok()
    }

    /// Whether `tifffile` left out the directories of all pages but the first.
    pub fn is_truncated(&self) -> bool {
        self.description.as_ref().is_some_and(|text| text.contains(r#""truncated": true"#))
    }

    pub fn forget_description(&mut self) {
        self.description = None;
    }

    pub fn forget_shape(&mut self) {
        self.description.take_if(|text| text.starts_with(SHAPED));
    }

    pub fn transpose(&mut self) {
        self.forget_shape();
        self.resolution.iter_mut().for_each(|resolution| resolution.density.reverse());
    }

    pub fn keep_what_is_true(&mut self, unchanged: Unchanged) {
        if !unchanged.shape {
            self.forget_shape();
        }
        self.resolution = self.resolution.filter(|_| unchanged.scale);
        let is_true = |line: &&str| match line.split('=').next().unwrap_or_default() {
            key if IMAGEJ_AXES.contains(&key) => true,
            key if IMAGEJ_SCALE.contains(&key) => unchanged.scale,
            key if IMAGEJ_PLACE.contains(&key) => unchanged.places,
            // The display range and the calibration.
            _ => unchanged.units,
        };
        if let Some(text) = self.description.as_mut().filter(|text| text.starts_with(IMAGEJ)) {
            *text = text.split_inclusive('\n').filter(is_true).collect();
        }
    }

    pub fn write<W: Write + Seek, K: TiffKind>(&self, page: &mut DirectoryEncoder<W, K>) -> Result<()> {
        if let Some(text) = &self.description {
            super::write::write_bytes(
                page,
                Tag::ImageDescription,
                Type::ASCII,
                format!("{text}\0").as_bytes(),
            )?;
        }
        let Resolution { density, unit } = self.resolution.unwrap_or(Resolution::UNKNOWN);
        for (tag, (n, d)) in [Tag::XResolution, Tag::YResolution].into_iter().zip(density) {
            page.write_tag(tag, Rational { n, d })?;
        }
        Ok(page.write_tag(Tag::ResolutionUnit, unit)?)
    }
}
