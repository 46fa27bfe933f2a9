//! Netpbm's PBM, PGM, PPM and PAM. Any maximum value becomes full scale.

use std::borrow::Cow;
use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use gpuimg_core::{Format, Sample};
use image::codecs::pnm::{
    ArbitraryHeader, ArbitraryTuplType, GraymapHeader, PixmapHeader, PnmDecoder, PnmEncoder, PnmHeader,
    PnmSubtype, SampleEncoding,
};
use image::{ExtendedColorType, ImageDecoder};

use super::codec::Codec;
use super::layout;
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
        let [b'P', digit, ref rest @ ..] = *start else { return None };
        let kind = match digit {
            b'1' | b'4' => Self::Pbm,
            b'2' | b'5' => Self::Pgm,
            b'3' | b'6' => Self::Ppm,
            b'7' => Self::Pam,
            _ => return None,
        };
        // Text may start with `P1 ` too. `start` may end anywhere in the header.
        let word = rest.trim_ascii_start();
        let starts = |key: &&str| key.bytes().zip(word).all(|(expected, &found)| expected == found);
        let is_field = match kind {
            Self::Pam => ["WIDTH", "HEIGHT", "DEPTH", "MAXVAL", "TUPLTYPE"].iter().any(starts),
            _ => word.first().is_none_or(u8::is_ascii_digit),
        };
        (word.starts_with(b"#") || (word.len() < rest.len() && is_field)).then_some(kind)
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

pub fn encode(kind: Kind, picture: &Picture, mut out: impl Write) -> Result<()> {
    use ArbitraryTuplType::{Grayscale, GrayscaleAlpha, RGB, RGBAlpha};

    let (width, height) = picture.size_within(u32::MAX as usize)?;
    let (sample, channels) = (picture.format.sample(), picture.format.channels());
    let (encoding, maxval) = (SampleEncoding::Binary, sample.full_scale() as u32);
    let header: PnmHeader = match (kind, channels) {
        (Kind::Pbm, _) => {
            ensure!(
                picture.bytes.iter().all(|&value| value == 0 || value == u8::MAX),
                "PBM holds only black and white: end the steps with threshold, or write a .pgm file"
            );
            let bits = Vec::from_iter(picture.bytes.iter().map(|value| value & 1));
            let mut encoder = PnmEncoder::new(out).with_subtype(PnmSubtype::Bitmap(encoding));
            return Ok(encoder.encode(&bits[..], width, height, ExtendedColorType::L8)?);
        }
        (Kind::Pam, _) => {
            let tupltype = [Grayscale, GrayscaleAlpha, RGB, RGBAlpha].into_iter().nth(channels - 1);
            ArbitraryHeader { width, height, depth: channels as u32, maxval, tupltype }.into()
        }
        (_, 1) => GraymapHeader { encoding, width, height, maxwhite: maxval }.into(),
        _ => PixmapHeader { encoding, width, height, maxval }.into(),
    };
    // The crate's encoder refuses 16-bit PPM.
    header.write(&mut out)?;
    let mut bytes = Cow::from(&picture.bytes);
    if sample == Sample::U16 {
        layout::convert_byte_order(bytes.to_mut(), sample.bytes(), true);
    }
    Ok(out.write_all(&bytes)?)
}
