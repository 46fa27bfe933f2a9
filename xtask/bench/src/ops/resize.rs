//! Resizes at whole ratios and at others, and NPP's.

use std::ffi::c_int;

use anyhow::Result;
use gpuimg_core::{Apply, Format, Layout, Sample, Stream, View, ViewMut};
use gpuimg_filters::Resize;
use gpuimg_filters::ResizeFilter::{self, Area, Cubic, Lanczos, Linear};
use gpuimg_reference::resize::Resizing;
use gpuimg_reference::{Raster, real};

use super::{Call, Case, Method, Op, Work};
use crate::npp::{self, Npp, Point, Size, StreamContext};
use crate::pipelines;

const PIXELS: &[(&[&str], &[usize])] = &[(&["u8x1", "u8x3", "u8x4", "u16x1", "f32x1"], &[])];

/// A row from a picture that is `$from` wide to one that is `$to` wide, where the standard one is 3840.
macro_rules! row {
    ($name:literal, $filter:expr, $from:literal, $to:literal) => {
        Op { name: $name, rows: PIXELS, method: Method::Device(|case| work(case, $filter, $from, $to)) }
    };
}

pub const OPS: &[Op] = &[
    row!("resize-linear-720p", Linear, 3840, 1280),
    row!("resize-linear-844p", Linear, 3840, 1500),
    row!("resize-area-720p", Area, 3840, 1280),
    row!("resize-area-844p", Area, 3840, 1500),
    row!("resize-lanczos-720p", Lanczos, 3840, 1280),
    row!("resize-lanczos-90p", Lanczos, 3840, 160),
    row!("resize-cubic-up", Cubic, 1920, 3840),
    row!("resize-cubic-1440p", Cubic, 1920, 2560),
    row!("resize-lanczos-up", Lanczos, 1920, 3840),
    Op {
        name: "chain-nv12-tensor",
        rows: &[(&["f32x3"], &[])],
        method: Method::Pipeline(pipelines::nv12_to_tensor),
    },
];

#[derive(Clone, Copy)]
#[repr(C)]
struct NppRect(Point, Size);

cuda_sys::function_table! {
    /// From `nppi_geometry_transforms.h`, without the suffix that names a format.
    struct NppResize: extern "C" in "NPP" {
        fn resize as nppiResize(
            src: u64, src_pitch: c_int, src_size: Size, src_roi: NppRect,
            dst: u64, dst_pitch: c_int, dst_size: Size, dst_roi: NppRect,
            interpolation: c_int, context: StreamContext,
        ) -> c_int;
    }
}

struct ResizeWork {
    format: Format,
    filter: ResizeFilter,
    from: usize,
    to: usize,
}

fn work(case: &Case, filter: ResizeFilter, from: usize, to: usize) -> Result<Box<dyn Work>> {
    Ok(Box::new(ResizeWork { format: case.format, filter, from, to }))
}

fn scaled(layout: Layout, times: usize, over: usize) -> Result<Layout> {
    let [width, height] = [layout.width(), layout.height()].map(|side| (side * times).div_ceil(over));
    Ok(Layout::tight(layout.format(), width, height)?)
}

impl Work for ResizeWork {
    fn input(&self, standard: Layout) -> Result<Layout> {
        scaled(standard, self.from, 3840)
    }

    fn output(&self, input: Layout) -> Result<Layout> {
        scaled(input, self.to, self.from)
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(Resize::new(dst.width(), dst.height())?.filter(self.filter).apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let output = self.output(src.layout).expect("the row has run");
        let resizing = Resizing::of(self.filter, src, (output.width(), output.height()));
        real::nearest(self.format.sample(), resizing.at(x, y, |x, y| src.value(x, y, channel)))
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        let sample = self.format.sample();
        let slack = match sample {
            Sample::F32 => 1e-5,
            Sample::F16 => 1e-3,
            _ => 1.0,
        };
        real::is_near(sample, found, real::value_of(sample, expected), slack)
    }

    fn reference_taps(&self) -> usize {
        (8 * self.from.div_ceil(self.to)).pow(2) * 64
    }

    /// NPP's Lanczos filter is not antialiased.
    fn has_npp(&self) -> bool {
        self.filter != Lanczos
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let table = unsafe { NppResize::from_lookup(npp.lookup(layout.format())) }?;
        // NPPI_INTER_LINEAR, NPPI_INTER_CUBIC and NPPI_INTER_SUPER.
        let interpolation = match self.filter {
            Linear => 2,
            Cubic => 4,
            _ => 8,
        };
        Ok(Box::new(move |src, dst| {
            let [from, to] = [src, dst.view()].map(|view| Size::new(view.width(), view.height()));
            let [src_roi, dst_roi] = [from, to].map(|size| NppRect(Point { x: 0, y: 0 }, size));
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            // SAFETY: the sizes are the views', which are used on this one stream only.
            npp::check(unsafe {
                (table.resize)(
                    src,
                    src_pitch,
                    from,
                    src_roi,
                    dst,
                    dst_pitch,
                    to,
                    dst_roi,
                    interpolation,
                    npp.context,
                )
            })
        }))
    }
}
