//! What a TIFF says of its pixels' size and of its stack's axes, kept while it is true.

use std::io::{Seek, Write};

use anyhow::Result;
use tiff::decoder::ifd::Value;
use tiff::encoder::{DirectoryEncoder, Rational, TiffKind};
use tiff::tags::{ResolutionUnit, Tag, Type};

use super::super::metadata::Unchanged;
use super::super::resolution::{Resolution, Unit};
use super::Decoder;
use super::records::{Kind, Records};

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

const UNITS: [(ResolutionUnit, Unit); 3] = [
    (ResolutionUnit::None, Unit::None),
    (ResolutionUnit::Inch, Unit::Inch),
    (ResolutionUnit::Centimeter, Unit::Centimetre),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// ImageJ's or `tifffile`'s. Any other may say what is no longer so.
    description: Option<String>,
    /// Whether three or four channels are gray bands, and not RGB.
    pub(super) has_bands: bool,
    pub records: Records,
}

impl Notes {
    /// A tag that is malformed is left out, since the pixels do not depend on it.
    pub fn read(decoder: &mut Decoder) -> Self {
        let description = decoder.get_tag_ascii_string(Tag::ImageDescription).ok();
        Self {
            records: Records::read(decoder, description.as_deref()),
            description: description.filter(|text| text.starts_with(IMAGEJ) || text.starts_with(SHAPED)),
            has_bands: false,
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

    /// For a page that is taken from its stack.
    pub fn forget_description(&mut self) {
        self.description = None;
        self.records.forget(Kind::Ome);
    }

    pub fn forget_shape(&mut self) {
        self.description.take_if(|text| text.starts_with(SHAPED));
        self.records.forget(Kind::Ome);
    }

    /// For pixels that are turned or mirrored as they are read.
    pub fn reorient(&mut self, is_transposed: bool) {
        self.records.forget(Kind::Georeferencing);
        if is_transposed {
            self.forget_shape();
        }
    }

    pub fn keep_what_is_true(&mut self, unchanged: Unchanged) {
        if !unchanged.shape {
            self.forget_shape();
        }
        self.records.keep_what_is_true(unchanged);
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
        self.records.write(page)
    }
}

pub fn read_resolution(decoder: &mut Decoder) -> Option<Resolution> {
    let code = decoder.get_tag_unsigned(Tag::ResolutionUnit).unwrap_or(ResolutionUnit::Inch.to_u16());
    let unit = UNITS.iter().find(|entry| entry.0.to_u16() == code)?.1;
    match [Tag::XResolution, Tag::YResolution].map(|tag| decoder.get_tag(tag)) {
        [Ok(Value::Rational(a, b)), Ok(Value::Rational(c, d))] => Resolution::new([(a, b), (c, d)], unit),
        _ => None,
    }
}

pub fn write_resolution<W: Write + Seek, K: TiffKind>(
    page: &mut DirectoryEncoder<W, K>,
    resolution: Option<Resolution>,
) -> Result<()> {
    let Resolution { density, unit } = resolution.unwrap_or(Resolution::UNKNOWN);
    for (tag, (n, d)) in [Tag::XResolution, Tag::YResolution].into_iter().zip(density) {
        page.write_tag(tag, Rational { n, d })?;
    }
    let code = UNITS.iter().find(|entry| entry.1 == unit).map_or(ResolutionUnit::None, |entry| entry.0);
    Ok(page.write_tag(Tag::ResolutionUnit, code.to_u16())?)
}
