//! A per-pixel function that reads a window.

use anyhow::{Result, ensure};
use gpuimg_core::kernel::UserCode;
use gpuimg_core::pipeline::PixelFunction;
use gpuimg_core::{Apply, Sample, Stream, View, ViewMut};
use gpuimg_reference::Raster;

use crate::ops::{Case, Work};

struct BoxMean {
    function: PixelFunction,
    side: usize,
}

pub fn box_mean(case: &Case) -> Result<Box<dyn Work>> {
    let window = case.window()?;
    let (side, is_u8) = (window.width, case.format.sample() == Sample::U8);
    ensure!(is_u8 && side == window.height && side % 2 == 1, "{case} needs u8 and an odd, square window");
    let code = UserCode::new("box.cu", include_str!("box.cu")).define("SIDE", side);
    // SAFETY: the function touches only its source.
    Ok(Box::new(BoxMean { function: unsafe { PixelFunction::new(code) }?, side }))
}

impl Work for BoxMean {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.function.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let around = |at: usize, size: usize| {
            (at..at + self.side).map(move |i| i.saturating_sub(self.side / 2).min(size - 1))
        };
        let row = |y| around(x, src.layout.width()).map(|x| src.bits(x, y, channel)).sum::<u32>();
        let taps = self.reference_taps() as u32;
        (around(y, src.layout.height()).map(row).sum::<u32>() + taps / 2) / taps
    }

    fn reference_taps(&self) -> usize {
        self.side * self.side
    }
}
