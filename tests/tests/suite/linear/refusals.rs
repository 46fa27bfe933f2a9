//! Bad arguments are refused with the value, the limit and the cure.

use anyhow::{Context, Result};
use gpuimg_core::{Pipeline, Pixel, Spec};
use gpuimg_filters::{SeparableFilter, Step};
use libtest_mimic::Trial;

use crate::support::{ensure_refused, trials};

pub fn trials() -> Vec<Trial> {
    trials![bad_steps_are_refused, bad_lengths_are_refused]
}

fn bad_steps_are_refused() -> Result<()> {
    let steps: &[(&str, &[&str])] = &[
        ("gaussian", &["a sigma"]),
        ("gaussian:nan", &["NaN", "above 0"]),
        ("gaussian:-1,size=3", &["-1", "above 0"]),
        ("gaussian:0", &["be 0", "above 0"]),
        ("gaussian:2x1e300", &["1e300", "2047", "set a size"]),
        ("gaussian:inf,size=3", &["inf", "finite"]),
        ("gaussian:1,size=0", &["0x0", "odd"]),
        ("gaussian:1,size=5x4", &["5x4", "odd"]),
        ("gaussian:0,size=99999999999", &["99999999999", "16383"]),
        ("gaussian:1,border=constant,value=256", &["256", "0 to 255"]),
        ("unsharp:1,amount=inf", &["inf", "finite"]),
        ("unsharp:1,threshold=-1", &["-1", "from 0"]),
        ("sobel:", &["x or y"]),
        ("sobel:xz", &["xz", "x or y"]),
        ("sobel:xxx", &["orders 3 and 0", "1 to 2"]),
        ("sobel:x,size=4", &["be 4", "odd"]),
        ("sobel:x,size=33", &["33", "31"]),
        ("scharr:xy", &["xy", "x or y"]),
        ("separable:1/nan", &["NaN", "1e12"]),
        ("separable:1//-2e12", &["-2e12", "to 1e12"]),
        ("separable:1//2//3", &["3 lists", "or two"]),
        ("separable:1,delta=nan", &["NaN", "finite"]),
    ];
    let builder = Pipeline::builder(Spec::new(u8::FORMAT, 4, 4)?);
    steps.iter().try_for_each(|(text, phrases)| {
        ensure_refused(text.parse::<Step>().and_then(|step| builder.clone().then(step)), phrases)
            .context(*text)
    })
}

fn bad_lengths_are_refused() -> Result<()> {
    ensure_refused(SeparableFilter::new(&[], &[1.0]), &["0 taps", "1 to 16383"])?;
    ensure_refused(SeparableFilter::new(&[1.0], &vec![0.0; 16_384]), &["16384 taps", "1 to 16383"])
}
