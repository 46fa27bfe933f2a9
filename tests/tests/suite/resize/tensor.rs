//! Frames to tensors against the reference, and batches.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gpuimg_core::{
    Alpha, Apply, Frame, Image, Layout, Matrix, Pipeline, Pixel, Planes, Range, Rect, Sample, Siting, Spec,
    Storage, Upsampling, YuvFormat, YuvLayout,
};
use gpuimg_filters::{Batch, ChannelOrder, Placement, ResizeFilter, ToTensor};
use gpuimg_reference::Raster;
use gpuimg_reference::frame::HostFrame;
use gpuimg_reference::resize::Resizing;
use libtest_mimic::Trial;

use super::{filters, large_size, smaller};
use crate::frames::{random_frame, run_embedded};
use crate::support::{Target, ensure_near, ensure_refused, for_each_case, needs, pick, trial, trials};

const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
const PAD: [f32; 3] = [0.1, 0.5, 0.9];

/// Each is one kernel, into the tensor type beside it. `a` marks straight alpha.
const USUAL_SOURCES: [(&str, Sample); 6] = [
    ("nv12", Sample::F32),
    ("i420", Sample::F32),
    ("p010", Sample::F16),
    ("uyvy", Sample::F32),
    ("u8x3", Sample::F32),
    ("u8x4a", Sample::F16),
];
const MORE_SOURCES: [&str; 13] = [
    "nv21", "yv12", "yuyv", "i422", "i444", "i420p10", "i444p16", "u8x1", "u8x4", "u16x2a", "i16x2", "f16x3",
    "f32x4",
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_letterbox_is_centred,
        slots_lie_in_nchw_order,
        padding_cannot_make_a_huge_table,
        the_longest_windows_fit
    ];
    trials.extend(trials!(on [Target::Checking, Target::Oldest] => nv12_keeps_to_its_views));
    let more = MORE_SOURCES.map(|name| (name, Sample::F32));
    trials.extend(USUAL_SOURCES.into_iter().chain(more).map(|(name, sample)| {
        trial::new(module_path!(), format!("equals_the_reference::{name}"), move || {
            if MORE_SOURCES.contains(&name) {
                needs::gpu()?;
            }
            equals_the_reference(Target::Named, name, sample)
        })
    }));
    trials
}

fn random_spec(name: &str, (width, height): (usize, usize), rng: &mut Rng) -> Result<Spec> {
    let Ok(layout) = name.parse::<YuvLayout>() else {
        let alpha = if name.ends_with('a') { Alpha::Straight } else { Alpha::None };
        return Ok(Spec::new(name.trim_end_matches('a').parse()?, width, height)?.with_alpha(alpha));
    };
    let (matrix, range, siting) = (pick(rng, Matrix::ALL), pick(rng, Range::ALL), pick(rng, Siting::ALL));
    Ok(Spec::yuv(YuvFormat { layout, matrix, range, siting }, width, height)?)
}

/// Colour `color` of the picture at (x, y), before it is normalised.
fn resized(
    source: &HostFrame,
    upsampling: Upsampling,
    (filter, Placement { frame, tensor }): (ResizeFilter, Placement),
    (x, y, color): (usize, usize, usize),
) -> f64 {
    let resizing = Resizing::new(filter, (frame.width, frame.height), (tensor.width, tensor.height));
    let sum = |value: &dyn Fn([f64; 4]) -> f64| {
        resizing
            .at(x - tensor.x, y - tensor.y, |x, y| value(source.pixel(upsampling, frame.x + x, frame.y + y)))
    };
    let alpha = source.spec.format().channels() - 1;
    let value = match source.spec.alpha() {
        Alpha::Straight => match sum(&|pixel| pixel[alpha]) {
            ..=0.0 => 0.0,
            total => sum(&|pixel| pixel[color] * pixel[alpha]) / total,
        },
        _ => sum(&|pixel| pixel[color]),
    };
    let is_unsigned = matches!(source.planes[0].layout.format().sample(), Sample::U8 | Sample::U16);
    if is_unsigned { value.clamp(0.0, 1.0) } else { value }
}

fn equals_the_reference(target: Target, name: &str, sample: Sample) -> Result<()> {
    let stream = target.stream()?;
    for_each_case(name, filters().repeat(2), |&filter, rng| {
        let (width, height) = large_size(rng);
        let height = height.min(19);
        let source = random_frame(random_spec(name, (width, height), rng)?, rng);
        let mut side = |side: usize| {
            if rng.u8(..4) == 0 { side + rng.usize(..9) } else { smaller(side, rng).max(side / 100) }
        };
        let order = [ChannelOrder::Rgb, ChannelOrder::Bgr];
        let mut operation = ToTensor::new(side(width), side(height))?.filter(filter).sample(sample)?;
        let (orders, upsampling) = ([(); 2].map(|()| pick(rng, &order)), pick(rng, Upsampling::ALL));
        operation = operation.normalize(MEAN, DEVIATION)?.order(orders[0]).source_order(orders[1]);
        if rng.bool() {
            let (x, y) = (rng.usize(..width), rng.usize(..height));
            operation = operation.crop(Rect::new(x, y, rng.usize(1..=width - x), rng.usize(1..=height - y)));
        }
        let placement = operation.letterbox(PAD)?.placement(width, height)?;
        if rng.bool() && placement.frame.width < 100 * placement.tensor.width {
            operation = operation.letterbox(PAD)?;
        }
        let pipeline =
            Pipeline::builder(source.spec).upsampling(upsampling).then(operation)?.build(stream.device());
        assert_eq!(pipeline.passes(), 1);
        let found = run_embedded(&stream, &pipeline, &source, rng)?;

        let placement = operation.placement(width, height)?;
        let source_order = if source.spec.yuv_format().is_some() { ChannelOrder::Rgb } else { orders[1] };
        let reverses = found.planes.len() == 3 && source_order != orders[0];
        found.planes.iter().enumerate().try_for_each(|(plane, found)| {
            let exact = |x: usize, y: usize, _| {
                let Rect { x: left, y: top, width, height } = placement.tensor;
                let color = if reverses { 2 - plane } else { plane };
                let fraction = match (left..left + width).contains(&x) && (top..top + height).contains(&y) {
                    true => resized(&source, upsampling, (filter, placement), (x, y, color)),
                    false => PAD[plane].into(),
                };
                (fraction - f64::from(MEAN[plane])) / f64::from(DEVIATION[plane])
            };
            // Dividing by a sum of alpha near zero magnifies errors.
            let slack = if source.spec.alpha() == Alpha::Straight { 2e-3 } else { 1e-5 };
            ensure_near(found, slack, exact)
                .with_context(|| format!("plane {plane}, {}, {operation:?}", source.spec))
        })
    })
}

fn nv12_keeps_to_its_views(target: Target) -> Result<()> {
    equals_the_reference(target, "nv12", Sample::F32)
}

fn a_letterbox_is_centred() -> Result<()> {
    let square = ToTensor::new(640, 640)?.letterbox([0.0; 3])?;
    for (size, tensor) in [
        ((1920, 1080), Rect::new(0, 140, 640, 360)),
        ((333, 500), Rect::new(107, 0, 426, 640)),
        ((5000, 1), Rect::new(0, 319, 640, 1)),
    ] {
        assert_eq!(
            square.placement(size.0, size.1)?,
            Placement { frame: Rect::new(0, 0, size.0, size.1), tensor }
        );
    }
    ensure_refused(
        square.crop(Rect::new(0, (1 << 24) + 8, 1, 8)).placement(1, (1 << 24) + 64),
        &["1x16777280", "4194304"],
    )?;
    let cropped = square.crop(Rect::new(11, 20, 1280, 640)).placement(1920, 1080)?;
    assert_eq!(
        [cropped.to_frame(0.0, 160.0), cropped.to_frame(640.0, 480.0)],
        [(11.0, 20.0), (1291.0, 660.0)]
    );
    Ok(())
}

/// From a frame with planes of its own into our memory, and from one packed in a pitched image into foreign memory.
fn slots_lie_in_nchw_order() -> Result<()> {
    let (stream, mut rng) = (Target::Named.stream()?, Rng::with_seed(1));
    let source = random_frame(Spec::yuv(YuvFormat::new(YuvLayout::I420, Matrix::Bt709), 38, 22)?, &mut rng);
    let frame = Frame::from_bytes(&stream, source.spec, &source.to_bytes())?;
    let operation = ToTensor::new(13, 7)?.filter(ResizeFilter::Area);
    let (slot, alone) =
        (operation.output(source.spec), operation.apply_frame(&stream, &frame)?.to_bytes(&stream)?);
    assert_eq!((slot.storage(), alone.len()), (Storage::Planar, 3 * 7 * 13 * 4));
    let expected = [vec![0; alone.len()], alone.clone(), vec![0; alone.len()]].concat();

    let mut batch = Batch::new(&stream, slot, 3)?;
    operation.apply_into(&stream, &frame, batch.slot_mut(1)?)?;
    assert_eq!((batch.shape(), batch.image().layout().extent()), ([3, 3, 7, 13], expected.len()));
    ensure!(batch.image().to_bytes(&stream)? == expected, "the batch differs");

    let lines = Image::from_bytes(&stream, Layout::tight(u8::FORMAT, 38, 33)?, &source.to_bytes())?;
    let memory = Image::<u8>::new(&stream, expected.len(), 1)?;
    // SAFETY: the memory holds the layout and outlives the wrapping, and both are used on one stream.
    let foreign =
        unsafe { Image::from_raw(stream.device(), memory.view().address(), Batch::layout(slot, 3)?, ()) }?;
    let mut batch = Batch::from_image(slot, foreign)?;
    operation.apply_into(&stream, Planes::packed(source.spec, &lines)?, batch.slot_mut(1)?)?;
    ensure!(memory.to_vec(&stream)? == expected, "the foreign batch differs");

    ensure_refused(batch.slot_mut(3), &["no slot 3", "0 to 2"])?;
    ensure_refused(Batch::new(&stream, slot, 0), &["0 slots", "1 to"])?;
    ensure_refused(Batch::from_image(slot, Image::with_format(&stream, f32::FORMAT, 13, 22)?), &["13x22"])
}

/// In the least shared memory of any GPU.
fn the_longest_windows_fit() -> Result<()> {
    let (stream, mut rng) = (Target::Oldest.stream()?, Rng::with_seed(1));
    let source = random_frame(random_spec("nv12", (3000, 4), &mut rng)?, &mut rng);
    let operation = ToTensor::new(3, 1)?.filter(ResizeFilter::Area);
    let pipeline = Pipeline::builder(source.spec).then(operation)?.build(stream.device());
    let found: Vec<Raster> = run_embedded(&stream, &pipeline, &source, &mut rng)?.planes;
    let how = (ResizeFilter::Area, operation.placement(3000, 4)?);
    ensure_near(&found[1], 1e-5, |x, y, _| resized(&source, Upsampling::Bilinear, how, (x, y, 1)))
}

fn padding_cannot_make_a_huge_table() -> Result<()> {
    let operation = ToTensor::new(1, 50_000)?.filter(ResizeFilter::Area).letterbox([0.0; 3])?;
    let input = Spec::new(u8::FORMAT, 999, 999)?;
    ensure_refused(Pipeline::builder(input).then(operation), &["49950000 weights", "resize the frame first"])
}
