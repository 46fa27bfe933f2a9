//! Between colour spaces: transfer functions, primaries and tone mapping.

mod primaries;
mod step;
mod tone;

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Color, Error, Format, Result, Sample, Transfer};

pub(crate) use self::step::COLOR_STEP;
use self::tone::{MOST_NITS, ToneMap};
use super::{ChannelOrder, Convert};

/// Converts RGB or gray to other primaries and another transfer function, keeping the light that a display
/// shows. Reference white is 203 nits: full scale in SDR, and 1.0 in linear light. Alpha is straight, and is kept.
///
/// PQ and HLG are tone mapped to sRGB and BT.1886, by the curve of ITU-R BT.2390 and without changing hue.
/// Otherwise, light that the result cannot hold is clipped in each channel; linear floats hold any.
///
/// NaN is read as 0. Linear input is held within ±10¹², and any other within 0 to full scale. Between equal
/// colour spaces only the sample type changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConvertColor {
    target: Color,
    source: Option<Color>,
    source_peak: Option<f64>,
    sample: Option<Sample>,
    order: ChannelOrder,
}

impl ConvertColor {
    /// To `color`, from what the frame's [`Spec::color`](gpuimg_core::Spec::color) says.
    ///
    /// The sample type is kept unless it would band: PQ and HLG widen u8 to u16, and linear light widens
    /// integers to f32.
    pub const fn to(color: Color) -> Self {
        Self { target: color, source: None, source_peak: None, sample: None, order: ChannelOrder::Rgb }
    }

    /// From `color`, whatever the frame says. A plain image always says sRGB.
    #[must_use]
    pub const fn source(self, color: Color) -> Self {
        Self { source: Some(color), ..self }
    }

    /// The source's brightest light, which tone mapping brings to the result's brightest. It is 1000 nits
    /// for PQ and HLG unless set. Linear light is tone mapped only if this is set, and anything to HLG only
    /// if this is over 1000. SDR sources ignore it.
    ///
    /// Planning fails unless it is above 0 and at most 10,000.
    #[must_use]
    pub const fn source_peak(self, nits: f64) -> Self {
        Self { source_peak: Some(nits), ..self }
    }

    /// Stores the result as `sample`.
    #[must_use]
    pub const fn sample(self, sample: Sample) -> Self {
        Self { sample: Some(sample), ..self }
    }

    /// From and to channels in another order.
    #[must_use]
    pub const fn order(self, order: ChannelOrder) -> Self {
        Self { order, ..self }
    }

    fn output_sample(&self, input: Sample) -> Sample {
        self.sample.unwrap_or(match (self.target.transfer, input) {
            (Transfer::Pq | Transfer::Hlg, Sample::U8) => Sample::U16,
            (Transfer::Linear, Sample::U8 | Sample::U16 | Sample::I16) => Sample::F32,
            _ => input,
        })
    }

    fn code(&self, from: Color) -> Code {
        let (to, channels) = (self.target, self.order.channels());
        let in_order = |rgb: [f64; 3]| channels.map(|channel| rgb[channel] as f32);
        let matrix = primaries::conversion(from.primaries, to.primaries);
        let weights = [from, to].map(|color| in_order(primaries::luminance(color.primaries)));
        let tone_map = ToneMap::between(from.transfer, to.transfer, self.source_peak);
        let source =
            Source::new("color/space/stage.cuh", include_str!("stage.cuh"), "gpuimg::color::ConvertColor")
                .header("color/fast_math.cuh", include_str!("../fast_math.cuh"))
                .header("color/space/rgb.cuh", include_str!("rgb.cuh"))
                .header("color/space/tone.cuh", include_str!("tone.cuh"))
                .header("color/space/transfer.cuh", include_str!("transfer.cuh"));
        let arguments =
            format!("color::{}, color::{}, {}", curve(from.transfer), curve(to.transfer), tone_map.is_some());
        // SAFETY: the stage only computes, it sets every channel, and its fields follow in order.
        unsafe { Code::new(source).instantiate(arguments) }
            .parameters(&channels.map(|channel| in_order(matrix[channel])))
            .parameters(&weights)
            .parameters(&tone_map.map(ToneMap::parameters).unwrap_or_default())
    }
}

impl Operation for ConvertColor {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        if let Some(nits) = self.source_peak.filter(|&nits| !(nits > 0.0 && nits <= MOST_NITS)) {
            return Err(Error::Invalid(format!(
                "a source cannot peak at {nits} nits: give more than 0 and at most {MOST_NITS}"
            )));
        }
        let input = pipeline.pixels()?;
        let (from, sample) =
            (self.source.unwrap_or(input.color()), self.output_sample(input.format().sample()));
        if from == self.target {
            Convert(sample).add_to(pipeline)?;
            return pipeline.push_relabel(pipeline.spec().with_color(self.target));
        }
        let output = input.with_format(Format::new(sample, input.format().channels())?);
        pipeline.push_exact_stage(self.code(from), output.with_color(self.target))
    }
}

/// The struct of `transfer.cuh`.
fn curve(transfer: Transfer) -> &'static str {
    match transfer {
        Transfer::Srgb => "Srgb",
        Transfer::Bt1886 => "Bt1886",
        Transfer::Linear => "Linear",
        Transfer::Pq => "Pq",
        Transfer::Hlg => "Hlg",
    }
}
