//! Between typed and dynamic images, and to and from the `image` crate.

use anyhow::Result;
use gpuimg_core::{Format, Image, Pixel, Rect, f16};
use image::{ColorType, DynamicImage};
use libtest_mimic::Trial;

use crate::support::{Target, ensure_refused, noise, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        typed_and_dynamic_images_share_their_pixels,
        another_pixel_type_is_refused,
        formats_parse_from_their_names,
        pictures_keep_their_depth_and_channels,
        a_region_becomes_a_cropped_picture,
        formats_that_pictures_lack_are_refused,
    ]
}

fn typed_and_dynamic_images_share_their_pixels() -> Result<()> {
    let stream = Target::Named.stream()?;
    let pixels = [[1i16, -2], [3, -4], [5, -6]];
    let mut dynamic = Image::from_pixels(&stream, 3, 1, &pixels)?.into_dynamic();
    assert_eq!(dynamic.format().to_string(), "i16x2");
    assert_eq!(dynamic.to_bytes(&stream)?, bytemuck::bytes_of(&pixels));
    assert_eq!(dynamic.view().typed::<[i16; 2]>()?.to_vec(&stream)?, pixels);

    stream.fill(dynamic.region_mut(Rect::new(1, 0, 1, 1))?.typed()?, [7i16, 8])?;
    assert_eq!(dynamic.typed::<[i16; 2]>()?.to_vec(&stream)?, [[1, -2], [7, 8], [5, -6]]);
    Ok(())
}

/// Each of these has the size of the image's own pixel.
fn another_pixel_type_is_refused() -> Result<()> {
    let mut image = Image::<u16>::new(&Target::Named.stream()?, 2, 2)?.into_dynamic();
    ensure_refused(image.view().typed::<i16>(), &["u16x1", "i16x1"])?;
    ensure_refused(image.view_mut().typed::<f16>(), &["u16x1", "f16x1"])?;
    ensure_refused(image.typed::<[u8; 2]>(), &["u16x1", "u8x2"])
}

fn formats_parse_from_their_names() -> Result<()> {
    assert_eq!(Format::all().count(), 20);
    for format in Format::all() {
        assert_eq!(format.to_string().parse::<Format>()?, format);
    }
    assert_eq!("F16X3".parse::<Format>()?, <[f16; 3]>::FORMAT);
    Ok(())
}

fn picture() -> DynamicImage {
    let samples = bytemuck::pod_collect_to_vec(&noise(<[u16; 4]>::FORMAT, 13, 7).bytes);
    DynamicImage::ImageRgba16(image::ImageBuffer::from_raw(13, 7, samples).expect("enough samples"))
}

fn pictures_keep_their_depth_and_channels() -> Result<()> {
    let (stream, all) = (Target::Named.stream()?, picture());
    let cases: [(DynamicImage, &str); 10] = [
        (all.to_luma8().into(), "u8x1"),
        (all.to_luma_alpha8().into(), "u8x2"),
        (all.to_rgb8().into(), "u8x3"),
        (all.to_rgba8().into(), "u8x4"),
        (all.to_luma16().into(), "u16x1"),
        (all.to_luma_alpha16().into(), "u16x2"),
        (all.to_rgb16().into(), "u16x3"),
        (all.to_rgba16().into(), "u16x4"),
        (all.to_rgb32f().into(), "f32x3"),
        (all.to_rgba32f().into(), "f32x4"),
    ];
    for (picture, format) in cases {
        let image = Image::from_image(&stream, &picture)?;
        assert_eq!(image.format().to_string(), format);
        assert_eq!(image.to_bytes(&stream)?, picture.as_bytes(), "{format}");
        assert_eq!(image.to_image(&stream)?, picture, "{format}");
    }
    Ok(())
}

fn a_region_becomes_a_cropped_picture() -> Result<()> {
    let (stream, picture) = (Target::Named.stream()?, picture());
    let image = Image::from_image(&stream, &picture)?;
    assert_eq!(image.region(Rect::new(3, 2, 5, 4))?.to_image(&stream)?, picture.crop_imm(3, 2, 5, 4));
    Ok(())
}

fn formats_that_pictures_lack_are_refused() -> Result<()> {
    let stream = Target::Named.stream()?;
    for format in ["i16x1", "f16x3", "f32x1", "f32x2"] {
        let image = Image::with_format(&stream, format.parse()?, 2, 2)?;
        ensure_refused(image.to_image(&stream), &[format, "to_vec"])?;
    }
    ensure_refused(Image::from_image(&stream, &DynamicImage::new(0, 4, ColorType::L8)), &["0x4"])
}
