//! The 2D filter, the Laplacian, the bilateral filter and Canny, with their default borders, and NPP's.

use std::ffi::{CString, c_int};
use std::sync::OnceLock;

use anyhow::Result;
use gpuimg_core::{Apply, Border, Buffer, Format, Layout, Pixel, Sample, Stream, View, ViewMut};
use gpuimg_filters::{Bilateral, Canny, Filter2d, Laplacian, Norm, Window};
use gpuimg_reference::{Raster, real, stencil};

use super::{Call, Case, Method, Op, Work};
use crate::check::is_close;
use crate::npp::{self, Npp, Point, Size, StreamContext};

const PIXELS: &[&str] = &["u8x1", "u8x3", "f32x1"];

pub const OPS: &[Op] = &[
    Op { name: "filter2d", rows: &[(PIXELS, &[3, 5, 9, 15])], method: Method::Device(filter2d) },
    Op { name: "laplacian", rows: &[(PIXELS, &[])], method: Method::Device(laplacian) },
    Op { name: "bilateral", rows: &[(PIXELS, &[5, 9, 15])], method: Method::Device(bilateral) },
    Op { name: "canny", rows: &[(&["u8x1"], &[])], method: Method::Device(canny) },
];

const NPP_FILTER_SOBEL: c_int = 0;
const NPP_NORM_L1: c_int = 1;

cuda_sys::function_table! {
    /// From `nppi_filtering_functions.h`, as are the next two. Its name for integers ends in `32f`.
    struct NppFilter: extern "C" in "NPP" {
        fn filter as nppiFilter(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size,
            taps: u64, window: Size, anchor: Point, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppBilateral: extern "C" in "NPP" {
        fn filter as nppiFilterBilateralGaussBorder(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            radius: c_int, step: c_int, color_variance: f32, space_variance: f32, border: c_int,
            context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppCanny: extern "C" in "NPP" {
        fn scratch_bytes as nppiFilterCannyBorderGetBufferSize(roi: Size, bytes: *mut c_int) -> c_int;
        fn filter as nppiFilterCannyBorder_8u_C1R_Ctx(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            derivative: c_int, aperture: c_int, low: i16, high: i16, norm: c_int, border: c_int,
            scratch: u64, context: StreamContext,
        ) -> c_int;
    }
}

/// A value of a `u8` image in the units of `sample`.
fn in_units(byte_value: f64, sample: Sample) -> f64 {
    byte_value * sample.full_scale() / 255.0
}

struct Filter2dWork {
    filter: Filter2d,
    window: Window,
    taps: Vec<f32>,
    format: Format,
}

/// Random taps that sum to 1.
fn filter2d(case: &Case) -> Result<Box<dyn Work>> {
    let (window, mut rng) = (case.window()?, fastrand::Rng::with_seed(0));
    let weights = Vec::from_iter((0..window.width * window.height).map(|_| 0.1 + rng.f32()));
    let sum: f32 = weights.iter().sum();
    let taps = Vec::from_iter(weights.iter().map(|weight| weight / sum));
    Ok(Box::new(Filter2dWork { filter: Filter2d::new(window, &taps)?, window, taps, format: case.format }))
}

impl Work for Filter2dWork {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.filter.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        let sum = stencil::products(src, self.window, &self.taps, Border::Reflect101, at).sum();
        real::nearest(self.format.sample(), sum)
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        is_close(self.format.sample(), found, expected)
    }

    fn reference_taps(&self) -> usize {
        self.taps.len()
    }

    fn has_npp(&self) -> bool {
        self.format.channels() != 2
    }

    fn npp_margin(&self) -> (usize, usize) {
        (self.window.width / 2, self.window.height / 2)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        let suffix: &[u8] = if self.format.sample() == Sample::F32 { b"" } else { b"32f" };
        let name = |stem: &[u8]| CString::new([stem, suffix].concat()).expect("the parts have no NUL");
        let lookup = npp.lookup(self.format);
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let table = unsafe { NppFilter::from_lookup(|stem| lookup(&name(stem.to_bytes()))) }?;
        // NPP has no reflecting border, so it gets the easier job: only the interior.
        let interior = npp::interior(layout, self.npp_margin());
        let (roi, window) =
            (Size::new(interior.width, interior.height), Size::new(self.window.width, self.window.height));
        // It convolves, so its taps and its anchor count from the other corner.
        let anchor = Point { x: (window.width - 1) / 2, y: (window.height - 1) / 2 };
        let taps = Buffer::from_slice(npp.stream, &Vec::from_iter(self.taps.iter().rev().copied()))?;

        Ok(Box::new(move |src, dst| {
            let (src, dst) = (src.region(interior)?, dst.view().region(interior)?);
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst));
            // SAFETY: every window lies in the source, and all three are used on this one stream only.
            npp::check(unsafe {
                (table.filter)(
                    src,
                    src_pitch,
                    dst,
                    dst_pitch,
                    roi,
                    taps.address(),
                    window,
                    anchor,
                    npp.context,
                )
            })
        }))
    }
}

struct LaplacianWork {
    laplacian: Laplacian,
    result: Format,
}

fn laplacian(case: &Case) -> Result<Box<dyn Work>> {
    let sample = if case.format.sample() == Sample::U8 { Sample::I16 } else { Sample::F32 };
    Ok(Box::new(LaplacianWork {
        laplacian: Laplacian::new(1)?,
        result: Format::new(sample, case.format.channels())?,
    }))
}

impl Work for LaplacianWork {
    fn output(&self, input: Layout) -> Result<Layout> {
        Ok(Layout::tight(self.result, input.width(), input.height())?)
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.laplacian.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        real::nearest(self.result.sample(), stencil::laplacian_at(src, 1, Border::Reflect101, at))
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        found == expected || self.result.sample() == Sample::F32 && is_close(Sample::F32, found, expected)
    }

    fn reference_taps(&self) -> usize {
        5
    }
}

struct BilateralWork {
    bilateral: Bilateral,
    radius: usize,
    sigmas: [f64; 2],
    format: Format,
}

fn bilateral(case: &Case) -> Result<Box<dyn Work>> {
    let (diameter, format) = (case.window()?.width, case.format);
    let sigmas = [in_units(30.0, format.sample()), diameter as f64 / 3.0];
    let bilateral = Bilateral::new(diameter, sigmas[0], sigmas[1])?;
    Ok(Box::new(BilateralWork { bilateral, radius: (diameter / 2).max(1), sigmas, format }))
}

impl Work for BilateralWork {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.bilateral.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        let mean = stencil::bilateral_at(src, self.radius, self.sigmas, Border::Reflect101, at);
        real::nearest(self.format.sample(), mean)
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        is_close(self.format.sample(), found, expected)
    }

    fn reference_taps(&self) -> usize {
        (2 * self.radius + 1).pow(2) * self.format.channels().pow(2)
    }

    fn has_npp(&self) -> bool {
        self.format.channels() % 2 == 1
            && matches!(self.format.sample(), Sample::U8 | Sample::U16 | Sample::F32)
    }

    /// NPP's window is a square, so its output differs.
    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let table = unsafe { NppBilateral::from_lookup(npp.lookup(self.format)) }?;
        let (size, radius) = (Size::new(layout.width(), layout.height()), self.radius as c_int);
        let [color, space] = self.sigmas.map(|sigma| (sigma * sigma) as f32);
        Ok(Box::new(move |src, dst| {
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            // SAFETY: both images are of `size`, and are used on this one stream only.
            npp::check(unsafe {
                (table.filter)(
                    src,
                    src_pitch,
                    size,
                    npp::ORIGIN,
                    dst,
                    dst_pitch,
                    size,
                    radius,
                    1,
                    color,
                    space,
                    npp::BORDER_REPLICATE,
                    npp.context,
                )
            })
        }))
    }
}

/// On more, the reference takes too long, and follows weak edges only for [`CANNY_REACH`] pixels.
const MOST_WHOLE_CANNY_PIXELS: usize = 1 << 25;
const CANNY_REACH: usize = 400;

struct CannyWork {
    canny: Canny,
    thresholds: [f64; 2],
    format: Format,
    /// An edge may depend on any pixel, so the reference does the whole picture, once.
    edges: OnceLock<Raster>,
}

fn canny(case: &Case) -> Result<Box<dyn Work>> {
    let thresholds = [50.0, 150.0].map(|threshold| in_units(threshold, case.format.sample()));
    let canny = Canny::new(thresholds[0], thresholds[1])?;
    Ok(Box::new(CannyWork { canny, thresholds, format: case.format, edges: OnceLock::new() }))
}

impl Work for CannyWork {
    fn output(&self, input: Layout) -> Result<Layout> {
        Ok(Layout::tight(u8::FORMAT, input.width(), input.height())?)
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.canny.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, (x, y, _): (usize, usize, usize)) -> u32 {
        let canny = |src: &Raster| stencil::canny(src, self.thresholds, Norm::L1, Border::Replicate);
        let (width, height) = (src.layout.width(), src.layout.height());
        if width * height <= MOST_WHOLE_CANNY_PIXELS {
            return self.edges.get_or_init(|| canny(src)).bits(x, y, 0);
        }
        let [left, top] = [x, y].map(|at| at.saturating_sub(CANNY_REACH));
        let (columns, rows) = (width.min(x + CANNY_REACH) - left, height.min(y + CANNY_REACH) - top);
        let around = Raster::from_fn(self.format, columns, rows, |x, y, c| src.bits(left + x, top + y, c));
        canny(&around).bits(x - left, y - top, 0)
    }

    fn reference_taps(&self) -> usize {
        1
    }

    fn has_npp(&self) -> bool {
        self.format == u8::FORMAT
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
        let table = unsafe { NppCanny::from_lookup(|name| npp.symbol(name)) }?;
        let (size, mut bytes) = (Size::new(layout.width(), layout.height()), 0);
        // SAFETY: the pointer is to a live integer.
        npp::check(unsafe { (table.scratch_bytes)(size, &mut bytes) })?;
        let (scratch, [low, high]) =
            (npp.scratch(bytes as usize)?, self.thresholds.map(|value| value as i16));
        Ok(Box::new(move |src, dst| {
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            // SAFETY: both images are of `size`, the scratch is as long as NPP asked, and all three are used on
            // this one stream only.
            npp::check(unsafe {
                (table.filter)(
                    src,
                    src_pitch,
                    size,
                    npp::ORIGIN,
                    dst,
                    dst_pitch,
                    size,
                    NPP_FILTER_SOBEL,
                    npp::MASK_SIZE_3_X_3,
                    low,
                    high,
                    NPP_NORM_L1,
                    npp::BORDER_REPLICATE,
                    scratch.view().address(),
                    npp.context,
                )
            })
        }))
    }
}
