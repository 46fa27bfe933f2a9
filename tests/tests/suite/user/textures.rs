//! Texture objects fetch as the CUDA programming guide says, and are ordered like any read.

use anyhow::{Result, ensure};
use gpuimg_core::kernel::{Arg, LaunchShape};
use gpuimg_core::{AddressMode, Image, Pixel, Rect, Sampling, Stream, Texels, Texture, TextureFilter, f16};
use libtest_mimic::Trial;

use super::{code, declare};
use crate::support::{Target, ensure_refused, stall, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        every_filter_and_address_mode,
        every_sample_type,
        weights_have_eight_bits,
        a_texture_is_ordered_and_may_be_dropped_in_flight,
    ];
    trials.extend(trials![what_cannot_be_a_texture_is_refused]);
    trials
}

/// Queues `tex2D<texel>` at each of `places`.
fn queue_fetch<P: Pixel>(
    stream: &Stream,
    texture: &Texture<impl Texels>,
    texel: &str,
    places: &[[f32; 2]],
) -> Result<Image<P>> {
    let kernel = declare(stream, &code!("fetch.cu"), &format!("fetch<{texel}>"))?;
    let (count, mut dst) = (places.len(), Image::new(stream, places.len(), 1)?);
    let places = Image::from_pixels(stream, count, 1, places)?;
    let args = [Arg::texture(texture), Arg::read(&places), Arg::write(&mut dst)];
    kernel.launch(stream, LaunchShape::covering(count, 1, [64, 1]), &args)?;
    Ok(dst)
}

/// The texel that stands for `index` on an axis of `size`.
fn address(mode: AddressMode, index: i32, size: i32) -> Option<i32> {
    let phase = index.rem_euclid(2 * size);
    match mode {
        AddressMode::Clamp => Some(index.clamp(0, size - 1)),
        AddressMode::Zero => (0..size).contains(&index).then_some(index),
        AddressMode::Wrap => Some(phase % size),
        AddressMode::Mirror => Some(phase.min(2 * size - 1 - phase)),
    }
}

fn every_filter_and_address_mode(target: Target) -> Result<()> {
    use AddressMode::*;
    const SIZE: [i32; 2] = [7, 5];
    let (stream, mut rng) = (target.stream()?, fastrand::Rng::with_seed(1));
    let texels = Vec::from_iter((0..SIZE[0] * SIZE[1]).map(|_| rng.f32()));
    let image = Image::from_pixels(&stream, SIZE[0] as usize, SIZE[1] as usize, &texels)?;
    // Odd 32nds, which are exact weights and never near a texel's edge.
    let places =
        Vec::from_iter((0..500).map(|_| [(); 2].map(|()| (2 * rng.i32(-250..350) + 1) as f32 / 32.0)));
    let modes =
        [([Clamp, Zero], false), ([Zero, Clamp], true), ([Wrap, Mirror], true), ([Mirror, Wrap], true)];
    for (modes, normalized_coordinates) in modes {
        for filter in [TextureFilter::Nearest, TextureFilter::Linear] {
            let sampling = Sampling { filter, address: modes, normalized_coordinates, ..Sampling::default() };
            let scale = SIZE.map(|side| if normalized_coordinates { side as f32 } else { 1.0 });
            let scaled = Vec::from_iter(places.iter().map(|[x, y]| [x / scale[0], y / scale[1]]));
            let found = queue_fetch::<f32>(&stream, &Texture::new(&image, sampling)?, "float", &scaled)?;
            let taps = |place: f32, axis: usize| {
                let start = if filter == TextureFilter::Linear { place - 0.5 } else { place.floor() };
                let (before, weight) = (start.floor() as i32, start - start.floor());
                let taps = [(before, 1.0 - weight), (before + 1, weight)].into_iter();
                taps.filter_map(move |(index, weight)| {
                    Some((address(modes[axis], index, SIZE[axis])?, weight))
                })
            };
            for (&[x, y], found) in places.iter().zip(found.to_vec(&stream)?) {
                let row = |row: i32| {
                    taps(x, 0).map(|(x, weight)| weight * texels[(row * SIZE[0] + x) as usize]).sum::<f32>()
                };
                let expected: f32 = taps(y, 1).map(|(y, weight)| weight * row(y)).sum();
                // A GPU also rounds the products of the weights.
                ensure!(
                    (found - expected).abs() < 1.0 / 128.0,
                    "{sampling:?} at ({x}, {y}): {found}, not {expected}"
                );
            }
        }
    }
    Ok(())
}

fn every_sample_type(target: Target) -> Result<()> {
    fn read<P: Pixel, Q: Pixel>(stream: &Stream, pixel: P, normalized_reads: bool, texel: &str) -> Result<Q> {
        let sampling = Sampling { normalized_reads, ..Sampling::default() };
        let texture = Texture::new(Image::from_pixels(stream, 1, 1, &[pixel])?, sampling)?;
        Ok(queue_fetch(stream, &texture, texel, &[[0.5, 0.5]])?.to_vec(stream)?[0])
    }
    let stream = &target.stream()?;
    assert_eq!(read::<_, [u8; 4]>(stream, [1u8, 2, 3, 255], false, "uchar4")?, [1, 2, 3, 255]);
    assert_eq!(read::<_, [i16; 2]>(stream, [-5i16, 7], false, "short2")?, [-5, 7]);
    assert_eq!(read::<_, [f32; 4]>(stream, [0u8, 51, 0, 255], true, "float4")?, [0.0, 0.2, 0.0, 1.0]);
    assert_eq!(read::<_, f32>(stream, u16::MAX, true, "float")?, 1.0);
    assert_eq!(read::<_, f32>(stream, i16::MIN, true, "float")?, -1.0);
    assert_eq!(read::<_, f32>(stream, f16::from_f32(-2.5), false, "float")?, -2.5);
    Ok(())
}

fn weights_have_eight_bits(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let texture = Texture::new(Image::from_pixels(&stream, 2, 1, &[0f32, 256.0])?, Sampling::LINEAR)?;
    let places = [0.25, 0.75, 100.3, 255.75].map(|steps| [0.5 + steps / 256.0, 0.5]);
    assert_eq!(
        queue_fetch::<f32>(&stream, &texture, "float", &places)?.to_vec(&stream)?,
        [0.0, 1.0, 100.0, 256.0]
    );
    Ok(())
}

fn a_texture_is_ordered_and_may_be_dropped_in_flight(target: Target) -> Result<()> {
    let (writer, reader) = (target.stream()?, target.stream()?);
    let mut texture = Texture::new(Image::<f32>::new(&writer, 64, 16)?, Sampling::default())?;
    let mut results = Vec::new();
    for frame in [1.0, 2.0, 3.0] {
        stall(if frame == 1.0 { &writer } else { &reader })?;
        writer.fill(texture.view_mut(), frame)?;
        results.push((frame, queue_fetch::<f32>(&reader, &texture, "float", &[[63.5, 15.5]])?));
    }
    drop(texture);
    let _successor = Texture::new(Image::<f32>::new(&writer, 64, 16)?, Sampling::LINEAR)?;
    for (frame, result) in results {
        assert_eq!(result.to_vec(&writer)?, [frame]);
    }
    Ok(())
}

fn what_cannot_be_a_texture_is_refused() -> Result<()> {
    let (stream, nearest) = (Target::Named.stream()?, Sampling::default());
    let mut gray = Image::<u8>::new(&stream, 64, 16)?;
    ensure_refused(
        Texture::new(Image::<[u8; 3]>::new(&stream, 4, 4)?, nearest),
        &["u8x3", "1, 2 or 4 channels"],
    )?;
    ensure_refused(Texture::new(Image::<u8>::new(&stream, 1, 65_001)?, nearest), &["65001", "65000"])?;
    ensure_refused(
        Texture::new(gray.region(Rect::new(1, 0, 8, 8))?, nearest),
        &["multiple of 512", "copy it"],
    )?;
    ensure_refused(
        Texture::new(&gray, Sampling { normalized_reads: false, ..Sampling::LINEAR }),
        &["normalized_reads"],
    )?;
    ensure_refused(
        Texture::new(&gray, Sampling { address: [AddressMode::Wrap; 2], ..nearest }),
        &["normalized_coordinates"],
    )?;
    Texture::new(gray.region(Rect::new(0, 8, 5, 3))?, nearest)?;

    let places = Image::<[f32; 2]>::new(&stream, 1, 1)?;
    let kernel = declare(&stream, &code!("fetch.cu"), "fetch<unsigned char>")?;
    let args = [Arg::value(&1u64), Arg::read(&places), Arg::write(&mut gray)];
    ensure_refused(
        kernel.launch(&stream, LaunchShape::covering(1, 1, [1, 1]), &args),
        &["u64", "Arg::texture"],
    )
}
