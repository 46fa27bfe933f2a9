//! YUV frames, point operations and fusion.

mod bad_input;
mod cases;
mod fusion;
mod points;
mod yuv;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gpuimg_core::{Pipeline, Planes, PlanesMut, Sample, Spec, Stream};
use gpuimg_reference::Raster;
use gpuimg_reference::frame::{HostFrame, Values};
use libtest_mimic::Trial;

use crate::support::{Embedded, pick};

pub fn trials() -> Vec<Trial> {
    [fusion::trials(), yuv::trials(), points::trials(), cases::trials(), bad_input::trials()]
        .into_iter()
        .flatten()
        .collect()
}

/// Sizes from one pixel, and around the ends of a lane's, a warp's and a block's share.
fn size(rng: &mut Rng) -> (usize, usize) {
    let width = pick(rng, &[1, 2, 8, 16, 120, 128, 240, 256, 480, 512]) + rng.usize(..3);
    (width - rng.usize(..2).min(width - 1), rng.usize(1..20))
}

/// Random codes or samples; floats are from -0.25 to 1.25.
pub fn random_frame(spec: Spec, rng: &mut Rng) -> HostFrame {
    if let Some(yuv) = spec.yuv_format() {
        // The spare half of a packed frame's last pair repeats the pixel before it.
        let seed = rng.u64(..);
        let code = |component, x, y| {
            Rng::with_seed(seed ^ ((y << 32 | x << 2 | component) as u64)).u32(..1 << yuv.layout.bits())
        };
        return HostFrame::from_codes(spec, code);
    }
    let plane = |layout: gpuimg_core::Layout| {
        Raster::from_fn(layout.format(), layout.width(), layout.height(), |_, _, _| {
            match layout.format().sample() {
                float @ (Sample::F16 | Sample::F32) => {
                    float.encode(1.5 * rng.f32() - 0.25).expect("a small number")
                }
                _ => rng.u32(..),
            }
        })
    };
    HostFrame { spec, planes: spec.planes().map(plane).collect() }
}

/// Runs the pipeline with every plane at its own random offset and pitch, between guard bytes.
pub fn run_embedded(
    stream: &Stream,
    pipeline: &Pipeline,
    source: &HostFrame,
    rng: &mut Rng,
) -> Result<HostFrame> {
    let spec = *pipeline.output();
    let src: Vec<_> =
        source.planes.iter().map(|plane| Embedded::holding(stream, plane, rng)).collect::<Result<_>>()?;
    let mut dst: Vec<_> =
        spec.planes().map(|plane| Embedded::noise(stream, plane, rng)).collect::<Result<_>>()?;
    pipeline.apply_into(
        stream,
        Planes::new(source.spec, src.iter().map(Embedded::view))?,
        PlanesMut::new(spec, dst.iter_mut().map(Embedded::view_mut))?,
    )?;
    let download = |plane: &Embedded| {
        let raster = Raster::download(stream, plane.view())?;
        plane.ensure_holds(stream, &raster).map(|()| raster)
    };
    Ok(HostFrame { spec, planes: dst.iter().map(download).collect::<Result<_>>()? })
}

/// Fails unless every stored value is the exact one, rounded to nearest, give or take f32's precision.
fn ensure_rounds(found: &HostFrame, expected: impl Fn(usize, usize) -> Values) -> Result<()> {
    let tolerance = match found.planes[0].layout.format().sample() {
        Sample::U8 => 0.501,
        Sample::U16 | Sample::I16 => 0.53,
        Sample::F16 => 1e-3,
        Sample::F32 => 1e-6,
    };
    let pixels = (0..found.spec.height()).flat_map(|y| (0..found.spec.width()).map(move |x| (x, y)));
    let check = |(x, y)| {
        let error = found.error_at(&expected, x, y);
        ensure!(error <= tolerance, "({x}, {y}) is {error} away from {:?}", expected(x, y));
        Ok(())
    };
    pixels.into_iter().try_for_each(check).with_context(|| format!("in {}", found.spec))
}
