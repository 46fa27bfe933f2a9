//! The box blur and erosion with their default borders, and NPP's.

use std::ffi::c_int;

use anyhow::Result;
use gpuimg_core::{Apply, Border, Buffer, Layout, Sample, Stream, View, ViewMut};
use gpuimg_filters::{BoxBlur, Element, Morphology, Window};
use gpuimg_reference::sliding::{self, Extreme};
use gpuimg_reference::{Raster, real};

use super::{Call, Case, Method, Op, Work};
use crate::npp::{self, Npp, Point, Size, StreamContext};

const PIXELS: &[&str] = &["u8x1", "u8x3", "u8x4", "u16x1", "f32x1"];
const SQUARES: &[(&[&str], &[usize])] = &[(PIXELS, &[3, 5, 7, 15, 31, 101, 501])];

pub const OPS: &[Op] = &[
    Op { name: "box", rows: SQUARES, method: Method::Device(box_blur) },
    Op { name: "erode", rows: SQUARES, method: Method::Device(|case| erode(case, Element::rectangle)) },
    Op {
        name: "erode-ellipse",
        rows: &[(&["u8x1", "f32x1"], &[5, 15, 31, 101])],
        method: Method::Device(|case| erode(case, Element::ellipse)),
    },
];

cuda_sys::function_table! {
    /// From `nppi_filtering_functions.h` and `nppi_morphological_operations.h`, without the suffix that names a format.
    struct NppSliding: extern "C" in "NPP" {
        fn mean as nppiFilterBoxBorder(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            mask: Size, anchor: Point, border: c_int, context: StreamContext,
        ) -> c_int;
        fn least as nppiFilterMinBorder(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            mask: Size, anchor: Point, border: c_int, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    /// It has fewer formats.
    struct NppErode: extern "C" in "NPP" {
        fn erode as nppiErodeBorder(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            places: u64, mask: Size, anchor: Point, border: c_int, context: StreamContext,
        ) -> c_int;
    }
}

const NPP_BORDER_REPLICATE: c_int = 2;
/// Past this, NPP takes tens of milliseconds.
const LONGEST_NPP_SIDE: usize = 31;

enum NppFilter {
    Mean,
    /// Of a rectangle.
    Least,
    /// With a byte for each place of the window.
    Erode(NppErode, Buffer<u8>),
}

impl NppFilter {
    fn call<'a>(self, npp: &'a Npp<'_>, layout: Layout, window: Window) -> Result<Call<'a>> {
        // SAFETY: the signatures are those of NPP's headers, and the libraries are never unloaded.
        let NppSliding { mean, least } = unsafe { NppSliding::from_lookup(npp.lookup(layout.format())) }?;
        let (size, mask) =
            (Size::new(layout.width(), layout.height()), Size::new(window.width, window.height));
        let (origin, anchor) = (Point { x: 0, y: 0 }, Point { x: mask.width / 2, y: mask.height / 2 });
        let (border, context) = (NPP_BORDER_REPLICATE, npp.context);
        Ok(Box::new(move |src, dst| {
            let [(src, src_pitch), (dst, dst_pitch)] = [src, dst.view()].map(npp::rows);
            // SAFETY: both views have that size, and they and the mask are used on this one stream only.
            npp::check(unsafe {
                match &self {
                    Self::Mean => mean(
                        src, src_pitch, size, origin, dst, dst_pitch, size, mask, anchor, border, context,
                    ),
                    Self::Least => least(
                        src, src_pitch, size, origin, dst, dst_pitch, size, mask, anchor, border, context,
                    ),
                    Self::Erode(table, places) => (table.erode)(
                        src,
                        src_pitch,
                        size,
                        origin,
                        dst,
                        dst_pitch,
                        size,
                        places.address(),
                        mask,
                        anchor,
                        border,
                        context,
                    ),
                }
            })
        }))
    }
}

struct BoxWork {
    blur: BoxBlur,
    window: Window,
    sample: Sample,
}

fn box_blur(case: &Case) -> Result<Box<dyn Work>> {
    let window = case.window()?;
    Ok(Box::new(BoxWork { blur: BoxBlur::new(window)?, window, sample: case.format.sample() }))
}

impl Work for BoxWork {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.blur.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        let mean = sliding::mean_at(src, self.window, Border::Reflect101, at);
        real::nearest(self.sample, sliding::halves_up(self.sample, mean))
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        let expected = real::value_of(self.sample, expected);
        real::is_near(self.sample, found, expected, expected.abs() * 2e-6)
    }

    fn reference_taps(&self) -> usize {
        self.window.width * self.window.height
    }

    fn has_npp(&self) -> bool {
        self.window.width.max(self.window.height) <= LONGEST_NPP_SIDE
    }

    /// It is given the replicated border.
    fn npp_margin(&self) -> (usize, usize) {
        (self.window.width / 2, self.window.height / 2)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        NppFilter::Mean.call(npp, layout, self.window)
    }
}

struct ErodeWork {
    erode: Morphology,
    element: Element,
}

fn erode(case: &Case, shape: fn(Window) -> gpuimg_core::Result<Element>) -> Result<Box<dyn Work>> {
    let element = shape(case.window()?)?;
    Ok(Box::new(ErodeWork { erode: Morphology::erode(element.clone()), element }))
}

impl Work for ErodeWork {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.erode.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        real::nearest(src.layout.format().sample(), Extreme::Least.at(src, &self.element, None, at))
    }

    fn reference_taps(&self) -> usize {
        self.element.window().width * self.element.window().height
    }

    fn has_npp(&self) -> bool {
        self.element.window().width.max(self.element.window().height) <= LONGEST_NPP_SIDE
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        let window = self.element.window();
        let is_set = |i| u8::from(self.element.contains(i % window.width, i / window.width));
        let places = Vec::from_iter((0..self.reference_taps()).map(is_set));
        let filter = match places.contains(&0) {
            true => {
                // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
                let table = unsafe { NppErode::from_lookup(npp.lookup(layout.format())) }?;
                NppFilter::Erode(table, Buffer::from_slice(npp.stream, &places)?)
            }
            false => NppFilter::Least,
        };
        filter.call(npp, layout, window)
    }
}
