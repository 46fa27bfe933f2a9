//! Bad arguments are refused with the value, the limit and the cure.

use anyhow::{Context, Result};
use gpuimg_core::{Pipeline, Pixel, Spec};
use gpuimg_filters::{Filter2d, Step};
use libtest_mimic::Trial;

use crate::support::{ensure_refused, trials};

pub fn trials() -> Vec<Trial> {
    trials![bad_steps_are_refused, bad_windows_are_refused, canny_refuses_more_pixels_than_it_can_number]
}

fn bad_steps_are_refused() -> Result<()> {
    let steps: &[(&str, &[&str])] = &[
        ("filter2d", &["its taps"]),
        ("filter2d:", &["\"\" is not a number"]),
        ("filter2d:1/2//3", &["2 taps", "another 1"]),
        ("filter2d:1/nan", &["NaN", "finite"]),
        ("filter2d:1e30,scale=1e30", &["inf", "finite"]),
        ("filter2d:1,delta=inf", &["delta", "inf", "finite"]),
        ("filter2d:1,to=u32", &["u32", "u8, u16"]),
        ("filter2d:1,border=constant,value=256", &["256", "0 to 255"]),
        ("laplacian,size=0", &["be 0", "odd", "31"]),
        ("laplacian,size=33", &["33", "odd", "31"]),
        ("bilateral:0,color=1,space=1", &["be 0", "1 to 2047"]),
        ("bilateral:99999999999,color=1,space=1", &["99999999999", "1 to 2047"]),
        ("bilateral:5,color=nan,space=1", &["color", "NaN", "above 0"]),
        ("bilateral:5,color=1,space=-2", &["space", "-2", "above 0"]),
        ("bilateral:5,color=0,space=1", &["color", "be 0", "above 0"]),
        ("bilateral:5,color=1", &["space="]),
        ("canny:50", &["high="]),
        ("canny:-1,high=5", &["-1", "0 or more"]),
        ("canny:1,high=nan", &["NaN", "finite"]),
        ("canny:1,high=2,norm=l3", &["l3", "l1, l2"]),
        ("canny:1,high=2,border=constant,value=0.5", &["0.5", "whole number"]),
    ];
    let builder = Pipeline::builder(Spec::new(u8::FORMAT, 4, 4)?);
    steps.iter().try_for_each(|(text, phrases)| {
        ensure_refused(text.parse::<Step>().and_then(|step| builder.clone().then(step)), phrases)
            .context(*text)
    })
}

fn bad_windows_are_refused() -> Result<()> {
    ensure_refused(Filter2d::new((0, 3), &[]), &["0x3", "1 to 2047"])?;
    ensure_refused(Filter2d::new(usize::MAX, &[1.0]), &["1 to 2047"])?;
    ensure_refused(Filter2d::new(3, &[1.0; 8]), &["3x3", "8 taps", "give 9"])
}

fn canny_refuses_more_pixels_than_it_can_number() -> Result<()> {
    let builder = Pipeline::builder(Spec::new(u8::FORMAT, 300_000, 300_000)?);
    ensure_refused(
        builder.then("canny:1,high=2".parse::<Step>()?),
        &["300000x300000", "68719476736", "regions"],
    )
}
