//! The Gaussian, the unsharp mask and the Sobel derivative with their default border, and NPP's.

use std::ffi::c_int;

use anyhow::Result;
use gpuimg_core::{Apply, Border, Buffer, Format, Layout, Pixel, Sample, Stream, View, ViewMut};
use gpuimg_filters::{Derivative, Gaussian, UnsharpMask, Window};
use gpuimg_reference::linear::Taps;
use gpuimg_reference::{Raster, real};

use super::{Call, Case, Method, Op, Work};
use crate::check::is_close;
use crate::npp::{self, Npp, Point, Size, StreamContext};

pub const OPS: &[Op] = &[
    Op {
        name: "gaussian",
        rows: &[(&["u8x1", "u8x3", "u8x4", "u16x1", "f32x1"], &[3, 5, 9, 15, 31, 61])],
        method: Method::Device(gaussian),
    },
    Op { name: "unsharp", rows: &[(&["u8x3"], &[9, 31])], method: Method::Device(unsharp) },
    Op { name: "sobel-x-i16", rows: &[(&["u8x1"], &[])], method: Method::Device(sobel) },
];

cuda_sys::function_table! {
    /// From `nppi_filtering_functions.h`, without the suffix that names a format.
    struct NppGaussian: extern "C" in "NPP" {
        fn filter as nppiFilterGaussAdvancedBorder(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            count: c_int, taps: u64, border: c_int, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppSobel: extern "C" in "NPP" {
        fn filter as nppiFilterSobelVertBorder_8u16s_C1R_Ctx(
            src: u64, src_pitch: c_int, size: Size, offset: Point, dst: u64, dst_pitch: c_int, roi: Size,
            mask: c_int, border: c_int, context: StreamContext,
        ) -> c_int;
    }
}

/// Past this, NPP takes milliseconds.
const LONGEST_NPP_SIDE: usize = 31;

struct BlurWork {
    blur: Gaussian,
    /// With an amount of 1, if the blur is not the result.
    mask: Option<UnsharpMask>,
    window: Window,
    taps: Taps,
    format: Format,
}

/// The sigma is a sixth of the window.
fn blur(case: &Case) -> Result<BlurWork> {
    let window = case.window()?;
    let sigmas = [window.width, window.height].map(|side| side as f64 / 6.0);
    let blur = Gaussian::per_axis(sigmas[0], sigmas[1])?.size(window)?;
    Ok(BlurWork { blur, mask: None, window, taps: Taps::gaussian(sigmas, window), format: case.format })
}

fn gaussian(case: &Case) -> Result<Box<dyn Work>> {
    Ok(Box::new(blur(case)?))
}

fn unsharp(case: &Case) -> Result<Box<dyn Work>> {
    let work = blur(case)?;
    Ok(Box::new(BlurWork { mask: Some(UnsharpMask::new(work.blur, 1.0)?), ..work }))
}

impl Work for BlurWork {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        match self.mask {
            Some(mask) => Ok(mask.apply_into(stream, src, dst)?),
            None => Ok(self.blur.apply_into(stream, src, dst)?),
        }
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let blurred = self.taps.correlate_at(src, Border::Reflect101, (x, y, channel));
        let value = if self.mask.is_some() { 2.0 * src.value(x, y, channel) - blurred } else { blurred };
        real::nearest(self.format.sample(), value)
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        is_close(self.format.sample(), found, expected)
    }

    fn reference_taps(&self) -> usize {
        self.window.width * self.window.height
    }

    fn has_npp(&self) -> bool {
        let Window { width, height } = self.window;
        let has_format = self.format.channels() != 2 && self.format.sample() != Sample::F16;
        self.mask.is_none() && has_format && width == height && width <= LONGEST_NPP_SIDE
    }

    /// NPP replicates the border.
    fn npp_margin(&self) -> (usize, usize) {
        (self.window.width / 2, self.window.height / 2)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let table = unsafe { NppGaussian::from_lookup(npp.lookup(self.format)) }?;
        let taps =
            Buffer::from_slice(npp.stream, &Vec::from_iter(self.taps.across.iter().map(|&tap| tap as f32)))?;
        let size = Size::new(layout.width(), layout.height());
        Ok(Box::new(move |src, dst| {
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            let (count, taps) = (taps.len() as c_int, taps.address());
            // SAFETY: both views have that size, and they and the taps are used on this one stream only.
            npp::check(unsafe {
                (table.filter)(
                    src,
                    src_pitch,
                    size,
                    npp::ORIGIN,
                    dst,
                    dst_pitch,
                    size,
                    count,
                    taps,
                    npp::BORDER_REPLICATE,
                    npp.context,
                )
            })
        }))
    }
}

struct SobelWork {
    sobel: Derivative,
    taps: Taps,
    result: Format,
}

fn sobel(case: &Case) -> Result<Box<dyn Work>> {
    let sample = if case.format.sample() == Sample::U8 { Sample::I16 } else { Sample::F32 };
    Ok(Box::new(SobelWork {
        sobel: Derivative::sobel(1, 0, 3)?,
        taps: Taps { across: vec![-1.0, 0.0, 1.0], down: vec![1.0, 2.0, 1.0] },
        result: Format::new(sample, case.format.channels())?,
    }))
}

impl Work for SobelWork {
    fn output(&self, input: Layout) -> Result<Layout> {
        Ok(Layout::tight(self.result, input.width(), input.height())?)
    }

    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.sobel.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        real::nearest(self.result.sample(), self.taps.correlate_at(src, Border::Reflect101, at))
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        found == expected || self.result.sample() == Sample::F32 && is_close(Sample::F32, found, expected)
    }

    fn reference_taps(&self) -> usize {
        9
    }

    fn has_npp(&self) -> bool {
        self.result == i16::FORMAT
    }

    fn npp_margin(&self) -> (usize, usize) {
        (1, 1)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
        let table = unsafe { NppSobel::from_lookup(|name| npp.symbol(name)) }?;
        let size = Size::new(layout.width(), layout.height());
        Ok(Box::new(move |src, dst| {
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst.view()));
            // SAFETY: both views have that size, and are used on this one stream only.
            npp::check(unsafe {
                (table.filter)(
                    src,
                    src_pitch,
                    size,
                    npp::ORIGIN,
                    dst,
                    dst_pitch,
                    size,
                    npp::MASK_SIZE_3_X_3,
                    npp::BORDER_REPLICATE,
                    npp.context,
                )
            })
        }))
    }
}
