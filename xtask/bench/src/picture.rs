//! The pictures that are timed.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gpuimg_core::{Format, Layout, Sample, f16};
use gpuimg_reference::{Pattern, Raster};
use image::{Pixel, Rgb};

use crate::args::{self, Args};
use crate::packed::{PHOTOS, PHOTOS_FOLDER};

/// The rows that the mosaic takes from the top of each photo.
pub const STRIP_ROWS: usize = 300;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Content {
    Photo,
    Noise,
    Flat,
    TwoValued,
}

/// The picture that the arguments ask for, the same in every run.
pub fn make(args: &Args, format: Format) -> Result<Raster> {
    of_layout(args, args.layout(format)?)
}

/// The same at another size.
pub fn of_layout(args: &Args, layout: Layout) -> Result<Raster> {
    let format = layout.format();
    let (width, height, mut rng) = (layout.width(), layout.height(), fastrand::Rng::with_seed(0));
    let pattern = match args.pattern {
        Content::Noise => Pattern::Noise,
        Content::Flat => Pattern::Flat,
        Content::TwoValued => Pattern::TwoValued,
        Content::Photo => {
            let folder = args.photos.clone().or_else(|| args::beside_program(PHOTOS_FOLDER));
            let folder =
                folder.with_context(|| format!("give --photos a folder with {}", PHOTOS.join(", ")))?;
            let strip = strip(&folder)?;
            return Ok(Raster::from_fn(format, width, height, |x, y, channel| {
                let row = &strip[y % STRIP_ROWS];
                widen(byte(row[x % row.len()], format, channel), format.sample(), &mut rng)
            }));
        }
    };
    Ok(Raster::generate(pattern, format, width, height, &mut rng))
}

/// The rows of the photos side by side, which the mosaic repeats.
fn strip(folder: &Path) -> Result<Vec<Vec<Rgb<u8>>>> {
    let mut strip = vec![Vec::new(); STRIP_ROWS];
    for path in PHOTOS.map(|name| folder.join(name)) {
        let photo =
            image::open(&path).with_context(|| format!("cannot read {}", path.display()))?.into_rgb8();
        ensure!(photo.height() as usize >= STRIP_ROWS, "{} has under {STRIP_ROWS} rows", path.display());
        strip.iter_mut().zip(photo.rows()).for_each(|(row, pixels)| row.extend(pixels));
    }
    Ok(strip)
}

/// A fourth channel is gray too, since an opaque one would flatter algorithms that depend on the data.
fn byte(pixel: Rgb<u8>, format: Format, channel: usize) -> u8 {
    if format.channels() == 1 || channel == 3 { pixel.to_luma()[0] } else { pixel[channel] }
}

/// The bits of a sample. Deeper types get a random low byte, so that they use their depth.
fn widen(byte: u8, sample: Sample, rng: &mut fastrand::Rng) -> u32 {
    let deep = 256 * u32::from(byte) + rng.u32(..256);
    let unit = deep as f32 / 65535.0;
    match sample {
        Sample::U8 => byte.into(),
        Sample::U16 => deep,
        Sample::I16 => deep ^ 0x8000,
        Sample::F16 => f16::from_f32(unit).to_bits().into(),
        Sample::F32 => unit.to_bits(),
    }
}
