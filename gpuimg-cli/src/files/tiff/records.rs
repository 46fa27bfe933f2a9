//! Groups of tags that go whole to another TIFF while they are true, and whose loss the user is told of.

use std::io::{Seek, Write};

use anyhow::Result;
use tiff::encoder::{DirectoryEncoder, TiffKind};
use tiff::tags::{ByteOrder, Tag, Type, ValueBuffer};

use super::super::metadata::Unchanged;
use super::write::write_bytes;
use super::{Decoder, ome};

const RPC_COEFFICIENTS: Tag = Tag::Unknown(50844);
const GEOREFERENCING: [Tag; 7] = [
    Tag::ModelPixelScaleTag,
    Tag::ModelTiepointTag,
    Tag::ModelTransformationTag,
    Tag::GeoKeyDirectoryTag,
    Tag::GeoDoubleParamsTag,
    Tag::GeoAsciiParamsTag,
    RPC_COEFFICIENTS,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Georeferencing,
    NoData,
    Ome,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Georeferencing => "georeferencing",
            Self::NoData => "no-data value",
            Self::Ome => "OME-XML",
        }
    }

    /// The shape of OME's array is left to [`super::Notes::forget_shape`].
    fn is_true(self, unchanged: Unchanged) -> bool {
        match self {
            Self::Georeferencing => unchanged.places,
            Self::NoData => unchanged.units,
            Self::Ome => unchanged.sample && unchanged.scale,
        }
    }
}

/// With its values in native byte order.
type Field = (Tag, Type, Vec<u8>);

/// Each kind that the input has, with its tags while they are true.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records(Vec<(Kind, Option<Vec<Field>>)>);

impl Records {
    pub(super) fn read(decoder: &mut Decoder, description: Option<&str>) -> Self {
        let mut records = Vec::new();
        for (kind, tags) in [(Kind::Georeferencing, &GEOREFERENCING[..]), (Kind::NoData, &[Tag::GdalNodata])]
        {
            let present =
                Vec::from_iter(tags.iter().filter(|&&tag| decoder.image_ifd().find_entry(tag).is_some()));
            if !present.is_empty() {
                records.push((kind, present.into_iter().map(|&tag| field(decoder, tag)).collect()));
            }
        }
        if let Some(xml) = description.filter(|text| ome::is_ome(text)) {
            let field = |xml: String| vec![(Tag::ImageDescription, Type::ASCII, (xml + "\0").into_bytes())];
            records.push((Kind::Ome, ome::for_another_file(xml).map(field)));
        }
        Self(records)
    }

    pub(super) fn forget(&mut self, kind: Kind) {
        self.0.iter_mut().filter(|record| record.0 == kind).for_each(|record| record.1 = None);
    }

    pub(super) fn keep_what_is_true(&mut self, unchanged: Unchanged) {
        for (kind, fields) in &mut self.0 {
            fields.take_if(|_| !kind.is_true(unchanged));
        }
    }

    /// A line about each that the output will lack.
    pub fn losses(&self, is_tiff: bool) -> Vec<String> {
        let cause = if is_tiff { "it would not be true of this file" } else { "only TIFF holds it" };
        let lost = self.0.iter().filter(|(_, fields)| !is_tiff || fields.is_none());
        lost.map(|(kind, _)| format!("the {} is left out, since {cause}", kind.name())).collect()
    }

    pub(super) fn write<W: Write + Seek, K: TiffKind>(
        &self,
        page: &mut DirectoryEncoder<W, K>,
    ) -> Result<()> {
        let mut fields = self.0.iter().flat_map(|(_, fields)| fields).flatten();
        fields.try_for_each(|(tag, kind, bytes)| write_bytes(page, *tag, *kind, bytes))
    }
}

fn field(decoder: &mut Decoder, tag: Tag) -> Option<Field> {
    let mut value = ValueBuffer::empty(Type::BYTE);
    decoder.image_ifd().find_tag_buf(tag, &mut value).ok()?;
    value.set_byte_order(ByteOrder::native());
    Some((tag, value.data_type(), value.as_bytes().to_vec()))
}
