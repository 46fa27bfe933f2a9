//! Tests on files that they make themselves, and the helpers they share.

mod damage;
mod exr;
mod jpeg;
mod metadata;
mod npy;
mod output;
mod png;
mod pnm;
mod round_trip;
mod tiff;
mod webp;

use std::io::Cursor;

use anyhow::Result;
use gpuimg_core::Format;

use super::codec::Codec;
use super::{Metadata, Picture, Reading};

/// A picture of the format named, such as `u8x3`, with as many rows as `samples` fill.
fn picture<T: bytemuck::Pod>(format: &str, width: usize, samples: &[T]) -> Picture {
    let format: Format = format.parse().unwrap();
    let bytes = bytemuck::cast_slice(samples).to_vec();
    Picture {
        format,
        width,
        height: bytes.len() / format.bytes() / width,
        bytes,
        metadata: Metadata::default(),
    }
}

/// Random bits, so that floats include NaNs and subnormals.
fn noise(format: Format, width: usize, height: usize) -> Picture {
    let mut picture = Picture::zeroed(format, width, height).unwrap();
    fastrand::Rng::with_seed(1).fill(&mut picture.bytes);
    picture
}

fn encode(codec: Codec, picture: &Picture) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    codec.encode(picture, &mut file).unwrap();
    file.into_inner()
}

fn read(content: &[u8]) -> Result<Picture> {
    let pages = read_pages(content)?;
    assert_eq!(pages.len(), 1);
    Ok(pages.into_iter().next().unwrap())
}

fn read_pages(content: &[u8]) -> Result<Vec<Picture>> {
    let pages = super::read(content, Reading::default())?;
    (0..pages.count()).map(|index| Ok(pages.get(index)?.into_owned())).collect()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, words: &[&str]) {
    let message = format!("{:#}", result.err().expect("it should have failed"));
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

#[track_caller]
fn assert_refused(content: &[u8], cause: &str) {
    assert_fails(read(content), &[cause]);
}

/// Big-endian EXIF data that holds an orientation alone.
fn exif(orientation: u8) -> Vec<u8> {
    [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation, 0, 0, 0, 0, 0, 0][..]].concat()
}

#[test]
fn what_is_no_image_is_refused() {
    assert_refused(b"", "empty");
    assert_refused(b"GIF89a", "not PNG, JPEG, TIFF, OpenEXR, WebP, PNM or .npy, nor Y4M");
}
