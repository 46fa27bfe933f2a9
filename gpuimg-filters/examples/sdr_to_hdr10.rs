//! Converts a frame of SDR video (I420, BT.709) to HDR10 (P010, BT.2020, PQ) in one kernel.

use gpuimg_core::{Color, Device, Frame, Matrix, Pipeline, Result, Sample, Spec, YuvFormat, YuvLayout};
use gpuimg_filters::{ConvertColor, ToRgb, ToYuv};

const WIDTH: usize = 220;
const HEIGHT: usize = 16;

fn main() -> Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;

    let sdr = Spec::yuv(YuvFormat::new(YuvLayout::I420, Matrix::Bt709), WIDTH, HEIGHT)?;
    let pipeline = Pipeline::builder(sdr)
        .then(ToRgb::new(Sample::F32))?
        .then(ConvertColor::to(Color::BT2100_PQ))?
        .then(ToYuv::new(YuvFormat::new(YuvLayout::P010, Matrix::Bt2020)))?
        .build(&device);
    println!("{} to {} in {} pass", pipeline.input(), pipeline.output(), pipeline.passes());

    // Each row runs from black to white, and all chroma is neutral.
    let mut bytes: Vec<u8> = (16..=235).cycle().take(WIDTH * HEIGHT).collect();
    bytes.resize(sdr.packed_bytes(), 128);
    let hdr = pipeline.apply_frame(&stream, &Frame::from_bytes(&stream, sdr, &bytes)?)?;

    let luma = hdr.planes()[0].view().typed::<u16>()?.to_vec(&stream)?;
    let (black, white) = (luma[0] >> 6, luma[WIDTH - 1] >> 6);
    println!("black is code {black}, and white, at 203 nits, is code {white}");
    assert_eq!((black, white), (64, 573));
    Ok(())
}
