//! Ranks other than the middle one: through the networks, and how a percentile names one.

use anyhow::{Result, ensure};
use gpuimg_core::{Apply, Border, Image, Pixel};
use gpuimg_filters::{Algorithm, Percentile, Step};
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use super::any_window::Filter;
use super::content::Content;
use super::variants::Variant;
use super::{BORDERS, with_random_constant};
use crate::support::{Target, for_each_case, noise, trial, trials};

/// A window, a rank and the formats. Each is a kernel of its own.
const NETWORKS: &[(&str, usize, &str)] = &[
    ("15", 56, "u8x1"),
    ("9", 80, "u16x1"),
    ("7", 1, "f32x1"),
    ("5", 0, "f16x2"),
    ("5", 18, "u8x3"),
    ("3", 0, "u8x1"),
    ("3", 2, "u8x1"),
    ("3", 8, "f32x1"),
    ("7x3", 15, "i16x1"),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_percentile_takes_scipys_rank, steps_mean_their_ranks];
    for &(window, rank, formats) in NETWORKS {
        trials.extend(Variant::parse(window, formats).map(|variant| {
            trial::new(module_path!(), format!("{variant}::rank_{rank}"), move || {
                a_network_selects(variant, rank)
            })
        }));
    }
    trials
}

fn a_network_selects(variant: Variant, rank: usize) -> Result<()> {
    let stream = Target::Named.stream()?;
    for_each_case(
        (variant, rank),
        Content::ALL.into_iter().zip(BORDERS.into_iter().cycle()),
        |&(content, border), rng| {
            let source = content.generate(variant.format, (rng.usize(1..=150), rng.usize(1..=20)), rng);
            let border = with_random_constant(border, variant.format.sample(), rng);
            Filter { algorithm: Algorithm::Auto, window: variant.window, rank, border }
                .ensure_equals_reference(&stream, &source, rng)
        },
    )
}

fn a_percentile_takes_scipys_rank() -> Result<()> {
    let cases = [(0.0, 0), (3.9, 0), (4.0, 1), (25.0, 6), (50.0, 12), (95.9, 23), (96.0, 24), (100.0, 24)];
    let stream = Target::Named.stream()?;
    // Every wrapped 5x5 window holds each number from 0 to 24, so the result is the rank.
    let image = Image::from_pixels(&stream, 5, 5, &Vec::from_iter((0..25u8).map(|i| i * 7 % 25)))?;
    for (percent, rank) in cases {
        let filter = Percentile::new(percent, 5)?.border(Border::Wrap).algorithm(Algorithm::Wavelet);
        assert_eq!(filter.apply(&stream, &image)?.to_vec(&stream)?, [rank; 25], "percentile {percent}");
    }
    assert_eq!(Percentile::new(50.0, 4095)?, Percentile::rank(4095 * 4095 / 2, 4095)?);
    Ok(())
}

fn steps_mean_their_ranks() -> Result<()> {
    let cases = [
        ("percentile:25,size=3", (3, 3), 2, Border::Replicate),
        ("percentile:0,size=3,border=wrap,algorithm=auto", (3, 3), 0, Border::Wrap),
        ("PERCENTILE:99.5, Size=21x5, Algorithm=Wavelet", (21, 5), 104, Border::Replicate),
        ("percentile:10,size=19,border=constant,value=200", (19, 19), 36, Border::constant(200.0)),
        ("median:5,algorithm=wavelet,border=reflect", (5, 5), 12, Border::Reflect),
    ];
    let (stream, source) = (Target::Named.stream()?, noise(u8::FORMAT, 17, 13));
    let image = source.upload(&stream)?;
    for (text, window, rank, border) in cases {
        let result = Raster::download(&stream, &text.parse::<Step>()?.apply(&stream, &image)?)?;
        let expected = reference::rank(&source, window.into(), rank, border);
        ensure!(result == expected, "{text} is not rank {rank} of {window:?}, {border:?}");
    }
    Ok(())
}
