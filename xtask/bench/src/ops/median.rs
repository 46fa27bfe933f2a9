//! The median filter with its default border, and NPP's.

use std::ffi::c_int;

use anyhow::Result;
use gpuimg_core::{Border, Layout, Rect, Stream, View, ViewMut};
use gpuimg_filters::{Algorithm, Median, Window};
use gpuimg_tests::{Raster, reference};

use super::{Call, Case, Work};
use crate::npp::{self, BORDER_REPLICATE, Npp, Point, Size, StreamContext};

cuda_sys::function_table! {
    /// From `nppi_filtering_functions.h`, without the suffix that names a format.
    struct NppMedian: extern "C" in "NPP" {
        fn scratch_bytes as nppiFilterMedianBorderGetBufferSize(
            roi: Size, mask: Size, bytes: *mut u32, border: c_int, context: StreamContext,
        ) -> c_int;
        fn filter as nppiFilterMedianBorder(
            src: u64, src_pitch: c_int, src_size: Size, src_offset: Point,
            dst: u64, dst_pitch: c_int, roi: Size,
            mask: Size, anchor: Point, scratch: u64, border: c_int, context: StreamContext,
        ) -> c_int;
    }
}

/// Past this, NPP takes seconds.
const LONGEST_NPP_SIDE: usize = 15;

struct MedianWork {
    algorithm: Algorithm,
    median: Median,
    window: Window,
}

pub fn median(case: &Case, algorithm: Algorithm) -> Result<Box<dyn Work>> {
    let window = case.window()?;
    Ok(Box::new(MedianWork { algorithm, median: Median::new(window)?.algorithm(algorithm), window }))
}

impl Work for MedianWork {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.median.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, at: (usize, usize, usize)) -> u32 {
        reference::median_at(src, self.window, Border::Replicate, at)
    }

    fn reference_taps(&self) -> usize {
        self.window.width * self.window.height
    }

    fn has_npp(&self) -> bool {
        self.algorithm == Algorithm::Auto && self.window.width.max(self.window.height) <= LONGEST_NPP_SIDE
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
        let table = unsafe { NppMedian::from_lookup(npp.lookup(layout.format())) }?;
        let size = Size::new(layout.width(), layout.height());
        let mask = Size::new(self.window.width, self.window.height);
        let anchor = Point { x: mask.width / 2, y: mask.height / 2 };
        // NPP keeps a copy of every window, and faults once its 32-bit count of their bytes overflows.
        let window_bytes =
            self.window.width * self.window.height * layout.format().channels() * size_of::<u32>();
        let band_rows = (i32::MAX as usize / (window_bytes * layout.width())).clamp(1, layout.height());
        let mut bytes = 0;
        let band = Size::new(layout.width(), band_rows);
        // SAFETY: the pointer is to a live integer.
        npp::check(unsafe { (table.scratch_bytes)(band, mask, &mut bytes, BORDER_REPLICATE, npp.context) })?;
        let band_rows = if bytes == 0 { layout.height() } else { band_rows };
        let scratch = npp.scratch(bytes as usize)?;

        Ok(Box::new(move |src, dst| {
            (0..layout.height()).step_by(band_rows).try_for_each(|top| {
                let rows = Rect::new(0, top, layout.width(), band_rows.min(layout.height() - top));
                let (src, dst) = (src.region(rows)?, dst.view().region(rows)?);
                // SAFETY: both views have `layout`'s format and size, the scratch is as long as NPP asked, and
                // all three are used on this one stream only.
                npp::check(unsafe {
                    (table.filter)(
                        src.address(),
                        src.layout().pitch() as c_int,
                        size,
                        Point { x: 0, y: top as c_int },
                        dst.address(),
                        dst.layout().pitch() as c_int,
                        Size::new(rows.width, rows.height),
                        mask,
                        anchor,
                        scratch.view().address(),
                        BORDER_REPLICATE,
                        npp.context,
                    )
                })
            })
        }))
    }
}
