//! NumPy's `.npy`: a Python dictionary of three keys, then the samples.
//!
//! The header is parsed here because `npyz` does it through `pest`, whose dependencies need a C
//! toolchain for every target that is built or checked.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use gpuimg_core::{Format, Sample};

use super::codec::Codec;
use super::layout::{self, Strides};
use super::number::Number;
use super::{Metadata, Picture, memory, picture};

pub const SIGNATURE: &[u8] = b"\x93NUMPY";

/// The samples start at a multiple of this.
const ALIGNMENT: usize = 64;

/// NumPy's name for a sample type, less the byte order.
fn type_code(sample: Sample) -> &'static str {
    match sample {
        Sample::U8 => "u1",
        Sample::U16 => "u2",
        Sample::I16 => "i2",
        Sample::F16 => "f2",
        Sample::F32 => "f4",
    }
}

struct Header<'a> {
    dtype: &'a str,
    fortran_order: bool,
    shape: Vec<usize>,
    samples_start: usize,
}

impl<'a> Header<'a> {
    fn parse(data: &'a [u8]) -> Option<Self> {
        let (length, rest) = match *data.strip_prefix(SIGNATURE)? {
            [1, _, a, b, ref rest @ ..] => (usize::from(u16::from_le_bytes([a, b])), rest),
            [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
            _ => return None,
        };
        let (text, samples) = rest.split_at_checked(length)?;
        let text = str::from_utf8(text).ok()?;
        let after = |key| Some(text.split_once(key)?.1.split_once(':')?.1.trim_start());
        let descr = after("descr")?;
        let dtype = if descr.starts_with('[') { "structured" } else { descr.split(['\'', '"']).nth(1)? };
        let fortran_order = match after("fortran_order")?.split([',', '}', ' ']).next()? {
            "True" => true,
            "False" => false,
            _ => return None,
        };
        let sides = after("shape")?.strip_prefix('(')?.split_once(')')?.0.trim_end().split_terminator(',');
        // Python 2 wrote long integers with an L.
        let shape =
            sides.map(|side| side.trim().trim_end_matches('L').parse().ok()).collect::<Option<_>>()?;
        Some(Self { dtype, fortran_order, shape, samples_start: data.len() - samples.len() })
    }

    fn number(&self) -> Result<Number> {
        Ok(match self.dtype.trim_start_matches(['<', '>', '|', '=']) {
            "b1" => Number::Bool,
            "i1" => Number::I8,
            "u4" => Number::U32,
            "i4" => Number::I32,
            "u8" => Number::U64,
            "i8" => Number::I64,
            "f8" => Number::F64,
            code => Number::Native(
                Sample::ALL.into_iter().find(|&sample| type_code(sample) == code).with_context(|| {
                    format!(
                        "the dtype is {}: save a plain array of bools, integers or floats of up to 64 bits",
                        self.dtype
                    )
                })?,
            ),
        })
    }
}

pub fn decode(mut data: Vec<u8>, may_round: bool) -> Result<Picture> {
    let header = Header::parse(&data).ok_or_else(|| Codec::Npy.damaged("unreadable header"))?;
    let number = header.number()?;
    let (height, width, channels) = match header.shape[..] {
        [height, width] => (height, width, 1),
        [height, width, channels @ 1..=4] => (height, width, channels),
        ref shape => bail!(
            "the shape is {shape:?}, not (H, W) or (H, W, C) with 1 to 4 channels: \
             save one image a file, channels last, as numpy.moveaxis(a, 0, -1) puts them"
        ),
    };
    let format = Format::new(number.sample(), channels)?;
    let Header { fortran_order, samples_start, .. } = header;
    let big_endian = header.dtype.starts_with('>');
    let bytes = picture::byte_count(format, width, height)?;
    let (needed, present) = (bytes / format.sample().bytes() * number.bytes(), data.len() - samples_start);
    ensure!(present >= needed, Codec::Npy.damaged(format!("{present} of {needed} bytes of samples")));
    ensure!(present == needed, "{} more bytes follow the array: save one array a file", present - needed);

    data.drain(..samples_start);
    layout::convert_byte_order(&mut data, number.bytes(), big_endian);
    if !matches!(number, Number::Native(_)) {
        let stored = std::mem::replace(&mut data, memory::zeroed_bytes(bytes)?);
        number.convert(&stored, &mut data, may_round)?;
    }
    let metadata = Metadata { is_plain_data: true, ..Metadata::default() };
    let picture = Picture { format, width, height, bytes: data, metadata };
    if !fortran_order {
        return Ok(picture);
    }
    let strides = Strides { origin: 0, x: height as isize, y: 1, channel: (width * height) as isize };
    layout::gather(&picture, width, height, &strides)
}

pub fn encode(picture: &Picture, mut out: impl Write) -> Result<()> {
    let Picture { format, width, height, .. } = *picture;
    let order = match format.sample() {
        Sample::U8 => '|',
        _ if cfg!(target_endian = "big") => '>',
        _ => '<',
    };
    let code = type_code(format.sample());
    let shape = match format.channels() {
        1 => format!("({height}, {width})"),
        channels => format!("({height}, {width}, {channels})"),
    };
    let text = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': {shape}, }}");
    out.write_all(&header(&text))?;
    Ok(out.write_all(&picture.bytes)?)
}

/// Everything before the samples in a version 1.0 file.
pub fn header(dictionary: &str) -> Vec<u8> {
    let prefix = SIGNATURE.len() + 4;
    let length = (prefix + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - prefix;
    let text = format!("{dictionary:<0$}\n", length - 1);
    [SIGNATURE, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat()
}
