//! I420 video to linear BT.2020 float RGB, by a per-pixel function of our own and by the built-in steps.

use gpuimg_core::kernel::UserCode;
use gpuimg_core::pipeline::PixelFunction;
use gpuimg_core::{
    Apply, Color, Device, Frame, Matrix, Pipeline, Primaries, Result, Sample, Spec, Transfer, Upsampling,
    YuvFormat, YuvLayout,
};
use gpuimg_filters::{ConvertColor, ToRgb};

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let spec = Spec::yuv(YuvFormat::new(YuvLayout::I420, Matrix::Bt709), 321, 181)?;
    let bytes = Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(16..=235)).take(spec.packed_bytes()));
    let frame = Frame::from_bytes(&stream, spec, &bytes)?;

    let code = UserCode::new("own_i420.cu", include_str!("own_i420.cu"));
    // SAFETY: the function reads only its sources.
    let own = unsafe { PixelFunction::new(code) }?.apply(&stream, &frame)?;

    let steps = Pipeline::builder(spec)
        .upsampling(Upsampling::Nearest)
        .then(ToRgb::new(Sample::F32))?
        .then(ConvertColor::to(Color::new(Primaries::Bt2020, Transfer::Linear)))?;
    let built_in = steps.build(stream.device()).apply(&stream, &frame)?;

    let [own, built_in] = [own, built_in].map(|image| image.typed::<[f32; 3]>()?.to_vec(&stream));
    let pairs = own?.into_iter().flatten().zip(built_in?.into_iter().flatten());
    let difference =
        pairs.map(|(own, built_in)| (own - built_in).abs()).max_by(f32::total_cmp).unwrap_or(0.0);
    println!("Our function and the built-in steps differ by at most {difference:.1e} on {}", stream.device());
    assert!(difference < 1e-4);
    Ok(())
}
