//! The box blur and erosion with their default borders, and NPP's.

use std::ffi::c_int;

use anyhow::Result;
use gpuimg_core::{Apply, Border, Image, Layout, Rect, Sample, Stream, View, ViewMut};
use gpuimg_filters::{BoxBlur, Element, Morphology, Window};
use gpuimg_tests::sliding::{self, Extreme};
use gpuimg_tests::{Raster, real};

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
    /// From `nppi_filtering_functions.h`, without the suffix that names a format.
    struct NppBox: extern "C" in "NPP" {
        fn filter as nppiFilterBox(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size,
            mask: Size, anchor: Point, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    /// From `nppi_morphological_operations.h`, likewise.
    struct NppErode: extern "C" in "NPP" {
        fn filter as nppiErode(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size,
            places: u64, mask: Size, anchor: Point, context: StreamContext,
        ) -> c_int;
    }
}

/// Past this, NPP takes tens of milliseconds.
const LONGEST_NPP_SIDE: usize = 31;

/// The size of `interior`, the window's, and the anchor. NPP's forms with a border are slower, so it gets no edges.
fn npp_shapes(interior: Rect, window: Window) -> (Size, Size, Point) {
    let mask = Size::new(window.width, window.height);
    (Size::new(interior.width, interior.height), mask, Point { x: mask.width / 2, y: mask.height / 2 })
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

    fn npp_margin(&self) -> (usize, usize) {
        (self.window.width / 2, self.window.height / 2)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let NppBox { filter } = unsafe { NppBox::from_lookup(npp.lookup(layout.format())) }?;
        let interior = npp::interior(layout, self.npp_margin());
        let (roi, mask, anchor) = npp_shapes(interior, self.window);
        Ok(Box::new(move |src, dst| {
            let [(src, src_pitch), (dst, dst_pitch)] =
                [src.region(interior)?, dst.view().region(interior)?].map(npp::rows);
            // SAFETY: every window lies in the source, and both views are used on this one stream only.
            npp::check(unsafe { filter(src, src_pitch, dst, dst_pitch, roi, mask, anchor, npp.context) })
        }))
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

    fn npp_margin(&self) -> (usize, usize) {
        (self.element.window().width / 2, self.element.window().height / 2)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let NppErode { filter } = unsafe { NppErode::from_lookup(npp.lookup(layout.format())) }?;
        let (window, interior) = (self.element.window(), npp::interior(layout, self.npp_margin()));
        let (roi, mask, anchor) = npp_shapes(interior, window);
        let is_set = |i| u8::from(self.element.contains(i % window.width, i / window.width));
        let places = Vec::from_iter((0..self.reference_taps()).map(is_set));
        let places = Image::from_pixels(npp.stream, places.len(), 1, &places)?;
        Ok(Box::new(move |src, dst| {
            let [(src, src_pitch), (dst, dst_pitch)] =
                [src.region(interior)?, dst.view().region(interior)?].map(npp::rows);
            let places = places.view().address();
            // SAFETY: every window lies in the source, the mask has a byte for each place, and all three are used
            // on this one stream only.
            npp::check(unsafe {
                filter(src, src_pitch, dst, dst_pitch, roi, places, mask, anchor, npp.context)
            })
        }))
    }
}
