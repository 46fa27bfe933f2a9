//! Which rows the sweep has. It varies one or two things at a time around 4K, since every kernel costs a compile.

use std::collections::HashSet;
use std::fmt;

use clap::ValueEnum;
use gpuimg_core::{Format, Layout, Sample, Stream};
use gpuimg_filters::Window;
use serde::{Deserialize, Serialize};

use self::Alignment::{Aligned, OddPitch, Offset};
use crate::args::{Args, STANDARD_SIZE};
use crate::buffers::Placement;
use crate::ops::{self, Case, Method, Op};
use crate::trial::Trial;

/// The formats that go through every size and window.
const FEW_FORMATS: [&str; 3] = ["u8x1", "u8x3", "f32x1"];
/// The five-step pipeline, from the call to its completion.
pub const STEPS: [&str; 2] = ["steps-graph", "steps-plain"];
/// Where `--shrink` stops.
const SHORTEST_SIDE: usize = 32;

/// In the order in which they are timed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// 3840x2160
    #[value(name = "4k")]
    #[serde(rename = "4k")]
    Standard,
    /// 640x480
    Vga,
    /// 64x64
    Tiny,
    /// 1921x1081
    Odd,
    /// 64x129600, as many pixels as 4K
    Tall,
    /// 129600x64
    Wide,
    /// 16384x16384
    Huge,
}

impl Shape {
    fn size(self, shrink: u16) -> (usize, usize) {
        let (width, height) = match self {
            Self::Standard => STANDARD_SIZE,
            Self::Vga => (640, 480),
            Self::Tiny => (64, 64),
            Self::Odd => (1921, 1081),
            Self::Tall => (64, 129_600),
            Self::Wide => (129_600, 64),
            Self::Huge => (16384, 16384),
        };
        let shrunk = |side: usize| (side / usize::from(shrink)).max(SHORTEST_SIDE) / 2 * 2 + side % 2;
        (shrunk(width), shrunk(height))
    }

    fn alignments(self) -> &'static [Alignment] {
        match self {
            Self::Standard | Self::Odd => &[Aligned, Offset, OddPitch],
            _ => &[Aligned],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alignment {
    /// Whole images with padded rows
    Aligned,
    /// Regions one pixel into such images
    Offset,
    /// Rows an odd number of pixels apart
    OddPitch,
}

macro_rules! display_as_argument {
    ($($type:ty),+) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.to_possible_value().expect("none is skipped").get_name())
            }
        }
    )+};
}

display_as_argument!(Shape, Alignment);

/// One row to measure.
#[derive(Clone, Copy)]
pub struct Point {
    pub case: Case,
    pub shape: Shape,
    pub alignment: Alignment,
    pub size: (usize, usize),
    pub wants_scratch: bool,
}

/// What the placements of a case at one size share.
pub type Subject = (&'static str, Format, String, Shape);

impl Point {
    pub fn subject(&self) -> Subject {
        (self.case.op.name, self.case.format, self.case.window_name(), self.shape)
    }

    pub fn layout(&self, format: Format) -> Layout {
        Layout::tight(format, self.size.0, self.size.1).expect("every shape is a valid size")
    }

    pub fn trial<'a>(&self, stream: &'a Stream) -> Trial<'a> {
        let placement = match self.alignment {
            Aligned => Placement::default(),
            Offset => Placement { offset: 1, tight: false },
            OddPitch => Placement { offset: self.size.0.is_multiple_of(2).into(), tight: true },
        };
        Trial { stream, placement, is_brief: true, scratch_bytes: self.wants_scratch.then(Default::default) }
    }
}

/// The formats that an operation is swept in. A variation on another's kernel keeps those of its recorded rows.
fn formats(op: &Op) -> Vec<Format> {
    let takes: fn(Format) -> bool = match op.name {
        "median"
        | "gaussian"
        | "unsharp"
        | "sobel-x-i16"
        | "box"
        | "erode"
        | "erode-ellipse"
        | "filter2d"
        | "laplacian"
        | "bilateral"
        | "canny"
        | "resize-linear-844p"
        | "resize-area-844p"
        | "resize-lanczos-720p"
        | "resize-cubic-1440p"
        | "warp-affine"
        | "warp-cubic"
        | "remap"
        | "flip"
        | "transpose"
        | "crop"
        | "pad"
        | "add"
        | "mean"
        | "minmax"
        | "meanstd"
        | "tile-means"
        | "histogram"
        | "integral"
        | "one-stage"
        | "convert-f32" => |_| true,
        "lut" => |format| matches!(format.sample(), Sample::U8 | Sample::U16 | Sample::I16),
        "equalize" | "otsu" | "clahe" => |format| matches!(format.sample(), Sample::U8 | Sample::U16),
        "rgb-gray" | "rgb-nv12" | "nv12-rgb" => {
            |format| format.channels() >= 3 && format.sample() != Sample::I16
        }
        _ => return op.formats().collect(),
    };
    Format::all().filter(|&format| takes(format)).collect()
}

/// An operation's windows: for every format; for every size, about one for each of its kernels; and others that lie
/// between the recorded rows.
fn windows(op: &Op) -> [Vec<Option<Window>>; 3] {
    let (formats, sizes, between): (&[&str], &[&str], &[&str]) = match op.name {
        "median" => {
            (&["5", "31"], &["3", "9", "31", "151"], &["3x9", "19", "25", "41", "63", "125", "201", "301"])
        }
        "median-wavelet" => (&[], &["31"], &[]),
        "gaussian" => {
            (&["5", "31"], &["5", "31", "201"], &["7", "11", "13", "17", "19", "45", "101", "3x21"])
        }
        "box" | "erode" => {
            (&["5", "31"], &["5", "31", "201"], &["4", "9", "11", "17", "45", "65", "3x21", "21x3"])
        }
        "erode-ellipse" => (&["9"], &["9", "45"], &["3", "7", "21", "71"]),
        "filter2d" => (&["5"], &["5", "13"], &["4", "7", "11", "21", "3x9"]),
        "bilateral" => (&["5"], &["5"], &["3", "7", "11", "21"]),
        "unsharp" => (&["9"], &["9"], &["5", "19"]),
        "tile-means" => (&["16"], &["16", "256"], &["3", "8", "50", "1000"]),
        _ => {
            let first = op.formats().next().and_then(|format| op.windows(format).first());
            let own = vec![first.map(|&side| side.into())];
            return [own.clone(), own, Vec::new()];
        }
    };
    [formats, sizes, between]
        .map(|list| list.iter().map(|text| Some(text.parse().expect("a window"))).collect())
}

/// Each case of an operation, with its sizes and placements. Some come twice.
fn variations(op: &'static Op, args: &Args) -> Vec<(Case, Shape, Alignment)> {
    match op.method {
        Method::Host(_) if STEPS.contains(&op.name) => {
            return op
                .formats()
                .map(|format| (Case { op, format, window: None }, Shape::Vga, Aligned))
                .collect();
        }
        Method::Host(_) => return Vec::new(),
        // These compare two ways to write a user's kernel, and are no operation.
        _ if op.name.starts_with("read-") || op.name.starts_with("rotate-") => return Vec::new(),
        _ => {}
    }
    let all = formats(op);
    let mut few = all.clone();
    few.retain(|format| FEW_FORMATS.contains(&&*format.to_string()));
    let few = if few.is_empty() { &all } else { &few };

    let mut lists = windows(op);
    if !args.window.is_empty() && lists[1][0].is_some() {
        lists.fill(args.window.iter().copied().map(Some).collect());
    }
    let [for_formats, for_sizes, between] = lists;
    let around_4k = [(Shape::Standard, Aligned), (Shape::Standard, OddPitch)];
    let everywhere = Vec::from_iter(
        Shape::value_variants()
            .iter()
            .flat_map(|&shape| shape.alignments().iter().map(move |&at| (shape, at))),
    );

    let mut variations = Vec::new();
    for (formats, windows, places) in
        [(few, for_sizes, &everywhere[..]), (&all, for_formats, &around_4k), (few, between, &around_4k)]
    {
        for &format in formats {
            for &window in &windows {
                variations.extend(places.iter().map(|&(shape, at)| (Case { op, format, window }, shape, at)));
            }
        }
    }
    // Sums of bytes are timed as `u32`, which a huge image could overflow.
    variations.retain(|(case, shape, _)| {
        (op.name, case.format.sample(), *shape) != ("integral", Sample::U8, Shape::Huge)
    });
    variations
}

fn is_in<T: PartialEq>(filter: &[T], value: &T) -> bool {
    filter.is_empty() || filter.contains(value)
}

/// The rows that the arguments ask for, and those that they are compared with.
pub fn points(args: &Args) -> Vec<Point> {
    let (options, mut points) = (&args.sweep, Vec::new());
    for op in ops::all().filter(|op| is_in(&args.op, &op.name.to_owned())) {
        for (case, shape, alignment) in variations(op, args) {
            if is_in(&args.pixel, &case.format)
                && is_in(&options.shape, &shape)
                && is_in(&options.alignment, &alignment)
            {
                let at = |shape: Shape, alignment, wants_scratch| Point {
                    case,
                    shape,
                    alignment,
                    size: shape.size(options.shrink),
                    wants_scratch,
                };
                match shape {
                    Shape::Huge => {
                        points.extend([shape, Shape::Standard].map(|shape| at(shape, Aligned, true)))
                    }
                    _ => points.extend([Aligned, alignment].map(|alignment| at(shape, alignment, false))),
                }
            }
        }
    }
    // Neighbours then use buffers of one size. A row that wants scratch comes first, and so is the one kept.
    points
        .sort_by_key(|point| (point.shape, !point.wants_scratch, point.alignment, point.case.format.bytes()));
    let mut seen = HashSet::new();
    points.retain(|point| seen.insert((point.subject(), point.alignment)));
    points
}
