//! Rotates a picture with a kernel of our own, which samples a texture object.

use std::f32::consts::FRAC_PI_2;

use gpuimg_core::kernel::{Arg, LaunchShape, UserCode, UserKernel};
use gpuimg_core::{AddressMode, Device, Image, Result, Sampling, Texture};

const WIDTH: usize = 64;
const HEIGHT: usize = 48;

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let code = UserCode::new("rotate.cu", include_str!("rotate.cu"));
    // SAFETY: in a launch of one layer, each thread writes only its own pixel of `dst`.
    let rotate = unsafe { UserKernel::new(stream.device(), &code, "rotate") }?;

    let pixel = |x: usize, y: usize| [4 * x as u8, 5 * y as u8, 0, 255];
    let pixels = Vec::from_iter((0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, index / WIDTH)));
    let sampling = Sampling { address: [AddressMode::Zero; 2], ..Sampling::LINEAR };
    let texture = Texture::new(Image::from_pixels(&stream, WIDTH, HEIGHT, &pixels)?, sampling)?;

    let mut turned = Image::<[u8; 4]>::new(&stream, HEIGHT, WIDTH)?;
    let shape = LaunchShape::covering(HEIGHT, WIDTH, [32, 8]);
    rotate.launch(
        &stream,
        shape,
        &[Arg::texture(&texture), Arg::write(&mut turned), Arg::value(&FRAC_PI_2)],
    )?;

    for (index, found) in turned.to_vec(&stream)?.into_iter().enumerate() {
        assert_eq!(found, pixel(WIDTH - 1 - index / HEIGHT, index % HEIGHT));
    }
    println!("A quarter turn through a texture is exact on {}", stream.device());
    Ok(())
}
