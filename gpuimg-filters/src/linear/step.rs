//! The `gaussian`, `unsharp`, `sobel`, `scharr` and `separable` steps.

use std::sync::Arc;

use gpuimg_core::{Border, Error, Result};

use super::{Axis, Derivative, Gaussian, SeparableFilter, SumOptions, UnsharpMask, scaled_taps};
use crate::Window;
use crate::step::{Arguments, StepHelp, StepKind, number, number_rows};

pub(crate) const GAUSSIAN: StepKind = StepKind {
    help: StepHelp {
        name: "gaussian",
        summary: "A blur of SIGMA or XxY pixels, or with 0 the one that suits size=; takes size=, border= and value=",
        example: "gaussian:2",
    },
    parse: |arguments| Ok(Arc::new(gaussian(arguments)?)),
};

pub(crate) const UNSHARP: StepKind = StepKind {
    help: StepHelp {
        name: "unsharp",
        summary: "Adds amount= (1 by default) times the detail that gaussian:SIGMA removes; takes threshold= and its options",
        example: "unsharp:1.5,amount=0.8",
    },
    parse: |arguments| {
        let mask =
            UnsharpMask::new(gaussian(arguments)?, arguments.option("amount").map_or(Ok(1.0), number)?)?;
        Ok(Arc::new(mask.threshold(arguments.option("threshold").map_or(Ok(0.0), number)?)?))
    },
};

pub(crate) const SOBEL: StepKind = StepKind {
    help: StepHelp {
        name: "sobel",
        summary: "The derivative along x or y, or a higher one such as xx or xy, as i16 for u8 and else f32; takes size= (3 by default), border= and value=",
        example: "sobel:x",
    },
    parse: |arguments| {
        let axes = arguments.value("x or y")?;
        let [dx, dy] = [['x', 'X'], ['y', 'Y']].map(|letters| axes.matches(letters).count());
        if axes.is_empty() || dx + dy != axes.len() {
            return Err(Error::Invalid(format!(
                "{axes:?} is not a derivative: write x or y, or a letter for each order, as in xx or xy"
            )));
        }
        let sobel = Derivative::sobel(dx, dy, arguments.option("size").map_or(Ok(3), number)?)?;
        Ok(Arc::new(sobel.border(arguments.border(Border::Reflect101)?)))
    },
};

pub(crate) const SCHARR: StepKind = StepKind {
    help: StepHelp {
        name: "scharr",
        summary: "The 3x3 Scharr derivative along x or y, as i16 for u8 and else f32; takes border= and value=",
        example: "scharr:y",
    },
    parse: |arguments| {
        let axis = match arguments.value("x or y")? {
            "x" | "X" => Axis::X,
            "y" | "Y" => Axis::Y,
            other => return Err(Error::Invalid(format!("{other:?} is not an axis: write x or y"))),
        };
        Ok(Arc::new(Derivative::scharr(axis).border(arguments.border(Border::Reflect101)?)))
    },
};

pub(crate) const SEPARABLE: StepKind = StepKind {
    help: StepHelp {
        name: "separable",
        summary: "Correlation with taps along x and, after //, other taps along y, with / between them; takes scale=, delta=, to=, border= and value=",
        example: "separable:1/2/1//1/4/6/4/1,scale=0.015625",
    },
    parse: |arguments| {
        let axes = number_rows(arguments.value("its taps")?)?;
        let (scale, options) = SumOptions::parse(arguments)?;
        let ([across @ down] | [across, down]) = &axes[..] else {
            return Err(Error::Invalid(format!(
                "there cannot be {} lists of taps: give one for both axes, or two with // between them",
                axes.len()
            )));
        };
        let mut filter = SeparableFilter::new(&scaled_taps(across, scale), &scaled_taps(down, 1.0))?;
        filter.options = options;
        Ok(Arc::new(filter))
    },
};

fn gaussian(arguments: &mut Arguments<'_>) -> Result<Gaussian> {
    let text = arguments.value("a sigma")?;
    let (x, y) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let sigmas: [f64; 2] = [number(x)?, number(y)?];
    let blur = match arguments.option("size").map(str::parse::<Window>).transpose()? {
        Some(size) if sigmas == [0.0; 2] => Gaussian::of_size(size),
        Some(size) => Gaussian::per_axis(sigmas[0], sigmas[1])?.size(size),
        None => Gaussian::per_axis(sigmas[0], sigmas[1]),
    };
    Ok(blur?.border(arguments.border(Border::Reflect101)?))
}
