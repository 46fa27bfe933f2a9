//! Many threads on the same images, operations and streams.

use std::sync::RwLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gpuimg_core::{Image, Pixel};
use gpuimg_filters::{Algorithm, Median};
use gpuimg_reference::{Pattern, Raster};
use libtest_mimic::Trial;

use super::{alone, median_of, two_medians};
use crate::support::{Target, ensure_same, for_each_case, in_parallel, pick, trials};

const THREADS: usize = 16;
const FEWEST_ROUNDS: usize = 20;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING => sixteen_threads_share_everything];
    trials.push(alone("sixteen_threads_for_a_minute", || {
        share(Target::Named, (640, 480), Duration::from_secs(60))
    }));
    trials
}

fn sixteen_threads_share_everything(target: Target) -> Result<()> {
    share(target, (37, 11), Duration::ZERO)
}

/// The lock on an image is held only while work is queued, so only the library orders that work.
fn share(target: Target, (width, height): (usize, usize), duration: Duration) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let (common, pipeline) = (device.stream()?, two_medians(&device, width, height)?);
    let medians = [Median::new(3)?, Median::new(3)?.algorithm(Algorithm::Wavelet)];
    // Each picture, and its first and second median.
    let pictures = [1, 2, 3].map(|seed| {
        let source =
            Raster::generate(Pattern::Noise, u8::FORMAT, width, height, &mut fastrand::Rng::with_seed(seed));
        let once = median_of(&source);
        [source, once.clone(), median_of(&once)]
    });
    let constants =
        pictures.iter().map(|[source, ..]| source.upload(&common)).collect::<Result<Vec<_>, _>>()?;
    // Each with the number of the picture that it holds.
    let shared = || anyhow::Ok(RwLock::new((0, pictures[0][0].upload(&common)?)));
    let (images, rounds, start) = ([shared()?, shared()?], AtomicUsize::new(0), Instant::now());

    in_parallel(0..THREADS, |thread, _| {
        let mut own = device.stream()?;
        let due = (0..).take_while(|&round| round < FEWEST_ROUNDS || start.elapsed() < duration);
        for_each_case(thread, due, |_, rng| {
            let [writer, reader, downloader] = [(); 3].map(|()| pick(rng, &[&own, &own, &common]));
            let picture = rng.usize(..pictures.len());
            {
                let (held, image) = &mut *images[rng.usize(..2)].write().expect("no panic");
                match rng.bool() {
                    true => writer.copy(&constants[picture], image)?,
                    false => writer.upload_bytes(&pictures[picture][0].bytes, width, image)?,
                }
                *held = picture;
            }
            let (result, expected): (Image, _) = {
                let (held, image) = &*images[rng.usize(..2)].read().expect("no panic");
                match medians.get(rng.usize(..4)) {
                    Some(median) => (median.apply(reader, image)?, &pictures[*held][1]),
                    None => (pipeline.apply(reader, image)?, &pictures[*held][2]),
                }
            };
            // The other results are dropped in flight.
            if rng.usize(..4) > 0 {
                ensure_same(&Raster::download(downloader, &result)?, expected)?;
            }
            match rng.usize(..64) {
                0 => device.trim(),
                1..4 => own = device.stream()?,
                _ => {}
            }
            rounds.fetch_add(1, Relaxed);
            Ok(())
        })
    })?;
    if !duration.is_zero() {
        eprintln!("{rounds:?} rounds, {} of them graphs", pipeline.replays());
    }
    ensure!(pipeline.replays() > 0, "no run was a graph");
    drop((pipeline, images, constants, common));
    assert_eq!(device.stats().live_bytes, 0);
    Ok(())
}
