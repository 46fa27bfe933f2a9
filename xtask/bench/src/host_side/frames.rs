//! A frame stream's time for each frame, beside the driver's copy of one in the slower direction.

use anyhow::{Result, ensure};
use gpuimg_core::pipeline::FrameStream;
use gpuimg_core::{Frame, Image, Matrix, PinnedImage, Pipeline, Sample, Spec, YuvFormat, YuvLayout};
use gpuimg_filters::{Swizzle, ToRgb};

use super::transfer::bare;
use crate::ops::Case;
use crate::record::Row;
use crate::{Bench, timing};

/// Enough that filling and draining the stream, which are timed too, count for little.
const FRAMES: usize = 100;

/// Frames of the row's format go up, and come down with their channels swapped.
pub fn rgba(bench: &Bench, case: &Case) -> Result<Row> {
    let steps = Pipeline::builder(bench.args.layout(case.format)?).then(Swizzle::new("bgra")?)?;
    measure(bench, case, &steps.build(bench.stream.device()))
}

/// NV12 goes up, and RGB comes down.
pub fn nv12(bench: &Bench, case: &Case) -> Result<Row> {
    let size = bench.args.layout(case.format)?;
    let spec = Spec::yuv(YuvFormat::new(YuvLayout::Nv12, Matrix::Bt709), size.width(), size.height())?;
    measure(bench, case, &Pipeline::builder(spec).then(ToRgb::new(Sample::U8))?.build(bench.stream.device()))
}

fn measure(bench: &Bench, case: &Case, pipeline: &Pipeline) -> Result<Row> {
    let (stream, mut input) = (&bench.stream, vec![0; pipeline.input().packed_bytes()]);
    fastrand::Rng::with_seed(0).fill(&mut input);
    let frame = Frame::from_bytes(stream, *pipeline.input(), &input)?;
    let expected = pipeline.apply_frame(stream, &frame)?.to_bytes(stream)?;

    // Only the untimed first run touches the bytes: one core cannot copy as fast as the bus.
    let (mut frames, mut is_first) = (FrameStream::new(stream.device(), pipeline)?, true);
    let us = timing::on_host(stream, || {
        let (touches, mut left) = (std::mem::take(&mut is_first), 0..FRAMES);
        let fill = |bytes: &mut [u8]| {
            if touches {
                bytes.copy_from_slice(&input);
            }
            Ok(left.next().is_some())
        };
        let take = |bytes: &[u8]| {
            ensure!(!touches || bytes == expected, "the frame stream's result is not the pipeline's");
            Ok(())
        };
        frames.run(fill, take).map(drop)
    })?;
    let raw_us = slower_direction(bench, pipeline.input(), pipeline.output())?;
    Ok(Row { raw_us, ..case.row(bench, us / FRAMES as f64) })
}

fn slower_direction(bench: &Bench, input: &Spec, output: &Spec) -> Result<Option<f64>> {
    let (up_bytes, down_bytes) = (input.packed_bytes(), output.packed_bytes());
    let (width, height) = (input.width(), up_bytes.max(down_bytes).div_ceil(input.width()));
    let image = Image::<u8>::new(&bench.stream, width, height)?;
    let mut pinned = PinnedImage::<u8>::new(bench.stream.device(), width, height)?;
    let (host, address) = (pinned.bytes_mut()?.as_mut_ptr(), image.view().address());
    // SAFETY: both allocations hold either frame, and `bare` waits for each copy.
    let (up, down) = unsafe {
        (
            bare(bench, |driver, raw| (driver.cuMemcpyHtoDAsync)(address, host.cast(), up_bytes, raw))?,
            bare(bench, |driver, raw| (driver.cuMemcpyDtoHAsync)(host.cast(), address, down_bytes, raw))?,
        )
    };
    Ok(up.zip(down).map(|(up, down)| up.max(down)))
}
