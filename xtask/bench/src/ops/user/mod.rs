//! A user's own code: trivial per-pixel functions, and textures against plain loads.

mod box_mean;
mod resample;

use anyhow::{Result, ensure};
use gpuimg_core::kernel::UserCode;
use gpuimg_core::pipeline::PixelFunction;
use gpuimg_core::{Apply, Sample, Stream, View, ViewMut};
use gpuimg_reference::Raster;

pub use self::box_mean::box_mean;
pub use self::resample::{Fetch, Turn, resample};
use super::{Case, Work};

struct Invert(PixelFunction);

pub fn point(case: &Case) -> Result<Box<dyn Work>> {
    invert(case, include_str!("point.cu"))
}

pub fn pixel(case: &Case) -> Result<Box<dyn Work>> {
    invert(case, include_str!("pixel.cu"))
}

fn invert(case: &Case, text: &str) -> Result<Box<dyn Work>> {
    ensure!(
        matches!(case.format.sample(), Sample::U8 | Sample::U16 | Sample::F32),
        "{case} needs u8, u16 or f32"
    );
    let code = UserCode::with_headers("invert.cu", text, &[("invert.cuh", include_str!("invert.cuh"))]);
    // SAFETY: the function touches only its arguments.
    Ok(Box::new(Invert(unsafe { PixelFunction::new(code) }?)))
}

impl Work for Invert {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.0.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let bits = src.bits(x, y, channel);
        match src.layout.format().sample() {
            Sample::U8 => bits ^ 0xff,
            Sample::U16 => bits ^ 0xffff,
            _ => (1.0 - f32::from_bits(bits)).to_bits(),
        }
    }

    fn reference_taps(&self) -> usize {
        1
    }
}
