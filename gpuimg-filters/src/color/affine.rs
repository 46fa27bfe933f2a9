//! The one stage behind every linear map of channels.

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, PipelineBuilder};
use gpuimg_core::{Result, Sample, Spec};

/// `out[o] = sum(weights[o][i] * (in[i] - origins[i])) + offsets[o]`. Which terms exist is compiled in,
/// and their values are not.
#[derive(Clone, Copy, Default)]
pub(super) struct Affine {
    pub weights: [[Option<f64>; 4]; 4],
    pub origins: [Option<f64>; 4],
    pub offsets: [Option<f64>; 4],
}

impl Affine {
    /// Multiplies each of the first `channels` by `scale(channel)`.
    pub fn diagonal(channels: usize, scale: impl Fn(usize) -> f64) -> Self {
        let mut affine = Self::default();
        (0..channels).for_each(|channel| affine.weights[channel][channel] = Some(scale(channel)));
        affine
    }

    /// Adds the stage, which gives pixels of `output`.
    pub fn push(&self, pipeline: &mut PipelineBuilder, output: Spec) -> Result<()> {
        // Saturating to 0..1 is free in the last multiply, which saves an instruction in four.
        let sample = output.format().sample();
        let in_fractions = matches!(sample, Sample::U8 | Sample::U16);
        let unit = if in_fractions { sample.full_scale() } else { 1.0 };

        let terms = [(self.weights.as_flattened(), unit), (&self.origins, 1.0), (&self.offsets, unit)];
        let mask = |terms: &[Option<f64>]| {
            (0..).zip(terms).map(|(bit, term)| u32::from(term.is_some()) << bit).sum::<u32>()
        };
        let [weights, origins, offsets] = terms.map(|(terms, _)| mask(terms));
        let source = Source::new("color/affine.cuh", include_str!("affine.cuh"), "gpuimg::Affine");
        // SAFETY: the stage only computes, and these are its template arguments and then its fields in order.
        let code = unsafe {
            Code::new(source)
                .instantiate(format_args!("{weights:#x}, {origins:#x}, {offsets:#x}, {in_fractions}"))
        };
        let fields = terms
            .into_iter()
            .flat_map(|(terms, unit)| terms.iter().map(move |term| (term.unwrap_or(0.0) / unit) as f32));
        let code = fields.fold(code, |code, field| code.parameters(&field));
        if in_fractions { pipeline.push_exact_stage(code, output) } else { pipeline.push_stage(code, output) }
    }
}
