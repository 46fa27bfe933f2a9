//! Adjustments of each pixel by itself.

use anyhow::Result;
use gpuimg_core::{Alpha, Pipeline, Spec};
use gpuimg_filters::Step;
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use crate::support::{Target, ensure_near, ensure_refused, ensure_same, noise, raster, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        invert_is_exact,
        gamma_follows_the_power_law,
        alpha_is_kept_and_heeded,
        an_absurd_gamma_is_refused
    ]
}

fn run(step: &str, source: &Raster, alpha: Alpha) -> Result<Raster> {
    let (stream, spec) = (Target::Named.stream()?, Spec::from(source.layout).with_alpha(alpha));
    let pipeline = Pipeline::builder(spec).then(step.parse::<Step>()?)?.build(stream.device());
    let result = pipeline.apply(&stream, &source.upload(&stream)?)?;
    Ok(Raster::download(&stream, result.view())?)
}

fn invert_is_exact() -> Result<()> {
    let source = noise("u16x3".parse()?, 301, 40);
    ensure_near(&run("invert", &source, Alpha::None)?, 0.0, |x, y, c| 65535.0 - source.value(x, y, c))
}

fn gamma_follows_the_power_law() -> Result<()> {
    let source = noise("u16x3".parse()?, 301, 40);
    for gamma in [0.1, 1.0, 2.2, 10.0] {
        let found = run(&format!("gamma:{gamma}"), &source, Alpha::None)?;
        ensure_near(&found, 0.25, |x, y, c| 65535.0 * source.fraction(x, y, c).powf(1.0 / gamma))?;
    }
    let signed = raster("f16x1", "-0.25 0 1 16");
    ensure_same(&run("gamma:2", &signed, Alpha::None)?, &raster("f16x1", "-0.5 0 1 4"))
}

fn alpha_is_kept_and_heeded() -> Result<()> {
    let source = raster("u8x2", "25 100 0 0");
    for (step, alpha, expected) in [
        ("invert", Alpha::Straight, "230 100 255 0"),
        ("invert", Alpha::Premultiplied, "75 100 0 0"),
        ("gamma:2", Alpha::Straight, "80 100 0 0"),
        ("gamma:2", Alpha::Premultiplied, "50 100 0 0"),
    ] {
        ensure_same(&run(step, &source, alpha)?, &raster("u8x2", expected))?;
    }
    Ok(())
}

fn an_absurd_gamma_is_refused() -> Result<()> {
    let refuses = |gamma| ensure_refused(format!("gamma:{gamma}").parse::<Step>(), &[gamma, "0.1 to 10"]);
    ["0", "-1", "220", "NaN"].into_iter().try_for_each(refuses)
}
