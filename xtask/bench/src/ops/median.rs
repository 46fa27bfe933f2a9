//! The median filter with its default border, and NPP's.

use std::ffi::c_int;

use anyhow::Result;
use gpuimg_core::{Border, Layout, Stream, View, ViewMut};
use gpuimg_filters::{Algorithm, Median, Window};
use gpuimg_reference::{Raster, reference};

use super::{Call, Case, Work};
use crate::npp::{self, Npp, Point, Size, StreamContext};

cuda_sys::function_table! {
    /// From `nppi_filtering_functions.h`, without the suffix that names a format.
    struct NppMedian: extern "C" in "NPP" {
        fn scratch_bytes as nppiFilterMedianGetBufferSize(
            roi: Size, mask: Size, bytes: *mut u32, context: StreamContext,
        ) -> c_int;
        fn filter as nppiFilterMedian(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size,
            mask: Size, anchor: Point, scratch: u64, context: StreamContext,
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

    fn npp_margin(&self) -> (usize, usize) {
        (self.window.width / 2, self.window.height / 2)
    }

    fn npp<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Call<'a>> {
        // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
        let table = unsafe { NppMedian::from_lookup(npp.lookup(layout.format())) }?;
        // NPP's form with a border faults at 15x15, so it gets the easier job: only the interior.
        let Window { width, height } = self.window;
        let interior = npp::interior(layout, self.npp_margin());
        let (roi, mask) = (Size::new(interior.width, interior.height), Size::new(width, height));
        let anchor = Point { x: mask.width / 2, y: mask.height / 2 };
        let mut bytes = 0;
        // SAFETY: the pointer is to a live integer.
        npp::check(unsafe { (table.scratch_bytes)(roi, mask, &mut bytes, npp.context) })?;
        let scratch = npp.scratch(bytes as usize)?;

        Ok(Box::new(move |src, dst| {
            let (src, dst) = (src.region(interior)?, dst.view().region(interior)?);
            let ((src, src_pitch), (dst, dst_pitch)) = (npp::rows(src), npp::rows(dst));
            let scratch = scratch.view().address();
            // SAFETY: every window lies in the source, the scratch is as long as NPP asked, and all three are
            // used on this one stream only.
            npp::check(unsafe {
                (table.filter)(src, src_pitch, dst, dst_pitch, roi, mask, anchor, scratch, npp.context)
            })
        }))
    }
}
