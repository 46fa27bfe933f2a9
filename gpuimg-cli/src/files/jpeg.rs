//! JPEG, gray and colour.

use std::io::Write;

use anyhow::{Error, Result, anyhow, bail, ensure};
use gpuimg_core::{Format, Sample};
use jpeg_encoder::{ColorType, Encoder, PixelDensity, PixelDensityUnit, SamplingFactor};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::codec::Codec;
use super::layout;
use super::memory::ensure_memory;
use super::picture::Picture;
use super::resolution::{INCH, Resolution, Unit};

const QUALITY: u8 = 95;

/// The header has room for 65535, but libjpeg opens no more than this.
const MAX_WRITTEN_SIDE: usize = 65500;

/// Each 8x8 block takes at least one bit.
const MAX_PIXELS_PER_BYTE: usize = 8 * 64;

pub fn decode(data: &[u8]) -> Result<Picture> {
    // Stray bytes between headers are common and harmless, so only the pixels are read strictly.
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(data), options.set_strict_mode(false));
    decoder.decode_headers().map_err(explain)?;
    let (color_space, channels) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ColorSpace::Luma, 1),
        Some(ColorSpace::YCbCr | ColorSpace::RGB) => (ColorSpace::RGB, 3),
        _ => bail!(
            "it is a CMYK JPEG, or another that is not gray or RGB: convert it to RGB in an image editor"
        ),
    };
    let (width, height) = decoder.dimensions().unwrap_or_default();
    ensure!(
        width * height / MAX_PIXELS_PER_BYTE <= data.len(),
        Codec::Jpeg.cannot_hold(data.len(), width, height)
    );
    let mut picture = Picture::zeroed(Format::new(Sample::U8, channels)?, width, height)?;
    // Progressive scans are gathered as 16-bit coefficients.
    if decoder.info().is_some_and(|info| info.sof.is_progressive()) {
        ensure_memory(2 * picture.bytes.len())?;
    }
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(color_space));
    decoder.decode_into(&mut picture.bytes).map_err(explain)?;
    picture.metadata.icc_profile = decoder.icc_profile();
    picture.metadata.resolution = resolution(data);
    layout::upright(picture, decoder.exif().map(Vec::as_slice))
}

/// That of the JFIF header, which comes first and which the decoder skips.
fn resolution(data: &[u8]) -> Option<Resolution> {
    let [_, _, unit, a, b, c, d, ..] = *data.get(6..)?.strip_prefix(b"JFIF\0")? else { return None };
    let unit = *[Unit::None, Unit::Inch, Unit::Centimetre].get(usize::from(unit))?;
    Resolution::new([[a, b], [c, d]].map(|pixels| (u16::from_be_bytes(pixels).into(), 1)), unit)
}

/// The decoder's errors do not tell damage from a 12-bit or lossless file.
fn explain(cause: DecodeErrors) -> Error {
    anyhow!(
        "the JPEG data is damaged, cut short or of a rare kind ({}): \
         copy the file again, or save it as an ordinary JPEG",
        cause.to_string().trim_end()
    )
}

pub fn encode(picture: &Picture, out: impl Write) -> Result<()> {
    let (width, height) = picture.size_within(MAX_WRITTEN_SIDE)?;
    let mut encoder = Encoder::new(out, QUALITY);
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    if let Some(resolution) = picture.metadata.resolution
        && let Some(density) = resolution.whole(INCH)
    {
        let unit = if resolution.unit == Unit::None {
            PixelDensityUnit::PixelAspectRatio
        } else {
            PixelDensityUnit::Inches
        };
        encoder.set_density(PixelDensity { density, unit });
    }
    if let Some(profile) = picture.icc_profile() {
        encoder.add_icc_profile(profile)?;
    }
    let color = if picture.format.channels() == 1 { ColorType::Luma } else { ColorType::Rgb };
    Ok(encoder.encode(&picture.bytes, width, height, color)?)
}
