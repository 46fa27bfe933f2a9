//! Writes a TIFF, or a BigTIFF from about 4 GiB. Integer strips are compressed, on all cores.

use std::borrow::Cow;
use std::io::{self, Seek, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use gpuimg_core::Sample;
use rayon::prelude::*;
use tiff::Directory;
use tiff::encoder::{Rational, TiffEncoder, TiffKind};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation, Predictor, ResolutionUnit, Tag, Type,
};

use super::super::picture::{Picture, color_channels};
use super::samples::sample_format;

const STRIP_BYTES: usize = 1 << 18;

const DEFLATE_LEVEL: u32 = 2;

/// What 32-bit offsets reach, less room for the directory and a profile.
const MAX_CLASSIC_BYTES: u64 = (1 << 32) - (1 << 26);

pub fn encode(picture: &Picture, out: impl Write + Seek) -> Result<()> {
    let strips = picture.bytes.par_chunks(rows_per_strip(picture) * picture.row_bytes());
    let strips = strips.map(|rows| strip(picture, rows)).collect::<io::Result<Vec<_>>>()?;
    if strips.iter().map(|strip| strip.len() as u64).sum::<u64>() <= MAX_CLASSIC_BYTES {
        write_page(TiffEncoder::new(out)?, picture, &strips)
    } else {
        write_page(TiffEncoder::new_big(out)?, picture, &strips)
    }
}

fn rows_per_strip(picture: &Picture) -> usize {
    STRIP_BYTES.div_ceil(picture.row_bytes()).min(picture.height)
}

/// Deflate takes many times as long as the writing to shrink measured floats by a tenth.
fn is_compressed(picture: &Picture) -> bool {
    !matches!(picture.format.sample(), Sample::F16 | Sample::F32)
}

fn strip<'a>(picture: &Picture, rows: &'a [u8]) -> io::Result<Cow<'a, [u8]>> {
    if !is_compressed(picture) {
        return Ok(rows.into());
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(DEFLATE_LEVEL));
    encoder.write_all(&differences(picture, rows))?;
    let mut strip = encoder.finish()?;
    strip.shrink_to_fit();
    Ok(strip.into())
}

/// Each integer sample less that of the pixel to its left.
fn differences(picture: &Picture, rows: &[u8]) -> Vec<u8> {
    let (row_bytes, pixel_bytes) = (picture.row_bytes(), picture.format.bytes());
    let mut result = rows.to_vec();
    for (row, lefts) in result.chunks_exact_mut(row_bytes).zip(rows.chunks_exact(row_bytes)) {
        let samples = &mut row[pixel_bytes..];
        if picture.format.sample() == Sample::U8 {
            samples.iter_mut().zip(lefts).for_each(|(sample, &left)| *sample = sample.wrapping_sub(left));
        } else {
            for (sample, &left) in samples.as_chunks_mut().0.iter_mut().zip(lefts.as_chunks().0) {
                *sample = u16::from_ne_bytes(*sample).wrapping_sub(u16::from_ne_bytes(left)).to_ne_bytes();
            }
        }
    }
    result
}

// The crate's image encoder lacks most of the twenty formats, so the tags are set here.
fn write_page<W: Write + Seek, K: TiffKind>(
    mut encoder: TiffEncoder<W, K>,
    picture: &Picture,
    strips: &[Cow<[u8]>],
) -> Result<()> {
    let (width, height): (u32, u32) = picture.size_within(u32::MAX as usize)?;
    let (sample, channels) = (picture.format.sample(), picture.format.channels());
    let mut page = encoder.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for strip in strips {
        offsets.push(K::convert_offset(page.write_data(&strip[..])?)?);
        lengths.push(K::convert_offset(strip.len() as u64)?);
    }
    // Values and the directory must start at even offsets.
    let pad = |bytes: usize| &[0u8][..bytes % 2];
    page.write_data(pad(strips.iter().map(|strip| strip.len()).sum()))?;
    if let Some(profile) = picture.icc_profile() {
        let entry = page.write_entry_bytes(Type::UNDEFINED, profile)?;
        page.extend_from(&Directory::from_iter([(Tag::IccProfile, entry)]));
        page.write_data(pad(profile.len()))?;
    }

    let photometric = match color_channels(picture.format) {
        1 => PhotometricInterpretation::BlackIsZero,
        _ => PhotometricInterpretation::RGB,
    };
    page.write_tag(Tag::ImageWidth, width)?;
    page.write_tag(Tag::ImageLength, height)?;
    page.write_tag(Tag::PhotometricInterpretation, photometric)?;
    page.write_tag(Tag::SamplesPerPixel, channels as u16)?;
    page.write_tag(Tag::BitsPerSample, &[sample.bytes() as u16 * 8; 4][..channels])?;
    page.write_tag(Tag::SampleFormat, &[sample_format(sample).to_u16(); 4][..channels])?;
    if channels > color_channels(picture.format) {
        page.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    if is_compressed(picture) {
        page.write_tag(Tag::Compression, CompressionMethod::Deflate)?;
        page.write_tag(Tag::Predictor, Predictor::Horizontal)?;
    } else {
        page.write_tag(Tag::Compression, CompressionMethod::None)?;
    }
    page.write_tag(Tag::RowsPerStrip, rows_per_strip(picture) as u32)?;
    page.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    page.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    page.write_tag(Tag::XResolution, Rational { n: 1, d: 1 })?;
    page.write_tag(Tag::YResolution, Rational { n: 1, d: 1 })?;
    page.write_tag(Tag::ResolutionUnit, ResolutionUnit::None)?;
    Ok(page.finish()?)
}
