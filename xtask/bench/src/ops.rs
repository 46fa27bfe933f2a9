//! The kinds of row. A new operation is one [`Op`] in its family's list and one [`Work`].

mod arithmetic;
mod linear;
mod median;
mod resize;
mod sliding;
mod stats;
mod stencil;
mod user;
mod warp;

use std::fmt;

use anyhow::{Context, Result, bail};
use gpuimg_core::{Format, Layout, Siting, Stream, View, ViewMut};
use gpuimg_filters::{Algorithm, Window};
use gpuimg_reference::Raster;

pub use self::median::median;
use self::user::{Fetch, Turn};
use crate::Bench;
use crate::args::Args;
use crate::host_side::replay::replay_op;
use crate::host_side::transfer::{Memory, download, duplex, upload};
use crate::host_side::{first_use, frames, launch};
use crate::npp::Npp;
use crate::pipelines::{self, Chain};
use crate::record::Row;
use crate::statistics::Measurement;

const GRAY: &[&str] = &["u8x1", "u16x1", "f32x1"];
const USER: &[&str] = &["u8x1", "u8x3", "u8x4", "f32x1"];
const TEXELS: &[&str] = &["u8x1", "u8x4", "f32x1"];
const RGB: &[(&[&str], &[usize])] = &[(&["u8x3"], &[])];
const STAGED: &[(&[&str], &[usize])] = &[(&["u8x1", "u16x1", "f32x1", "u8x3", "u8x4"], &[])];

/// Every kind of row.
pub fn all() -> impl Iterator<Item = &'static Op> {
    let families = [
        OPS,
        crate::gl::sharing::OPS,
        crate::gl::OPS,
        // Linear filters
        linear::OPS,
        // Box and morphology
        sliding::OPS,
        // Stencils
        stencil::OPS,
        // Resizing
        resize::OPS,
        // Warps, moves and arithmetic
        warp::OPS,
        arithmetic::OPS,
        // Statistics
        stats::OPS,
    ];
    families.into_iter().flatten()
}

const OPS: &[Op] = &[
    Op {
        name: "median",
        rows: &[
            (GRAY, &[3, 5, 7, 9, 11, 13, 15, 17, 21, 31, 51, 75, 101, 151, 255]),
            (&["u8x3", "u8x4"], &[3, 5, 7, 9, 11, 13, 15]),
        ],
        method: Method::Device(|case| median(case, Algorithm::Auto)),
    },
    Op {
        name: "median-wavelet",
        rows: &[(GRAY, &[31, 255])],
        method: Method::Device(|case| median(case, Algorithm::Wavelet)),
    },
    Op { name: "user-point", rows: &[(USER, &[])], method: Method::Device(user::point) },
    Op { name: "user-pixel", rows: &[(USER, &[])], method: Method::Device(user::pixel) },
    Op {
        name: "user-box",
        rows: &[(&["u8x1", "u8x3", "u8x4"], &[3, 5])],
        method: Method::Device(user::box_mean),
    },
    Op {
        name: "read-loads",
        rows: &[(TEXELS, &[])],
        method: Method::Device(|case| user::resample(case, Fetch::Loads, Turn::None)),
    },
    Op {
        name: "read-texture",
        rows: &[(TEXELS, &[])],
        method: Method::Device(|case| user::resample(case, Fetch::Texture, Turn::None)),
    },
    Op {
        name: "rotate-loads",
        rows: &[(TEXELS, &[])],
        method: Method::Device(|case| user::resample(case, Fetch::Loads, Turn::Oblique)),
    },
    Op {
        name: "rotate-texture",
        rows: &[(TEXELS, &[])],
        method: Method::Device(|case| user::resample(case, Fetch::Texture, Turn::Oblique)),
    },
    Op { name: "nv12-rgb", rows: RGB, method: Method::Pipeline(pipelines::nv12_to_rgb) },
    Op { name: "nv12-rgb-bilinear", rows: RGB, method: Method::Pipeline(pipelines::nv12_to_rgb_bilinear) },
    Op { name: "i420-rgb", rows: RGB, method: Method::Pipeline(pipelines::i420_to_rgb) },
    Op { name: "rgb-nv12", rows: RGB, method: Method::Pipeline(pipelines::rgb_to_nv12) },
    Op { name: "rgb-gray", rows: RGB, method: Method::Pipeline(pipelines::gray) },
    Op { name: "convert-f32", rows: RGB, method: Method::Pipeline(pipelines::convert_to_f32) },
    Op {
        name: "chain-i420-f32",
        rows: &[(&["f32x3"], &[])],
        method: Method::Pipeline(pipelines::i420_to_bt2020),
    },
    Op { name: "sdr-to-hdr", rows: RGB, method: Method::Pipeline(|_| pipelines::sdr_to_hdr(Siting::Left)) },
    Op {
        name: "sdr-to-hdr-topleft",
        rows: RGB,
        method: Method::Pipeline(|_| pipelines::sdr_to_hdr(Siting::TopLeft)),
    },
    Op { name: "hdr-to-sdr", rows: &[(&["u8x4"], &[])], method: Method::Pipeline(pipelines::hdr_to_sdr) },
    Op { name: "one-stage", rows: STAGED, method: Method::Pipeline(pipelines::scale::<1>) },
    Op { name: "five-stages", rows: STAGED, method: Method::Pipeline(pipelines::scale::<5>) },
    Op { name: "launch", rows: &[(&["u8x1"], &[3])], method: Method::Host(launch::measure) },
    Op::transfer("upload-pinned", |bench, case| upload(bench, case, Memory::pinned)),
    Op::transfer("download-pinned", |bench, case| download(bench, case, Memory::pinned)),
    Op::transfer("upload-pageable", |bench, case| upload(bench, case, Memory::pageable)),
    Op::transfer("download-pageable", |bench, case| download(bench, case, Memory::pageable)),
    Op::transfer("duplex-pinned", duplex),
    Op::transfer("frames-rgba", frames::rgba),
    Op { name: "frames-nv12-rgb", rows: &[(&["u8x3"], &[])], method: Method::Host(frames::nv12) },
    replay_op!("steps-graph", Five, Always, Complete),
    replay_op!("steps-plain", Five, Never, Complete),
    replay_op!("steps-graph-call", Five, Always, Queued),
    replay_op!("steps-plain-call", Five, Never, Queued),
    replay_op!("wavelet-graph", Wavelet, Always, Complete),
    replay_op!("wavelet-plain", Wavelet, Never, Complete),
    replay_op!("wavelet-graph-call", Wavelet, Always, Queued),
    replay_op!("wavelet-plain-call", Wavelet, Never, Queued),
    Op {
        name: "first-use",
        rows: &[(&["u8x1", "f32x4", "f16x3"], &[15])],
        method: Method::Host(first_use::measure),
    },
];

/// One kind of row.
pub struct Op {
    pub name: &'static str,
    /// Its default rows: some pixels, and their square windows if it takes any. Other pixels get the last.
    pub rows: &'static [(&'static [&'static str], &'static [usize])],
    pub method: Method,
}

impl Op {
    /// At 4K, 33 MB.
    const fn transfer(name: &'static str, measure: fn(&Bench, &Case) -> Result<Row>) -> Self {
        Self { name, rows: &[(&["u8x4"], &[])], method: Method::Host(measure) }
    }

    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.rows.iter().flat_map(|(pixels, _)| *pixels).map(|name| name.parse().expect("OPS names formats"))
    }

    pub fn windows(&self, format: Format) -> &'static [usize] {
        let listed = self.rows.iter().find(|(pixels, _)| pixels.contains(&&*format.to_string()));
        listed.or(self.rows.last()).expect("OPS has rows").1
    }
}

/// How a row is timed.
#[derive(Clone, Copy)]
pub enum Method {
    /// Between two events on the device.
    Device(fn(&Case) -> Result<Box<dyn Work>>),
    /// The same, for a pipeline on frames.
    Pipeline(fn(Format) -> Chain),
    /// The same, for numbers that are measured from an image.
    Statistic(fn(&Case) -> Result<Box<dyn Measurement>>),
    /// By the host's clock.
    Host(fn(&Bench, &Case) -> Result<Row>),
}

/// Queues one run from a source to a destination.
pub type Call<'a> = Box<dyn Fn(View<'_>, ViewMut<'_>) -> Result<()> + 'a>;

/// An operation, ready to run.
pub trait Work: Sync {
    /// What it reads, where the row's picture is `standard`.
    fn input(&self, standard: Layout) -> Result<Layout> {
        Ok(standard)
    }
    /// What it writes.
    fn output(&self, input: Layout) -> Result<Layout> {
        Ok(input)
    }
    /// The public `_into` call.
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()>;
    /// The bits that the reference code gives for the sample at (x, y, channel).
    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32;
    /// Whether `found` is near enough to `expected`.
    fn accepts(&self, found: u32, expected: u32) -> bool {
        found == expected
    }
    /// The samples that `expected` visits.
    fn reference_taps(&self) -> usize;
    /// Whether `npp` is worth timing.
    fn has_npp(&self) -> bool {
        false
    }
    /// The columns and rows at each edge that NPP leaves out.
    fn npp_margin(&self) -> (usize, usize) {
        (0, 0)
    }
    /// The same work in NPP, for images of `layout`'s format and size.
    fn npp<'a>(&self, _npp: &'a Npp<'_>, _layout: Layout) -> Result<Call<'a>> {
        bail!("NPP has no such operation")
    }
}

/// One row to measure.
#[derive(Clone, Copy)]
pub struct Case {
    pub op: &'static Op,
    pub format: Format,
    pub window: Option<Window>,
}

impl Case {
    pub fn window(&self) -> Result<Window> {
        self.window.with_context(|| format!("{} lists no windows", self.op.name))
    }

    /// Its row, with our figure alone.
    pub fn row(&self, bench: &Bench, us: f64) -> Row {
        Row {
            op: self.op.name.into(),
            pixel: self.format.to_string(),
            window: self.window_name(),
            us,
            device: bench.stream.device().info().name.clone(),
            ..Row::default()
        }
    }

    pub fn window_name(&self) -> String {
        match self.window {
            Some(Window { width, height }) if width == height => width.to_string(),
            Some(oblong) => oblong.to_string(),
            None => String::new(),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(format!("{} {} {}", self.op.name, self.format, self.window_name()).trim_end())
    }
}

/// The rows that the arguments ask for.
pub fn select(args: &Args) -> Vec<Case> {
    let changes_nothing = args.is_standard() && args.pixel.is_empty() && args.window.is_empty();
    let is_wanted = |op: &&Op| match args.op.is_empty() {
        true => changes_nothing || !matches!(op.method, Method::Host(_)),
        false => args.op.iter().any(|name| name == op.name),
    };
    let mut cases = Vec::new();
    for op in all().filter(is_wanted) {
        let formats = match args.pixel.is_empty() {
            true => op.formats().collect(),
            false => args.pixel.clone(),
        };
        for format in formats {
            let windows: Vec<Option<Window>> = match (op.windows(format), &args.window[..]) {
                ([], _) => vec![None],
                (sides, []) => sides.iter().map(|&side| Some(side.into())).collect(),
                (_, asked) => asked.iter().copied().map(Some).collect(),
            };
            cases.extend(windows.iter().map(|&window| Case { op, format, window }));
        }
    }
    cases
}
