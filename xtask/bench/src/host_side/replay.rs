//! A pipeline on small frames as a graph and as plain launches. Each call has other buffers than the last.

use anyhow::{Result, ensure};
use gpuimg_core::pipeline::{PipelineBuilder, Replay};
use gpuimg_core::{Frame, Matrix, Pipeline, Sample, Spec, YuvFormat, YuvLayout};
use gpuimg_filters::{Algorithm, Convert, Gray, Median, ToRgb};

use crate::ops::Case;
use crate::record::Row;
use crate::{Bench, timing};

/// The frame's size, unless `--size` gives one.
const VGA: (usize, usize) = (640, 480);
const BUFFERS: usize = 3;

#[derive(Clone, Copy)]
pub enum Steps {
    /// From NV12: RGB, a median of 3, gray, a median of 5, and floats. They fuse into three kernels.
    Five,
    /// The wavelet median of 31, which launches dozens.
    Wavelet,
}

/// When the clock stops.
#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    Queued,
    Complete,
}

pub fn measure(bench: &Bench, case: &Case, steps: Steps, replay: Replay, until: Until) -> Result<Row> {
    let (stream, steps) = (&bench.stream, steps.on(case, bench.args.size.unwrap_or(VGA))?);
    let build = |replay| steps.build(stream.device()).replay(replay);
    let (pipeline, plain) = (build(replay), build(Replay::Never));
    let (mut rng, mut bytes) = (fastrand::Rng::with_seed(0), vec![0; pipeline.input().packed_bytes()]);
    let pair = |_| {
        rng.fill(&mut bytes);
        Ok((Frame::from_bytes(stream, *pipeline.input(), &bytes)?, Frame::new(stream, *pipeline.output())?))
    };
    let mut buffers: Vec<_> = (0..BUFFERS).map(pair).collect::<Result<_>>()?;

    let mut calls = 0;
    let us = timing::on_host(stream, || {
        calls += 1;
        let (src, dst) = &mut buffers[calls % BUFFERS];
        pipeline.apply_into(stream, &*src, dst)?;
        if until == Until::Complete {
            stream.synchronize()?;
        }
        Ok(())
    })?;
    for (src, dst) in &buffers {
        let expected = plain.apply_frame(stream, src)?.to_bytes(stream)?;
        ensure!(dst.to_bytes(stream)? == expected, "the result is not that of plain launches");
    }
    ensure!(replay != Replay::Always || pipeline.replays() == calls as u64, "not every call was a graph");
    Ok(case.row(bench, us))
}

impl Steps {
    fn on(self, case: &Case, (width, height): (usize, usize)) -> gpuimg_core::Result<PipelineBuilder> {
        match self {
            Self::Five => {
                Pipeline::builder(Spec::yuv(YuvFormat::new(YuvLayout::Nv12, Matrix::Bt709), width, height)?)
                    .then(ToRgb::new(Sample::U8))?
                    .then(Median::new(3)?)?
                    .then(Gray::new())?
                    .then(Median::new(5)?)?
                    .then(Convert(Sample::F32))
            }
            Self::Wavelet => Pipeline::builder(Spec::new(case.format, width, height)?)
                .then(Median::new(31)?.algorithm(Algorithm::Wavelet)),
        }
    }
}

/// The [`Op`](crate::ops::Op) for one kind of row.
macro_rules! replay_op {
    ($name:literal, $steps:ident, $replay:ident, $until:ident) => {{
        use $crate::host_side::replay::{Steps, Until, measure};
        Op {
            name: $name,
            rows: &[(&["u8x1"], &[])],
            method: Method::Host(|bench, case| {
                measure(bench, case, Steps::$steps, gpuimg_core::pipeline::Replay::$replay, Until::$until)
            }),
        }
    }};
}
pub(crate) use replay_op;
