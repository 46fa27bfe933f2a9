//! Writes scan lines, compressed without loss on all cores.

use std::io::{Seek, Write};

use anyhow::{Result, ensure};
use exr::block::lines::LineRefMut;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::header::{Header, LayerAttributes};
use gpuimg_core::{Primaries, Sample};
use rayon::prelude::*;

use super::super::picture::Picture;
use super::channels::USUAL;
use super::{batch_blocks, extras};

/// OpenEXR's own library takes coordinates under 2^30.
const MAX_SIDE: usize = (1 << 30) - 2;

/// Where a channel's samples are: the first of them, and the bytes from one to the next.
struct Channel<'a> {
    description: ChannelDescription,
    bytes: &'a [u8],
    step: usize,
}

pub fn encode(picture: &Picture, out: impl Write + Seek) -> Result<()> {
    let channels = channels(picture)?;
    let fill = |line: LineRefMut| {
        let (Channel { description, bytes, step }, Vec2(x, y)) =
            (&channels[line.location.channel], line.location.position);
        let (size, samples) =
            (description.sample_type.bytes_per_sample(), &bytes[(y * picture.width + x) * step..]);
        line.value
            .chunks_exact_mut(size)
            .zip(samples.chunks(*step))
            .for_each(|(to, from)| to.copy_from_slice(&from[..size]));
    };
    let headers = [header(picture, &channels)?].into_iter().collect();
    Ok(exr::block::write(out, headers, false, |meta, writer| {
        let compress = |&(number, index): &(usize, BlockIndex)| {
            let block = UncompressedBlock::from_lines(&meta.headers[0].channels, index, fill);
            block.compress_to_chunk(&meta.headers).map(|chunk| (number, chunk))
        };
        for batch in Vec::from_iter(meta.enumerate_ordered_header_block_indices()).chunks(batch_blocks()) {
            for (number, chunk) in batch.par_iter().map(compress).collect::<Result<Vec<_>, _>>()? {
                writer.write_chunk(number, chunk)?;
            }
        }
        Ok(())
    })?)
}

/// In order of name, as the format requires.
fn channels(picture: &Picture) -> Result<Vec<Channel<'_>>> {
    let (format, extras) = (picture.format, &picture.metadata.exr);
    let usual = Vec::from_iter(USUAL[format.channels() - 1].iter().map(|&name| Text::from(name)));
    let names = if extras.names.len() == usual.len() { &extras.names } else { &usual };
    let sample_type = if format.sample() == Sample::F16 { SampleType::F16 } else { SampleType::F32 };
    let own = names.iter().enumerate().map(|(position, name)| Channel {
        description: ChannelDescription::named(name.clone(), sample_type),
        bytes: &picture.bytes[position * format.sample().bytes()..],
        step: format.bytes(),
    });
    let others = extras.placed.iter().flat_map(|placed| &placed.other_channels).map(|plane| Channel {
        description: plane.channel.clone(),
        bytes: &plane.bytes,
        step: plane.channel.sample_type.bytes_per_sample(),
    });
    let mut channels = Vec::from_iter(own.chain(others));
    channels.sort_by(|a, b| a.description.name.cmp(&b.description.name));
    for pair in channels.windows(2) {
        let name = &pair[0].description.name;
        ensure!(
            *name != pair[1].description.name,
            "two channels would be named {name}: write another format"
        );
    }
    Ok(channels)
}

fn header(picture: &Picture, channels: &[Channel]) -> Result<Header> {
    let size: (usize, usize) = picture.size_within(MAX_SIDE)?;
    let descriptions = channels.iter().map(|channel| channel.description.clone()).collect();
    let mut header = Header::new(Text::default(), size, descriptions)
        .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_attributes(LayerAttributes::default());
    let metadata = &picture.metadata;
    if let Some(placed) = &metadata.exr.placed {
        (header.shared_attributes, header.own_attributes) = placed.attributes.clone();
    }
    let primaries =
        metadata.color().map(|color| color.primaries).filter(|&primaries| primaries != Primaries::Bt709);
    header.shared_attributes.chromaticities =
        metadata.exr.chromaticities.or(primaries.map(extras::chromaticities));
    Ok(header)
}
