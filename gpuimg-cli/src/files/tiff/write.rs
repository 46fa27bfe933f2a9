//! Writes a TIFF page by page, or a BigTIFF from about 4 GiB. Integer strips are compressed, on all cores.

use std::borrow::Cow;
use std::io::{self, Seek, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use gpuimg_core::Sample;
use rayon::prelude::*;
use tiff::Directory;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind};
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation, Predictor, Tag, Type};

use super::super::picture::{Picture, color_channels};
use super::notes::write_resolution;
use super::number::sample_format;

const STRIP_BYTES: usize = 1 << 18;

const DEFLATE_LEVEL: u32 = 2;

/// What 32-bit offsets reach, less room for the directory and a profile.
const MAX_CLASSIC_BYTES: u64 = (1 << 32) - (1 << 26);

/// All pages together have about `weight` times the pixels of `first`.
pub fn encode(
    first: &Picture,
    later: impl Iterator<Item = Result<Picture>>,
    weight: f64,
    out: impl Write + Seek,
) -> Result<()> {
    // ImageJ takes the pages of an uncompressed stack to lie end to end, with no directories between them.
    let compresses_floats = first.metadata.tiff.imagej_images() > Some(1);
    let page = Page::new(first, compresses_floats)?;
    // How well the later pages compress is not known yet.
    let later_bytes = (weight - 1.0) * first.bytes.len() as f64;
    if page.bytes() as f64 + later_bytes <= MAX_CLASSIC_BYTES as f64 {
        write_pages(TiffEncoder::new(out)?, page, later, compresses_floats)
    } else {
        write_pages(TiffEncoder::new_big(out)?, page, later, compresses_floats)
    }
}

fn write_pages<W: Write + Seek, K: TiffKind>(
    mut encoder: TiffEncoder<W, K>,
    first: Page,
    mut later: impl Iterator<Item = Result<Picture>>,
    compresses_floats: bool,
) -> Result<()> {
    write_page(&mut encoder, first)?;
    later.try_for_each(|picture| write_page(&mut encoder, Page::new(&picture?, compresses_floats)?))
}

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    /// Deflate takes many times as long as the writing to shrink measured floats by a tenth.
    None,
    Deflate,
    DeflateDifferences,
}

struct Page<'a> {
    picture: &'a Picture,
    packing: Packing,
    strips: Vec<Cow<'a, [u8]>>,
}

impl<'a> Page<'a> {
    fn new(picture: &'a Picture, compresses_floats: bool) -> Result<Self> {
        let packing = match picture.format.sample() {
            Sample::F16 | Sample::F32 if compresses_floats => Packing::Deflate,
            Sample::F16 | Sample::F32 => Packing::None,
            _ => Packing::DeflateDifferences,
        };
        let strips = picture.bytes.par_chunks(rows_per_strip(picture) * picture.row_bytes());
        let strips = strips.map(|rows| strip(picture, packing, rows)).collect::<io::Result<_>>()?;
        Ok(Self { picture, packing, strips })
    }

    fn bytes(&self) -> usize {
        self.strips.iter().map(|strip| strip.len()).sum()
    }
}

fn rows_per_strip(picture: &Picture) -> usize {
    STRIP_BYTES.div_ceil(picture.row_bytes()).min(picture.height)
}

fn strip<'a>(picture: &Picture, packing: Packing, rows: &'a [u8]) -> io::Result<Cow<'a, [u8]>> {
    let rows = match packing {
        Packing::None => return Ok(rows.into()),
        Packing::Deflate => Cow::from(rows),
        Packing::DeflateDifferences => differences(picture, rows).into(),
    };
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(DEFLATE_LEVEL));
    encoder.write_all(&rows)?;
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
fn write_page<W: Write + Seek, K: TiffKind>(encoder: &mut TiffEncoder<W, K>, page: Page) -> Result<()> {
    let (strip_bytes, Page { picture, packing, strips }) = (page.bytes(), page);
    let (width, height): (u32, u32) = picture.size_within(u32::MAX as usize)?;
    let (sample, channels) = (picture.format.sample(), picture.format.channels());
    let mut page = encoder.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for strip in strips {
        offsets.push(K::convert_offset(page.write_data(&strip[..])?)?);
        lengths.push(K::convert_offset(strip.len() as u64)?);
    }
    page.write_data(padding(strip_bytes))?;
    if let Some(profile) = picture.icc_profile() {
        write_bytes(&mut page, Tag::IccProfile, Type::UNDEFINED, profile)?;
    }
    picture.metadata.tiff.write(&mut page)?;
    write_resolution(&mut page, picture.metadata.resolution)?;

    let colors = if picture.metadata.tiff.has_bands { 1 } else { color_channels(picture.format) };
    let photometric = match colors {
        1 => PhotometricInterpretation::BlackIsZero,
        _ => PhotometricInterpretation::RGB,
    };
    page.write_tag(Tag::ImageWidth, width)?;
    page.write_tag(Tag::ImageLength, height)?;
    page.write_tag(Tag::PhotometricInterpretation, photometric)?;
    page.write_tag(Tag::SamplesPerPixel, channels as u16)?;
    page.write_tag(Tag::BitsPerSample, &[sample.bytes() as u16 * 8; 4][..channels])?;
    page.write_tag(Tag::SampleFormat, &[sample_format(sample).to_u16(); 4][..channels])?;
    let mut extras = vec![ExtraSamples::Unspecified.to_u16(); channels - colors];
    if channels.is_multiple_of(2) && !picture.metadata.is_plain_data {
        extras[channels - colors - 1] = ExtraSamples::UnassociatedAlpha.to_u16();
    }
    if !extras.is_empty() {
        page.write_tag(Tag::ExtraSamples, &extras[..])?;
    }
    let method = if packing == Packing::None { CompressionMethod::None } else { CompressionMethod::Deflate };
    page.write_tag(Tag::Compression, method)?;
    if packing == Packing::DeflateDifferences {
        page.write_tag(Tag::Predictor, Predictor::Horizontal)?;
    }
    page.write_tag(Tag::RowsPerStrip, rows_per_strip(picture) as u32)?;
    page.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    page.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    Ok(page.finish()?)
}

pub fn write_bytes<W: Write + Seek, K: TiffKind>(
    page: &mut DirectoryEncoder<W, K>,
    tag: Tag,
    kind: Type,
    bytes: &[u8],
) -> Result<()> {
    let entry = page.write_entry_bytes(kind, bytes)?;
    page.extend_from(&Directory::from_iter([(tag, entry)]));
    page.write_data(padding(bytes.len()))?;
    Ok(())
}

/// Values and the directory must start at even offsets.
fn padding(after_bytes: usize) -> &'static [u8] {
    &[0][..after_bytes % 2]
}
