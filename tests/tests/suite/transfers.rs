//! Upload, download, copy and fill, for every format at random offsets and pitches.

use anyhow::{Result, ensure};
use fastrand::Rng;
use gpuimg_core::{Format, Image, PinnedImage, Stream};
use gpuimg_reference::{Pattern, Raster};
use libtest_mimic::Trial;

use crate::support::{Embedded, Target, ensure_all, ensure_same, for_each_case, pick, trials};

/// Of several staging bands: the last one short, many tiny rows, and rows longer than a band.
const BANDED: [(&str, usize, usize); 4] =
    [("u8x3", 1921, 1081), ("f32x4", 700, 333), ("u16x1", 7, 200_000), ("u8x1", 1_100_001, 3)];

const GAP: u8 = 0xA5;

type Check = fn(&Stream, &Raster, &mut Rng) -> Result<()>;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_fill_may_be_higher_than_a_grid];
    trials.extend(trials![on Target::NAMED_AND_CHECKING =>
        large_uploads,
        large_downloads,
        uploads,
        downloads,
        pinned_transfers,
        copies,
        fills,
    ]);
    trials
}

fn uploads(target: Target) -> Result<()> {
    in_every_format(target, check_upload)
}

fn downloads(target: Target) -> Result<()> {
    in_every_format(target, check_download)
}

fn large_uploads(target: Target) -> Result<()> {
    in_bands(target, check_upload)
}

fn large_downloads(target: Target) -> Result<()> {
    in_bands(target, check_download)
}

fn pinned_transfers(target: Target) -> Result<()> {
    in_every_format(target, |stream, raster, rng| {
        let layout = raster.layout;
        let pinned =
            || PinnedImage::with_format(stream.device(), layout.format(), layout.width(), layout.height());
        let (mut there, mut back) = (pinned()?, pinned()?);
        ensure!(back.bytes()?.iter().all(|&byte| byte == 0), "a new pinned image is not zero");
        there.bytes_mut()?.copy_from_slice(&raster.bytes);
        let mut image = Embedded::noise(stream, layout, rng)?;
        stream.upload_async(&there, image.view_mut())?;
        stream.download_async(image.view(), &mut back)?;
        ensure_same(&Raster { layout, bytes: back.bytes()?.to_vec() }, raster)?;
        image.ensure_holds(stream, raster)
    })
}

fn copies(target: Target) -> Result<()> {
    in_every_format(target, |stream, raster, rng| {
        let (src, mut dst) =
            (Embedded::holding(stream, raster, rng)?, Embedded::noise(stream, raster.layout, rng)?);
        stream.copy(src.view(), dst.view_mut())?;
        dst.ensure_holds(stream, raster)
    })
}

fn fills(target: Target) -> Result<()> {
    in_every_format(target, |stream, raster, rng| {
        let layout = raster.layout;
        let pixel = &raster.bytes[..layout.format().bytes()];
        let mut dst = Embedded::noise(stream, layout, rng)?;
        stream.fill_bytes(dst.view_mut(), pixel)?;
        dst.ensure_holds(stream, &Raster { layout, bytes: pixel.repeat(layout.width() * layout.height()) })
    })
}

fn a_fill_may_be_higher_than_a_grid() -> Result<()> {
    let stream = Target::Named.own_stream()?;
    // A block fills 64 of these rows.
    let mut image = Image::<u8>::new(&stream, 19, 65_535 * 64 + 100)?;
    stream.fill(&mut image, 7)?;
    ensure_all(&stream, &image, 7)
}

fn in_every_format(target: Target, check: Check) -> Result<()> {
    let stream = target.stream()?;
    for_each_case(target.suffix(), Format::all().flat_map(|format| [format; 12]), |&format, rng| {
        let most_width = pick(rng, &[1, 20, 130, 4200 / format.bytes()]);
        let (width, height) = (rng.usize(1..=most_width), rng.usize(1..=9));
        check(&stream, &Raster::generate(Pattern::Noise, format, width, height, rng), rng)
    })
}

fn in_bands(target: Target, check: Check) -> Result<()> {
    let stream = target.stream()?;
    for_each_case(target.suffix(), BANDED, |&(format, width, height), rng| {
        check(&stream, &Raster::generate(Pattern::Noise, format.parse()?, width, height, rng), rng)
    })
}

fn check_upload(stream: &Stream, raster: &Raster, rng: &mut Rng) -> Result<()> {
    host_pitches(raster, rng).into_iter().try_for_each(|pitch| {
        let mut dst = Embedded::noise(stream, raster.layout, rng)?;
        stream.upload_bytes(&with_gaps(raster, pitch), pitch, dst.view_mut())?;
        dst.ensure_holds(stream, raster)
    })
}

fn check_download(stream: &Stream, raster: &Raster, rng: &mut Rng) -> Result<()> {
    let src = Embedded::holding(stream, raster, rng)?;
    for pitch in host_pitches(raster, rng) {
        let expected = with_gaps(raster, pitch);
        let mut bytes = vec![GAP; expected.len()];
        stream.download_bytes(src.view(), &mut bytes, pitch)?;
        ensure!(bytes == expected, "wrong pixels or gaps at a pitch of {pitch}, from {:?}", src.placement());
    }
    Ok(())
}

fn host_pitches(raster: &Raster, rng: &mut Rng) -> [usize; 2] {
    [0, rng.usize(1..20) * raster.layout.format().sample().bytes()].map(|gap| raster.layout.row_bytes() + gap)
}

/// The raster's rows `pitch` apart, with no gap after the last.
fn with_gaps(raster: &Raster, pitch: usize) -> Vec<u8> {
    let row_bytes = raster.layout.row_bytes();
    raster.bytes.chunks(row_bytes).collect::<Vec<_>>().join(&vec![GAP; pitch - row_bytes][..])
}
