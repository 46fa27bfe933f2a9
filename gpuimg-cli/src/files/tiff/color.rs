//! Turns a TIFF's stored samples into gray or RGB with straight alpha.

use anyhow::{Result, bail, ensure};
use gpuimg_core::{Format, Sample};
use rayon::prelude::*;
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation as Photometric, Tag};

use super::super::codec::Codec;
use super::super::convert::{load, store};
use super::super::number::Number;
use super::super::picture::Picture;
use super::Decoder;
use super::samples::Storage;

/// What the stored samples mean.
pub struct Color {
    model: Model,
    bits: usize,
    /// The channel that those before it were multiplied by.
    associated_alpha: Option<usize>,
    is_plain_data: bool,
    has_bands: bool,
}

enum Model {
    Direct,
    MinIsWhite,
    /// All the reds, then the greens, then the blues.
    Palette(Vec<u16>),
    JpegYCbCr,
}

impl Color {
    pub fn read(decoder: &mut Decoder, photometric: Option<u64>, storage: &Storage) -> Result<Self> {
        let (sample, channels) = (storage.format.sample(), storage.format.channels());
        let has_full_scale = matches!(storage.number, Number::Native(_) | Number::F64);
        let is_jpeg =
            decoder.find_tag_unsigned(Tag::Compression)? == Some(CompressionMethod::ModernJPEG.to_u16());
        let photometric = photometric.and_then(|code| Photometric::from_u16(code.try_into().ok()?));
        let model = match photometric {
            Some(Photometric::BlackIsZero | Photometric::RGB) => Model::Direct,
            Some(Photometric::WhiteIsZero) if has_full_scale && sample != Sample::I16 => Model::MinIsWhite,
            Some(Photometric::RGBPalette) if (sample, channels) == (Sample::U8, 1) => {
                let map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
                ensure!(map.len() >= 3 << storage.bits, Codec::Tiff.damaged("the palette is too short"));
                Model::Palette(map)
            }
            Some(Photometric::YCbCr) if is_jpeg && (sample, channels) == (Sample::U8, 3) => Model::JpegYCbCr,
            Some(Photometric::YCbCr) => {
                bail!("it is a YCbCr TIFF: save it as RGB, for which ffmpeg takes `-pix_fmt rgb24`")
            }
            Some(other) => bail!(
                "it is a {other:?} TIFF of {}: convert it to gray or RGB in an image editor",
                storage.format
            ),
            None => bail!("its colour model is unknown, as a camera's raw data is: export it as gray or RGB"),
        };
        let extras: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?.unwrap_or_default();
        let associated_alpha = (extras.first() == Some(&ExtraSamples::AssociatedAlpha.to_u16()))
            .then(|| channels.saturating_sub(extras.len()));
        ensure!(
            has_full_scale || associated_alpha.is_none(),
            "it has associated alpha in {}-bit integers: save it as u8, u16 or f32",
            storage.bits
        );
        let alphas =
            [ExtraSamples::AssociatedAlpha, ExtraSamples::UnassociatedAlpha].map(|kind| kind.to_u16());
        let is_plain_data = extras.last().is_some_and(|kind| !alphas.contains(kind));
        let has_bands =
            channels >= 3 && matches!(photometric, Some(Photometric::BlackIsZero | Photometric::WhiteIsZero));
        Ok(Self { model, bits: storage.bits, associated_alpha, is_plain_data, has_bands })
    }

    pub fn is_palette(&self) -> bool {
        matches!(self.model, Model::Palette(_))
    }

    pub fn changes_values(&self) -> bool {
        self.bits < 8 || matches!(self.model, Model::MinIsWhite | Model::Palette(_))
    }

    pub fn apply(&self, mut picture: Picture) -> Result<Picture> {
        picture.metadata.is_plain_data = self.is_plain_data;
        picture.metadata.tiff.has_bands = self.has_bands;
        if let Model::Palette(map) = &self.model {
            return look_up(&picture, map);
        }
        if self.bits < 8 {
            let scale = 255 / ((1 << self.bits) - 1);
            picture.bytes.iter_mut().for_each(|sample| *sample *= scale);
        }
        if let Some(alpha) = self.associated_alpha {
            for_each_pixel(&mut picture, |sample, pixel| unpremultiply(sample, pixel, alpha));
        }
        match self.model {
            Model::MinIsWhite => for_each_pixel(&mut picture, |sample, pixel| {
                store(sample, 1.0 - load(sample, pixel), &mut pixel[..sample.bytes()]);
            }),
            Model::JpegYCbCr => for_each_pixel(&mut picture, |_, pixel| ycbcr_to_rgb(pixel)),
            Model::Direct | Model::Palette(_) => {}
        }
        Ok(picture)
    }
}

fn for_each_pixel(picture: &mut Picture, change: impl Fn(Sample, &mut [u8]) + Sync) {
    let format = picture.format;
    picture.bytes.par_chunks_exact_mut(format.bytes()).for_each(|pixel| change(format.sample(), pixel));
}

fn unpremultiply(sample: Sample, pixel: &mut [u8], alpha_channel: usize) {
    let (colors, rest) = pixel.split_at_mut(alpha_channel * sample.bytes());
    let alpha = load(sample, rest);
    if alpha > 0.0 {
        for color in colors.chunks_exact_mut(sample.bytes()) {
            store(sample, load(sample, color) / alpha, color);
        }
    }
}

/// JPEG's full-range BT.601.
fn ycbcr_to_rgb(pixel: &mut [u8]) {
    let (y, cb, cr) = (f32::from(pixel[0]), f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0);
    let rgb = [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb];
    pixel.copy_from_slice(&rgb.map(|value| (value + 0.5) as u8));
}

/// A palette always has 16 bits. The result has 8 where the palette was widened from 8.
fn look_up(indices: &Picture, map: &[u16]) -> Result<Picture> {
    // Writers widen by 257, by 256 or, against the standard, not at all.
    let widening = [257, 256, 1]
        .into_iter()
        .find(|factor| map.iter().all(|entry| entry % factor == 0 && entry / factor <= 255));
    let (sample, full_scale) = widening.map_or((Sample::U16, 65535), |factor| (Sample::U8, 255 * factor));
    let format = Format::new(sample, 3)?;
    let entries = map.len() / 3;
    let mut palette = vec![0; entries * format.bytes()];
    for (index, target) in palette.chunks_exact_mut(sample.bytes()).enumerate() {
        store(sample, f64::from(map[index % 3 * entries + index / 3]) / f64::from(full_scale), target);
    }
    let mut picture = indices.zeroed_like(format, indices.width, indices.height)?;
    picture.bytes.par_chunks_exact_mut(format.bytes()).zip(&indices.bytes).for_each(|(pixel, &index)| {
        pixel.copy_from_slice(&palette[usize::from(index) * format.bytes()..][..format.bytes()]);
    });
    Ok(picture)
}
