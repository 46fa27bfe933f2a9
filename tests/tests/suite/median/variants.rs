//! The fixed list of kernels that are tested. Each costs a compile, so other tests reuse these.

use std::fmt;

use gpuimg_core::Format;
use gpuimg_filters::Window;

#[derive(Clone, Copy, Hash)]
pub struct Variant {
    pub format: Format,
    pub window: Window,
}

impl Variant {
    /// A window in each of some formats, which have spaces between them.
    pub fn parse(window: &str, formats: &str) -> impl Iterator<Item = Self> {
        formats.split(' ').map(|format| Self {
            format: format.parse().expect("a format"),
            window: window.parse().expect("a window"),
        })
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.format, self.window)
    }
}

/// A window, and the formats that it is tested in.
type Row = (&'static str, &'static str);

/// Slowest first, so that the run does not end on one long compile.
const LARGE_AND_OBLONG: &[Row] = &[
    ("15", "u8x1 u8x3 u8x4 u16x1 i16x2 f16x3 f32x1 f32x4"),
    ("13", "u8x1 u8x2 u16x1 u16x4 i16x3 f16x1 f32x1 f32x3"),
    ("11", "u8x1 u8x4 u16x1 u16x3 i16x1 f16x2 f32x1 f32x2"),
    ("9", "u8x1 u8x3 u16x1 u16x2 i16x4 f16x4 f32x1 f32x3"),
    ("15x13", "u8x1 f16x2"),
    ("11x15", "u8x3 f32x1"),
    ("13x7", "u16x1 f32x2"),
    ("5x11", "i16x1 u8x4"),
    ("15x3", "u8x2 f16x1 f32x1"),
    ("3x15", "u8x1 u16x3 f32x4"),
    ("9x5", "u8x3 i16x2 f32x1"),
    ("7x3", "u8x1 f16x4 f32x3"),
    ("3x5", "u8x1 u8x3 i16x1"),
    ("5x3", "u8x1 u16x2 f32x1"),
    ("15x1", "u8x1 u8x3 f16x1 f32x2"),
    ("1x15", "u8x1 u16x4 i16x3 f32x1"),
    ("3x1", "u8x1 u8x2 f32x3"),
    ("1x3", "u8x1 f16x3 f32x1"),
    ("1", "u8x1 u8x3 i16x1 f16x2 f32x4"),
];

/// Every way of loading, comparing and storing, for the targets that cannot afford them all.
const SPREAD: &[Row] = &[
    ("15", "u8x1"),
    ("9", "u16x2"),
    ("7", "u8x3 i16x1 f32x4"),
    ("5", "u8x1 u8x4 f16x3 f32x1"),
    ("3", "u8x1 u8x2 u8x3 u16x1 i16x4 f16x1 f32x3"),
    ("15x1", "u8x3"),
    ("1x15", "u8x1"),
];

pub fn all() -> impl Iterator<Item = Variant> {
    let in_every_format =
        |side: usize| Format::all().map(move |format| Variant { format, window: side.into() });
    parse(LARGE_AND_OBLONG).chain([7, 5, 3].into_iter().flat_map(in_every_format))
}

pub fn spread() -> impl Iterator<Item = Variant> {
    parse(SPREAD)
}

fn parse(rows: &'static [Row]) -> impl Iterator<Item = Variant> {
    rows.iter().flat_map(|(window, formats)| Variant::parse(window, formats))
}
