//! Taps, borders and constants as the kernels take them, with the factors that `samples.cuh` relies on.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arg, Table};
use gpuimg_core::{Border, BorderArg, Format, Result, Sample, f16};

use super::tuning::Plan;
use super::{Correlation, Finish};

/// An unsigned sample's operand is its value over 2^149. Each axis makes up a part, so that no tap overflows.
const UNSIGNED_GAINS: [f64; 2] = [(1u128 << 80) as f64, (1u128 << 69) as f64];

#[derive(Debug)]
pub(super) struct Weights {
    pub down: Taps,
    pub across: Taps,
    pub outside: Outside,
    /// The border of the image of sums down.
    pub outside_sums: Outside,
    /// `gpuimg::Finish` in device code: the delta, the amount and the thresholds.
    pub finish: [f32; 6],
}

/// `gpuimg::Outside` in device code.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outside {
    pub border: BorderArg,
    constant_sums: [f32; 4],
}

impl Weights {
    pub fn new(
        taps: Correlation<'_>,
        input: Format,
        result: Sample,
        border: Border,
        finish: Finish,
    ) -> Result<Self> {
        let is_unsigned = |sample| matches!(sample, Sample::U8 | Sample::U16);
        let [down_gain, across_gain] = if is_unsigned(input.sample()) { UNSIGNED_GAINS } else { [1.0; 2] };
        let (unit, delta, amount, [r, g, b, a]) = match finish {
            Finish::Round { delta, .. } => {
                (if is_unsigned(result) { result.full_scale() } else { 1.0 }, delta, 0.0, [0.0; 4])
            }
            Finish::Sharpen { amount, thresholds, .. } => (1.0, 0.0, amount, thresholds),
        };
        let down = Taps::new(taps.down, down_gain);

        let border_arg = border.to_arg(input)?;
        let (constant_sums, border_of_sums) = match border {
            Border::Constant(values) => {
                let sums = values.map(|value| down.sum_with(operand(input.sample(), value)));
                (sums, Border::Constant(sums))
            }
            other => ([0.0; 4], other),
        };
        let border_of_sums = border_of_sums.to_arg(Format::new(Sample::F32, input.channels())?)?;
        // Adding to -0 changes nothing, not even a zero's sign.
        let delta = if delta == 0.0 { -0.0 } else { (f64::from(delta) / unit) as f32 };
        Ok(Self {
            down,
            across: Taps::new(taps.across, across_gain / unit),
            outside: Outside { border: border_arg, constant_sums },
            outside_sums: Outside { border: border_of_sums, constant_sums },
            finish: [delta, amount, r, g, b, a],
        })
    }
}

/// What the taps multiply for the sample that holds `value`.
fn operand(sample: Sample, value: f32) -> f32 {
    match sample {
        Sample::U8 | Sample::U16 => f32::from_bits(value as u32),
        Sample::F16 => f16::from_f32(value).to_f32(),
        Sample::I16 | Sample::F32 => value,
    }
}

/// One axis.
#[derive(Debug)]
pub(super) struct Taps {
    pub count: usize,
    /// Padded to fill any kernel's argument.
    values: Vec<f32>,
    /// The same, where they are too many for an argument.
    pub table: Option<Table>,
}

impl Taps {
    fn new(taps: &[f32], gain: f64) -> Self {
        let mut values = Vec::from_iter(taps.iter().map(|&tap| (f64::from(tap) * gain) as f32));
        let table = (values.len() > Plan::ARGUMENT_TAPS).then(|| Table::new(&values));
        values.resize(values.len().max(Plan::ARGUMENT_TAPS), 0.0);
        Self { count: taps.len(), values, table }
    }

    /// A `gpuimg::Taps<MOST>`.
    pub fn argument<const MOST: usize>(&self) -> Arg<'_> {
        Arg::value::<[f32; MOST]>(self.values.first_chunk().expect("the values are padded"))
    }

    /// The sum that a kernel finds for a line of `operand`, bit for bit as far as a tile's taps go.
    fn sum_with(&self, operand: f32) -> f32 {
        let piece_sum = |piece: &[f32]| piece.iter().fold(-0.0, |sum, tap| tap.mul_add(operand, sum));
        self.values[..self.count].chunks(Plan::TILE_TAPS).map(piece_sum).fold(-0.0, |total, sum| total + sum)
    }
}
