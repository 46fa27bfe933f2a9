//! Conflicting uses of one image take effect in the order of the calls. Each first use is held up, so
//! that the second would overtake it but for the ledger.

use anyhow::Result;
use gpuimg_core::{Image, PinnedImage, Stream};
use gpuimg_filters::Median;
use libtest_mimic::Trial;

use crate::support::{Target, ensure_all, stall, trials, uniform};

pub fn trials() -> Vec<Trial> {
    trials![on Target::NAMED_AND_CHECKING =>
        a_read_waits_for_a_write,
        a_read_waits_for_each_new_write,
        a_write_waits_for_a_write,
        a_write_waits_for_the_reads_of_every_stream,
        a_large_download_waits_for_a_write,
        host_memory_may_change_as_soon_as_an_upload_returns,
        pinned_pixels_wait_for_an_upload,
        pinned_pixels_wait_for_a_download,
        an_upload_waits_for_a_download_to_its_pinned_image,
    ]
}

/// Of one staging band, and of several.
const SIZES: [(usize, usize); 2] = [(64, 16), (2048, 1500)];

fn two_streams(target: Target) -> Result<(Stream, Stream)> {
    Ok((target.stream()?, target.stream()?))
}

fn a_read_waits_for_a_write(target: Target) -> Result<()> {
    let (writer, reader) = two_streams(target)?;
    let (mut image, mut result) = (uniform(&writer, 1)?, uniform(&reader, 0)?);
    stall(&writer)?;
    writer.fill(&mut image, 7)?;
    Median::new(3)?.apply_into(&reader, &image, &mut result)?;
    ensure_all(&reader, &result, 7)
}

/// More rounds than a stream keeps events for, so that they are recycled.
fn a_read_waits_for_each_new_write(target: Target) -> Result<()> {
    let (writer, reader) = two_streams(target)?;
    let mut image = uniform(&writer, 0)?;
    let mut copies = (0..100).map(|_| uniform(&reader, 0)).collect::<Result<Vec<_>>>()?;
    stall(&writer)?;
    for (value, copy) in (1..).zip(&mut copies) {
        writer.fill(&mut image, value)?;
        reader.copy(&image, copy)?;
    }
    (1..).zip(&copies).try_for_each(|(value, copy)| ensure_all(&reader, copy, value))
}

fn a_write_waits_for_a_write(target: Target) -> Result<()> {
    let (first, second) = two_streams(target)?;
    let mut image = uniform(&first, 0)?;
    stall(&first)?;
    first.fill(&mut image, 1)?;
    second.fill(&mut image, 2)?;
    second.synchronize()?;
    first.synchronize()?;
    ensure_all(&second, &image, 2)
}

fn a_write_waits_for_the_reads_of_every_stream(target: Target) -> Result<()> {
    let writer = target.stream()?;
    let mut image = uniform(&writer, 7)?;
    let mut readers = Vec::new();
    for _ in 0..5 {
        readers.push((target.stream()?, uniform(&writer, 0)?));
    }
    for (reader, result) in &mut readers {
        stall(reader)?;
        Median::new(3)?.apply_into(reader, &image, result)?;
    }
    writer.fill(&mut image, 9)?;
    ensure_all(&writer, &image, 9)?;
    readers.iter().try_for_each(|(reader, result)| ensure_all(reader, result, 7))
}

fn a_large_download_waits_for_a_write(target: Target) -> Result<()> {
    let ((writer, reader), [_, (width, height)]) = (two_streams(target)?, SIZES);
    let mut image = Image::new(&writer, width, height)?;
    stall(&writer)?;
    writer.fill(&mut image, 7)?;
    ensure_all(&reader, &image, 7)
}

fn host_memory_may_change_as_soon_as_an_upload_returns(target: Target) -> Result<()> {
    let stream = target.stream()?;
    for (width, height) in SIZES {
        let (mut image, mut pixels) = (Image::new(&stream, width, height)?, vec![1; width * height]);
        stall(&stream)?;
        stream.upload(&pixels, &mut image)?;
        pixels.fill(2);
        // This one would overwrite the first's staging memory, if that were free again too soon.
        let other = Image::from_pixels(&stream, width, height, &pixels)?;
        ensure_all(&stream, &image, 1)?;
        ensure_all(&stream, &other, 2)?;
    }
    Ok(())
}

fn pinned_pixels_wait_for_an_upload(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let mut image = uniform(&stream, 0)?;
    let mut pinned = PinnedImage::new(stream.device(), image.width(), image.height())?;
    pinned.pixels_mut()?.fill(1);
    stall(&stream)?;
    stream.upload_async(&pinned, &mut image)?;
    pinned.pixels_mut()?.fill(2);
    ensure_all(&stream, &image, 1)
}

fn pinned_pixels_wait_for_a_download(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let image = uniform(&stream, 7)?;
    let mut pinned = PinnedImage::new(stream.device(), image.width(), image.height())?;
    stall(&stream)?;
    stream.download_async(&image, &mut pinned)?;
    assert!(pinned.pixels()?.iter().all(|&pixel| pixel == 7));
    Ok(())
}

fn an_upload_waits_for_a_download_to_its_pinned_image(target: Target) -> Result<()> {
    let (down, up) = two_streams(target)?;
    let (image, mut copy) = (uniform(&down, 7)?, uniform(&up, 1)?);
    let mut pinned = PinnedImage::new(down.device(), image.width(), image.height())?;
    stall(&down)?;
    down.download_async(&image, &mut pinned)?;
    up.upload_async(&pinned, &mut copy)?;
    ensure_all(&up, &copy, 7)
}
