//! Reads scan lines or tiles, on all cores. The crate's image reader would abort on a size that memory does not hold.

use std::collections::HashSet;
use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, bail, ensure};
use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::block::reader::Reader;
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::attribute::{ChannelDescription, SampleType};
use exr::meta::header::Header;
use gpuimg_core::{Color, Format, Primaries, Sample, Transfer, f16};
use rayon::prelude::*;

use super::super::Metadata;
use super::super::codec::Codec;
use super::super::memory;
use super::super::number::to_f32;
use super::super::picture::{self, Picture};
use super::extras::{self, Extras, Placed, Plane};
use super::{batch_blocks, channels};

/// The crate's pedantic mode refuses files that OpenEXR's own library reads.
const PEDANTIC: bool = false;

/// How many copies of a block the crate's decoders may hold.
const BLOCK_COPIES: usize = 4;

/// A block of DWA starts with a version and nine sizes, of 8 bytes each.
const DWA_SIZES: usize = 10;

/// What those may exceed twice the block's samples by, since Huffman's tables are counted.
const DWA_SLACK: usize = 1 << 17;

pub fn decode(data: &[u8], may_round: bool) -> Result<Picture> {
    let reader = exr::block::read(Cursor::new(data), PEDANTIC).map_err(explain)?;
    let [header] = reader.headers() else {
        bail!("it has {} parts: save each as a file of its own, as exrmultipart does", reader.headers().len())
    };
    ensure!(!header.deep, "it holds deep data: flatten it first");
    let (header, Vec2(width, height)) = (header.clone(), header.layer_size);
    let names = Vec::from_iter(header.channels.list.iter().map(|channel| channel.name.to_string()));
    let chosen = channels::of_picture(&names)?;
    let is_half = chosen.iter().all(|&index| header.channels.list[index].sample_type == SampleType::F16);
    let format = Format::new(if is_half { Sample::F16 } else { Sample::F32 }, chosen.len())?;
    picture::byte_count(format, width, height)?;
    let bytes = (width * height).saturating_mul(header.channels.bytes_per_pixel);
    ensure!(
        bytes / max_compression(header.compression) <= data.len() && header.chunk_count <= data.len() / 8,
        Codec::Exr.cannot_hold(data.len(), width, height)
    );

    let mut picture = Picture::zeroed(format, width, height)?;
    let planes = read_planes(reader, &header)?;
    for (position, &index) in chosen.iter().enumerate() {
        insert(&mut picture, position, &planes[index], may_round)?;
    }
    picture.metadata = metadata(header, planes, &chosen);
    Ok(picture)
}

fn max_compression(compression: Compression) -> usize {
    match compression {
        Compression::Uncompressed => 1,
        // A flat block of 8x8 is two numbers, and those are then deflated.
        Compression::DWAA(_) | Compression::DWAB(_) => 1 << 18,
        _ => 1 << 12,
    }
}

/// Every channel at full resolution, in the file's order.
fn read_planes(reader: Reader<Cursor<&[u8]>>, header: &Header) -> Result<Vec<Plane>> {
    let (meta, Vec2(width, height)) = (reader.meta_data().clone(), header.layer_size);
    let plane = |channel: &ChannelDescription| {
        let bytes = memory::zeroed_bytes(width * height * channel.sample_type.bytes_per_sample())?;
        Ok(Plane { channel: channel.clone(), bytes })
    };
    let mut planes = header.channels.list.iter().map(plane).collect::<Result<Vec<_>>>()?;
    let Vec2(block_width, block_height) = header.max_block_pixel_size();
    let block_bytes = block_width.min(width) * block_height.min(height) * header.channels.bytes_per_pixel;
    let blocks = width.div_ceil(block_width) * height.div_ceil(block_height);
    memory::ensure_memory(block_bytes * (BLOCK_COPIES * batch_blocks().min(blocks)))?;

    let is_full = |level| level == Vec2(0, 0);
    let mut chunks =
        reader.filter_chunks(PEDANTIC, |_, tile, _| is_full(tile.level_index)).map_err(explain)?;
    let mut seen = HashSet::new();
    while chunks.len() > 0 {
        let batch = chunks.by_ref().take(batch_blocks()).collect::<Result<Vec<_>, _>>().map_err(explain)?;
        batch.iter().try_for_each(|chunk| check_dwa_sizes(chunk, header))?;
        let batch =
            batch.into_par_iter().map(|chunk| UncompressedBlock::decompress_chunk(chunk, &meta, PEDANTIC));
        for block in batch.collect::<Result<Vec<_>, _>>().map_err(explain)? {
            let is_new = is_full(block.index.level) && seen.insert(block.index.pixel_position);
            ensure!(is_new, Codec::Exr.damaged("a block is out of place"));
            for line in block.lines(&header.channels) {
                let (Plane { channel, bytes }, Vec2(x, y)) =
                    (&mut planes[line.location.channel], line.location.position);
                let start = (y * width + x) * channel.sample_type.bytes_per_sample();
                bytes[start..][..line.value.len()].copy_from_slice(line.value);
            }
        }
    }
    Ok(planes)
}

/// The crate allocates whatever these claim, and takes an empty block for zeros.
fn check_dwa_sizes(chunk: &Chunk, header: &Header) -> Result<()> {
    let data = match (header.compression, &chunk.compressed_block) {
        (Compression::DWAA(_) | Compression::DWAB(_), CompressedBlock::ScanLine(block)) => {
            &block.compressed_pixels_le
        }
        (Compression::DWAA(_) | Compression::DWAB(_), CompressedBlock::Tile(block)) => {
            &block.compressed_pixels_le
        }
        _ => return Ok(()),
    };
    let place = header.get_block_data_indices(&chunk.compressed_block).map_err(explain)?;
    let Vec2(width, height) = header.get_absolute_block_pixel_coordinates(place).map_err(explain)?.size;
    let is_uncompressed = data.len() == width * height * header.channels.bytes_per_pixel;
    let most = 2 * width.next_multiple_of(8) * height.next_multiple_of(8) * header.channels.bytes_per_pixel
        + DWA_SLACK;
    let sizes = data.as_chunks().0.get(..DWA_SIZES);
    ensure!(
        is_uncompressed
            || sizes.is_some_and(|sizes| sizes.iter().all(|&size| u64::from_le_bytes(size) <= most as u64)),
        Codec::Exr.damaged("a block claims more than its pixels take")
    );
    Ok(())
}

/// Copies `plane` into one channel of `picture`.
fn insert(picture: &mut Picture, position: usize, plane: &Plane, may_round: bool) -> Result<()> {
    let (sample, mut widened) = (picture.format.sample(), Vec::new());
    if sample == Sample::F32 && plane.channel.sample_type != SampleType::F32 {
        widened = memory::zeroed_bytes(picture.width * picture.height * sample.bytes())?;
        match plane.channel.sample_type {
            SampleType::F16 => {
                to_f32(&plane.bytes, &mut widened, may_round, |half| f16::from_ne_bytes(half).to_f64())?
            }
            _ => to_f32(&plane.bytes, &mut widened, may_round, |whole| f64::from(u32::from_ne_bytes(whole)))?,
        }
    }
    let samples = if widened.is_empty() { &plane.bytes } else { &widened };
    let (channels, row_bytes, width) = (picture.format.channels(), picture.row_bytes(), picture.width);
    picture.bytes.par_chunks_mut(row_bytes).zip(samples.par_chunks(width * sample.bytes())).for_each(
        |(row, samples)| {
            let targets = row.chunks_exact_mut(sample.bytes()).skip(position).step_by(channels);
            targets.zip(samples.chunks_exact(sample.bytes())).for_each(|(to, from)| to.copy_from_slice(from));
        },
    );
    Ok(())
}

fn metadata(header: Header, planes: Vec<Plane>, chosen: &[usize]) -> Metadata {
    let Header { channels, shared_attributes: mut shared, own_attributes: mut own, .. } = header;
    let stated = shared.chromaticities.take();
    let primaries = stated.map_or(Some(Primaries::Bt709), extras::primaries);
    // It would show the picture as it was before the steps.
    own.preview = None;
    let others = planes.into_iter().enumerate().filter(|(index, _)| !chosen.contains(index));
    let other_channels = Vec::from_iter(others.map(|(_, plane)| plane));
    let exr = Extras {
        chromaticities: stated.filter(|_| primaries.is_none()),
        names: chosen.iter().map(|&index| channels.list[index].name.clone()).collect(),
        other_names: other_channels.iter().map(|plane| plane.channel.name.to_string()).collect(),
        placed: Some(Arc::new(Placed { attributes: (shared, own), other_channels })),
    };
    let color = Color::new(primaries.unwrap_or(Primaries::Bt709), Transfer::Linear);
    Metadata { is_premultiplied: true, exr, ..Metadata::describing(color) }
}

fn explain(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::NotSupported(cause) => anyhow!(
            "this kind of OpenEXR is not read ({cause}): save it as RGB or Y at full resolution, with ZIP or PIZ"
        ),
        other => Codec::Exr.damaged(other),
    }
}
