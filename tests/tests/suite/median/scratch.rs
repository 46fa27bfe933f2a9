//! The working memory of a call is what `scratch_bytes` says, and within its bound.

use anyhow::{Result, ensure};
use gpuimg_core::{Format, Image, Layout, Pixel, Stream};
use gpuimg_filters::{Algorithm, Median};
use libtest_mimic::Trial;

use crate::support::{Target, ensure_refused, trials};

const ALGORITHMS: [Algorithm; 2] = [Algorithm::Auto, Algorithm::Wavelet];

pub fn trials() -> Vec<Trial> {
    trials![scratch_is_within_its_bound, the_pool_lends_what_is_reported]
}

fn scratch_bytes(algorithm: Algorithm, window: (usize, usize), layout: Layout) -> Result<usize> {
    Ok(Median::new(window)?.algorithm(algorithm).scratch_bytes(&Target::Named.device()?, &layout))
}

fn scratch_is_within_its_bound() -> Result<()> {
    let sizes =
        [(1, 1), (127, 127), (1920, 1080), (3840, 2160), (16_384, 16_384), (3, 2_200_000), (2_200_000, 3)];
    let windows = [(1, 1), (3, 3), (17, 17), (101, 101), (255, 255), (255, 1), (1, 255)];
    for (algorithm, format) in
        ALGORITHMS.into_iter().flat_map(|algorithm| Format::all().map(move |format| (algorithm, format)))
    {
        for ((width, height), window) in
            sizes.into_iter().flat_map(|size| windows.map(|window| (size, window)))
        {
            let layout = Layout::tight(format, width, height)?;
            let bytes = scratch_bytes(algorithm, window, layout)?;
            ensure!(
                bytes <= (8 * layout.extent()).max(512_000_000),
                "{algorithm:?} takes {bytes} for {window:?} on {layout:?}"
            );
        }
        let bytes = scratch_bytes(algorithm, (4095, 4095), Layout::tight(format, 17, 13)?)?;
        ensure!(bytes < 1 << 20, "{algorithm:?} takes {bytes} for a small {format} image");
    }
    Ok(())
}

/// A call works in a pool with just that much room, and not with a byte less.
fn the_pool_lends_what_is_reported() -> Result<()> {
    let layout = Layout::tight(u8::FORMAT, 90, 70)?;
    let image = |stream: &Stream| Image::<u8>::new(stream, layout.width(), layout.height());
    let measured = image(&Target::Named.own_stream()?)?;
    let image_bytes = 2 * measured.view().device().stats().live_bytes;
    for (algorithm, side) in
        ALGORITHMS.into_iter().flat_map(|algorithm| [3, 31, 101, 4095].map(|side| (algorithm, side)))
    {
        let run_with = |spare_bytes: usize| {
            let stream = Target::Named
                .own_device(|options| options.memory_limit = Some(image_bytes + spare_bytes))?
                .stream()?;
            let (src, mut dst) = (image(&stream)?, image(&stream)?);
            let result = Median::new(side)?.algorithm(algorithm).apply_into(&stream, &src, &mut dst);
            ensure!(stream.device().stats().live_bytes == image_bytes, "scratch is held after the call");
            Ok(result)
        };
        let bytes = scratch_bytes(algorithm, (side, side), layout)?;
        run_with(bytes)??;
        if bytes > 0 {
            ensure_refused(run_with(bytes - 1)?, &["memory"])?;
        }
    }
    Ok(())
}
