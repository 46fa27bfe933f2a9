//! The file formats: how each is recognised, what it holds and which module handles it.

use std::fmt::{self, Display};
use std::io::{self, Cursor, ErrorKind, Seek, Write};
use std::iter;
use std::path::Path;

use anyhow::{Error, Result, anyhow, bail};
use gpuimg_core::{Format, Sample};

use super::conventions::{Colors, Conventions, Transparency};
use super::picture::{Picture, color_channels};
use super::pnm::Kind;
use super::{FORMATS, Pages, exr, jpeg, npy, png, pnm, tiff, webp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Png,
    Jpeg,
    Tiff,
    Exr,
    WebP,
    Pnm(Kind),
    Npy,
}

impl Codec {
    pub const SIGNATURE_BYTES: u64 = 12;

    pub const EXTENSIONS: [(&str, Self); 13] = [
        ("png", Self::Png),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
        ("tif", Self::Tiff),
        ("tiff", Self::Tiff),
        ("exr", Self::Exr),
        ("webp", Self::WebP),
        ("pbm", Self::Pnm(Kind::Pbm)),
        ("pgm", Self::Pnm(Kind::Pgm)),
        ("ppm", Self::Pnm(Kind::Ppm)),
        ("pnm", Self::Pnm(Kind::Pnm)),
        ("pam", Self::Pnm(Kind::Pam)),
        ("npy", Self::Npy),
    ];

    pub fn from_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::EXTENSIONS
            .into_iter()
            .find_map(|(name, codec)| extension.eq_ignore_ascii_case(name).then_some(codec))
    }

    pub fn from_signature(start: &[u8]) -> Result<Self> {
        if let Some(kind) = Kind::from_signature(start) {
            return Ok(Self::Pnm(kind));
        }
        Ok(match start {
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [0x76, 0x2F, 0x31, 0x01, ..] => Self::Exr,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            _ if start.starts_with(npy::SIGNATURE) => Self::Npy,
            [] => bail!("the file is empty"),
            _ => bail!(
                "the content is not {FORMATS}, nor Y4M: convert it to one of those or, if it is raw YUV, give --size and --format"
            ),
        })
    }

    /// The nearest to `format` that a file of this kind holds.
    pub fn nearest(self, format: Format) -> Result<Format> {
        Ok(match self {
            Self::Png if format.sample() != Sample::U8 => Format::new(Sample::U16, format.channels())?,
            Self::Jpeg => Format::new(Sample::U8, color_channels(format))?,
            Self::WebP => Format::new(Sample::U8, format.channels())?,
            Self::Exr if format.sample() != Sample::F16 => Format::new(Sample::F32, format.channels())?,
            Self::Pnm(kind) => kind.nearest(format)?,
            Self::Png | Self::Tiff | Self::Exr | Self::Npy => format,
        })
    }

    pub fn conventions(self) -> Conventions {
        let plain = Conventions::new;
        match self {
            Self::Png => plain(Colors::Stated, Transparency::Straight).with_profile(),
            Self::Jpeg => plain(Colors::Srgb, Transparency::None).with_profile(),
            Self::Tiff => plain(Colors::Any, Transparency::Straight).with_profile(),
            Self::Exr => plain(Colors::Linear, Transparency::Premultiplied),
            Self::WebP => plain(Colors::Srgb, Transparency::Straight).with_profile(),
            Self::Pnm(Kind::Pam) => plain(Colors::Srgb, Transparency::Straight),
            Self::Pnm(kind) => Conventions {
                is_gray: matches!(kind, Kind::Pbm | Kind::Pgm),
                ..plain(Colors::Srgb, Transparency::None)
            },
            Self::Npy => plain(Colors::Any, Transparency::Any),
        }
    }

    pub fn decode(self, data: Vec<u8>, may_round: bool) -> Result<Pages> {
        match self {
            Self::Png => png::decode(&data),
            Self::Jpeg => jpeg::decode(&data),
            Self::Tiff => return Pages::of_tiff(tiff::Stack::open(Cursor::new(data), may_round)?),
            Self::Exr => exr::decode(&data, may_round),
            Self::WebP => webp::decode(&data),
            Self::Pnm(_) => pnm::decode(&data),
            Self::Npy => npy::decode(data, may_round),
        }
        .map(Pages::One)
    }

    /// The picture's format must be one that [`Self::nearest`] gives.
    pub fn encode(self, picture: &Picture, out: &mut (impl Write + Seek)) -> Result<()> {
        match self {
            Self::Png => png::encode(picture, out),
            Self::Jpeg => jpeg::encode(picture, out),
            Self::Tiff => tiff::encode(picture, iter::empty(), 1.0, out),
            Self::Exr => exr::encode(picture, out),
            Self::Pnm(kind) => pnm::encode(kind, picture, out),
            Self::WebP => webp::encode(picture, out),
            Self::Npy => npy::encode(picture, out),
        }
        .map_err(|error| root_cause(&error).into())
    }

    /// The error for a header that claims more than this format can compress into the file.
    pub fn cannot_hold(self, bytes: usize, width: usize, height: usize) -> Error {
        self.damaged(format!("{bytes} bytes cannot hold {width}x{height} pixels"))
    }

    /// The error for a file that breaks this format's rules.
    pub fn damaged(self, cause: impl Display) -> Error {
        let cause = cause.to_string();
        let cause = cause.trim_end().trim_end_matches('.');
        anyhow!("the {self} data is damaged or cut short ({cause}): copy or save the file again")
    }
}

/// The codec crates repeat an I/O error in their own message. Its kind tells a full disk from a bad file.
pub fn root_cause(error: &Error) -> io::Error {
    let root = error.root_cause();
    // These have no `source`.
    let cause = match (root.downcast_ref(), root.downcast_ref()) {
        (Some(::png::EncodingError::IoError(cause)), _) | (_, Some(image::ImageError::IoError(cause))) => {
            Some(cause)
        }
        _ => root.downcast_ref::<io::Error>(),
    };
    io::Error::new(cause.map_or(ErrorKind::Other, io::Error::kind), root.to_string())
}

impl Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::WebP => "WebP",
            Self::Exr => "OpenEXR",
            Self::Pnm(kind) => kind.name(),
            Self::Npy => ".npy",
        })
    }
}
