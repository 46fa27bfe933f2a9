//! The workspace that reductions share, and what a warm call costs.

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Apply, Buffer, Pixel, Sample};
use gpuimg_filters::{Clahe, Histogram, Integral, MeanStd, Statistic, Sum};
use gpuimg_reference::{Raster, stats};
use libtest_mimic::Trial;

use super::{ensure_numbers, exactly};
use crate::support::{Target, finite_noise, heap, in_parallel, needs, noise, trials};

pub fn trials() -> Vec<Trial> {
    trials![threads_may_share_a_stream, floats_give_the_same_bits_on_every_run, a_warm_call_allocates_nothing]
}

fn threads_may_share_a_stream() -> Result<()> {
    let (stream, rounds) = (Target::Named.stream()?, if needs::gpu().is_ok() { 200 } else { 5 });
    // The larger histogram makes the workspace grow while others use it.
    let (bytes, words) =
        (Histogram::full_range(256, Sample::U8)?, Histogram::full_range(65536, Sample::U16)?);
    in_parallel(0..4, |thread, _| {
        let (format, histogram, bins) =
            if thread == 3 { (u16::FORMAT, &words, 65536) } else { (u8::FORMAT, &bytes, 256) };
        let source = noise(format, 400 + thread, 200);
        let (image, counts) =
            (source.upload(&stream)?, stats::histogram(&source, bins, 0.0, bins as f64, false));
        let sum = stats::moments(&source)[0].sum;
        for _ in 0..rounds {
            ensure_numbers(&histogram.measure(&stream, &image)?, &counts, exactly)?;
            if format == u8::FORMAT {
                assert_eq!(Sum.measure(&stream, &image)?, [sum]);
            }
        }
        Ok(())
    })
}

fn floats_give_the_same_bits_on_every_run() -> Result<()> {
    // Of many magnitudes, so that any other order of adding would show.
    let mut rng = Rng::with_seed(1);
    let source =
        Raster::from_fn(f32::FORMAT, 640, 360, |_, _, _| (rng.f32() * 2f32.powi(rng.i32(-40..40))).to_bits());
    let on = |target: Target| {
        let stream = target.stream()?;
        anyhow::Ok(MeanStd.measure(&stream, &source.upload(&stream)?)?)
    };
    let first = on(Target::Host)?;
    (0..5).try_for_each(|_| ensure_numbers(&on(Target::Named)?, &first, exactly))
}

fn a_warm_call_allocates_nothing() -> Result<()> {
    // The host device allocates for each launch.
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let source = finite_noise(u8::FORMAT, 640, 360, &mut Rng::with_seed(1));
    let (image, mut dst, histogram) =
        (source.upload(&stream)?, source.upload(&stream)?, Histogram::new(10, 0.0..250.0)?);
    let (mut sum, mut counts, mut sums) =
        (Buffer::new(&stream, 1)?, Buffer::new(&stream, 10)?, Buffer::new(&stream, 641 * 361)?);
    let mut call = || {
        Sum.measure_into(&stream, &image, &mut sum)?;
        histogram.measure_into(&stream, &image, &mut counts)?;
        Integral::<u32>::new().measure_into(&stream, &image, &mut sums)?;
        Ok(Clahe::default().apply_into(&stream, &image, &mut dst)?)
    };
    (0..3).try_for_each(|_| call())?;
    assert_eq!(heap::measure(call)?.allocations, 0);
    Ok(())
}
