//! The pool reuses memory without showing what it held, and gives it back when memory runs out.

use anyhow::{Result, ensure};
use gpuimg_core::{Format, Image, Layout, PinnedImage};
use gpuimg_filters::{Algorithm, Median};
use libtest_mimic::Trial;

use crate::median::ensure_works;
use crate::support::{Target, ensure_all, ensure_refused, heap, needs, noise, trials, uniform};

const MEBIBYTE: usize = 1 << 20;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![on Target::NAMED_AND_CHECKING =>
        a_fresh_image_is_zero_in_a_dirty_block,
        a_fresh_pinned_image_is_zero_in_a_dirty_block,
        a_loop_reuses_its_memory,
        the_pool_gives_memory_back_before_it_runs_out,
        an_absurd_size_is_out_of_memory,
    ];
    trials.extend(trials![warm_calls_do_not_touch_the_heap]);
    trials
}

fn a_fresh_image_is_zero_in_a_dirty_block(target: Target) -> Result<()> {
    let stream = target.own_stream()?;
    for format in Format::all() {
        let dirty_address = noise(format, 37, 11).upload(&stream)?.view().address();
        let fresh = Image::with_format(&stream, format, 37, 11)?;
        assert_eq!(fresh.view().address(), dirty_address, "the block was not reused");
        ensure!(fresh.to_bytes(&stream)?.iter().all(|&byte| byte == 0), "{fresh:?} is not zero");
    }
    Ok(())
}

fn a_fresh_pinned_image_is_zero_in_a_dirty_block(target: Target) -> Result<()> {
    let device = target.own_device(|_| {})?;
    let mut dirty = PinnedImage::<u16>::new(&device, 37, 11)?;
    dirty.pixels_mut()?.fill(7);
    let dirty_address = dirty.pixels()?.as_ptr();
    drop(dirty);
    let fresh = PinnedImage::<u16>::new(&device, 37, 11)?;
    assert_eq!(fresh.pixels()?.as_ptr(), dirty_address, "the block was not reused");
    assert_eq!(fresh.pixels()?, [0; 37 * 11]);
    Ok(())
}

fn a_loop_reuses_its_memory(target: Target) -> Result<()> {
    let (stream, median) = (target.own_stream()?, Median::new(3)?);
    let mut image = uniform(&stream, 7)?;
    let one_image = stream.device().stats().live_bytes;
    let live_and_pooled = || (stream.device().stats().live_bytes, stream.device().stats().pooled_bytes);
    for _ in 0..100 {
        image = median.apply(&stream, &image)?;
        assert_eq!(live_and_pooled(), (one_image, one_image));
    }
    ensure_all(&stream, &image, 7)?;
    drop(image);
    assert_eq!(live_and_pooled(), (0, 2 * one_image));
    stream.device().trim();
    assert_eq!(live_and_pooled(), (0, 0));
    Ok(())
}

fn the_pool_gives_memory_back_before_it_runs_out(target: Target) -> Result<()> {
    let stream = target.own_device(|options| options.memory_limit = Some(8 * MEBIBYTE))?.stream()?;
    let mebibytes = |count: usize| Image::<u8>::new(&stream, 1024, count * 1024);
    drop(mebibytes(6)?);
    assert_eq!(stream.device().stats().pooled_bytes, 6 * MEBIBYTE);
    let image = mebibytes(5)?;
    assert_eq!(stream.device().stats().pooled_bytes, 0);

    let message = ["out of device memory", "allocate 5242880 bytes", "5242880 in use", "drop images"];
    ensure_refused(mebibytes(5), &message)?;
    ensure_refused(Median::new(3)?.apply(&stream, &image), &message)?;
    drop(image);
    ensure_all(&stream, &mebibytes(8)?, 0)
}

fn an_absurd_size_is_out_of_memory(target: Target) -> Result<()> {
    let (stream, side) = (target.own_stream()?, Layout::MAX_SIDE);
    let bytes = (side * side * 16).to_string();
    ensure_refused(Image::<[f32; 4]>::new(&stream, side, side), &["out of device memory", &bytes])?;
    ensure_refused(
        PinnedImage::<[f32; 4]>::new(stream.device(), side, side),
        &["out of pinned memory", &bytes],
    )?;
    assert_eq!(stream.device().stats().live_bytes, 0);
    ensure_works(&stream)
}

/// The host device builds each launch on the heap, so this holds only for a GPU.
fn warm_calls_do_not_touch_the_heap() -> Result<()> {
    needs::gpu()?;
    let (stream, median) = (Target::Named.own_stream()?, Median::new(3)?);
    let (src, mut dst) = (uniform(&stream, 7)?, uniform(&stream, 0)?);
    let mut calls = |count| {
        heap::measure(|| {
            for _ in 0..count {
                median.apply_into(&stream, &src, &mut dst)?;
                median.apply(&stream, &src)?;
                median.algorithm(Algorithm::Wavelet).apply_into(&stream, &src, &mut dst)?;
            }
            Ok(())
        })
    };
    let (cold, warm) = (calls(2)?, calls(1000)?);
    ensure!(cold.allocations > 0 && warm.allocations == 0, "cold: {cold:?}, warm: {warm:?}");
    Ok(())
}
