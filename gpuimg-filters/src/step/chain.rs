//! The route that a list of steps takes from an image or a YUV frame to either.

use gpuimg_core::pipeline::{Operation, PipelineBuilder};
use gpuimg_core::{
    Color, Error, Matrix, Pipeline, Pixel, Primaries, Range, Result, Sample, Siting, Spec, Transfer,
    YuvFormat, YuvLayout,
};

use super::Step;
use crate::{Convert, Merge, ToRgb, ToYuv};

const HDR_BITS: u32 = 10;

/// Steps that can give more precision than they take, which rounding RGB first would waste.
const WIDENING_STEPS: [&str; 2] = ["color", "convert"];

/// Steps that take no value in the image's own units and need no integers, so that RGB can stay unrounded.
const UNITLESS_STEPS: [&str; 7] = ["bgr", "color", "convert", "flip", "gray", "kernel", "swizzle"];

/// What a [`Chain`] ends in.
#[derive(Clone, Copy, Debug)]
pub enum Destination {
    /// One image. YUV becomes RGB, of `u8` or, over 8 bits, of `u16`.
    Image,
    /// A YUV frame.
    Video(VideoOptions),
}

/// The format of a chain's YUV frames, where it does not follow from the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct VideoOptions {
    /// By default the input's, or 4:2:0 for an image, with at least 10 bits for PQ and HLG.
    pub layout: Option<YuvLayout>,
    /// Makes the default layout one of planes Y, Cb, Cr, as Y4M needs.
    pub planar: bool,
    /// By default the input's while the primaries stay, and otherwise [`Chain::usual_matrix`].
    pub matrix: Option<Matrix>,
    /// By default the input's, or limited for an image.
    pub range: Option<Range>,
}

/// Steps, with the conversions that the `gpuimg` command puts around them.
///
/// From YUV to YUV, steps that [treat channels apart](Operation::treats_channels_apart) run on each plane.
/// A crop, a transpose or a quarter turn does so only where that suits the subsampling. From the first other step
/// to the last, the frame is the RGB that it would be on the way to an image, or `f32` RGB if those steps only
/// convert it, move it or run a user's function.
#[derive(Clone, Debug)]
pub struct Chain {
    /// What it takes.
    pub input: Spec,
    /// The whole route.
    pub pipeline: PipelineBuilder,
    /// Whether the pixels are ever RGB or gray, rather than YUV codes throughout.
    pub passes_through_rgb: bool,
    /// Whether transposes and quarter turns leave rows as columns, which inverts a pixel's aspect ratio.
    pub swaps_axes: bool,
}

impl Chain {
    /// The route for frames of `input`.
    ///
    /// # Errors
    /// A step's own; [`Error::Invalid`] if PQ or HLG would be stored in under 10 bits.
    pub fn new(input: Spec, steps: &[Step], destination: Destination) -> Result<Self> {
        let start = Pipeline::builder(input);
        let pipeline = match (input.yuv_format(), destination) {
            (None, Destination::Image) => in_order(start, steps)?.then(Merge)?,
            (Some(yuv), Destination::Image) => {
                video_to_image(start, yuv.layout.sample(), steps)?.then(Merge)?
            }
            (None, Destination::Video(options)) => {
                let rgb = in_order(start, steps)?;
                let format = options.format(input, rgb.spec(), true)?;
                rgb.then(ToYuv::new(format))?
            }
            (Some(_), Destination::Video(options)) => return Self::video_to_video(input, steps, options),
        };
        Ok(Self { input, pipeline, passes_through_rgb: true, swaps_axes: swaps_axes(steps) })
    }

    /// What video is taken to mean, where only some of this is said: BT.709, or BT.2020's primaries with its matrix.
    pub fn usual_color(
        matrix: Option<Matrix>,
        primaries: Option<Primaries>,
        transfer: Option<Transfer>,
    ) -> Color {
        let implied = (matrix == Some(Matrix::Bt2020)).then_some(Primaries::Bt2020);
        Color::BT709.overridden(primaries.or(implied), transfer)
    }

    /// The matrix that players take video of this size and colour to have, when it does not say.
    pub fn usual_matrix(width: usize, height: usize, color: Color) -> Matrix {
        match color.primaries {
            Primaries::Bt2020 => Matrix::Bt2020,
            _ if color.transfer.is_hdr() => Matrix::Bt2020,
            Primaries::Bt709 if width < 1280 && height <= 576 => Matrix::Bt601,
            _ => Matrix::Bt709,
        }
    }

    fn video_to_video(input: Spec, steps: &[Step], options: VideoOptions) -> Result<Self> {
        let source = input.yuv_format().expect("the input is video");
        let start_on_planes = |steps| on_planes(Pipeline::builder(input), source, steps);
        let leaves_planes = |&index: &usize| {
            !steps[index].treats_channels_apart()
                || (is_move(&steps[index]) && start_on_planes(&steps[..=index]).is_err())
        };
        let (before, rest) = steps.split_at((0..steps.len()).find(leaves_planes).unwrap_or(steps.len()));
        // Once the frame is RGB, a move loses nothing there, whatever the subsampling.
        let needs_rgb = |step: &Step| !step.treats_channels_apart() || is_move(step);
        let (in_rgb, after) = rest.split_at(rest.iter().rposition(needs_rgb).map_or(0, |last| last + 1));
        let passes_through_rgb = !in_rgb.is_empty();

        let mut pipeline = start_on_planes(before)?;
        if in_rgb.iter().any(|step| !UNITLESS_STEPS.contains(&step.name()) && !is_move(step)) {
            pipeline = video_to_image(pipeline, source.layout.sample(), in_rgb)?;
        } else if passes_through_rgb {
            pipeline = in_order(pipeline.then(ToRgb::new(Sample::F32))?, in_rgb)?;
        }
        // The matrix follows from the final size, which does not depend on it.
        let (result, format_for) =
            (pipeline.spec(), |result| options.format(input, result, passes_through_rgb));
        let last = on_planes(pipeline.clone(), format_for(result)?, after)?.spec();
        let format = format_for(result.with_size(last.width(), last.height())?)?;
        Ok(Self {
            input,
            pipeline: stored_as(on_planes(pipeline, format, after)?, format)?,
            passes_through_rgb,
            swaps_axes: swaps_axes(steps),
        })
    }
}

impl VideoOptions {
    /// The format in which to store `result`, which the steps made from `input`.
    fn format(self, input: Spec, result: Spec, is_from_rgb: bool) -> Result<YuvFormat> {
        let (source, color) = (input.yuv_format(), result.color());
        let for_image =
            if result.format().sample() == Sample::U8 { YuvLayout::I420 } else { YuvLayout::I420P10 };
        let layout = self.layout(source.map_or(for_image, |source| source.layout), color)?;
        let matrix = match source {
            Some(source) if input.color().primaries == color.primaries => source.matrix,
            _ => Chain::usual_matrix(result.width(), result.height(), color),
        };
        // Chroma that is resampled anyway, for another layout, goes where readers of that layout expect it.
        let keeps_siting = |source: &YuvFormat| {
            source.layout.subsampling() == layout.subsampling()
                && (!is_from_rgb || source.layout.bits() == layout.bits())
        };
        Ok(YuvFormat {
            layout,
            matrix: self.matrix.unwrap_or(matrix),
            range: self.range.or(source.map(|source| source.range)).unwrap_or(Range::Limited),
            siting: source.filter(keeps_siting).map_or(Siting::Left, |source| source.siting),
        })
    }

    fn layout(self, input: YuvLayout, color: Color) -> Result<YuvLayout> {
        let deep_enough = |layout: YuvLayout| match layout {
            _ if !color.transfer.is_hdr() || layout.bits() >= HDR_BITS => layout,
            YuvLayout::Nv12 | YuvLayout::Nv21 => YuvLayout::P010,
            _ => {
                YuvLayout::planar_with(layout.subsampling(), HDR_BITS).expect("each subsampling has 10 bits")
            }
        };
        match self.layout {
            None => Ok(deep_enough(if self.planar { input.planar() } else { input })),
            Some(layout) if layout == deep_enough(layout) => Ok(layout),
            Some(layout) => Err(Error::Invalid(format!(
                "{layout} has {} bits, and {} video needs {HDR_BITS} or more: choose {}",
                layout.bits(),
                color.transfer,
                deep_enough(layout)
            ))),
        }
    }
}

/// Whether it only moves pixels, in a way that may not suit subsampled planes.
fn is_move(step: &Step) -> bool {
    ["crop", "rotate", "transpose"].contains(&step.name()) && step.treats_channels_apart()
}

fn swaps_axes(steps: &[Step]) -> bool {
    let row = Spec::new(u8::FORMAT, 2, 1).expect("the size is valid");
    let gives_column = |step| Pipeline::builder(row).then(step).is_ok_and(|moved| moved.spec().height() == 2);
    steps.iter().filter(|&step| is_move(step) && gives_column(step)).count() % 2 == 1
}

fn in_order(pipeline: PipelineBuilder, steps: &[Step]) -> Result<PipelineBuilder> {
    steps.iter().try_fold(pipeline, PipelineBuilder::then)
}

/// The result has the format that the steps give from RGB of `sample`.
fn video_to_image(start: PipelineBuilder, sample: Sample, steps: &[Step]) -> Result<PipelineBuilder> {
    let rounded = start.clone().then(ToRgb::new(sample))?;
    match steps {
        [first, rest @ ..] if WIDENING_STEPS.contains(&first.name()) => {
            let sample = rounded.then(first)?.spec().format().sample();
            in_order(start.then(ToRgb::new(Sample::F32))?.then(first)?.then(Convert(sample))?, rest)
        }
        [first, ..] if first.name() == "tensor" => in_order(start, steps),
        _ => in_order(rounded, steps),
    }
}

/// Runs any steps on the planes of `format`'s planar twin, and leaves the frame in that.
fn on_planes(pipeline: PipelineBuilder, format: YuvFormat, steps: &[Step]) -> Result<PipelineBuilder> {
    if steps.is_empty() {
        return Ok(pipeline);
    }
    stored_as(pipeline, YuvFormat { layout: format.layout.planar(), ..format })?.each_plane(steps)
}

fn stored_as(pipeline: PipelineBuilder, format: YuvFormat) -> Result<PipelineBuilder> {
    if pipeline.spec().yuv_format() == Some(format) {
        Ok(pipeline)
    } else {
        pipeline.then(ToYuv::new(format))
    }
}

#[cfg(test)]
mod tests;
