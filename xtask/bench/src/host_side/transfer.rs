//! Whole transfers, from the call until the pixels have arrived, beside the driver's copy of the same memory.

use anyhow::{Result, ensure};
use cuda_sys::driver::{CUresult, CUstream, Driver};
use gpuimg_core::{Device, Image, Layout, PinnedImage};
use gpuimg_reference::{Pattern, Raster};

use crate::ops::Case;
use crate::record::Row;
use crate::{Bench, timing};

/// The host's side of a transfer, in tight rows.
pub enum Memory {
    Pinned(PinnedImage),
    Pageable(Vec<u8>),
}

type Allocate = fn(&Device, Layout) -> Result<Memory>;

impl Memory {
    pub fn pinned(device: &Device, layout: Layout) -> Result<Self> {
        Ok(Self::Pinned(PinnedImage::with_format(device, layout.format(), layout.width(), layout.height())?))
    }

    pub fn pageable(_: &Device, layout: Layout) -> Result<Self> {
        Ok(Self::Pageable(vec![0; layout.extent()]))
    }

    fn bytes(&mut self) -> Result<&mut [u8]> {
        match self {
            Self::Pinned(image) => Ok(image.bytes_mut()?),
            Self::Pageable(bytes) => Ok(bytes),
        }
    }
}

pub fn upload(bench: &Bench, case: &Case, allocate: Allocate) -> Result<Row> {
    let (stream, Raster { layout, bytes }) = (&bench.stream, noise(bench, case)?);
    let mut image = Image::with_format(stream, case.format, layout.width(), layout.height())?;
    let mut host = allocate(stream.device(), layout)?;
    host.bytes()?.copy_from_slice(&bytes);
    let us = timing::on_host(stream, || {
        match &host {
            Memory::Pinned(pinned) => stream.upload_async(pinned, &mut image),
            Memory::Pageable(bytes) => stream.upload_bytes(bytes, layout.pitch(), &mut image),
        }?;
        Ok(stream.synchronize()?)
    })?;
    ensure!(image.to_bytes(stream)? == bytes, "the image is not what was uploaded");

    let (host, address) = (host.bytes()?, image.view().address());
    // SAFETY: the image's allocation is at least as long as its tight rows, and `bare` waits for the copy.
    let raw_us = bare(bench, |driver, stream| unsafe {
        (driver.cuMemcpyHtoDAsync)(address, host.as_ptr().cast(), host.len(), stream)
    })?;
    Ok(Row { raw_us, ..case.row(bench, us) })
}

pub fn download(bench: &Bench, case: &Case, allocate: Allocate) -> Result<Row> {
    let (stream, picture) = (&bench.stream, noise(bench, case)?);
    let image = picture.upload(stream)?;
    let mut host = allocate(stream.device(), picture.layout)?;
    let us = timing::on_host(stream, || {
        match &mut host {
            Memory::Pinned(pinned) => stream.download_async(&image, pinned),
            Memory::Pageable(bytes) => stream.download_bytes(&image, bytes, picture.layout.pitch()),
        }?;
        Ok(stream.synchronize()?)
    })?;
    ensure!(host.bytes()? == picture.bytes, "the download is not the image");

    let (host, address) = (host.bytes()?, image.view().address());
    // SAFETY: the image's allocation is at least as long as its tight rows, and `bare` waits for the copy.
    let raw_us = bare(bench, |driver, stream| unsafe {
        (driver.cuMemcpyDtoHAsync)(host.as_mut_ptr().cast(), address, host.len(), stream)
    })?;
    Ok(Row { raw_us, ..case.row(bench, us) })
}

/// An upload and a download at once, on two streams: the most that a frame stream can get from the bus.
pub fn duplex(bench: &Bench, case: &Case) -> Result<Row> {
    let (up, down) = (&bench.stream, bench.stream.device().stream()?);
    let picture = noise(bench, case)?;
    let (mut arriving, leaving) = (picture.upload(up)?, picture.upload(&down)?);
    let pinned = || PinnedImage::with_format(up.device(), case.format, leaving.width(), leaving.height());
    let (source, mut target) = (pinned()?, pinned()?);
    let us = timing::on_host(up, || {
        up.upload_async(&source, &mut arriving)?;
        down.download_async(&leaving, &mut target)?;
        Ok(up.synchronize().and(down.synchronize())?)
    })?;
    ensure!(target.bytes()? == picture.bytes, "the download is not the image");

    let (source, target, other) = (source.bytes()?, target.bytes_mut()?, down.as_raw().cast());
    let (to, from) = (arriving.view().address(), leaving.view().address());
    // SAFETY: each image's allocation is at least as long as its tight rows, and both copies are waited for.
    let raw_us = bare(bench, |driver, stream| unsafe {
        let statuses = [
            (driver.cuMemcpyHtoDAsync)(to, source.as_ptr().cast(), source.len(), stream),
            (driver.cuMemcpyDtoHAsync)(target.as_mut_ptr().cast(), from, target.len(), other),
            (driver.cuStreamSynchronize)(other),
        ];
        statuses.into_iter().find(|&status| status != CUresult::SUCCESS).unwrap_or(CUresult::SUCCESS)
    })?;
    Ok(Row { raw_us, ..case.row(bench, us) })
}

fn noise(bench: &Bench, case: &Case) -> Result<Raster> {
    let (layout, mut rng) = (bench.args.layout(case.format)?, fastrand::Rng::with_seed(0));
    Ok(Raster::generate(Pattern::Noise, case.format, layout.width(), layout.height(), &mut rng))
}

/// The time of one driver call and the wait for it, on a GPU.
pub fn bare(bench: &Bench, mut copy: impl FnMut(&Driver, CUstream) -> CUresult) -> Result<Option<f64>> {
    let Some(gpu) = &bench.gpu else { return Ok(None) };
    let raw = bench.stream.as_raw().cast();
    let copy_and_wait = || {
        gpu.check(copy(&gpu.driver, raw))?;
        // SAFETY: the stream is live.
        gpu.check(unsafe { (gpu.driver.cuStreamSynchronize)(raw) })
    };
    gpu.in_context(|| timing::on_host(&bench.stream, copy_and_wait)).map(Some)
}
