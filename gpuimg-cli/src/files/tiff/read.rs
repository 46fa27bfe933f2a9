//! Reads a TIFF's directory and refuses what would lose data.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use tiff::decoder::ChunkType;
use tiff::tags::{PhotometricInterpretation, Tag};

use super::super::codec::Codec;
use super::super::picture::Picture;
use super::super::{layout, tag};
use super::color::Color;
use super::samples::Storage;
use super::{Decoder, explain, open};

const IMAGE_DEPTH: Tag = Tag::Unknown(32997);

/// A value of `FillOrder`.
const LOWEST_BIT_FIRST: u16 = 2;

pub fn decode(mut data: Vec<u8>) -> Result<Picture> {
    decode_page(&mut data).map_err(explain)
}

fn decode_page(data: &mut [u8]) -> Result<Picture> {
    // The crate refuses palettes and drops some extra channels. Told that the image is gray, it gives
    // every sample as stored.
    let photometric = tag::get(data, Tag::PhotometricInterpretation);
    tag::set(data, Tag::PhotometricInterpretation, PhotometricInterpretation::BlackIsZero.to_u16().into());

    let mut decoder = open(data)?;
    ensure_one_page(&mut open(data)?)?;
    let storage = Storage::read(&mut decoder)?;
    let color = Color::read(&mut decoder, photometric, &storage)?;
    let icc_profile = decoder.find_tag(Tag::IccProfile)?.map(|value| value.into_u8_vec()).transpose()?;
    let chunks = chunk_ranges(&mut decoder, data.len())?;
    // The crate ignores this tag, which fax and scanner software sets.
    if decoder.find_tag_unsigned(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST) {
        for chunk in chunks {
            data[chunk].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
    }

    let mut picture = color.apply(storage.decode(data)?)?;
    picture.metadata.icc_profile = icc_profile;
    layout::upright(picture, Some(data))
}

/// Thumbnails and pyramid levels after the image are copies of it, and do not count as pages.
fn ensure_one_page(decoder: &mut Decoder) -> Result<()> {
    let is_reduced = |decoder: &mut Decoder| {
        decoder
            .find_tag_unsigned::<u32>(Tag::NewSubfileType)
            .map(|kind| kind.is_some_and(|kind| kind & 1 == 1))
    };
    if is_reduced(decoder)?
        && (decoder.more_images() || decoder.image_ifd().find_entry(Tag::SubIfd).is_some())
    {
        bail!("its first image is only a preview, as in a camera's raw file: export the full image as TIFF");
    }
    ensure!(!is_stack_in_one_directory(decoder)?, "it is a stack of images: save each as a file of its own");
    let mut pages = 1;
    while decoder.more_images() {
        decoder.next_image()?;
        pages += usize::from(!is_reduced(decoder)?);
    }
    ensure!(
        pages == 1,
        "it is a TIFF of {pages} pages: save each page as a file of its own, as tiffsplit does"
    );
    Ok(())
}

/// A volume, or a large stack from ImageJ or `tifffile`, which only its description reveals.
fn is_stack_in_one_directory(decoder: &mut Decoder) -> Result<bool> {
    let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let imagej_images = description
        .strip_prefix("ImageJ=")
        .and_then(|text| text.lines().find_map(|line| line.strip_prefix("images=")));
    Ok(decoder.find_tag_unsigned::<u32>(IMAGE_DEPTH)? > Some(1)
        || imagej_images.is_some_and(|images| images != "1")
        || description.contains(r#""truncated": true"#))
}

/// Where the strips or tiles lie. Some of the crate's decoders would invent the pixels of a missing one.
fn chunk_ranges(decoder: &mut Decoder, file_bytes: usize) -> Result<Vec<Range<usize>>> {
    let (offsets, lengths) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let chunks = decoder.get_tag_u64_vec(offsets)?.into_iter().zip(decoder.get_tag_u64_vec(lengths)?);
    chunks
        .map(|(start, length)| {
            ensure!(
                length > 0,
                "it is a sparse TIFF, with strips or tiles left out: save it with all of them"
            );
            let end = start.saturating_add(length);
            ensure!(
                end <= file_bytes as u64,
                Codec::Tiff.damaged(format!("pixels reach byte {end} of {file_bytes}"))
            );
            Ok(start as usize..end as usize)
        })
        .collect()
}
