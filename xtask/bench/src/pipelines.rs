//! Rows that time a pipeline on frames, which may be YUV.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use gpuimg_core::Upsampling::{Bilinear, Nearest};
use gpuimg_core::pipeline::PipelineBuilder;
use gpuimg_core::{
    Color, Format, Image, Layout, Matrix, Pipeline, Pixel, Planes, PlanesMut, Primaries, Sample, Siting,
    Spec, Stream, Transfer, Upsampling, YuvFormat, YuvLayout,
};
use gpuimg_filters::{Convert, ConvertColor, Gray, ResizeFilter, ScaleOffset, ToRgb, ToTensor, ToYuv};
use gpuimg_reference::color_space;
use gpuimg_reference::frame::Values;
use gpuimg_reference::resize::Resizing;

use crate::buffers::Placed;
use crate::mirror::Mirror;
use crate::ops::Case;
use crate::record::Row;
use crate::trial::{Timed, Trial};
use crate::{Bench, check, copy, picture};

const NV12: YuvFormat = YuvFormat::new(YuvLayout::Nv12, Matrix::Bt709);
const I420: YuvFormat = YuvFormat::new(YuvLayout::I420, Matrix::Bt709);
const P010: YuvFormat = YuvFormat::new(YuvLayout::P010, Matrix::Bt2020);

/// A pipeline's work, from the picture on.
pub struct Chain {
    /// The picture's format.
    pub picture: Format,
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
    let (trial, picture) = (&Trial::full(bench), picture::make(&bench.args, chain.picture)?);
    let Timed { us, moved_bytes, verdict } = chain.time(trial, &picture.upload(&bench.stream)?)?;
    verdict.context("the output is wrong")?;
    let row = Row { copy_us: Some(copy::measure(trial, moved_bytes / 2)?), ..case.row(bench, us) };
    // From YUV to YUV, no end has a pixel format.
    let [_, pipeline] = chain.build(&bench.stream, picture.layout)?;
    Ok(match pipeline.input().yuv_format().and(pipeline.output().yuv_format()) {
        Some(output) => Row { pixel: output.layout.to_string(), ..row },
        None => row,
    })
}

impl Chain {
    /// The pipeline that makes the source, and the one that is timed.
    fn build(&self, stream: &Stream, picture: Layout) -> Result<[Pipeline; 2]> {
        let prepare = (self.prepare)(Pipeline::builder(picture))?.build(stream.device());
        let timed = (self.steps)(Pipeline::builder(*prepare.output()).upsampling(self.upsampling))?;
        Ok([prepare, timed.build(stream.device())])
    }

    /// Runs it to its end, which compiles its kernels.
    pub fn run_once(&self, stream: &Stream, picture: &Image) -> Result<()> {
        let [prepare, pipeline] = self.build(stream, *picture.layout())?;
        pipeline.apply_frame(stream, &prepare.apply_frame(stream, picture)?)?;
        Ok(stream.synchronize()?)
    }

    pub fn time(&self, trial: &Trial<'_>, picture: &Image) -> Result<Timed> {
        let (stream, placement) = (trial.stream, trial.placement);
        let [prepare, pipeline] = self.build(stream, *picture.layout())?;
        let (input, output) = (*pipeline.input(), *pipeline.output());
        let source = prepare.apply_frame(stream, picture)?;

        let moved_bytes = input.packed_bytes() + output.packed_bytes();
        let pair = |_| {
            let src = source.planes().iter().map(|plane| Placed::copy_of(stream, plane, placement));
            let dst = output.planes().map(|plane| Placed::zeros(stream, plane, placement));
            Ok((src.collect::<Result<Vec<_>>>()?, dst.collect::<Result<Vec<_>>>()?))
        };
        let mut pairs: Vec<_> = (0..trial.pair_count(moved_bytes)).map(pair).collect::<Result<_>>()?;
        let us = trial.time(|| {
            pairs.rotate_left(1);
            let (src, dst) = &mut pairs[0];
            let src = Planes::new(input, src.iter().map(Placed::view))?;
            Ok(pipeline.apply_into(
                stream,
                src,
                PlanesMut::new(output, dst.iter_mut().map(Placed::view_mut))?,
            )?)
        })?;

        let (src, dst) = &pairs[0];
        let verdict = self.verify(trial, Mirror::new(stream, input, src), Mirror::new(stream, output, dst));
        Ok(Timed { us, moved_bytes, verdict })
    }

    fn verify(&self, trial: &Trial<'_>, source: Mirror<'_>, mut output: Mirror<'_>) -> Result<()> {
        let (input, spec) = (source.spec(), output.spec());
        let tolerance = match spec.planes().next().expect("a frame has a plane").format().sample() {
            Sample::F32 => 1e-4,
            Sample::F16 => 4e-3,
            _ => self.tolerance,
        };
        let source = RefCell::new(source);
        // A download that fails gives NaN, which is never near enough.
        let pixel = |x, y| {
            source.borrow_mut().around(y).map_or([f64::NAN; 4], |frame| frame.pixel(self.upsampling, x, y))
        };
        for (x, y) in check::sample_pixels(spec.width(), spec.height(), trial.checked_pixels()) {
            let error = output.around(y)?.error_at(|x, y| (self.definition)(input, &pixel, x, y), x, y);
            ensure!(error <= tolerance, "({x}, {y}) is {error} from the reference");
        }
        Ok(())
    }
}
