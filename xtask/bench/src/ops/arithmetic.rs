//! The sum of two images, and a lookup table.

use anyhow::Result;
use gpuimg_core::{Apply, Sample, Stream, View, ViewMut};
use gpuimg_filters::{Add, Flip, Lut};
use gpuimg_reference::{Raster, real};

use super::warp::ROWS;
use super::{Case, Method, Op, Work};
use crate::buffers::FurtherSources;

pub const OPS: &[Op] = &[
    Op { name: "add", rows: ROWS, method: Method::Device(|_| Ok(Box::<Sum>::default())) },
    Op { name: "lut", rows: &[(&["u8x1", "u8x3", "u8x4", "u16x1"], &[])], method: Method::Device(invert) },
];

/// Of the picture and itself upside down.
#[derive(Default)]
struct Sum(FurtherSources);

impl Work for Sum {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        let make = || Ok(Flip::Y.apply(stream, src)?);
        self.0.with_next(stream, make, |second| Ok(Add.apply_into(stream, (src, second), dst)?))
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        let sum = src.value(x, y, channel) + src.value(x, src.layout.height() - 1 - y, channel);
        real::nearest(src.layout.format().sample(), sum)
    }

    fn reference_taps(&self) -> usize {
        2
    }
}

/// A table that inverts every bit.
struct Invert(Lut);

fn invert(case: &Case) -> Result<Box<dyn Work>> {
    Ok(Box::new(Invert(match case.format.sample() {
        Sample::U8 => Lut::new(&Vec::from_iter((0..=u8::MAX).rev()))?,
        Sample::I16 => Lut::new(&Vec::from_iter((i16::MIN..=i16::MAX).rev()))?,
        _ => Lut::new(&Vec::from_iter((0..=u16::MAX).rev()))?,
    })))
}

impl Work for Invert {
    fn run(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        Ok(self.0.apply_into(stream, src, dst)?)
    }

    fn expected(&self, src: &Raster, (x, y, channel): (usize, usize, usize)) -> u32 {
        src.bits(x, y, channel) ^ if src.layout.format().sample() == Sample::U8 { 0xff } else { 0xffff }
    }

    fn reference_taps(&self) -> usize {
        1
    }
}
