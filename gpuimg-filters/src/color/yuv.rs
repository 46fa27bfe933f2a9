//! Between YUV codes and R'G'B'. The pipeline's reader and writer resample the chroma.

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Error, Format, Matrix, Range, Result, Sample, Storage, YuvFormat};

use super::ChannelOrder;
use super::affine::Affine;

type Matrix3 = [[f64; 3]; 3];

/// From a YUV frame to RGB, with the same primaries and transfer. Integer results saturate; float ones
/// keep values outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToRgb {
    sample: Sample,
    order: ChannelOrder,
    has_alpha: bool,
}

impl ToRgb {
    /// To three channels of `sample`.
    pub const fn new(sample: Sample) -> Self {
        Self { sample, order: ChannelOrder::Rgb, has_alpha: false }
    }

    /// To channels in another order.
    #[must_use]
    pub const fn order(self, order: ChannelOrder) -> Self {
        Self { order, ..self }
    }

    /// Adds opaque alpha.
    #[must_use]
    pub const fn with_alpha(self) -> Self {
        Self { has_alpha: true, ..self }
    }
}

impl Operation for ToRgb {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.spec();
        let yuv = input.yuv_format().ok_or_else(|| {
            Error::Invalid(format!("{input} is not YUV, so it cannot be converted from it"))
        })?;
        let ((origins, matrix), white) = (decoding(yuv), self.sample.full_scale());
        let mut affine = Affine::default();
        affine.origins[..3].copy_from_slice(&origins.map(Some));
        affine.offsets[3] = self.has_alpha.then_some(white);
        for (channel, row) in self.order.channels().into_iter().zip(matrix) {
            (0..3).filter(|&i| row[i] != 0.0).for_each(|i| affine.weights[channel][i] = Some(white * row[i]));
        }
        affine.push(pipeline, input.with_format(Format::new(self.sample, 3 + usize::from(self.has_alpha))?))
    }
}

/// From RGB, gray or another YUV format to a YUV frame, with the same primaries and transfer. Alpha is
/// dropped. Chroma is filtered to its sites, or kept as it is where they do not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToYuv {
    format: YuvFormat,
    order: ChannelOrder,
}

impl ToYuv {
    /// To `format`.
    pub const fn new(format: YuvFormat) -> Self {
        Self { format, order: ChannelOrder::Rgb }
    }

    /// From channels in another order.
    #[must_use]
    pub const fn order(self, order: ChannelOrder) -> Self {
        Self { order, ..self }
    }
}

impl Operation for ToYuv {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let (codes, from_rgb) = (Codes::of(self.format), from_rgb(self.format.matrix));
        let mut affine = Affine::default();
        affine.offsets[..3].copy_from_slice(&codes.origins.map(Some));
        if let Some(yuv) = pipeline.spec().yuv_format() {
            let (from, to_rgb) = (Codes::of(yuv), to_rgb(yuv.matrix));
            affine.origins[..3].copy_from_slice(&from.origins.map(Some));
            // Chroma never depends on luma, and within one matrix each code depends only on itself.
            let depends = |&(o, i): &(usize, usize)| o == i || (i > 0 && yuv.matrix != self.format.matrix);
            for (o, i) in (0..3).flat_map(|o| (0..3).map(move |i| (o, i))).filter(depends) {
                let weight: f64 = (0..3).map(|rgb| from_rgb[o][rgb] * to_rgb[rgb][i]).sum();
                affine.weights[o][i] = Some(weight * codes.spans[o] / from.spans[i]);
            }
        } else {
            let format = pipeline.pixels()?.format();
            let white = format.sample().full_scale();
            affine.weights[0][0] = Some(codes.spans[0] / white);
            for (o, row) in from_rgb.into_iter().enumerate().filter(|_| format.channels() >= 3) {
                self.order
                    .channels()
                    .into_iter()
                    .zip(row)
                    .for_each(|(i, weight)| affine.weights[o][i] = Some(weight * codes.spans[o] / white));
            }
        }
        let output = pipeline.spec().with_storage(Storage::Yuv(self.format));
        affine.push(pipeline, output)
    }
}

/// Follows a filter that can overshoot. On a plane of 9 to 14 bits, it saturates at the greatest code.
pub(crate) fn keep_to_codes(pipeline: &mut PipelineBuilder) -> Result<()> {
    let bits = pipeline.plane_of().and_then(|(frame, _)| frame.yuv_format()).map(|yuv| yuv.layout.bits());
    let Some(bits) = bits.filter(|bits| bits % 8 != 0) else { return Ok(()) };
    // SAFETY: the stage only computes, sets every channel, and has this one field.
    let code =
        unsafe { Code::new(Source::new("color/at_most.cuh", include_str!("at_most.cuh"), "gpuimg::AtMost")) };
    pipeline.push_exact_stage(code.parameters(&(((1u32 << bits) - 1) as f32)), pipeline.pixels()?)
}

/// The origins of the codes, and the matrix that takes codes less those to R'G'B' with full scale as 1.
pub(crate) fn decoding(yuv: YuvFormat) -> ([f64; 3], Matrix3) {
    let Codes { origins, spans } = Codes::of(yuv);
    (origins, to_rgb(yuv.matrix).map(|row| std::array::from_fn(|i| row[i] / spans[i])))
}

/// Each code is `origin + span * signal`, with luma's signal from 0 to 1 and chroma's from -0.5 to 0.5.
struct Codes {
    origins: [f64; 3],
    spans: [f64; 3],
}

impl Codes {
    fn of(yuv: YuvFormat) -> Self {
        let step = f64::from(1u32 << (yuv.layout.bits() - 8));
        let (black, luma, chroma) = match yuv.range {
            Range::Limited => (16.0 * step, 219.0 * step, 224.0 * step),
            Range::Full => (0.0, 256.0 * step - 1.0, 256.0 * step - 1.0),
        };
        Self { origins: [black, 128.0 * step, 128.0 * step], spans: [luma, chroma, chroma] }
    }
}

/// The weights of red, green and blue in luma.
fn luma_weights(matrix: Matrix) -> [f64; 3] {
    let (red, blue) = match matrix {
        Matrix::Bt601 => (0.299, 0.114),
        Matrix::Bt709 => (0.2126, 0.0722),
        Matrix::Bt2020 => (0.2627, 0.0593),
    };
    [red, 1.0 - red - blue, blue]
}

fn from_rgb(matrix: Matrix) -> Matrix3 {
    let [r, g, b] = luma_weights(matrix);
    [
        [r, g, b],
        [-r, -g, 1.0 - b].map(|weight| weight / (2.0 - 2.0 * b)),
        [1.0 - r, -g, -b].map(|weight| weight / (2.0 - 2.0 * r)),
    ]
}

fn to_rgb(matrix: Matrix) -> Matrix3 {
    let [r, g, b] = luma_weights(matrix);
    let (cr, cb) = (2.0 - 2.0 * r, 2.0 - 2.0 * b);
    [[1.0, 0.0, cr], [1.0, -b * cb / g, -r * cr / g], [1.0, cb, 0.0]]
}
