//! The one stage behind every linear map of channels.

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::Code;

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

    pub fn code(&self) -> Code {
        let terms = [self.weights.as_flattened(), &self.origins, &self.offsets];
        let [weights, origins, offsets] = terms
            .map(|terms| (0..).zip(terms).map(|(bit, term)| u32::from(term.is_some()) << bit).sum::<u32>());
        let source = Source::new("color/affine.cuh", include_str!("affine.cuh"), "gpuimg::Affine");
        // SAFETY: the stage only computes, and these are its three masks and then its fields in order.
        let code = unsafe {
            Code::new(source).instantiate(format_args!("{weights:#x}, {origins:#x}, {offsets:#x}"))
        };
        terms.into_iter().flatten().fold(code, |code, term| code.parameters(&(term.unwrap_or(0.0) as f32)))
    }
}
