//! Threads share operations, images and streams.

use anyhow::Result;
use gpuimg_core::{Border, Image, Pixel, Stream, ViewMut};
use gpuimg_filters::Median;
use gpuimg_reference::{Pattern, Raster, reference};
use libtest_mimic::Trial;

use crate::support::{Target, ensure_same, for_each_case, in_parallel, stall, trials};

const ROUNDS: usize = 200;

pub fn trials() -> Vec<Trial> {
    trials![on Target::NAMED_AND_CHECKING =>
        two_threads_share_an_operation,
        two_threads_keep_their_own_parameters,
        two_threads_share_a_stream,
        threads_write_the_parts_of_a_split_view,
    ]
}

/// `median` has a window of `side` and `border`.
fn filter_rounds(thread: usize, stream: &Stream, median: &Median, side: usize, border: Border) -> Result<()> {
    for_each_case(thread, 0..ROUNDS, |_, rng| {
        let source = Raster::generate(Pattern::Noise, u8::FORMAT, 21, 6, rng);
        let result = median.apply(stream, &source.upload(stream)?)?;
        ensure_same(&Raster::download(stream, &result)?, &reference::median(&source, side.into(), border))
    })
}

fn two_threads_share_an_operation(target: Target) -> Result<()> {
    let median = Median::new(3)?;
    in_parallel([target.stream()?, target.stream()?], |thread, stream| {
        filter_rounds(thread, &stream, &median, 3, Border::Replicate)
    })
}

/// One kernel serves both, so a border kept in a global would cross over.
fn two_threads_keep_their_own_parameters(target: Target) -> Result<()> {
    in_parallel([Border::constant(0.0), Border::constant(255.0)], |thread, border| {
        filter_rounds(thread, &target.stream()?, &Median::new(3)?.border(border), 3, border)
    })
}

fn two_threads_share_a_stream(target: Target) -> Result<()> {
    let stream = target.stream()?;
    in_parallel([3, 5], |thread, side| {
        filter_rounds(thread, &stream, &Median::new(side)?, side, Border::Replicate)
    })
}

fn threads_write_the_parts_of_a_split_view(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let mut image = Image::<u8>::new(&stream, 45, 11)?;
    let (top, bottom) = image.view_mut().split_rows(4)?;
    // The edge lies inside a word, which a careless store would write whole.
    let (left, right) = bottom.split_columns(21)?;
    in_parallel([top, left, right], |thread, mut part: ViewMut<'_, u8>| {
        let stream = target.stream()?;
        stall(&stream)?;
        (0..ROUNDS).rev().try_for_each(|left| Ok(stream.fill(&mut part, (thread + 1 + left) as u8)?))
    })?;
    let expected = Raster::from_fn(u8::FORMAT, 45, 11, |x, y, _| match (x, y) {
        (_, ..4) => 1,
        (..21, _) => 2,
        _ => 3,
    });
    ensure_same(&Raster::download(&stream, image.view().into_dynamic())?, &expected)
}
