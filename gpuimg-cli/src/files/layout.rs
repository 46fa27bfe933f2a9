//! Moves samples from the order a file has them in to the order of a [`Picture`].

use anyhow::Result;
use gpuimg_core::Sample;
use rayon::prelude::*;
use tiff::tags::Tag;

use super::picture::Picture;
use super::tag;

/// Rows filled together, so that a transposed source is read in runs.
const BAND_ROWS: usize = 32;

/// Where a source keeps each sample of the result, counted in samples.
pub struct Strides {
    pub origin: isize,
    pub x: isize,
    pub y: isize,
    pub channel: isize,
}

/// A `width` by `height` picture whose samples are those of `source` at `strides`.
pub fn gather(source: &Picture, width: usize, height: usize, strides: &Strides) -> Result<Picture> {
    let mut result = source.zeroed_like(source.format, width, height)?;
    match source.format.sample() {
        Sample::U8 => gather_samples::<1>(&source.bytes, &mut result, strides),
        Sample::U16 | Sample::I16 | Sample::F16 => gather_samples::<2>(&source.bytes, &mut result, strides),
        Sample::F32 => gather_samples::<4>(&source.bytes, &mut result, strides),
    }
    Ok(result)
}

fn gather_samples<const BYTES: usize>(source: &[u8], result: &mut Picture, strides: &Strides) {
    let (width, channels) = (result.width, result.format.channels());
    let (source, _) = source.as_chunks::<BYTES>();
    let (target, _) = result.bytes.as_chunks_mut::<BYTES>();
    target.par_chunks_mut(BAND_ROWS * width * channels).enumerate().for_each(|(index, band)| {
        let rows = band.len() / (width * channels);
        for x in 0..width {
            for row in 0..rows {
                let y = index * BAND_ROWS + row;
                let pixel = strides.origin + x as isize * strides.x + y as isize * strides.y;
                for (channel, sample) in
                    band[(row * width + x) * channels..][..channels].iter_mut().enumerate()
                {
                    *sample = source[(pixel + channel as isize * strides.channel) as usize];
                }
            }
        }
    });
}

/// Applies the orientation in EXIF data or a TIFF file. Like viewers, ignores one that is undefined.
pub fn upright(mut picture: Picture, exif: Option<&[u8]>) -> Result<Picture> {
    let orientation = exif.and_then(|exif| tag::get(exif, Tag::Orientation));
    let right = picture.format.channels() as isize;
    let down = right * picture.width as isize;
    let last_column = down - right;
    let last_row = down * (picture.height as isize - 1);
    let (origin, x, y) = match orientation {
        Some(2) => (last_column, -right, down),
        Some(3) => (last_column + last_row, -right, -down),
        Some(4) => (last_row, right, -down),
        Some(5) => (0, down, right),
        Some(6) => (last_row, -down, right),
        Some(7) => (last_column + last_row, -down, -right),
        Some(8) => (last_column, down, -right),
        _ => return Ok(picture),
    };
    let transposed = orientation >= Some(5);
    picture.metadata.tiff.reorient(transposed);
    if let Some(resolution) = picture.metadata.resolution.as_mut().filter(|_| transposed) {
        resolution.density.reverse();
    }
    let (width, height) =
        if transposed { (picture.height, picture.width) } else { (picture.width, picture.height) };
    gather(&picture, width, height, &Strides { origin, x, y, channel: 1 })
}

/// Converts samples between native byte order and a file's, in either direction.
pub fn convert_byte_order(bytes: &mut [u8], sample_bytes: usize, file_is_big_endian: bool) {
    if file_is_big_endian == cfg!(target_endian = "big") {
        return;
    }
    // A constant size lets the compiler use vectors.
    match sample_bytes {
        1 => {}
        2 => bytes.chunks_exact_mut(2).for_each(<[u8]>::reverse),
        4 => bytes.chunks_exact_mut(4).for_each(<[u8]>::reverse),
        _ => bytes.chunks_exact_mut(sample_bytes).for_each(<[u8]>::reverse),
    }
}
