//! Small cases with known answers, far coordinates, and refusals.

use anyhow::Result;
use fastrand::Rng;
use gpuimg_core::{Apply, Border, Image, Pixel};
use gpuimg_filters::Interpolation::Linear;
use gpuimg_filters::{Remap, Step, Warp};
use gpuimg_reference::{Raster, warp};
use libtest_mimic::Trial;

use super::{format, step};
use crate::support::{
    Target, ensure_near, ensure_refused, ensure_same, finite_noise, raster, run_embedded, run_embedded_with,
    trials,
};

pub fn trials() -> Vec<Trial> {
    trials![
        the_identity_gives_the_input,
        a_quarter_turn_by_sine_and_cosine_is_exact,
        a_rotation_is_anticlockwise_and_keeps_the_whole_image,
        coordinates_keep_their_precision_on_a_long_side,
        the_horizon_may_cross_the_result,
        a_nan_spreads_only_to_its_taps,
        a_map_may_hold_any_number,
        bad_steps_are_refused,
        unsuitable_images_are_refused,
    ]
}

fn run(operation: impl gpuimg_core::pipeline::Operation, source: &Raster) -> Result<Raster> {
    run_embedded(&Target::Named.stream()?, operation, source, &mut Rng::with_seed(1))
}

fn the_identity_gives_the_input() -> Result<()> {
    [1, 127, 129].into_iter().try_for_each(|width| {
        let source = finite_noise(format("f32x3"), width, 5, &mut Rng::with_seed(1));
        ensure_same(&run(step("affine:1/0/0//0/1/0"), &source)?, &source)
    })
}

fn a_quarter_turn_by_sine_and_cosine_is_exact() -> Result<()> {
    let [x, y, _] = warp::similarity(std::f64::consts::FRAC_PI_2, 1.0, [1.0; 2], [1.0; 2]);
    let found = run(Warp::affine([x, y])?, &raster("u8x1", "1 2 3; 4 5 6; 7 8 9"))?;
    ensure_same(&found, &raster("u8x1", "7 4 1; 8 5 2; 9 6 3"))
}

fn a_rotation_is_anticlockwise_and_keeps_the_whole_image() -> Result<()> {
    let found = run(
        step("rotate:30"),
        &Raster::from_fn(u8::FORMAT, 80, 20, |x, _, _| if x < 40 { 100 } else { 200 }),
    )?;
    assert_eq!((found.layout.width(), found.layout.height()), (80, 58));
    assert_eq!([found.bits(20, 40, 0), found.bits(60, 17, 0), found.bits(10, 10, 0)], [100, 200, 0]);
    let sum: f64 = found.bytes.iter().map(|&value| f64::from(value)).sum();
    assert!((sum / (80.0 * 20.0 * 150.0) - 1.0).abs() < 1e-3, "{sum}");
    Ok(())
}

fn coordinates_keep_their_precision_on_a_long_side() -> Result<()> {
    let source = finite_noise(f32::FORMAT, 30_000, 4, &mut Rng::with_seed(1));
    let matrix = [[0.999_873, 0.013, 0.37], [0.000_071, 0.9, 0.21], [0.000_000_4, 0.001, 1.0]];
    let found = run(Warp::perspective(matrix)?.inverse(), &source)?;
    // One step of an f32 coordinate would be 0.016 here.
    ensure_near(&found, 2e-5, |x, y, c| {
        warp::sample(&source, Border::constant(0.0), Linear, warp::project(&matrix, x, y), c)
    })?;

    let source = finite_noise(format("f32x3"), 4, 30_000, &mut Rng::with_seed(1));
    let matrix = [[0.9, 0.000_071, 0.21], [0.013, 0.999_873, 0.37], [0.0, 0.0, 1.0]];
    let found = run(Warp::affine([matrix[0], matrix[1]])?.inverse(), &source)?;
    ensure_near(&found, 2e-5, |x, y, c| {
        warp::sample(&source, Border::constant(0.0), Linear, warp::project(&matrix, x, y), c)
    })
}

fn the_horizon_may_cross_the_result() -> Result<()> {
    let (source, border) =
        (finite_noise(f32::FORMAT, 150, 140, &mut Rng::with_seed(1)), Border::constant(2.0));
    let matrix = [[0.5, 0.0, -30.0], [0.0, 0.25, -50.0], [0.0, 1.0 / 64.0, -1.0]];
    let found = run(Warp::perspective(matrix)?.inverse().border(border), &source)?;
    ensure_near(&found, 5e-5, |x, y, c| {
        if y == 64 { 2.0 } else { warp::sample(&source, border, Linear, warp::project(&matrix, x, y), c) }
    })
}

fn a_nan_spreads_only_to_its_taps() -> Result<()> {
    let source =
        Raster::from_fn(f32::FORMAT, 9, 9, |x, y, _| if (x, y) == (4, 4) { f32::NAN } else { 1.0 }.to_bits());
    let found = run(step("perspective:1/0/0.5//0/1/0.5//0/0/1,border=replicate"), &source)?;
    ensure_near(
        &found,
        0.0,
        |x, y, _| if (4..6).contains(&x) && (4..6).contains(&y) { f64::NAN } else { 1.0 },
    )
}

fn a_map_may_hold_any_number() -> Result<()> {
    let (stream, source) = (Target::Named.stream()?, raster("u8x3", "10 10 10 30 30 30"));
    let map = raster("f32x2", "0.5 0 NaN 0 0 NaN inf 0 -inf 0 3e38 -3e38 -1e-30 0");
    let mut rng = Rng::with_seed(1);
    let mut remap = |border| {
        run_embedded_with(&stream, Remap::new().size(7, 1)?.border(border), &source, &[&map], &mut rng)
    };
    assert_eq!(
        remap(Border::constant(7.0))?.bytes,
        [20, 7, 7, 7, 7, 7, 10].map(|value| [value; 3]).as_flattened()
    );
    assert_eq!(
        remap(Border::Replicate)?.bytes,
        [20, 10, 10, 30, 10, 30, 10].map(|value| [value; 3]).as_flattened()
    );
    Ok(())
}

fn bad_steps_are_refused() -> Result<()> {
    let cases: [(&str, &[&str]); 15] = [
        ("affine:1/2/0//2/4/0", &["[[1.0, 2.0, 0.0], [2.0, 4.0, 0.0]]", "singular"]),
        ("affine:0.1/0.3/5//0.7/2.1/9", &["singular"]),
        ("affine:0/0/0//0/0/0,inverse=true", &["singular"]),
        ("perspective:1/2/3//4/5/6//7/8/9", &["singular"]),
        ("affine:1/0/nan//0/1/0", &["NaN", "finite"]),
        ("perspective:1/0/0//0/1/0//inf/0/1", &["inf", "finite"]),
        ("affine:1/0/0/1", &["4 numbers", "2 rows of 3"]),
        ("affine:1/0/0//0/1/0,size=0x5", &["0x5", "from 1"]),
        ("rotate:nan", &["NaN", "finite"]),
        ("rotate:5,filter=lanczos", &["nearest, linear, cubic"]),
        ("crop:5x0", &["5x0", "from 1"]),
        ("crop:5x5,x=-1", &["-1", "from 0"]),
        ("pad", &["needs a margin"]),
        ("pad:18446744073709551615", &["at most 67108864"]),
        ("flip:z", &["x, y, xy"]),
    ];
    cases.into_iter().try_for_each(|(text, phrases)| ensure_refused(text.parse::<Step>(), phrases))
}

fn unsuitable_images_are_refused() -> Result<()> {
    let stream = Target::Named.stream()?;
    let (image, map) = (Image::<u8>::new(&stream, 8, 6)?, Image::<[f32; 2]>::new(&stream, 5, 4)?);
    ensure_refused(step("crop:4x4,x=5").apply(&stream, &image), &["4x4 at (5, 0)", "8x6"])?;
    ensure_refused(step("crop:4x4,y=18446744073709551615").apply(&stream, &image), &["leaves the 8x6"])?;
    ensure_refused(step("pad,left=67108860").apply(&stream, &image), &["67108868x6"])?;
    ensure_refused(step("rotate:5,value=300").apply(&stream, &image), &["300"])?;
    ensure_refused(Remap::new().apply(&stream, &image), &["finds none", "f32x2"])?;
    ensure_refused(Remap::new().apply(&stream, (&image, &image)), &["finds u8x1", "f32x2"])?;
    ensure_refused(Remap::new().apply(&stream, (&image, &map)), &["5x4", "8x6"])
}
