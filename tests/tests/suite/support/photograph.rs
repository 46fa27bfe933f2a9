//! The sample photograph.

use anyhow::{Result, ensure};
use gpuimg_core::{Layout, Pixel};
use gpuimg_reference::Raster;

pub const PHOTOGRAPH: &[u8] = include_bytes!("../../../../samples/chelsea.png");

pub fn decode_rgb(png: &[u8]) -> Result<Raster> {
    let picture = image::load_from_memory(png)?;
    ensure!(picture.color() == image::ColorType::Rgb8, "the picture is {:?}", picture.color());
    let layout = Layout::tight(<[u8; 3]>::FORMAT, picture.width() as usize, picture.height() as usize)?;
    Ok(Raster { layout, bytes: picture.into_bytes() })
}
