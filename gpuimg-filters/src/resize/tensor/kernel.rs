//! The plan and the launch of `kernel.cu`.

use bytemuck::{Pod, Zeroable};
use gpuimg_core::kernel::{Arch, Arg, Source, Variant};
use gpuimg_core::pipeline::FrameFilter;
use gpuimg_core::{
    Alpha, Error, Format, Planes, PlanesMut, Result, Sample, Spec, Stream, Upsampling, YuvFormat, YuvLayout,
};

use super::{Placement, ToTensor, colors_of};
use crate::ChannelOrder;
use crate::color::decoding;
use crate::resize::axis::{Axis, Taps, most_taps};
use crate::resize::direct::Direct;
use crate::resize::engine::{Engine, Layer, Tiling};
use crate::resize::lines::{Lines, MOST_TAPS};

/// Along one axis, where every output has room for the longest window. Only padding can pass it.
const MOST_WEIGHTS: usize = 1 << 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct TensorKernel {
    /// Of the first plane, with packed YUV as pairs of samples.
    pixel: Format,
    first_channel: usize,
    planes: usize,
    is_yuv: bool,
    weights_by_alpha: bool,
    sample: Sample,
    engine: Engine,
}

impl TensorKernel {
    fn new(input: Spec, sample: Sample) -> Result<Self> {
        let layout = input.yuv_format().map(|yuv| yuv.layout);
        let pixel = match layout {
            Some(layout) => Format::new(layout.sample(), if layout.planes() == 1 { 2 } else { 1 })?,
            None => input.format(),
        };
        Ok(Self {
            pixel,
            first_channel: usize::from(layout == Some(YuvLayout::Uyvy)),
            planes: input.planes().len(),
            is_yuv: layout.is_some(),
            weights_by_alpha: input.alpha() == Alpha::Straight,
            sample,
            engine: Engine::Lines(Lines::new(pixel.bytes(), pixel).roomy()),
        })
    }
}

impl Variant for TensorKernel {
    fn source(&self) -> Source {
        let source = Source::new("resize/tensor/kernel.cu", include_str!("kernel.cu"), "tensor")
            .define("SOURCE_SAMPLE", self.pixel.sample())
            .define("SOURCE_CHANNELS", self.pixel.channels())
            .define("SOURCE_PLANES", self.planes)
            .define("FIRST_CHANNEL", self.first_channel)
            .define("IS_YUV", u8::from(self.is_yuv))
            .define("WEIGHTS_BY_ALPHA", u8::from(self.weights_by_alpha))
            .define("TENSOR_SAMPLE", self.sample);
        self.engine.add_to(source)
    }
}

/// `Conversion` in device code. Colours are in the source's order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Conversion {
    origins: [f32; 3],
    matrix: [[f32; 3]; 3],
    scales: [f32; 3],
    offsets: [f32; 3],
    pads: [f32; 3],
    picture: [u32; 4],
}

impl Conversion {
    fn new(settings: &ToTensor, input: Spec, Placement { tensor, .. }: Placement, reverses: bool) -> Self {
        let (origins, matrix) = match input.yuv_format() {
            Some(yuv) => stored_decoding(yuv),
            None => ([0.0; 3], [[1.0 / input.format().sample().full_scale(); 3]; 3]),
        };
        let of_colors = |value: &dyn Fn(usize) -> f64| {
            std::array::from_fn(|color| value(if reverses { 2 - color } else { color }) as f32)
        };
        let normalized = |value: f32, plane: usize| {
            (f64::from(value) - f64::from(settings.mean[plane])) / f64::from(settings.deviation[plane])
        };
        Self {
            origins: origins.map(|origin| origin as f32),
            matrix: matrix.map(|row| row.map(|weight| weight as f32)),
            scales: of_colors(&|plane| 1.0 / f64::from(settings.deviation[plane])),
            offsets: of_colors(&|plane| normalized(0.0, plane)),
            pads: of_colors(&|plane| normalized(settings.pad.unwrap_or_default()[plane], plane)),
            picture: [tensor.x, tensor.y, tensor.width, tensor.height].map(|value| value as u32),
        }
    }
}

/// As [`decoding`], for samples as they lie in memory.
fn stored_decoding(yuv: YuvFormat) -> ([f64; 3], [[f64; 3]; 3]) {
    let (origins, mut matrix) = decoding(yuv);
    if yuv.layout.has_cr_first() {
        matrix.iter_mut().for_each(|row| row.swap(1, 2));
    }
    let unit = f64::from(1u32 << yuv.layout.shift());
    (origins.map(|origin| origin * unit), matrix.map(|row| row.map(|weight| weight / unit)))
}

#[derive(Debug)]
pub(super) struct TensorPass {
    /// For short windows and for long ones.
    kernels: [TensorKernel; 2],
    kernel: TensorKernel,
    tiling: Tiling,
    conversion: Conversion,
    /// Whether the tensor's planes are the source's colours backwards.
    reverses: bool,
}

impl TensorPass {
    pub fn new(settings: &ToTensor, input: Spec, upsampling: Upsampling) -> Result<Self> {
        let kernel = TensorKernel::new(input, settings.sample)?;
        let placement = settings.placement(input.width(), input.height())?;
        let main = main_taps(settings, placement);
        let most = main.iter().map(|outputs| most_taps(outputs)).max().unwrap_or(0);
        if most > MOST_TAPS {
            let Placement { frame, tensor } = placement;
            return Err(Error::Invalid(format!(
                "from {}x{} to {}x{}, this filter has {most} taps, and a tensor's limit is {MOST_TAPS}: resize the frame first",
                frame.width, frame.height, tensor.width, tensor.height
            )));
        }
        let weights = main.iter().map(|outputs| outputs.len() * most_taps(outputs)).max().unwrap_or(0);
        if weights > MOST_WEIGHTS {
            return Err(Error::Invalid(format!(
                "with its padding, a side of this {}x{} tensor needs {weights} weights, and the limit is {MOST_WEIGHTS}: resize the frame first",
                settings.width, settings.height
            )));
        }

        let colors = colors_of(input);
        let channels = if kernel.is_yuv { 1 } else { colors + usize::from(kernel.weights_by_alpha) };
        let chroma = input.yuv_format().map(|yuv| chroma_taps(&main, input, yuv, upsampling));
        let mut layers = vec![Layer { taps: &main, channels, is_chroma: false }];
        layers.extend(chroma.as_ref().map(|taps| Layer { taps, channels: 2, is_chroma: true }));

        let direct = Direct::new(if kernel.is_yuv { 3 } else { kernel.pixel.bytes() }, Some(6));
        let kernels = [TensorKernel { engine: Engine::Direct(direct), ..kernel }, kernel];
        let is_short = layers.iter().all(|layer| direct.suits(layer.taps, kernel.pixel));
        let kernel = kernels[usize::from(!is_short)];
        let tiling = kernel.engine.tiling(&layers);

        let source_order = if kernel.is_yuv { ChannelOrder::Rgb } else { settings.source_order };
        let reverses = colors == 3 && source_order != settings.order;
        let conversion = Conversion::new(settings, input, placement, reverses);
        Ok(Self { kernels, kernel, tiling, conversion, reverses })
    }
}

/// For each column and each row of the tensor, its taps in the frame. Padding has none.
fn main_taps(settings: &ToTensor, Placement { frame, tensor }: Placement) -> [Vec<Taps>; 2] {
    let axes = [Axis::whole(frame.width, tensor.width), Axis::whole(frame.height, tensor.height)];
    let [across, down] = Axis::taps(axes, settings.filter);
    let placed = |outputs: Vec<Taps>, source_start: usize, start: usize, length: usize| {
        let mut all = vec![Taps::default(); start];
        all.extend(outputs.into_iter().map(|taps| Taps { first: source_start + taps.first, ..taps }));
        all.resize(length, Taps::default());
        all
    };
    [placed(across, frame.x, tensor.x, settings.width), placed(down, frame.y, tensor.y, settings.height)]
}

/// The taps in chroma that equal upsampling it and then taking `luma`'s.
fn chroma_taps(luma: &[Vec<Taps>; 2], input: Spec, yuv: YuvFormat, upsampling: Upsampling) -> [Vec<Taps>; 2] {
    let along = |outputs: &[Taps], length: usize, step: usize, is_cosited: bool| {
        let upsampled = |pixel: usize, weight: f64| {
            let at = match upsampling {
                Upsampling::Bilinear if step > 1 => (pixel as f64 - if is_cosited { 0.0 } else { 0.5 }) / 2.0,
                _ => (pixel / step) as f64,
            };
            let at = at.clamp(0.0, (length.div_ceil(step) - 1) as f64);
            [(at as usize, weight * (1.0 - at.fract())), (at as usize + 1, weight * at.fract())]
        };
        let compose = |taps: &Taps| {
            Taps::normalized(taps.pixels().flat_map(|pixel| upsampled(pixel, taps.weight(pixel).into())))
        };
        outputs.iter().map(compose).collect()
    };
    let ((across, down), is_cosited) = (yuv.layout.subsampling(), yuv.siting.is_cosited());
    [
        along(&luma[0], input.width(), across, is_cosited.0),
        along(&luma[1], input.height(), down, is_cosited.1),
    ]
}

// SAFETY: the tiles cover every plane of the tensor, and there is one launch, on the views and a table.
unsafe impl FrameFilter for TensorPass {
    unsafe fn launch(&self, stream: &Stream, src: &Planes<'_>, dst: PlanesMut<'_>) -> Result<()> {
        let (kernel, table) = (stream.device().kernel(&self.kernel)?, stream.table(&self.tiling.table)?);
        let source = |index: usize| src.views().get(index).map_or_else(Arg::no_view, |&view| Arg::read(view));
        let mut views = dst.into_views();
        let mut planes = [(); 3].map(|()| views.next().map_or_else(Arg::no_view, Arg::write));
        if self.reverses {
            planes.reverse();
        }
        let (fold, [first, second, third]) = (u32::from(src.is_folded()), planes);
        let Tiling { shape, layers, .. } = &self.tiling;
        let args = [
            source(0),
            source(1),
            source(2),
            Arg::value(&fold),
            first,
            second,
            third,
            Arg::read_buffer(&table),
            Arg::value(&layers[0]),
            Arg::value(&layers[1]),
            Arg::value(&self.conversion),
        ];
        // SAFETY: these are `tensor`'s parameters, the caller gives the frames that it was planned for, and the
        // tiling keeps it inside them, the table and its shared memory.
        unsafe { stream.launch(&kernel, *shape, &args) }
    }

    fn sources(&self, _: Arch) -> Vec<Source> {
        self.kernels.iter().map(Variant::source).collect()
    }
}
