//! A copy and a rotation, each through a texture and through plain loads.

use std::sync::OnceLock;

use anyhow::{Result, bail};
use gpuimg_core::kernel::{Arg, LaunchShape, UserCode, UserKernel};
use gpuimg_core::{Sample, Sampling, Stream, Texture, View, ViewMut};
use gpuimg_reference::Raster;

use crate::ops::{Case, Work};

const ROWS_PER_THREAD: usize = 4;
const RADIANS: f32 = 0.5;
/// A texture's weights are in steps of 1/256, along each of two axes.
const TOLERANCE: f32 = 2.0 / 255.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Fetch {
    Loads,
    Texture,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    None,
    Oblique,
}

struct Resample {
    pixel: &'static str,
    sample: Sample,
    fetch: Fetch,
    turn: Turn,
    kernel: OnceLock<gpuimg_core::Result<UserKernel>>,
}

pub fn resample(case: &Case, fetch: Fetch, turn: Turn) -> Result<Box<dyn Work>> {
    let pixel = match (case.format.sample(), case.format.channels()) {
        (Sample::U8, 1) => "unsigned char",
        (Sample::U8, 4) => "uchar4",
        (Sample::F32, 1) => "float",
        _ => bail!("{case} needs u8x1, u8x4 or f32x1"),
    };
    Ok(Box::new(Resample { pixel, sample: case.format.sample(), fetch, turn, kernel: OnceLock::new() }))
}

impl Resample {
    fn compile(&self, stream: &Stream) -> gpuimg_core::Result<UserKernel> {
        let code = UserCode::new("resample.cu", include_str!("resample.cu"));
        let src = match self.fetch {
            Fetch::Loads => format!("View<const {}>", self.pixel),
            Fetch::Texture => "gpuimg::Texture".into(),
        };
        let entry = format!("resample<{src}, {}>", self.turn == Turn::Oblique);
        // SAFETY: it clamps what it reads, and each thread writes its own pixels inside `dst`.
        unsafe {
            UserKernel::new(
                stream.device(),
                &code.define("PIXEL", self.pixel).define("ROWS", ROWS_PER_THREAD),
                &entry,
            )
        }
    }

    fn cosine_and_sine(&self) -> [f32; 2] {
        if self.turn == Turn::Oblique { [RADIANS.cos(), RADIANS.sin()] } else { [1.0, 0.0] }
    }

    /// With full scale 1.0.
    fn value(&self, bits: u32) -> f32 {
        if self.sample == Sample::U8 { bits as f32 / 255.0 } else { f32::from_bits(bits) }
    }
}

impl Work for Resample {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        let kernel = self.kernel.get_or_init(|| self.compile(stream)).as_ref().map_err(Clone::clone)?;
        let shape = LaunchShape::covering(dst.width(), dst.height().div_ceil(ROWS_PER_THREAD), [32, 8]);
        let sampling = if self.turn == Turn::Oblique { Sampling::LINEAR } else { Sampling::default() };
        let texture = (self.fetch == Fetch::Texture).then(|| Texture::new(src, sampling)).transpose()?;
        let src = texture.as_ref().map_or_else(|| Arg::read(src), Arg::texture);
        Ok(kernel.launch(stream, shape, &[src, Arg::write(dst), Arg::value(&self.cosine_and_sine())])?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let (size, [cosine, sine]) = ([src.layout.width(), src.layout.height()], self.cosine_and_sine());
        let centre = size.map(|side| (side / 2) as f32);
        let (dx, dy) = (x as f32 - centre[0], y as f32 - centre[1]);
        let taps = |at: f32, side: usize| {
            let tap = |step: f32| {
                (((at.floor() + step) as usize).min(side - 1), 1.0 - (at - at.floor() - step).abs())
            };
            [tap(0.0), tap(1.0)]
        };
        let columns = taps(centre[0] + cosine * dx - sine * dy, size[0]);
        let row =
            |y| columns.iter().map(|&(x, weight)| weight * self.value(src.bits(x, y, channel))).sum::<f32>();
        let value: f32 = taps(centre[1] + sine * dx + cosine * dy, size[1])
            .iter()
            .map(|&(y, weight)| weight * row(y))
            .sum();
        if self.sample == Sample::U8 { (value * 255.0).round() as u32 } else { value.to_bits() }
    }

    fn accepts(&self, found: u32, expected: u32) -> bool {
        found == expected
            || (self.turn == Turn::Oblique && (self.value(found) - self.value(expected)).abs() <= TOLERANCE)
    }

    fn reference_taps(&self) -> usize {
        4
    }
}
