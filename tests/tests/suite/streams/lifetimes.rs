//! Anything may be dropped or forgotten while its work is in flight.

use std::mem;

use anyhow::Result;
use gpuimg_core::{Image, PinnedImage, Stream};
use libtest_mimic::Trial;

use crate::support::{Target, ensure_all, stall, trials, uniform};

/// With one block in flight the pool allocates another; with many it hands out a busy one.
const COUNTS: [usize; 2] = [1, 70];

pub fn trials() -> Vec<Trial> {
    trials![on Target::NAMED_AND_CHECKING =>
        a_dropped_source_is_not_overwritten_before_it_is_read,
        a_dropped_destination_does_not_overwrite_its_successor,
        a_dropped_pinned_source_is_not_overwritten_before_it_is_read,
        a_dropped_pinned_destination_does_not_overwrite_its_successor,
        a_dropped_stream_finishes_its_work,
        a_trim_waits_for_the_work_on_what_it_frees,
        forgetting_only_leaks,
    ]
}

fn many<T>(count: usize, make: impl FnMut() -> Result<T>) -> Result<Vec<T>> {
    std::iter::repeat_with(make).take(count).collect()
}

/// Runs `test` with two streams of a fresh device, for each of [`COUNTS`].
fn with_empty_pool(target: Target, test: impl Fn(&Stream, &Stream, usize) -> Result<()>) -> Result<()> {
    COUNTS.into_iter().try_for_each(|count| {
        let device = target.own_device(|_| {})?;
        test(&device.stream()?, &device.stream()?, count)
    })
}

fn pinned_like(image: &Image<u8>, value: u8) -> Result<PinnedImage<u8>> {
    let mut pinned = PinnedImage::new(image.device(), image.width(), image.height())?;
    pinned.pixels_mut()?.fill(value);
    Ok(pinned)
}

fn a_dropped_source_is_not_overwritten_before_it_is_read(target: Target) -> Result<()> {
    with_empty_pool(target, |a, b, count| {
        let (sources, mut copies) = (many(count, || uniform(a, 7))?, many(count, || uniform(b, 0))?);
        stall(b)?;
        sources.into_iter().zip(&mut copies).try_for_each(|(source, copy)| b.copy(&source, copy))?;
        let _nines = many(count, || uniform(a, 9))?;
        copies.iter().try_for_each(|copy| ensure_all(b, copy, 7))
    })
}

fn a_dropped_destination_does_not_overwrite_its_successor(target: Target) -> Result<()> {
    with_empty_pool(target, |a, b, count| {
        let destinations = many(count, || uniform(b, 0))?;
        stall(b)?;
        destinations.into_iter().try_for_each(|mut image| b.fill(&mut image, 7))?;
        let nines = many(count, || uniform(a, 9))?;
        b.synchronize()?;
        nines.iter().try_for_each(|image| ensure_all(a, image, 9))
    })
}

fn a_dropped_pinned_source_is_not_overwritten_before_it_is_read(target: Target) -> Result<()> {
    with_empty_pool(target, |stream, _, count| {
        let mut images = many(count, || uniform(stream, 0))?;
        let sources = many(count, || pinned_like(&images[0], 7))?;
        stall(stream)?;
        sources
            .into_iter()
            .zip(&mut images)
            .try_for_each(|(source, image)| stream.upload_async(&source, image))?;
        let _nines = many(count, || pinned_like(&images[0], 9))?;
        images.iter().try_for_each(|image| ensure_all(stream, image, 7))
    })
}

fn a_dropped_pinned_destination_does_not_overwrite_its_successor(target: Target) -> Result<()> {
    with_empty_pool(target, |stream, _, count| {
        let image = uniform(stream, 7)?;
        let destinations = many(count, || pinned_like(&image, 0))?;
        stall(stream)?;
        destinations.into_iter().try_for_each(|mut pinned| stream.download_async(&image, &mut pinned))?;
        let nines = many(count, || pinned_like(&image, 9))?;
        stream.synchronize()?;
        for pinned in nines {
            assert!(pinned.pixels()?.iter().all(|&pixel| pixel == 9));
        }
        Ok(())
    })
}

fn a_dropped_stream_finishes_its_work(target: Target) -> Result<()> {
    let (dropped, reader) = (target.stream()?, target.stream()?);
    let mut image = uniform(&dropped, 0)?;
    stall(&dropped)?;
    dropped.fill(&mut image, 7)?;
    drop(dropped);
    ensure_all(&reader, &image, 7)
}

fn a_trim_waits_for_the_work_on_what_it_frees(target: Target) -> Result<()> {
    let stream = target.own_stream()?;
    let other = stream.device().stream()?;
    let (source, mut copy) = (uniform(&stream, 7)?, uniform(&stream, 0)?);
    stall(&stream)?;
    stream.copy(&source, &mut copy)?;
    drop(source);
    stream.device().trim();
    assert_eq!(stream.device().stats().pooled_bytes, 0);
    let _nines = uniform(&other, 9)?;
    ensure_all(&stream, &copy, 7)
}

fn forgetting_only_leaks(target: Target) -> Result<()> {
    let forgotten = target.own_stream()?;
    let (device, mut image) = (forgotten.device().clone(), uniform(&forgotten, 0)?);
    let (mut source, pinned) = (uniform(&forgotten, 0)?, pinned_like(&image, 7)?);
    let live_bytes = device.stats().live_bytes;
    stall(&forgotten)?;
    forgotten.upload_async(&pinned, &mut source)?;
    forgotten.copy(&source, &mut image)?;
    mem::forget((forgotten.record()?, forgotten, source, pinned));

    assert_eq!(device.stats().live_bytes, live_bytes);
    let stream = device.stream()?;
    let _nines = (uniform(&stream, 9)?, pinned_like(&image, 9)?);
    ensure_all(&stream, &image, 7)
}
