//! NPP's statistics.

use std::ffi::c_int;

use anyhow::{Result, ensure};
use gpuimg_core::{Image, Layout, Pixel, Sample};
use gpuimg_reference::real;

use super::BINS;
use crate::npp::{self, Npp, Size, StreamContext};
use crate::statistics::Peer;

// From `nppi_statistics_functions.h`, without the suffix that names a format.
cuda_sys::function_table! {
    struct NppMean: extern "C" in "NPP" {
        fn scratch_bytes as nppiMeanGetBufferHostSize(roi: Size, bytes: *mut usize, context: StreamContext) -> c_int;
        fn run as nppiMean(src: u64, pitch: c_int, roi: Size, scratch: u64, mean: u64, context: StreamContext) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppMeanStd: extern "C" in "NPP" {
        fn scratch_bytes as nppiMeanStdDevGetBufferHostSize(
            roi: Size, bytes: *mut usize, context: StreamContext,
        ) -> c_int;
        fn run as nppiMean_StdDev(
            src: u64, pitch: c_int, roi: Size, scratch: u64, mean: u64, std: u64, context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppMinMax: extern "C" in "NPP" {
        fn scratch_bytes as nppiMinMaxIndxGetBufferHostSize(
            roi: Size, bytes: *mut usize, context: StreamContext,
        ) -> c_int;
        fn run as nppiMinMaxIndx(
            src: u64, pitch: c_int, roi: Size, min: u64, max: u64, min_at: u64, max_at: u64, scratch: u64,
            context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    /// These signatures are those of one channel.
    struct NppHistogram: extern "C" in "NPP" {
        fn scratch_bytes as nppiHistogramEvenGetBufferSize(
            roi: Size, edges: c_int, bytes: *mut usize, context: StreamContext,
        ) -> c_int;
        fn run as nppiHistogramEven(
            src: u64, pitch: c_int, roi: Size, counts: u64, edges: c_int, low: c_int, high: c_int, scratch: u64,
            context: StreamContext,
        ) -> c_int;
    }
}

cuda_sys::function_table! {
    struct NppIntegral: extern "C" in "NPP" {
        fn integral as nppiIntegral_8u32s_C1R_Ctx(
            src: u64, src_pitch: c_int, dst: u64, dst_pitch: c_int, roi: Size, start: c_int, context: StreamContext,
        ) -> c_int;
    }
}

/// As much scratch as `query` asks for.
fn scratch(npp: &Npp<'_>, query: impl FnOnce(*mut usize) -> c_int) -> Result<Image<u8>> {
    let mut bytes = 0;
    npp::check(query(&mut bytes))?;
    npp.scratch(bytes)
}

fn roi(layout: Layout) -> Size {
    Size::new(layout.width(), layout.height())
}

fn doubles(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect()
}

fn integers(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes).into()).collect()
}

pub fn mean<'a>(npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>> {
    // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
    let table = unsafe { NppMean::from_lookup(npp.lookup(layout.format())) }?;
    // SAFETY: the pointer is to a live integer.
    let scratch = scratch(npp, |bytes| unsafe { (table.scratch_bytes)(roi(layout), bytes, npp.context) })?;
    Ok(Peer {
        result_bytes: 8 * layout.format().channels(),
        call: Box::new(move |src, dst| {
            let ((src, pitch), scratch) = (npp::rows(src), scratch.view().address());
            // SAFETY: the scratch and the result are as long as NPP needs, and used on this one stream only.
            npp::check(unsafe { (table.run)(src, pitch, roi(layout), scratch, dst, npp.context) })
        }),
        decode: Box::new(doubles),
    })
}

pub fn mean_std<'a>(npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>> {
    ensure!(layout.format().channels() == 1, "NPP takes one channel at a time");
    // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
    let table = unsafe { NppMeanStd::from_lookup(npp.lookup(layout.format())) }?;
    // SAFETY: the pointer is to a live integer.
    let scratch = scratch(npp, |bytes| unsafe { (table.scratch_bytes)(roi(layout), bytes, npp.context) })?;
    let pixels = (layout.width() * layout.height()) as f64;
    Ok(Peer {
        result_bytes: 16,
        call: Box::new(move |src, dst| {
            let ((src, pitch), scratch) = (npp::rows(src), scratch.view().address());
            // SAFETY: the scratch and the result are as long as NPP needs, and used on this one stream only.
            npp::check(unsafe { (table.run)(src, pitch, roi(layout), scratch, dst, dst + 8, npp.context) })
        }),
        decode: Box::new(move |bytes| [vec![doubles(bytes)[0] * pixels], doubles(bytes)].concat()),
    })
}

pub fn min_max<'a>(npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>> {
    // The minima, the maxima, and the places of each.
    const FIELD_BYTES: usize = 32;
    let format = layout.format();
    ensure!(format.channels() == 1, "NPP finds the places in one channel at a time");
    // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
    let table = unsafe { NppMinMax::from_lookup(npp.lookup(format)) }?;
    // SAFETY: the pointer is to a live integer.
    let scratch = scratch(npp, |bytes| unsafe { (table.scratch_bytes)(roi(layout), bytes, npp.context) })?;
    Ok(Peer {
        result_bytes: 4 * FIELD_BYTES,
        call: Box::new(move |src, dst| {
            let ((src, pitch), scratch) = (npp::rows(src), scratch.view().address());
            let [min, max, min_at, max_at] = [0, 1, 2, 3].map(|field| dst + field * FIELD_BYTES as u64);
            // SAFETY: the scratch and the result are as long as NPP needs, and used on this one stream only.
            npp::check(unsafe {
                (table.run)(src, pitch, roi(layout), min, max, min_at, max_at, scratch, npp.context)
            })
        }),
        decode: Box::new(move |bytes| {
            let fields = Vec::from_iter(bytes.chunks(FIELD_BYTES).map(integers));
            let value = |end: usize| real::value_of(format.sample(), fields[end][0] as u32);
            [0, 1].into_iter().flat_map(|end| [value(end), fields[2 + end][0], fields[2 + end][1]]).collect()
        }),
    })
}

pub fn histogram<'a>(npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>> {
    ensure!(layout.format().channels() == 1, "NPP is timed on one channel only");
    // SAFETY: the signatures are those of NPP's header, and the library is never unloaded.
    let table = unsafe { NppHistogram::from_lookup(npp.lookup(layout.format())) }?;
    let (sample, edges) = (layout.format().sample(), BINS as c_int + 1);
    let (low, high) = (if sample == Sample::I16 { -32768 } else { 0 }, sample.full_scale() as c_int + 1);
    // SAFETY: the pointer is to a live integer.
    let query = |bytes| unsafe { (table.scratch_bytes)(roi(layout), edges, bytes, npp.context) };
    let scratch = scratch(npp, query)?;
    Ok(Peer {
        result_bytes: 4 * BINS,
        call: Box::new(move |src, dst| {
            let ((src, pitch), scratch) = (npp::rows(src), scratch.view().address());
            // SAFETY: the scratch and the result are as long as NPP needs, and used on this one stream only.
            npp::check(unsafe {
                (table.run)(src, pitch, roi(layout), dst, edges, low, high, scratch, npp.context)
            })
        }),
        decode: Box::new(integers),
    })
}

pub fn integral<'a>(npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>> {
    ensure!(layout.format() == u8::FORMAT, "NPP has it for u8x1 only");
    // SAFETY: the signature is that of NPP's header, and the library is never unloaded.
    let table = unsafe { NppIntegral::from_lookup(|name| npp.symbol(name)) }?;
    let dst_pitch = 4 * (layout.width() + 1);
    Ok(Peer {
        result_bytes: dst_pitch * (layout.height() + 1),
        call: Box::new(move |src, dst| {
            let (src, pitch) = npp::rows(src);
            // SAFETY: the result has a row and a column more than the source, and is used on this one stream only.
            npp::check(unsafe {
                (table.integral)(src, pitch, dst, dst_pitch as c_int, roi(layout), 0, npp.context)
            })
        }),
        decode: Box::new(integers),
    })
}
