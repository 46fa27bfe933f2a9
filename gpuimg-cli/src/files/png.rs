//! PNG. Palettes, `tRNS` transparency and depths under 8 bits are expanded on reading.

use std::borrow::Cow;
use std::io::{Cursor, Write};

use anyhow::{Result, ensure};
use gpuimg_core::{Color, Format, Primaries, Sample, Transfer};
use png::{
    BitDepth, ColorType, Compression, Decoder, Encoder, Info, Limits, PixelDimensions, Transformations,
};

use super::codec::Codec;
use super::resolution::{Resolution, Unit};
use super::{Metadata, Picture, layout};

const MAX_SIDE: usize = i32::MAX as usize;

/// What the decoder may allocate for a row and for metadata. The pixels are not counted.
const DECODER_LIMITS: Limits = Limits { bytes: 1 << 30 };

/// In centimetres.
const METRE: u32 = 100;

/// The most that Deflate gains.
const MAX_COMPRESSION: usize = 1032;

/// The ways other than an ICC profile in which a PNG describes its colours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColorChunks {
    gamma: Option<png::ScaledFloat>,
    chromaticities: Option<png::SourceChromaticities>,
    srgb: Option<png::SrgbRenderingIntent>,
    code_points: Option<[u8; 4]>,
}

/// The numbers of ITU-T H.273, which `cICP` holds. Where a value has several, the first is written.
const PRIMARIES: [(u8, Primaries); 3] = [(1, Primaries::Bt709), (9, Primaries::Bt2020), (12, Primaries::P3)];
const TRANSFERS: [(u8, Transfer); 8] = [
    (1, Transfer::Bt1886),
    (6, Transfer::Bt1886),
    (8, Transfer::Linear),
    (13, Transfer::Srgb),
    (14, Transfer::Bt1886),
    (15, Transfer::Bt1886),
    (16, Transfer::Pq),
    (18, Transfer::Hlg),
];
/// The last two bytes of `cICP`.
const FULL_RANGE_RGB: [u8; 2] = [0, 1];

impl ColorChunks {
    /// None are needed for sRGB.
    pub fn describing(color: Color) -> Self {
        let primaries = PRIMARIES.iter().find(|entry| entry.1 == color.primaries);
        let transfer = TRANSFERS.iter().find(|entry| entry.1 == color.transfer);
        let [matrix, range] = FULL_RANGE_RGB;
        let code_points =
            primaries.zip(transfer).map(|(primaries, transfer)| [primaries.0, transfer.0, matrix, range]);
        Self { code_points: code_points.filter(|_| color != Color::SRGB), ..Self::default() }
    }

    /// The colour that they state, if gpuimg knows it. PNG ranks `cICP`, a profile, `sRGB`, then the rest.
    pub fn color(&self, has_profile: bool) -> Option<Color> {
        if let Some([primaries, transfer, rest @ ..]) = self.code_points {
            let primaries = PRIMARIES.iter().find(|entry| entry.0 == primaries)?.1;
            let transfer = TRANSFERS.iter().find(|entry| entry.0 == transfer)?.1;
            return (rest == FULL_RANGE_RGB).then_some(Color::new(primaries, transfer));
        }
        let is_linear = self.gamma == Some(png::ScaledFloat::new(1.0)) && self.chromaticities.is_none();
        let linear = is_linear.then_some(Color::new(Primaries::Bt709, Transfer::Linear));
        self.srgb.map(|_| Color::SRGB).or(linear).filter(|_| !has_profile)
    }
}

pub fn decode(data: &[u8]) -> Result<Picture> {
    let damaged = |error| Codec::Png.damaged(error);
    let mut decoder = Decoder::new_with_limits(Cursor::new(data), DECODER_LIMITS);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    // The still image is one more picture when it is not the animation's first frame.
    let frames = info.animation_control.map_or(0, |animation| u64::from(animation.num_frames))
        + u64::from(info.frame_control.is_none());
    ensure!(frames <= 1, "it is an animated PNG of {frames} frames: save each frame as a file of its own");

    let (color, depth) = reader.output_color_type();
    let sample = if depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
    let format = Format::new(sample, color.samples())?;
    let (width, height) = (info.width as usize, info.height as usize);
    let mut picture = Picture::zeroed(format, width, height)?;
    ensure!(
        info.raw_bytes() / MAX_COMPRESSION <= data.len(),
        Codec::Png.cannot_hold(data.len(), width, height)
    );
    reader.next_frame(&mut picture.bytes).map_err(damaged)?;
    layout::convert_byte_order(&mut picture.bytes, sample.bytes(), true);
    // EXIF data may follow the pixels.
    reader.finish().map_err(damaged)?;
    picture.metadata = metadata(reader.info());
    layout::upright(picture, reader.info().exif_metadata.as_deref())
}

fn metadata(info: &Info) -> Metadata {
    let code_points = info.coding_independent_code_points.map(|points| {
        let full_range = u8::from(points.is_video_full_range_image);
        [points.color_primaries, points.transfer_function, points.matrix_coefficients, full_range]
    });
    Metadata {
        icc_profile: info.icc_profile.as_deref().map(Vec::from),
        png_color: ColorChunks {
            gamma: info.gama_chunk,
            chromaticities: info.chrm_chunk,
            srgb: info.srgb,
            code_points,
        },
        resolution: info.pixel_dims.and_then(|PixelDimensions { xppu, yppu, unit }| match unit {
            png::Unit::Meter => Resolution::new([(xppu, METRE), (yppu, METRE)], Unit::Centimetre),
            png::Unit::Unspecified => Resolution::new([(xppu, 1), (yppu, 1)], Unit::None),
        }),
        ..Metadata::default()
    }
}

pub fn encode(picture: &Picture, out: impl Write) -> Result<()> {
    let (width, height) = picture.size_within(MAX_SIDE)?;
    let color = &picture.metadata.png_color;
    let mut info = Info::with_size(width, height);
    info.color_type = match picture.format.channels() {
        1 => ColorType::Grayscale,
        2 => ColorType::GrayscaleAlpha,
        3 => ColorType::Rgb,
        _ => ColorType::Rgba,
    };
    info.icc_profile = picture.icc_profile().map(Cow::from);
    info.pixel_dims = picture.metadata.resolution.and_then(|resolution| {
        let unit = if resolution.unit == Unit::None { png::Unit::Unspecified } else { png::Unit::Meter };
        resolution.whole(METRE.into()).map(|(xppu, yppu)| PixelDimensions { xppu, yppu, unit })
    });
    info.source_gamma = color.gamma;
    info.source_chromaticities = color.chromaticities;
    // The encoder would drop the profile for `sRGB`, though readers rank the profile higher.
    info.srgb = color.srgb.filter(|_| info.icc_profile.is_none());
    let mut bytes = Cow::from(&picture.bytes);
    if picture.format.sample() == Sample::U16 {
        info.bit_depth = BitDepth::Sixteen;
        layout::convert_byte_order(bytes.to_mut(), Sample::U16.bytes(), true);
    }

    let mut encoder = Encoder::with_info(out, info)?;
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    if let Some(code_points) = &color.code_points {
        writer.write_chunk(png::chunk::cICP, code_points)?;
    }
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}
