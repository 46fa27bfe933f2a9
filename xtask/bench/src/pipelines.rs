//! Rows that time a pipeline on frames, which may be YUV.

use anyhow::{Context, Result, ensure};
use gpuimg_core::Upsampling::{Bilinear, Nearest};
use gpuimg_core::pipeline::PipelineBuilder;
use gpuimg_core::{
    Color, Format, Frame, Matrix, Pipeline, Pixel, Primaries, Sample, Siting, Spec, Transfer, Upsampling,
    YuvFormat, YuvLayout,
};
use gpuimg_filters::{Convert, ConvertColor, Gray, ResizeFilter, ScaleOffset, ToRgb, ToTensor, ToYuv};
use gpuimg_tests::color_space;
use gpuimg_tests::frame::{HostFrame, Values};
use gpuimg_tests::resize::Resizing;

use crate::ops::Case;
use crate::record::Row;
use crate::{Bench, buffers, check, copy, picture, timing};

const NV12: YuvFormat = YuvFormat::new(YuvLayout::Nv12, Matrix::Bt709);
const I420: YuvFormat = YuvFormat::new(YuvLayout::I420, Matrix::Bt709);
const P010: YuvFormat = YuvFormat::new(YuvLayout::P010, Matrix::Bt2020);
const CHECKED_PIXELS: usize = 4000;

/// A pipeline's work, from the picture on.
pub struct Chain {
    /// The picture's format.
    picture: Format,
    /// From the picture to the source, which is not timed.
    prepare: Steps,
    upsampling: Upsampling,
    steps: Steps,
    definition: Definition,
    /// How many codes an integer result may be from the definition's.
    tolerance: f64,
}

/// The result at (x, y) with full scale as 1, from the source and its pixel at any position.
type Definition = Box<dyn Fn(Spec, &dyn Fn(usize, usize) -> Values, usize, usize) -> Values>;
type Steps = Box<dyn Fn(PipelineBuilder) -> gpuimg_core::Result<PipelineBuilder>>;

impl Chain {
    fn on_image(
        picture: Format,
        steps: impl Fn(PipelineBuilder) -> gpuimg_core::Result<PipelineBuilder> + 'static,
    ) -> Self {
        Self {
            picture,
            prepare: Box::new(Ok),
            upsampling: Bilinear,
            steps: Box::new(steps),
            definition: Box::new(|_, source, x, y| source(x, y)),
            tolerance: 1.0,
        }
    }

    /// On the picture as video of `color`.
    fn on_video(
        yuv: YuvFormat,
        color: Color,
        steps: impl Fn(PipelineBuilder) -> gpuimg_core::Result<PipelineBuilder> + 'static,
    ) -> Self {
        let prepare = move |picture: PipelineBuilder| {
            picture
                .then(ConvertColor::to(color).source(Color::BT709).sample(Sample::F32))?
                .then(ToYuv::new(yuv))
        };
        Self { prepare: Box::new(prepare), ..Self::on_image(<[u8; 3]>::FORMAT, steps) }
    }

    fn defined_as(self, definition: impl Fn(Values) -> Values + 'static) -> Self {
        Self { definition: Box::new(move |_, source, x, y| definition(source(x, y))), ..self }
    }

    fn converting(self, from: Color, to: Color) -> Self {
        self.defined_as(move |[r, g, b, alpha]| {
            let [r, g, b] = color_space::convert([r, g, b], from, to, None);
            [r, g, b, alpha]
        })
    }
}

pub fn nv12_to_rgb(format: Format) -> Chain {
    Chain { upsampling: Nearest, ..nv12_to_rgb_bilinear(format) }
}

pub fn nv12_to_rgb_bilinear(format: Format) -> Chain {
    Chain::on_video(NV12, Color::BT709, move |video| video.then(to_rgb(format)))
}

pub fn i420_to_rgb(format: Format) -> Chain {
    Chain {
        upsampling: Nearest,
        ..Chain::on_video(I420, Color::BT709, move |video| video.then(to_rgb(format)))
    }
}

pub fn rgb_to_nv12(format: Format) -> Chain {
    Chain::on_image(format, |image| image.then(ToYuv::new(NV12)))
}

pub fn gray(format: Format) -> Chain {
    Chain::on_image(format, |image| image.then(Gray::new()))
        .defined_as(|[r, g, b, _]| [0.299 * r + 0.587 * g + 0.114 * b; 4])
}

pub fn convert_to_f32(format: Format) -> Chain {
    Chain::on_image(format, |image| image.then(Convert(Sample::F32)))
}

pub fn i420_to_bt2020(format: Format) -> Chain {
    let linear = Color::new(Primaries::Bt2020, Transfer::Linear);
    let steps = move |video: PipelineBuilder| video.then(to_rgb(format))?.then(ConvertColor::to(linear));
    Chain {
        upsampling: Nearest,
        ..Chain::on_video(I420, Color::BT709, steps).converting(Color::BT709, linear)
    }
}

pub fn sdr_to_hdr(siting: Siting) -> Chain {
    let steps = move |video: PipelineBuilder| {
        video
            .then(ToRgb::new(Sample::F32))?
            .then(ConvertColor::to(Color::BT2100_PQ))?
            .then(ToYuv::new(YuvFormat { siting, ..P010 }))
    };
    Chain::on_video(I420, Color::BT709, steps).converting(Color::BT709, Color::BT2100_PQ)
}

pub fn hdr_to_sdr(format: Format) -> Chain {
    let to_srgb = ConvertColor::to(Color::SRGB).sample(format.sample());
    let steps = move |video: PipelineBuilder| video.then(ToRgb::new(Sample::F32).with_alpha())?.then(to_srgb);
    Chain::on_video(P010, Color::BT2100_PQ, steps).converting(Color::BT2100_PQ, Color::SRGB)
}

/// To 720p, with ImageNet's means and deviations.
pub fn nv12_to_tensor(format: Format) -> Chain {
    const SIZE: (usize, usize) = (1280, 720);
    const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
    const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
    let steps = move |video: PipelineBuilder| {
        video.then(ToTensor::new(SIZE.0, SIZE.1)?.normalize(MEAN, DEVIATION)?.sample(format.sample())?)
    };
    let definition: Definition = Box::new(|spec, source, x, y| {
        let resizing = Resizing::new(ResizeFilter::Linear, (spec.width(), spec.height()), SIZE);
        let value = |c: usize| resizing.at(x, y, |x, y| source(x, y)[c]).clamp(0.0, 1.0);
        let [r, g, b] = [0, 1, 2].map(|c| (value(c) - f64::from(MEAN[c])) / f64::from(DEVIATION[c]));
        [r, g, b, 0.0]
    });
    Chain { definition, ..Chain::on_video(NV12, Color::BT709, steps) }
}

/// `COUNT` point stages, each of which rounds.
pub fn scale<const COUNT: i32>(format: Format) -> Chain {
    let chain = Chain::on_image(format, |image| {
        (0..COUNT).try_fold(image, |image, _| image.then(ScaleOffset::new(0.9, 0.0)))
    });
    Chain {
        tolerance: COUNT.into(),
        ..chain.defined_as(|pixel| pixel.map(|value| value * 0.9f64.powi(COUNT)))
    }
}

fn to_rgb(format: Format) -> ToRgb {
    if format.channels() == 4 {
        ToRgb::new(format.sample()).with_alpha()
    } else {
        ToRgb::new(format.sample())
    }
}

/// Fails if the output is wrong.
pub fn measure(bench: &Bench, case: &Case, chain: Chain) -> Result<Row> {
    let (stream, device) = (&bench.stream, bench.stream.device());
    let picture = picture::make(&bench.args, chain.picture)?;
    let prepare = (chain.prepare)(Pipeline::builder(picture.layout))?.build(device);
    let picture = picture.upload(stream)?;
    let pipeline =
        (chain.steps)(Pipeline::builder(*prepare.output()).upsampling(chain.upsampling))?.build(device);

    let moved = pipeline.input().packed_bytes() + pipeline.output().packed_bytes();
    let pair = |_| Ok((prepare.apply_frame(stream, &picture)?, Frame::new(stream, *pipeline.output())?));
    let mut pairs: Vec<(Frame, Frame)> = (0..buffers::pair_count(moved)).map(pair).collect::<Result<_>>()?;
    let us = timing::between_events(stream, || {
        pairs.rotate_left(1);
        let (src, dst) = &mut pairs[0];
        Ok(pipeline.apply_into(stream, &*src, dst)?)
    })?;

    let download =
        |frame: &Frame| frame.to_bytes(stream).map(|bytes| HostFrame::from_bytes(*frame.spec(), &bytes));
    verify(&chain, &download(&pairs[0].0)?, &download(&pairs[0].1)?).context("the output is wrong")?;
    let row = Row { copy_us: Some(copy::measure(stream, moved / 2)?), ..case.row(bench, us) };
    // From YUV to YUV, no end has a pixel format.
    Ok(match pipeline.input().yuv_format().and(pipeline.output().yuv_format()) {
        Some(output) => Row { pixel: output.layout.to_string(), ..row },
        None => row,
    })
}

fn verify(chain: &Chain, source: &HostFrame, output: &HostFrame) -> Result<()> {
    let spec: Spec = output.spec;
    let tolerance = match output.planes[0].layout.format().sample() {
        Sample::F32 => 1e-4,
        Sample::F16 => 4e-3,
        _ => chain.tolerance,
    };
    check::sample_pixels(spec.width(), spec.height(), CHECKED_PIXELS).into_iter().try_for_each(|(x, y)| {
        let pixel = |x, y| source.pixel(chain.upsampling, x, y);
        let error = output.error_at(|x, y| (chain.definition)(source.spec, &pixel, x, y), x, y);
        ensure!(error <= tolerance, "({x}, {y}) is {error} from the reference");
        Ok(())
    })
}
