//! Pipelines from the command's step text, planned for whatever frames they meet.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::Arc;

use gpuimg_core::kernel::Arch;
use gpuimg_core::pipeline::PipelineBuilder;
use gpuimg_core::{
    Alpha, Color, Device, Image, Matrix, Pipeline, Planes, PlanesMut, Primaries, Range, Siting, Spec,
    Storage, Transfer, YuvFormat, YuvLayout,
};
use gpuimg_filters::{Chain, ChannelOrder, Destination, Split, Step, VideoOptions};
use parking_lot::Mutex;

use crate::device::gpuimg_stream;
use crate::status::{Result, array, call, create, destroy, given, gpuimg_status, invalid, named, text};
use crate::view::{self, GPUIMG_BGR, gpuimg_view};

/// Enough for the sizes and formats of one frame's loop.
const MOST_PLANS: usize = 32;

/// The most views of one frame.
pub const GPUIMG_MAX_PLANES: usize = 4;

/// What a pipeline's input or output is. Names are those of the command's options, and null takes the default.
#[repr(C)]
pub struct gpuimg_frames {
    /// Null for one image, "planar" for a view a channel, or YUV: "nv12", "i420", "p010", "yuyv"...
    pub layout: *const c_char,
    /// For YUV: "bt601", "bt709" or "bt2020". By default, what players assume at that size.
    pub matrix: *const c_char,
    /// For YUV: "limited", the default, or "full".
    pub range: *const c_char,
    /// For YUV input: "left", the default, "center" or "topleft".
    pub siting: *const c_char,
    /// For input: "srgb", "linear", "bt709", "pq" or "hlg". By default sRGB, or BT.709 for YUV.
    pub transfer: *const c_char,
    /// For input: "bt709", "p3" or "bt2020".
    pub primaries: *const c_char,
    /// For input, the last of two or four channels: "none", the default, "straight" or "premultiplied".
    pub alpha: *const c_char,
}

/// Steps, and their plans for the frames that they have met.
pub struct gpuimg_pipeline {
    steps: Vec<Step>,
    input: Frames,
    output: Frames,
    /// The latest first.
    plans: Mutex<Vec<(Key, Arc<Pipeline>)>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Key {
    arch: Arch,
    /// The width, height, sample, channels and BGR flag of each source, and zeros after the last.
    shapes: [[u32; 5]; GPUIMG_MAX_PLANES],
    orders: [ChannelOrder; 2],
}

#[derive(Default)]
struct Frames {
    is_planar: bool,
    yuv: Option<YuvLayout>,
    matrix: Option<Matrix>,
    range: Option<Range>,
    siting: Option<Siting>,
    transfer: Option<Transfer>,
    primaries: Option<Primaries>,
    alpha: Option<Alpha>,
}

impl Frames {
    /// # Safety
    /// Each name is null or a C string.
    unsafe fn parse(names: Option<&gpuimg_frames>) -> Result<Self> {
        let Some(names) = names else { return Ok(Self::default()) };
        // SAFETY: the caller's contract.
        let frames = unsafe {
            let is_planar =
                !names.layout.is_null() && text(names.layout, "the layout")?.eq_ignore_ascii_case("planar");
            Self {
                is_planar,
                yuv: if is_planar { None } else { named(names.layout)? },
                matrix: named(names.matrix)?,
                range: named(names.range)?,
                siting: named(names.siting)?,
                transfer: named(names.transfer)?,
                primaries: named(names.primaries)?,
                alpha: named(names.alpha)?,
            }
        };
        if frames.yuv.is_none()
            && (frames.matrix.is_some() || frames.range.is_some() || frames.siting.is_some())
        {
            return invalid(
                "matrix, range and siting describe YUV: give a layout too, or leave them null".into(),
            );
        }
        Ok(frames)
    }

    /// The frame that `views` make. Those after an image are its further sources.
    fn spec(&self, views: &[gpuimg_view]) -> Result<Spec> {
        let first = given(views.first(), "the source")?.shape()?;
        let (width, height) = (first.width(), first.height());
        let Some(layout) = self.yuv else {
            let spec = match self.is_planar {
                true => Spec::from(first)
                    .with_format(gpuimg_core::Format::new(first.format().sample(), views.len())?)
                    .with_storage(Storage::Planar),
                false => Spec::from(first),
            };
            let color = Color::SRGB.overridden(self.primaries, self.transfer);
            let spec = spec.with_color(color).with_alpha(self.alpha.unwrap_or(Alpha::None));
            let mut further = views.iter().skip(spec.planes().len());
            if further.clone().any(|view| view.channels >= 3 && view.is_bgr() != views[0].is_bgr()) {
                return invalid("some of the images are BGR and some are not: give them one order".into());
            }
            return further.try_fold(spec, |spec, view| Ok(spec.with_source(view.shape()?.format())?));
        };
        // A packed layout's view has two pixels in each of its own.
        let width = if layout.planes() == 1 { width * layout.subsampling().0 } else { width };
        let color = Chain::usual_color(self.matrix, self.primaries, self.transfer);
        let format = YuvFormat {
            layout,
            matrix: self.matrix.unwrap_or(Chain::usual_matrix(width, height, color)),
            range: self.range.unwrap_or(Range::Limited),
            siting: self.siting.unwrap_or(Siting::Left),
        };
        Ok(Spec::yuv(format, width, height)?.with_color(color))
    }

    /// That of the first view, if it is one image.
    fn order(&self, views: &[gpuimg_view]) -> ChannelOrder {
        let is_bgr = self.yuv.is_none() && views.first().is_some_and(gpuimg_view::is_bgr);
        if is_bgr { ChannelOrder::Bgr } else { ChannelOrder::Rgb }
    }
}

impl gpuimg_pipeline {
    /// The pipeline from `src` to frames in the order of `dst`.
    pub(crate) fn plan(
        &self,
        device: &Device,
        src: &[gpuimg_view],
        dst: &[gpuimg_view],
    ) -> Result<Arc<Pipeline>> {
        let orders = [self.input.order(src), self.output.order(dst)];
        if src.len() > GPUIMG_MAX_PLANES {
            return invalid(format!("a source has at most {GPUIMG_MAX_PLANES} views, and not {}", src.len()));
        }
        let shape = |view: &gpuimg_view| {
            [view.width, view.height, view.sample, view.channels, view.flags & GPUIMG_BGR]
        };
        let shapes = std::array::from_fn(|index| src.get(index).map_or([0; 5], shape));
        let key = Key { arch: device.info().arch, shapes, orders };
        let mut plans = self.plans.lock();
        match plans.iter().position(|(known, _)| *known == key) {
            Some(index) => plans[..=index].rotate_right(1),
            None => {
                let plan = Arc::new(self.route(self.input.spec(src)?, orders)?.build(device));
                plans.truncate(MOST_PLANS - 1);
                plans.insert(0, (key, plan));
            }
        }
        Ok(plans[0].1.clone())
    }

    fn route(&self, input: Spec, [from, to]: [ChannelOrder; 2]) -> Result<PipelineBuilder> {
        let Frames { yuv: layout, matrix, range, is_planar, .. } = self.output;
        let video = layout.map(|_| Destination::Video(VideoOptions { layout, matrix, range, planar: false }));
        let steps = Step::between_orders(&self.steps, from, to)?;
        let pipeline = Chain::new(input, &steps, video.unwrap_or(Destination::Image))?.pipeline;
        Ok(if is_planar { pipeline.then(Split)? } else { pipeline })
    }
}

/// Parses steps, each written as on the command line: "median:15,border=reflect". With none it converts between
/// `input` and `output`, which may be null for one sRGB image. A kernel:FILE.cu step reads its file now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_pipeline_create(
    steps: *const *const c_char,
    step_count: usize,
    input: Option<&gpuimg_frames>,
    output: Option<&gpuimg_frames>,
    pipeline: Option<&mut MaybeUninit<*mut gpuimg_pipeline>>,
) -> gpuimg_status {
    // SAFETY: the array is that long, and each text is null or a C string.
    create(pipeline, || unsafe {
        let parse = |&step| Ok(text(step, "a step")?.parse()?);
        let steps =
            array(steps, step_count, "the array of steps")?.iter().map(parse).collect::<Result<_>>()?;
        let (input, output) = (Frames::parse(input)?, Frames::parse(output)?);
        let Frames { siting: None, transfer: None, primaries: None, alpha: None, .. } = output else {
            return invalid(
                "an output has only a layout, a matrix and a range: use steps such as color:pq".into(),
            );
        };
        Ok(gpuimg_pipeline { steps, input, output, plans: Mutex::default() })
    })
}

/// Destroys a pipeline. Its queued work still completes.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_pipeline_destroy(pipeline: Option<Box<gpuimg_pipeline>>) {
    destroy(pipeline);
}

/// Describes the output for `src`, whose pixels are not touched: `dst_count` views in tight rows, with null data
/// and the source's GPUIMG_BGR. `dst` has room for GPUIMG_MAX_PLANES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_pipeline_output(
    pipeline: Option<&gpuimg_pipeline>,
    device: Option<&crate::device::gpuimg_device>,
    src: *const gpuimg_view,
    src_count: usize,
    dst: *mut gpuimg_view,
    dst_count: Option<&mut MaybeUninit<usize>>,
) -> gpuimg_status {
    call(|| {
        // SAFETY: the array is that long.
        let src = unsafe { array(src, src_count, "the source") }?;
        let plan = given(pipeline, "the pipeline")?.plan(&given(device, "the device")?.device, src, src)?;
        let (planes, flags) = (plan.output().planes(), src[0].flags & GPUIMG_BGR);
        given(std::ptr::NonNull::new(dst), "the place for the views")?;
        given(dst_count, "the place for the count")?.write(planes.len());
        for (index, plane) in planes.enumerate() {
            // SAFETY: it has room for any frame's planes.
            unsafe { dst.add(index).write(gpuimg_view::new(null_mut(), plane, flags)) };
        }
        Ok(())
    })
}

/// Queues the steps. `src` is the input's planes, or an image and then the further images that steps such as add
/// take. `dst` is as gpuimg_pipeline_output describes, at any pitch, and overlaps none of them.
///
/// The first frames of each size and format are planned, and their kernels compiled or found in the cache.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_run(
    pipeline: Option<&gpuimg_pipeline>,
    stream: gpuimg_stream<'_>,
    src: *const gpuimg_view,
    src_count: usize,
    dst: *const gpuimg_view,
    dst_count: usize,
) -> gpuimg_status {
    // SAFETY: the stream is live, the arrays are that long, and the views tell the truth.
    call(|| unsafe {
        let (src, dst) = (array(src, src_count, "the source")?, array(dst, dst_count, "the destination")?);
        let stream = stream.get()?;
        let plan = given(pipeline, "the pipeline")?.plan(stream.device(), src, dst)?;
        // One image each way is common, and spares the lists.
        if let ([src], [dst]) = (src, dst)
            && [plan.input(), plan.output()].iter().all(|spec| spec.storage() == Storage::Interleaved)
        {
            let mut image = dst.destination(&stream)?;
            plan.apply_into(&stream, &src.source(&stream)?, &mut image)?;
            return dst.finish(&stream, &image);
        }
        let sources = view::sources(&stream, src)?;
        view::writing::<[_; GPUIMG_MAX_PLANES]>(&stream, dst, |images| {
            let dst = PlanesMut::new(*plan.output(), images.iter_mut().map(Image::view_mut))?;
            Ok(plan.apply_into(&stream, planes(&plan, &sources)?, dst)?)
        })
    })
}

pub fn planes<'a>(plan: &Pipeline, sources: &'a [Image]) -> Result<Planes<'a>> {
    Ok(Planes::new(*plan.input(), sources.iter().map(Image::view))?)
}
