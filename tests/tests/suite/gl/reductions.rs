//! Means, sums and extremes of whole textures and regions.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use gpuimg_core::Rect;
use gpuimg_gl::{InternalFormat as F, Reducer, Reduction, Source, Texture, TextureTarget, Tiles, gl};
use libtest_mimic::Trial;

use super::support::{Method, Picture, ensure_about, ensure_near};
use crate::support::{ensure_refused, for_each_case, trials};

pub fn trials() -> Vec<Trial> {
    trials![on Method::BOTH =>
        every_format,
        any_size_and_region,
        the_largest_codes_do_not_overflow,
        huge_and_special_floats,
        srgb_averages_in_linear_light,
        sampling_state_has_no_effect,
        compressed_and_unsized_formats,
        results_are_collected_later_in_any_order,
        bad_sources_are_refused,
    ]
}

fn check_all(reducer: &mut Reducer, picture: &Picture, region: Rect) -> Result<()> {
    let source = Source::region(&picture.texture, region);
    picture.check(Reduction::Mean, region, reducer.mean(source)?)?;
    picture.check(Reduction::Sum, region, reducer.sum(source)?)?;
    picture.check(Reduction::Minimum, region, reducer.minimum(source)?)?;
    picture.check(Reduction::Maximum, region, reducer.maximum(source)?)
}

/// Mesa compiles each shader again for each format, so only some get them all.
fn every_format(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let one_of_each_encoding =
        [F::RGBA16, F::RG8_SNORM, F::SRGB8, F::RGB16F, F::R8I, F::RG16UI, F::RGBA32I, F::R32UI];
    let formats = if method == Method::Compute { F::ALL } else { &one_of_each_encoding };
    for_each_case("gl formats", formats, |&&format, rng| {
        let picture = Picture::new(&context, format, rng.usize(1..200), rng.usize(1..100), rng)?;
        let whole = picture.texels.whole();
        match one_of_each_encoding.contains(&format) {
            true => check_all(&mut reducer, &picture, whole),
            false => picture.check(Reduction::Mean, whole, reducer.mean(&picture.texture)?),
        }
    })
}

fn any_size_and_region(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let sizes = [(1, 1), (2, 1), (1, 3), (4099, 1), (1, 4099), (17, 17), (128, 64), (129, 65), (641, 479)];
    for_each_case("gl sizes", sizes, |&(width, height), rng| {
        let new = if width == height { Texture::rectangle } else { Texture::new };
        let picture = Picture::fill(new(&context, F::RGBA8, width, height)?, rng)?;
        let whole = picture.texels.whole();
        picture.check(Reduction::Sum, whole, reducer.sum(&picture.texture)?)?;
        let (x, y) = (rng.usize(..width), rng.usize(..height));
        let region = Rect::new(x, y, rng.usize(1..=width - x), rng.usize(1..=height - y));
        picture.check(Reduction::Mean, region, reducer.mean(Source::region(&picture.texture, region))?)
    })
}

/// The sum of the 32-bit picture is odd and over 2^53.
fn the_largest_codes_do_not_overflow(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let (width, height) = (2049, 1025);
    for (format, largest) in [(F::R16UI, u16::MAX.into()), (F::R32UI, u32::MAX)] {
        let ones = vec![0xFFu8; width * height * format.pixel_bytes()];
        let texture = Texture::from_pixels(&context, format, width, height, &ones)?;
        let pixels = (width * height) as f64;
        let sum = (u64::from(largest) * (width * height) as u64) as f64;
        let error = if method == Method::Compute { 0.0 } else { 1e-6 };
        let expected = [sum, 0.0, 0.0, pixels];
        ensure_near(reducer.sum(&texture)?, expected, expected.map(|value| error * value))?;
    }
    Ok(())
}

fn huge_and_special_floats(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let (width, height, huge, infinity) = (300, 70, 3e38f32, f64::INFINITY);
    let mut pixels = vec![[huge, 1.0, 1.0, 1.0]; width * height];
    pixels[0][1] = f32::NAN;
    pixels[width * height - 1] = [huge, 2.0, f32::INFINITY, f32::INFINITY];
    pixels[777][3] = f32::NEG_INFINITY;
    let texture = Texture::from_pixels(&context, F::RGBA32F, width, height, &pixels)?;
    let huge = f64::from(huge);
    ensure_near(reducer.mean(&texture)?, [huge, f64::NAN, infinity, f64::NAN], [1e-6 * huge, 0.0, 0.0, 0.0])?;
    ensure_near(reducer.minimum(&texture)?, [huge, 1.0, 1.0, -infinity], [0.0; 4])?;
    ensure_near(reducer.maximum(&texture)?, [huge, 2.0, infinity, infinity], [0.0; 4])?;

    if method == Method::Compute {
        // Single precision would lose every 0.25.
        let cancelling = Vec::from_iter([1e9f32, 0.25, -1e9].into_iter().cycle().take(width * height));
        let texture = Texture::from_pixels(&context, F::R32F, width, height, &cancelling)?;
        ensure!(reducer.sum(&texture)?[0] == 0.25 * (width * height / 3) as f64);
        let top = reducer.pyramid(&texture)?.levels().last().context("no level")?.download::<f32>()?;
        ensure!(top[0] == 0.25 / 3.0, "{top:?}");
    }
    Ok(())
}

fn srgb_averages_in_linear_light(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let texture =
        Texture::from_pixels(&context, F::SRGB8_ALPHA8, 2, 1, &[[0u8, 128, 1, 0], [255, 128, 1, 128]])?;
    ensure_about(reducer.mean(&texture)?, [0.5, 0.215_860_5, 0.000_303_527, 64.0 / 255.0])
}

/// Each of these textures samples as black, or as another picture.
fn sampling_state_has_no_effect(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let hostile = [
        (gl::TEXTURE_MIN_FILTER, gl::NEAREST_MIPMAP_LINEAR),
        (gl::TEXTURE_MAG_FILTER, gl::LINEAR),
        (gl::TEXTURE_SWIZZLE_R, gl::ZERO),
        (gl::TEXTURE_SWIZZLE_A, gl::GREEN),
        (gl::TEXTURE_BASE_LEVEL, 2),
        (gl::TEXTURE_MAX_LEVEL, 0),
        (gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE),
        (gl::DEPTH_STENCIL_TEXTURE_MODE, gl::STENCIL_INDEX),
    ];
    let hostile = &hostile[..hostile.len() - usize::from(method == Method::Fragment)];
    let gl = context.gl();
    for_each_case("gl sampling", [F::RGBA8, F::RG16UI, F::DEPTH24_STENCIL8], |&format, rng| {
        let picture = Picture::new(&context, format, 21, 9, rng)?;
        // SAFETY: the context is current.
        unsafe {
            gl.BindTexture(gl::TEXTURE_2D, picture.texture.name());
            hostile.iter().for_each(|&(name, value)| gl.TexParameteri(gl::TEXTURE_2D, name, value as i32));
        }
        picture.check(Reduction::Mean, picture.texels.whole(), reducer.mean(&picture.texture)?)?;
        for &(name, value) in hostile {
            let mut found = 0;
            // SAFETY: the parameter is one value.
            unsafe { gl.GetTexParameteriv(gl::TEXTURE_2D, name, &mut found) };
            ensure!(found as u32 == value, "parameter {name:#x} was left as {found:#x}");
        }
        Ok(())
    })
}

fn compressed_and_unsized_formats(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let (gl, mut name, target) = (context.gl(), 0, gl::TEXTURE_2D);
    // SAFETY: the context is current, and the pointer is to one name.
    let texture = unsafe {
        gl.GenTextures(1, &mut name);
        gl.BindTexture(target, name);
        Texture::from_name(&context, TextureTarget::TwoD, name)?
    };
    let (red, dim) = ([[255u8, 0, 0, 255]; 16], [[51u8, 102, 0, 0]; 4]);
    // SAFETY: the arrays have the levels' pixels.
    unsafe {
        gl.TexImage2D(
            target,
            0,
            gl::COMPRESSED_RG_RGTC2 as _,
            4,
            4,
            0,
            gl::RGBA,
            gl::UNSIGNED_BYTE,
            red.as_ptr().cast(),
        );
        gl.TexImage2D(target, 1, gl::RGBA as _, 2, 2, 0, gl::RGBA, gl::UNSIGNED_BYTE, dim.as_ptr().cast());
    }
    ensure_about(reducer.mean(&texture)?, [1.0, 0.0, 0.0, 1.0])?;
    ensure_about(reducer.sum(Source::level(&texture, 1))?, [0.8, 1.6, 0.0, 0.0])?;
    ensure_refused(reducer.mean(Source::level(&texture, 200)), &["no storage at level 200"])
}

fn results_are_collected_later_in_any_order(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let texture = Texture::new(&context, F::R8UI, 300, 200)?;
    let mut pending = Vec::new();
    for value in 1..=5u8 {
        texture.upload(&vec![value; 300 * 200])?;
        pending.push((value, reducer.start(&texture, Reduction::Maximum, Tiles::WHOLE)?));
    }
    drop((texture, reducer, pending.remove(2)));
    let deadline = Instant::now() + Duration::from_secs(10);
    for (value, pending) in pending.into_iter().rev() {
        while !pending.is_ready()? {
            ensure!(Instant::now() < deadline, "polling alone does not finish it");
        }
        ensure!(pending.wait()?.values == [[value.into(), 0.0, 0.0, 1.0]]);
    }
    Ok(())
}

fn bad_sources_are_refused(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let picture = Picture::new(&context, F::R8, 8, 4, &mut Rng::with_seed(1))?;
    let texture = &picture.texture;
    for region in [Rect::new(0, 0, 0, 1), Rect::new(1, 0, 8, 4), Rect::new(0, usize::MAX, 1, 2)] {
        ensure_refused(reducer.mean(Source::region(texture, region)), &["region", "8x4 R8"])?;
    }
    ensure_refused(reducer.tile_means(texture, Tiles::Grid(9, 1)), &["grid of 9x1", "1 to 8 columns"])?;
    ensure_refused(reducer.tile_means(texture, Tiles::Grid(1, 0)), &["grid of 1x0"])?;
    ensure_refused(reducer.tile_means(texture, Tiles::Size(0, 2)), &["0x2", "at least 1"])?;
    let foreign = Texture::new(&method.context()?, F::R8, 8, 4)?;
    ensure_refused(reducer.mean(&foreign), &["another Context"])?;

    let owner = Texture::new(&context, F::R8, 8, 4)?;
    // SAFETY: nothing deletes it during a call.
    let deleted = unsafe { Texture::from_name(&context, TextureTarget::TwoD, owner.name()) }?;
    drop(owner);
    ensure_refused(reducer.mean(&deleted), &["texture", "was deleted"])?;
    ensure_refused(reducer.pyramid(&deleted), &["texture", "was deleted"])?;
    check_all(&mut reducer, &picture, picture.texels.whole())
}
