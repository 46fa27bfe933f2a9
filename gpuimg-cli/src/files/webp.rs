//! Still WebP, read lossy or lossless and written lossless.

use std::io::{Cursor, Write};

use anyhow::{Result, ensure};
use gpuimg_core::{Format, Sample};
use image_webp::{ColorType, WebPDecoder, WebPEncoder};

use super::codec::Codec;
use super::layout;
use super::memory::ensure_memory;
use super::picture::{Picture, color_channels};

/// The header has room for 16384, but libwebp writes no more than this.
const MAX_WRITTEN_SIDE: usize = 16383;

pub fn decode(data: &[u8]) -> Result<Picture> {
    let damaged = |cause| Codec::WebP.damaged(cause);
    // The decoder takes the missing end of a lossy picture for zeros.
    let stated = data.get(4..).and_then(<[u8]>::first_chunk).map(|&size| u32::from_le_bytes(size) as usize);
    ensure!(stated.is_some_and(|size| size <= data.len() - 8), Codec::WebP.damaged("its end is missing"));
    let mut decoder = WebPDecoder::new(Cursor::new(data)).map_err(damaged)?;
    decoder.set_memory_limit(data.len());
    ensure!(!decoder.is_animated(), "it is an animated WebP: save its frames as files of their own");
    let (width, height) = decoder.dimensions();
    let format = Format::new(Sample::U8, 3 + usize::from(decoder.has_alpha()))?;
    let mut picture = Picture::zeroed(format, width as usize, height as usize)?;
    // The decoder has a picture of its own, of up to four channels.
    ensure_memory(4 * picture.width * picture.height)?;
    decoder.read_image(&mut picture.bytes).map_err(damaged)?;
    picture.metadata.icc_profile = decoder.icc_profile().map_err(damaged)?;
    let exif = decoder.exif_metadata().map_err(damaged)?;
    // Some writers keep JPEG's prefix.
    layout::upright(picture, exif.as_deref().map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif)))
}

pub fn encode(picture: &Picture, mut out: impl Write) -> Result<()> {
    let (width, height) = picture.size_within(MAX_WRITTEN_SIDE)?;
    let mut file = Vec::new();
    let mut encoder = WebPEncoder::new(&mut file);
    // Gray is stored as RGB, which its profile would not suit.
    if let Some(profile) = picture.icc_profile().filter(|_| color_channels(picture.format) == 3) {
        encoder.set_icc_profile(profile.to_vec());
    }
    let colors = [ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8];
    encoder.encode(&picture.bytes, width, height, colors[picture.format.channels() - 1])?;
    Ok(out.write_all(&file)?)
}
