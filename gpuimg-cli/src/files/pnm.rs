//! Netpbm's PBM, PGM, PPM and PAM. Any maximum value becomes full scale.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use gpuimg_core::{Format, Sample};
use image::codecs::pnm::{GraymapHeader, PixmapHeader, PnmDecoder, PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ExtendedColorType, ImageDecoder};

use super::codec::Codec;
use super::picture::{Picture, color_channels};

/// What the extension asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pbm,
    Pgm,
    Ppm,
    /// PGM or PPM, as the picture needs.
    Pnm,
    Pam,
}

impl Kind {
    pub fn from_signature(start: &[u8]) -> Option<Self> {
        let [b'P', digit, next, ..] = *start else { return None };
        let kind = match digit {
            b'1' | b'4' => Self::Pbm,
            b'2' | b'5' => Self::Pgm,
            b'3' | b'6' => Self::Ppm,
            b'7' => Self::Pam,
            _ => return None,
        };
        (next.is_ascii_whitespace() || next == b'#').then_some(kind)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pbm => "PBM",
            Self::Pgm => "PGM",
            Self::Ppm => "PPM",
            Self::Pnm => "PNM",
            Self::Pam => "PAM",
        }
    }

    pub fn nearest(self, format: Format) -> Result<Format> {
        let sample =
            if format.sample() == Sample::U8 || self == Self::Pbm { Sample::U8 } else { Sample::U16 };
        let channels = match self {
            Self::Pbm | Self::Pgm => 1,
            Self::Ppm => 3,
            Self::Pnm => color_channels(format),
            Self::Pam => format.channels(),
        };
        Ok(Format::new(sample, channels)?)
    }
}

pub fn decode(data: &[u8]) -> Result<Picture> {
    let damaged = |cause| Codec::Pnm(Kind::Pnm).damaged(cause);
    let (header, mut samples) = split(data)?;
    let decoder = PnmDecoder::new(header.as_slice().chain(&mut samples)).map_err(damaged)?;
    let ((width, height), channels) = (decoder.dimensions(), decoder.color_type().channel_count());
    let sample = if decoder.color_type().bytes_per_pixel() == channels { Sample::U8 } else { Sample::U16 };
    let mut picture =
        Picture::zeroed(Format::new(sample, channels.into())?, width as usize, height as usize)?;
    decoder.read_image(&mut picture.bytes).map_err(damaged)?;
    ensure!(
        matches!(samples.trim_ascii(), [] | [b'#', ..]),
        "{} more bytes follow the image: save one image a file, as pamsplit does",
        samples.len()
    );
    Ok(picture)
}

/// The header and the samples. The crate would take the end of a header's last CR LF for a sample.
fn split(data: &[u8]) -> Result<(Vec<u8>, &[u8])> {
    let damaged = |cause: &dyn std::fmt::Display| Codec::Pnm(Kind::Pnm).damaged(cause);
    if Kind::from_signature(data) == Some(Kind::Pam) {
        let (mut header, mut length) = (Vec::new(), 0);
        let mut lines = data.split_inclusive(|&byte| byte == b'\n');
        while !header.ends_with(b"\nENDHDR\n") {
            let line = lines.next().with_context(|| damaged(&"the header has no end"))?;
            length += line.len();
            if !line.trim_ascii().is_empty() {
                header.extend([line.trim_ascii(), b"\n"].concat());
            }
        }
        return Ok((header, &data[length..]));
    }
    let (samples, _) = PnmDecoder::new(data).map_err(|cause| damaged(&cause))?.into_inner();
    let header = &data[..data.len() - samples.len()];
    // A header whose other lines end in a bare CR may be followed by a sample of 10.
    let has_bare_cr = header.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
    let after_crlf = samples.strip_prefix(b"\n").filter(|_| header.ends_with(b"\r") && !has_bare_cr);
    Ok((header.to_vec(), after_crlf.unwrap_or(samples)))
}

pub fn encode(kind: Kind, picture: &Picture, out: impl Write) -> Result<()> {
    use ExtendedColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};

    let (width, height) = picture.size_within(u32::MAX as usize)?;
    let (sample, channels, encoding) =
        (picture.format.sample(), picture.format.channels(), SampleEncoding::Binary);
    let (encoder, maxval) = (PnmEncoder::new(out), sample.full_scale() as u32);
    let mut encoder = match (kind, channels) {
        (Kind::Pam, _) => encoder.with_subtype(PnmSubtype::ArbitraryMap),
        (Kind::Pbm, _) => {
            ensure!(
                picture.bytes.iter().all(|&value| value == 0 || value == u8::MAX),
                "PBM holds only black and white: end the steps with threshold, or write a .pgm file"
            );
            encoder.with_subtype(PnmSubtype::Bitmap(encoding))
        }
        (_, 1) => encoder.with_header(GraymapHeader { encoding, width, height, maxwhite: maxval }.into()),
        _ => encoder.with_header(PixmapHeader { encoding, width, height, maxval }.into()),
    };
    let colors = if sample == Sample::U8 { [L8, La8, Rgb8, Rgba8] } else { [L16, La16, Rgb16, Rgba16] };
    Ok(encoder.encode(&picture.bytes[..], width, height, colors[channels - 1])?)
}
