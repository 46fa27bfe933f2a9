//! Host frames, and plain definitions of reading and writing them.

use gpuimg_core::{Matrix, Range, Sample, Siting, Spec, Upsampling, YuvFormat, YuvLayout};

use crate::Raster;

/// Up to four channels; those that a pixel lacks are 0.
pub type Values = [f64; 4];

/// An interleaved, planar or YUV frame on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct HostFrame {
    /// What it is.
    pub spec: Spec,
    /// As [`Spec::planes`].
    pub planes: Vec<Raster>,
}

impl HostFrame {
    /// Splits a packed frame.
    pub fn from_bytes(spec: Spec, mut bytes: &[u8]) -> Self {
        let plane = |layout: gpuimg_core::Layout| Raster {
            layout,
            bytes: bytes.split_off(..layout.extent()).expect("a whole frame").into(),
        };
        Self { spec, planes: spec.planes().map(plane).collect() }
    }

    /// A YUV frame whose `component` (Y, Cb, Cr) at (x, y) of its own grid is `code(component, x, y)`.
    pub fn from_codes(spec: Spec, mut code: impl FnMut(usize, usize, usize) -> u32) -> Self {
        let layout = yuv_format(spec).layout;
        let plane = |(index, plane): (usize, gpuimg_core::Layout)| {
            Raster::from_fn(plane.format(), plane.width(), plane.height(), |x, y, channel| {
                let candidates = [(0, x), (0, 2 * x), (0, 2 * x + 1), (1, x), (2, x)];
                let lies_here =
                    |&(component, at): &(usize, usize)| place(layout, component, at) == (index, x, channel);
                let (component, at) =
                    candidates.into_iter().find(lies_here).expect("each sample holds a component");
                code(component, at.min(spec.width() - 1), y) << shift(layout)
            })
        };
        Self { spec, planes: spec.planes().enumerate().map(plane).collect() }
    }

    /// The planes, packed.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.planes.iter().flat_map(|plane| &plane.bytes).copied().collect()
    }

    /// The code of `component` at (x, y) of its own grid.
    pub fn code(&self, component: usize, x: usize, y: usize) -> f64 {
        let layout = yuv_format(self.spec).layout;
        let (plane, x, channel) = place(layout, component, x);
        f64::from(self.planes[plane].bits(x, y, channel)) / f64::from(1 << shift(layout))
    }

    /// The pixel at (x, y) with full scale as 1; from YUV, its R'G'B'.
    pub fn pixel(&self, upsampling: Upsampling, x: usize, y: usize) -> Values {
        let Some(yuv) = self.spec.yuv_format() else {
            let format = self.spec.format();
            let unit = |channel: usize| match &self.planes[..] {
                [image] => image.fraction(x, y, channel),
                planes => planes[channel].fraction(x, y, 0),
            };
            return std::array::from_fn(
                |channel| if channel < format.channels() { unit(channel) } else { 0.0 },
            );
        };
        let [across, down] = axes(self.spec);
        let chroma = |component| {
            let row = |y| weighted(across.upsample(upsampling, x), |x| self.code(component, x, y));
            weighted(down.upsample(upsampling, y), row)
        };
        to_rgb(yuv, [self.code(0, x, y), chroma(1), chroma(2)])
    }

    /// The greatest difference, in the frame's own units, between what it stores for (x, y) and what it
    /// would store of the picture `expected` without rounding.
    pub fn error_at(&self, expected: impl Fn(usize, usize) -> Values, x: usize, y: usize) -> f64 {
        let Some(yuv) = self.spec.yuv_format() else {
            let (format, found, wanted) =
                (self.spec.format(), self.pixel(Upsampling::Nearest, x, y), expected(x, y));
            let (least, most) = match format.sample() {
                Sample::U8 | Sample::U16 => (0.0, 1.0),
                Sample::I16 => (-32768.0 / 32767.0, 1.0),
                Sample::F16 | Sample::F32 => (f64::MIN, f64::MAX),
            };
            return greatest(
                (0..format.channels())
                    .map(|c| (found[c] - wanted[c].clamp(least, most)) * format.sample().full_scale()),
            );
        };
        let [across, down] = axes(self.spec);
        let (column, row) = (x / across.step, y / down.step);
        let exact = |component: usize, x, y| from_rgb(yuv, expected(x, y))[component];
        let chroma = |component| {
            weighted(down.downsample(row), |y| {
                weighted(across.downsample(column), |x| exact(component, x, y))
            })
        };
        let pairs = [
            (self.code(0, x, y), exact(0, x, y)),
            (self.code(1, column, row), chroma(1)),
            (self.code(2, column, row), chroma(2)),
        ];
        greatest(
            pairs
                .into_iter()
                .map(|(found, exact)| found - exact.clamp(0.0, f64::from((1 << yuv.layout.bits()) - 1))),
        )
    }
}

/// The greatest magnitude, with NaN as infinite.
fn greatest(differences: impl Iterator<Item = f64>) -> f64 {
    differences
        .map(|difference| if difference.is_nan() { f64::INFINITY } else { difference.abs() })
        .fold(0.0, f64::max)
}

fn yuv_format(spec: Spec) -> YuvFormat {
    spec.yuv_format().expect("a YUV frame")
}

fn shift(layout: YuvLayout) -> u32 {
    if layout == YuvLayout::P010 { 6 } else { 0 }
}

/// The plane, column and channel of `component`'s column `x`.
fn place(layout: YuvLayout, component: usize, x: usize) -> (usize, usize, usize) {
    match (layout, component) {
        (YuvLayout::Yuyv, 0) => (0, x / 2, 2 * (x % 2)),
        (YuvLayout::Yuyv, _) => (0, x, 2 * component - 1),
        (YuvLayout::Uyvy, 0) => (0, x / 2, 2 * (x % 2) + 1),
        (YuvLayout::Uyvy, _) => (0, x, 2 * component - 2),
        (_, 0) => (0, x, 0),
        (YuvLayout::Nv12 | YuvLayout::P010, _) => (1, x, component - 1),
        (YuvLayout::Nv21, _) => (1, x, 2 - component),
        (YuvLayout::Yv12, _) => (3 - component, x, 0),
        _ => (component, x, 0),
    }
}

/// One direction of the chroma grid: chroma sample j lies at luma position `step * j + offset`.
#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    step: usize,
    offset: f64,
}

type Taps = Vec<(usize, f64)>;

impl Axis {
    fn upsample(self, upsampling: Upsampling, i: usize) -> Taps {
        if upsampling == Upsampling::Nearest {
            return vec![(i / self.step, 1.0)];
        }
        let last = self.size.div_ceil(self.step) - 1;
        let at = ((i as f64 - self.offset) / self.step as f64).clamp(0.0, last as f64);
        vec![(at as usize, 1.0 - at.fract()), ((at as usize + 1).min(last), at.fract())]
    }

    fn downsample(self, j: usize) -> Taps {
        let within = |i: usize| i.min(self.size - 1);
        match (self.step, self.offset > 0.0) {
            (1, _) => vec![(j, 1.0)],
            (_, true) => vec![(2 * j, 0.5), (within(2 * j + 1), 0.5)],
            (_, false) => vec![((2 * j).saturating_sub(1), 0.25), (2 * j, 0.5), (within(2 * j + 1), 0.25)],
        }
    }
}

fn axes(spec: Spec) -> [Axis; 2] {
    let YuvFormat { layout, siting, .. } = yuv_format(spec);
    let axis = |size, step, is_between: bool| Axis {
        size,
        step,
        offset: if step == 2 && is_between { 0.5 } else { 0.0 },
    };
    let (across, down) = layout.subsampling();
    [
        axis(spec.width(), across, siting == Siting::Center),
        axis(spec.height(), down, siting != Siting::TopLeft),
    ]
}

fn weighted(taps: Taps, sample: impl Fn(usize) -> f64) -> f64 {
    taps.into_iter().map(|(at, weight)| weight * sample(at)).sum()
}

/// Kr and Kb, then luma's black and span, and chroma's zero and span, from BT.601, BT.709 and BT.2100.
fn constants(yuv: YuvFormat) -> [f64; 6] {
    let (kr, kb) = match yuv.matrix {
        Matrix::Bt601 => (0.299, 0.114),
        Matrix::Bt709 => (0.2126, 0.0722),
        Matrix::Bt2020 => (0.2627, 0.0593),
    };
    let levels = f64::from(1 << yuv.layout.bits());
    match yuv.range {
        Range::Limited => {
            [kr, kb, levels / 16.0, levels * 219.0 / 256.0, levels / 2.0, levels * 224.0 / 256.0]
        }
        Range::Full => [kr, kb, 0.0, levels - 1.0, levels / 2.0, levels - 1.0],
    }
}

fn to_rgb(yuv: YuvFormat, [y, cb, cr]: [f64; 3]) -> Values {
    let [kr, kb, black, luma_span, zero, chroma_span] = constants(yuv);
    let y = (y - black) / luma_span;
    let (r, b) =
        (y + 2.0 * (1.0 - kr) * (cr - zero) / chroma_span, y + 2.0 * (1.0 - kb) * (cb - zero) / chroma_span);
    [r, (y - kr * r - kb * b) / (1.0 - kr - kb), b, 1.0]
}

/// The unrounded codes of an R'G'B' pixel.
pub fn from_rgb(yuv: YuvFormat, [r, g, b, _]: Values) -> [f64; 3] {
    let [kr, kb, black, luma_span, zero, chroma_span] = constants(yuv);
    let y = kr * r + (1.0 - kr - kb) * g + kb * b;
    [
        black + luma_span * y,
        zero + chroma_span * (b - y) / (2.0 * (1.0 - kb)),
        zero + chroma_span * (r - y) / (2.0 * (1.0 - kr)),
    ]
}
