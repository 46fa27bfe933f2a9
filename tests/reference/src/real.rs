//! Samples as real numbers, for operations that round.

use gpuimg_core::{Border, Sample, f16};

use crate::{Raster, reference};

/// The value of the sample with these bits.
pub fn value_of(sample: Sample, bits: u32) -> f64 {
    match sample {
        Sample::U8 | Sample::U16 => bits.into(),
        Sample::I16 => (bits as i16).into(),
        Sample::F16 => f16::from_bits(bits as u16).into(),
        Sample::F32 => f32::from_bits(bits).into(),
    }
}

/// The bits of the sample nearest `value`. Integers saturate, round halves to even, and take NaN as 0.
pub fn nearest(sample: Sample, value: f64) -> u32 {
    match sample {
        Sample::U8 => (value.round_ties_even() as u8).into(),
        Sample::U16 => (value.round_ties_even() as u16).into(),
        Sample::I16 => (value.round_ties_even() as i16 as u16).into(),
        Sample::F16 => f16::from_f64(value).to_bits().into(),
        Sample::F32 => (value as f32).to_bits(),
    }
}

/// Whether the sample with these bits is the rounding of some number within `slack` of `exact`.
pub fn is_near(sample: Sample, bits: u32, exact: f64, slack: f64) -> bool {
    let [least, most] = [exact - slack, exact + slack].map(|end| value_of(sample, nearest(sample, end)));
    let found = value_of(sample, bits);
    (least..=most).contains(&found) || (found.is_nan() && exact.is_nan())
}

/// As [`reference::padded`].
pub fn padded(image: &Raster, border: Border, x: isize, y: isize, channel: usize) -> f64 {
    value_of(image.layout.format().sample(), reference::padded(image, border, x, y, channel))
}
