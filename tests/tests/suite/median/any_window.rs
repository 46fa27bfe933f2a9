//! The algorithms for large windows equal the reference on every kind of content, at any rank and border.
//! To test an algorithm at another window, add a row to one of the lists.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gpuimg_core::{Border, Stream};
use gpuimg_filters::Algorithm::{self, Auto, Wavelet};
use gpuimg_filters::{Percentile, Window};
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use super::content::Content;
use super::variants::Variant;
use super::{BORDERS, with_random_constant};
use crate::support::{Embedded, Target, for_each_case, needs, pick, trial};

/// An algorithm, a window, the formats, and the image's size.
type Row = (Algorithm, &'static str, &'static str, (usize, usize));

/// Each content once, at a random size up to the row's.
const EVERY_CONTENT: &[Row] = &[
    (Wavelet, "1", "u8x1 f16x2", (40, 20)),
    (Wavelet, "3", "u8x1 u8x3 u16x1 i16x2 f16x1 f32x1", (100, 60)),
    (Wavelet, "17", "u8x4 u16x1 f32x2", (100, 60)),
    (Wavelet, "31", "u8x1 u16x3 i16x1 f16x4 f32x1", (90, 60)),
    (Wavelet, "101", "u8x2 u16x1 f32x1", (120, 80)),
    (Wavelet, "255", "u8x1", (200, 160)),
    (Wavelet, "51x3", "u8x1 f32x3", (120, 30)),
    (Wavelet, "1x75", "u8x3 i16x1", (40, 100)),
    (Wavelet, "4095", "u8x1 u16x2 f32x1", (40, 30)),
    (Wavelet, "4095x5", "u8x1 f16x1", (60, 40)),
    (Wavelet, "7x4095", "u8x2 i16x1", (60, 40)),
    // Each side of the end of the networks, by area and by length.
    (Auto, "17x13", "u16x1", (150, 40)),
    (Auto, "15x17", "u16x1", (100, 100)),
    (Auto, "31x3", "u8x1 f32x2", (250, 30)),
    (Auto, "33x3", "u8x1", (150, 80)),
    (Auto, "1x31", "i16x4", (150, 60)),
    (Auto, "1x33", "i16x4", (100, 100)),
    // Each side of every change of tile, and of the start of bracketing.
    (Auto, "17", "u8x1 u8x4 u16x1 i16x2 f16x3 f32x1", (130, 100)),
    (Auto, "23", "f32x2", (130, 100)),
    (Auto, "25", "u16x3", (180, 100)),
    (Auto, "39", "u8x2", (180, 120)),
    (Auto, "41", "f32x1", (200, 180)),
    (Auto, "45", "f16x1", (200, 180)),
    (Auto, "85", "f32x1", (140, 100)),
    (Auto, "87", "u8x3 i16x1 f32x2", (140, 100)),
    (Auto, "255", "u8x1 u16x1 f32x1", (130, 70)),
    (Auto, "301x3", "u16x1 f32x1", (200, 70)),
    (Auto, "31x301", "f16x2", (70, 100)),
    (Auto, "201x101", "u16x1", (130, 70)),
];

/// Each border once, at exactly the row's size.
const EVERY_BORDER: &[Row] = &[
    (Wavelet, "1", "u8x1", (1, 1)),
    (Wavelet, "3", "u8x1 f32x4", (1, 1)),
    (Wavelet, "4095", "u8x1 i16x3", (1, 1)),
    (Wavelet, "4095", "u8x1 f32x1", (17, 13)),
    (Auto, "17", "u8x1 f32x1", (1, 1)),
    (Auto, "87", "u8x3 f32x2", (1, 1)),
    // A patch wholly inside, and the padded planes cut into pieces.
    (Auto, "41", "f32x1", (150, 150)),
    (Auto, "87", "i16x1", (8200, 2)),
    // Each side of the last tiles, and of the hand-over to the wavelet matrix.
    (Auto, "311", "u8x1 u16x1", (70, 40)),
    (Auto, "313", "u8x1 u16x1", (70, 40)),
    (Auto, "481", "u16x1", (70, 40)),
    (Auto, "483", "u16x1", (70, 40)),
    // On each side of folding both axes.
    (Wavelet, "33x25", "u8x1", (17, 13)),
    (Wavelet, "35x27", "u8x1", (17, 13)),
    // On each side of a second and a third digit of columns, and of a second tile.
    (Wavelet, "3", "u8x1", (29, 9)),
    (Wavelet, "3", "u8x1", (30, 9)),
    (Wavelet, "501x3", "u8x1", (523, 9)),
    (Wavelet, "501x3", "u8x1", (524, 9)),
    (Wavelet, "3", "u8x1", (1021, 9)),
    (Wavelet, "3", "u8x1", (1022, 9)),
    // Several tiles each way, the last of them short.
    (Wavelet, "31x5", "u8x3 f32x1", (2101, 11)),
    (Wavelet, "1001x3", "u16x1", (8300, 4)),
    (Wavelet, "3x31", "u8x1", (2, 66_001)),
];

/// Each border once, at sizes that the host would take minutes for.
const ON_A_GPU: &[Row] = &[
    (Wavelet, "255", "u8x3 f32x1", (3840, 2160)),
    (Wavelet, "501", "f16x2", (3840, 2160)),
    (Auto, "17", "u8x1 f32x1", (3840, 2160)),
    (Auto, "255", "u16x1 f32x1", (3840, 2160)),
    (Auto, "17", "f32x1", (3, 2_200_000)),
    (Auto, "87", "f32x2", (3, 2_200_000)),
    (Wavelet, "1001", "u16x1", (3840, 2160)),
    (Wavelet, "4095", "u8x1 f32x1", (600, 500)),
    (Wavelet, "255", "f32x2", (3, 2_200_000)),
];

/// Noise, with one border.
const ONCE_ON_A_GPU: &[Row] = &[
    (Auto, "41", "f32x1", (16_384, 16_384)),
    (Auto, "255", "u16x1 f32x1", (16_384, 16_384)),
    (Wavelet, "31", "u8x1 f32x1", (16_384, 16_384)),
    (Wavelet, "255", "u16x1", (16_384, 16_384)),
    (Wavelet, "4095", "u8x1", (4500, 4400)),
];

/// As [`EVERY_BORDER`], in checking mode and with the kernels of the oldest GPU.
const ON_OTHER_TARGETS: &[Row] = &[
    (Auto, "17", "u8x3 f32x1", (75, 75)),
    (Auto, "51", "u16x1", (70, 40)),
    (Auto, "101", "u8x2 f32x1", (40, 35)),
    (Wavelet, "17", "u8x3 f32x1", (40, 21)),
    (Wavelet, "4095", "i16x1", (17, 13)),
    (Wavelet, "501x3", "u8x1", (700, 9)),
];

/// The window samples that the reference may visit for one image. Past that, it checks some of the pixels.
const MOST_TAPS: usize = 3_000_000;
const FEWEST_PIXELS: usize = 24;
/// A placement's pitch and guards must fit in one row of an image.
const MOST_EMBEDDED_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Cases {
    EveryContent,
    EveryBorder,
    One,
}

pub fn trials() -> Vec<Trial> {
    let lists = [
        (ONCE_ON_A_GPU, Cases::One, Target::Named, true),
        (ON_A_GPU, Cases::EveryBorder, Target::Named, true),
        (ON_OTHER_TARGETS, Cases::EveryBorder, Target::Checking, false),
        (ON_OTHER_TARGETS, Cases::EveryBorder, Target::Oldest, false),
        (EVERY_BORDER, Cases::EveryBorder, Target::Named, false),
        (EVERY_CONTENT, Cases::EveryContent, Target::Named, false),
    ];
    let mut trials = Vec::new();
    for (rows, cases, target, needs_gpu) in lists {
        for &(algorithm, window, formats, size) in rows {
            trials.extend(Variant::parse(window, formats).map(|variant| {
                let name = format!("{algorithm:?}::{variant}::on_{}x{}{}", size.0, size.1, target.suffix())
                    .to_lowercase();
                trial::new(module_path!(), name.clone(), move || {
                    if needs_gpu {
                        needs::gpu()?;
                    }
                    run(&target.stream()?, &name, cases, algorithm, variant, size)
                })
            }));
        }
    }
    trials
}

fn run(
    stream: &Stream,
    name: &str,
    cases: Cases,
    algorithm: Algorithm,
    variant: Variant,
    size: (usize, usize),
) -> Result<()> {
    let noise = [Content::ALL[0]];
    let (contents, count) = match cases {
        Cases::EveryContent => (&Content::ALL[..], Content::ALL.len()),
        Cases::EveryBorder => (&noise[..], BORDERS.len()),
        Cases::One => (&noise[..], 1),
    };
    // The name picks the first border, so that the rows between them pair each content with each.
    let borders = BORDERS.into_iter().cycle().skip(name.len());
    for_each_case(name, contents.iter().cycle().zip(borders).take(count), |&(content, border), rng| {
        let mut up_to =
            |side: usize| if cases == Cases::EveryContent { rng.usize(side / 3..=side) } else { side };
        let source = content.generate(variant.format, (up_to(size.0), up_to(size.1)), rng);
        let area = variant.window.width * variant.window.height;
        let ranks = [0, area - 1, area / 2, area / 2, rng.usize(..area), rng.usize(..area)];
        // The ends of a large window's order are the same nearly everywhere, and would hide a misplaced edge.
        let rank = pick(rng, if cases == Cases::EveryContent { &ranks } else { &ranks[2..] });
        let border = with_random_constant(border, variant.format.sample(), rng);
        Filter { algorithm, window: variant.window, rank, border }
            .ensure_equals_reference(stream, &source, rng)
    })
}

/// One filter, with all that the reference needs to know of it.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    pub algorithm: Algorithm,
    pub window: Window,
    pub rank: usize,
    pub border: Border,
}

impl Filter {
    /// Filters between two random placements, if the image is small enough to be given one.
    pub fn ensure_equals_reference(self, stream: &Stream, source: &Raster, rng: &mut Rng) -> Result<()> {
        let filter = Percentile::rank(self.rank, self.window)?.border(self.border).algorithm(self.algorithm);
        if source.bytes.len() > MOST_EMBEDDED_BYTES {
            let result = Raster::download(stream, &filter.apply(stream, &source.upload(stream)?)?)?;
            return self.ensure_gives(source, &result, rng);
        }
        let src = Embedded::holding(stream, source, rng)?;
        let mut dst = Embedded::noise(stream, source.layout, rng)?;
        filter.apply_into(stream, src.view(), dst.view_mut())?;
        let result = Raster::download(stream, dst.view())?;
        self.ensure_gives(source, &result, rng)
            .with_context(|| format!("from {:?}\nto {:?}", src.placement(), dst.placement()))?;
        dst.ensure_holds(stream, &result)?;
        src.ensure_holds(stream, source).context("the source changed")
    }

    /// Checks as many pixels as the reference can afford.
    fn ensure_gives(self, source: &Raster, result: &Raster, rng: &mut Rng) -> Result<()> {
        let Self { window, rank, border, .. } = self;
        let (width, height, channels) =
            (source.layout.width(), source.layout.height(), source.layout.format().channels());
        let reaches_far = window.width > width || window.height > height;
        let rank_at = if reaches_far { reference::rank_by_counts_at } else { reference::rank_at };
        // The reference walks each far coordinate back, one image at a time.
        let steps = window.width.pow(2) / width + window.height.pow(2) / height;
        let taps = window.width.min(width) * window.height.min(height) + steps;
        for (x, y) in pixels(width, height, (MOST_TAPS / (taps * channels)).max(FEWEST_PIXELS), rng) {
            for channel in 0..channels {
                let (found, expected) =
                    (result.bits(x, y, channel), rank_at(source, window, rank, border, (x, y, channel)));
                ensure!(
                    found == expected,
                    "{self:?} of a {source:?} at ({x}, {y}), channel {channel}: found {found:#x}, expected {expected:#x}"
                );
            }
        }
        Ok(())
    }
}

/// Every pixel if there are at most `most`, or else the corners and others at random.
fn pixels(width: usize, height: usize, most: usize, rng: &mut Rng) -> Vec<(usize, usize)> {
    if width * height <= most {
        return (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).collect();
    }
    let corners = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)];
    let random = std::iter::repeat_with(|| (rng.usize(..width), rng.usize(..height)));
    corners.into_iter().chain(random).take(most).collect()
}
