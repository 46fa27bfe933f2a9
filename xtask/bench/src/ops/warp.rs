//! Warps and moves, and NPP's.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use gpuimg_core::{Apply, Border, Image, Layout, Rect, Sample, Stream, View, ViewMut};
use gpuimg_filters::Interpolation::{self, Cubic, Linear, Nearest};
use gpuimg_filters::{Crop, Flip, Pad, Remap, StraightAlpha, Transpose, Warp};
use gpuimg_reference::{Raster, real, reference, warp};
use rayon::prelude::*;

use super::{Call, Case, Method, Op, Work};
use crate::buffers::FurtherSources;
use crate::npp::{self, Npp, Point, Size, StreamContext};

pub const ROWS: &[(&[&str], &[usize])] = &[(&["u8x1", "u8x3", "u8x4", "u16x1", "f32x1"], &[])];

pub const OPS: &[Op] = &[
    Op { name: "warp-affine", rows: ROWS, method: Method::Device(|case| warp(case, Kind::Affine, Linear)) },
    Op { name: "warp-nearest", rows: ROWS, method: Method::Device(|case| warp(case, Kind::Affine, Nearest)) },
    Op { name: "warp-cubic", rows: ROWS, method: Method::Device(|case| warp(case, Kind::Affine, Cubic)) },
    Op {
        name: "warp-diagonal",
        rows: ROWS,
        method: Method::Device(|case| warp(case, Kind::Diagonal, Linear)),
    },
    Op { name: "warp-shrink", rows: ROWS, method: Method::Device(|case| warp(case, Kind::Shrink, Linear)) },
    Op {
        name: "warp-perspective",
        rows: ROWS,
        method: Method::Device(|case| warp(case, Kind::Perspective, Linear)),
    },
    Op {
        name: "warp-alpha",
        rows: &[(&["u8x4"], &[])],
        method: Method::Device(|case| warp(case, Kind::Alpha, Linear)),
    },
    Op { name: "remap", rows: ROWS, method: Method::Device(|case| warp(case, Kind::Map, Linear)) },
    Op { name: "flip", rows: ROWS, method: Method::Device(|_| Ok(Box::new(Move::Flip))) },
    Op { name: "transpose", rows: ROWS, method: Method::Device(|_| Ok(Box::new(Move::Transpose))) },
    Op { name: "crop", rows: ROWS, method: Method::Device(|_| Ok(Box::new(Move::Crop))) },
    Op { name: "pad", rows: ROWS, method: Method::Device(|_| Ok(Box::new(Move::Pad))) },
];

/// `NppiRect`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Region(Point, Size);

cuda_sys::function_table! {
    /// From `nppi_geometry_transforms.h`, without the suffix that names a format.
    struct NppWarp: extern "C" in "NPP" {
        fn warp as nppiWarpAffine(
            src: u64, src_size: Size, src_pitch: c_int, src_roi: Region, dst: u64, dst_pitch: c_int, dst_roi: Region,
            matrix: *const [f64; 3], interpolation: c_int, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppMirror: extern "C" in "NPP" {
        fn mirror as nppiMirror(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size, axis: c_int, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    /// From `nppi_data_exchange_and_initialization.h`.
    struct NppCopy: extern "C" in "NPP" {
        fn copy as nppiCopy(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size, context: StreamContext,
        ) -> c_int;
    }
}

const NPPI_INTER_NN: c_int = 1;
const NPPI_INTER_LINEAR: c_int = 2;
const NPP_VERTICAL_AXIS: c_int = 1;

/// Each is about the centre.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Scale 1.3 and 0.17 rad.
    Affine,
    /// 45 degrees, which leaves the corners empty.
    Diagonal,
    /// Scale 1/4 and 0.17 rad, to a quarter of each side.
    Shrink,
    /// As `Affine`, with the depth growing by a third from corner to corner.
    Perspective,
    /// As `Affine`, with straight alpha.
    Alpha,
    /// As `Affine`, from a map of `f32x2`.
    Map,
}

struct WarpWork {
    kind: Kind,
    interpolation: Interpolation,
    sample: Sample,
    maps: FurtherSources,
}

fn warp(case: &Case, kind: Kind, interpolation: Interpolation) -> Result<Box<dyn Work>> {
    Ok(Box::new(WarpWork {
        kind,
        interpolation,
        sample: case.format.sample(),
        maps: FurtherSources::default(),
    }))
}

impl WarpWork {
    /// From the destination to the source, or else the affine part's inverse.
    fn matrix(&self, src: &Layout, is_forward: bool) -> [[f64; 3]; 3] {
        let centre = [src.width(), src.height()].map(|side| (side - 1) as f64 / 2.0);
        let (radians, scale, to) = match self.kind {
            Kind::Diagonal => (std::f64::consts::FRAC_PI_4, 1.0, centre),
            Kind::Shrink => (0.17, 0.25, centre.map(|middle| middle / 4.0)),
            _ => (0.17, 1.3, centre),
        };
        if is_forward {
            return warp::similarity(radians, scale, centre, to);
        }
        let mut matrix = warp::similarity(-radians, 1.0 / scale, to, centre);
        if self.kind == Kind::Perspective {
            matrix[2] = [0.2 / src.width() as f64, 0.13 / src.height() as f64, 1.0];
        }
        matrix
    }

    fn position(&self, src: &Layout, x: usize, y: usize) -> [f64; 2] {
        let exact = warp::project(&self.matrix(src, false), x, y);
        if self.kind == Kind::Map { exact.map(|coordinate| f64::from(coordinate as f32)) } else { exact }
    }

    /// Rows of one size share it, since a large one is slow to make.
    fn map(&self, stream: &Stream, src: &Layout) -> Result<Arc<Image>> {
        static MAPS: Mutex<BTreeMap<(usize, usize), Arc<Image>>> = Mutex::new(BTreeMap::new());
        let maps = || MAPS.lock().expect("no holder panics");
        let (matrix, width, height) = (self.matrix(src, false), src.width(), src.height());
        if let Some(map) = maps().get(&(width, height)) {
            return Ok(map.clone());
        }
        let position = |i| warp::project(&matrix, i % width, i / width).map(|coordinate| coordinate as f32);
        let positions: Vec<[f32; 2]> = (0..width * height).into_par_iter().map(position).collect();
        let map = Arc::new(Image::from_pixels(stream, width, height, &positions)?.into_dynamic());
        maps().insert((width, height), map.clone());
        Ok(map)
    }
}

impl Work for WarpWork {
    fn output(&self, input: Layout) -> Result<Layout> {
        let divisor = if self.kind == Kind::Shrink { 4 } else { 1 };
        Ok(Layout::tight(input.format(), input.width().div_ceil(divisor), input.height().div_ceil(divisor))?)
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        let (matrix, width, height) = (self.matrix(src.layout(), false), dst.width(), dst.height());
        let warp = match self.kind {
            Kind::Map => {
                let make = || self.map(stream, src.layout());
                return self
                    .maps
                    .with_next(stream, make, |map| Ok(Remap::new().apply_into(stream, (src, map), dst)?));
            }
            Kind::Perspective => Warp::perspective(matrix)?,
            _ => Warp::affine([matrix[0], matrix[1]])?,
        };
        let warp = warp.inverse().size(width, height)?.interpolation(self.interpolation);
        Ok(match self.kind {
            Kind::Alpha => StraightAlpha(warp).apply_into(stream, src, dst),
            _ => warp.apply_into(stream, src, dst),
        }?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let position = self.position(&src.layout, x, y);
        let sample = if self.kind == Kind::Alpha { warp::weighted_sample } else { warp::sample };
        real::nearest(self.sample, sample(src, Border::constant(0.0), self.interpolation, position, channel))
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        let slack = match self.sample {
            Sample::F32 => 1e-5,
            Sample::F16 => 1e-3,
            _ => 1.0,
        };
        real::is_near(self.sample, found, real::value_of(self.sample, expected), slack)
    }

    fn reference_taps(&self) -> usize {
        16
    }

    /// NPP's cubic is another curve, and it leaves pixels outside the source unwritten.
    fn has_npp(&self) -> bool {
        matches!(self.kind, Kind::Affine | Kind::Perspective) && self.interpolation != Cubic
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        let (is_affine, lookup) = (self.kind == Kind::Affine, npp.lookup(layout.format()));
        let find = |stem: &CStr| lookup(if is_affine { stem } else { c"nppiWarpPerspectiveBack" });
        // SAFETY: both have that signature in NPP's header, and the library is never unloaded.
        let NppWarp { warp } = unsafe { NppWarp::from_lookup(find) }?;
        let matrix = self.matrix(&layout, is_affine);
        let size = Size::new(layout.width(), layout.height());
        let whole = Region(Point { x: 0, y: 0 }, size);
        let interpolation = if self.interpolation == Nearest { NPPI_INTER_NN } else { NPPI_INTER_LINEAR };
        Ok(Box::new(move |src, dst| {
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            // SAFETY: both regions are whole images, which are used on this one stream only.
            npp::check(unsafe {
                warp(
                    src,
                    size,
                    src_pitch,
                    whole,
                    dst,
                    dst_pitch,
                    whole,
                    matrix.as_ptr(),
                    interpolation,
                    npp.context,
                )
            })
        }))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Move {
    /// Left and right.
    Flip,
    Transpose,
    /// By [`MARGIN`] on each side.
    Crop,
    /// The same, by reflection.
    Pad,
}

/// Odd, so that source and destination are not aligned alike.
const MARGIN: usize = 13;

impl Work for Move {
    fn output(&self, input: Layout) -> Result<Layout> {
        let (width, height) = (input.width(), input.height());
        let (width, height) = match self {
            Self::Flip => (width, height),
            Self::Transpose => (height, width),
            Self::Crop if width.min(height) <= 2 * MARGIN => bail!("the image is too small to crop"),
            Self::Crop => (width - 2 * MARGIN, height - 2 * MARGIN),
            Self::Pad => (width + 2 * MARGIN, height + 2 * MARGIN),
        };
        Ok(Layout::tight(input.format(), width, height)?)
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(match self {
            Self::Flip => Flip::X.apply_into(stream, src, dst),
            Self::Transpose => Transpose.apply_into(stream, src, dst),
            Self::Crop => {
                Crop::new(Rect::new(MARGIN, MARGIN, dst.width(), dst.height()))?.apply_into(stream, src, dst)
            }
            Self::Pad => {
                Pad::new(MARGIN, MARGIN, MARGIN, MARGIN)?.border(Border::Reflect).apply_into(stream, src, dst)
            }
        }?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let unpadded = |at: usize| at as isize - MARGIN as isize;
        match self {
            Self::Flip => src.bits(src.layout.width() - 1 - x, y, channel),
            Self::Transpose => src.bits(y, x, channel),
            Self::Crop => src.bits(x + MARGIN, y + MARGIN, channel),
            Self::Pad => reference::padded(src, Border::Reflect, unpadded(x), unpadded(y), channel),
        }
    }

    fn reference_taps(&self) -> usize {
        1
    }

    fn has_npp(&self) -> bool {
        *self != Self::Pad
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        let lookup = npp.lookup(layout.format());
        if *self != Self::Flip {
            let (margin, stem) =
                if *self == Self::Crop { (MARGIN, c"nppiCopy") } else { (0, c"nppiTranspose") };
            // SAFETY: both have that signature in NPP's header, and the library is never unloaded.
            let NppCopy { copy } = unsafe { NppCopy::from_lookup(|_| lookup(stem)) }?;
            let read = npp::interior(layout, (margin, margin));
            return Ok(Box::new(move |src, dst| {
                let ((src, src_pitch), (dst, dst_pitch)) =
                    (npp::rows(src.region(read)?), npp::rows(dst.view()));
                let roi = Size::new(read.width, read.height);
                // SAFETY: the destination holds what is read, and both are used on this one stream only.
                npp::check(unsafe { copy(src, src_pitch, dst, dst_pitch, roi, npp.context) })
            }));
        }
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let table = unsafe { NppMirror::from_lookup(lookup) }?;
        let size = Size::new(layout.width(), layout.height());
        Ok(Box::new(move |src, dst| {
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            // SAFETY: both images have this size, and are used on this one stream only.
            npp::check(unsafe {
                (table.mirror)(src, src_pitch, dst, dst_pitch, size, NPP_VERTICAL_AXIS, npp.context)
            })
        }))
    }
}
