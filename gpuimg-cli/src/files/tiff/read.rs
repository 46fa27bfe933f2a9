//! Reads one page, and refuses what would lose data.

use anyhow::{Result, ensure};
use tiff::decoder::ChunkType;
use tiff::tags::{CompressionMethod, PhotometricInterpretation, Tag};

use super::super::codec::Codec;
use super::super::number::Number;
use super::super::picture::Picture;
use super::super::{Metadata, layout, tag};
use super::color::Color;
use super::content::Content;
use super::file::{Directory, File, Pixels};
use super::notes::{Notes, read_resolution};
use super::records::Kind;
use super::samples::Storage;
use super::{Decoder, open};

/// A value of `FillOrder`.
const LOWEST_BIT_FIRST: u64 = 2;

/// LZW's longest code stands for no more bytes than this. The other [`BOUNDED`] methods gain less.
const MAX_COMPRESSION: u64 = 4096;
const BOUNDED: [CompressionMethod; 6] = {
    use CompressionMethod::{Deflate, LZW, ModernJPEG, OldDeflate, PackBits};
    [CompressionMethod::None, LZW, Deflate, OldDeflate, PackBits, ModernJPEG]
};

/// The page's pixels lie `shift` bytes after where `directory` says.
pub fn decode(file: &File, mut directory: Directory, shift: u64, may_round: bool) -> Result<Picture> {
    // The crate refuses palettes and drops some extra channels. Told that the image is gray, it gives
    // every sample as stored.
    let photometric = tag::get(&directory.tags, Tag::PhotometricInterpretation);
    let gray = PhotometricInterpretation::BlackIsZero.to_u16().into();
    tag::set(&mut directory.tags, Tag::PhotometricInterpretation, gray);

    let mut decoder = open(file, &directory)?;
    let storage = Storage::read(&mut decoder)?;
    let color = Color::read(&mut decoder, photometric, &storage)?;
    let icc_profile = decoder.find_tag(Tag::IccProfile)?.map(|value| value.into_u8_vec()).transpose()?;
    let (mut notes, resolution) = (Notes::read(&mut decoder), read_resolution(&mut decoder));
    check_chunks(&mut decoder, &storage, shift, file.length)?;

    // The crate's LZW reader can fail when it skips a tile's padding, so that is declared to be image.
    tag::set(&mut directory.tags, Tag::ImageWidth, storage.padded_width().try_into()?);
    let is_lowest_bit_first = tag::get(&directory.tags, Tag::FillOrder) == Some(LOWEST_BIT_FIRST);
    let method = tag::get(&directory.tags, Tag::Compression);
    let inflates = [CompressionMethod::Deflate, CompressionMethod::OldDeflate]
        .iter()
        .any(|deflate| method == Some(deflate.to_u16().into()));
    if inflates {
        tag::set(&mut directory.tags, Tag::Compression, CompressionMethod::None.to_u16().into());
    }
    let open_pixels = || {
        let mut decoder = open(file, &directory)?;
        let pixels = Pixels { shift, is_lowest_bit_first };
        *decoder.inner() = Content::new(file.starting_at(&directory, Some(pixels)), inflates);
        Ok(decoder)
    };
    let mut picture = storage.decode(open_pixels, may_round)?;

    if storage.planes > 1 || color.is_palette() {
        notes.forget_shape();
    }
    if storage.bits < 8 || !matches!(storage.number, Number::Native(_)) {
        notes.records.forget(Kind::Ome);
    }
    if color.changes_values() {
        notes.records.forget(Kind::NoData);
    }
    picture.metadata = Metadata { icc_profile, resolution, tiff: notes, ..Metadata::default() };
    layout::upright(color.apply(picture)?, Some(&directory.tags))
}

/// Some of the crate's decoders would invent the pixels of a missing strip or tile, and some allocate whatever one
/// claims to hold.
fn check_chunks(decoder: &mut Decoder, storage: &Storage, shift: u64, file_bytes: u64) -> Result<()> {
    let (offsets, lengths) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let (offsets, lengths) = (decoder.get_tag_u64_vec(offsets)?, decoder.get_tag_u64_vec(lengths)?);
    for (&start, &length) in offsets.iter().zip(&lengths) {
        ensure!(length > 0, "it is a sparse TIFF, with strips or tiles left out: save it with all of them");
        let end = start.saturating_add(shift).saturating_add(length);
        ensure!(end <= file_bytes, Codec::Tiff.damaged(format!("pixels reach byte {end} of {file_bytes}")));
    }
    // A fax spends one bit on a row of any length, and the crate refuses the other methods.
    let method = decoder.find_tag_unsigned(Tag::Compression)?.map(CompressionMethod::from_u16_exhaustive);
    if method.is_none_or(|method| BOUNDED.contains(&method)) {
        let longest = lengths.into_iter().max().unwrap_or_default();
        ensure!(
            storage.chunk_bytes() / u128::from(MAX_COMPRESSION) <= longest.into(),
            Codec::Tiff
                .damaged(format!("{longest} bytes cannot hold a strip or tile of {}", storage.chunk_bytes()))
        );
    }
    Ok(())
}
