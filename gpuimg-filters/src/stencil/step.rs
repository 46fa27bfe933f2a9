//! The `filter2d`, `laplacian`, `bilateral` and `canny` steps.

use std::sync::Arc;

use gpuimg_core::{Border, Error, Result};

use super::{Bilateral, Canny, Filter2d, Laplacian, Norm};
use crate::linear::{SumOptions, scaled_taps};
use crate::step::{Arguments, StepHelp, StepKind, grid, number};

pub(crate) const FILTER2D: StepKind = StepKind {
    help: StepHelp {
        name: "filter2d",
        summary: "Correlation with taps, with / between them and // between rows; takes scale=, delta=, to=, border= and value=",
        example: "filter2d:0/-1/0//-1/5/-1//0/-1/0",
    },
    parse: |arguments| {
        let (window, taps) = grid(arguments.value("its taps")?, "taps")?;
        let (scale, options) = SumOptions::parse(arguments)?;
        let mut filter = Filter2d::new(window, &scaled_taps(&taps, scale))?;
        filter.options = options;
        Ok(Arc::new(filter))
    },
};

pub(crate) const LAPLACIAN: StepKind = StepKind {
    help: StepHelp {
        name: "laplacian",
        summary: "The sum of the second derivatives, as i16 for u8 and else f32; takes size= (1 by default), border= and value=",
        example: "laplacian,size=3",
    },
    parse: |arguments| {
        let laplacian = Laplacian::new(arguments.option("size").map_or(Ok(1), number)?)?;
        Ok(Arc::new(laplacian.border(arguments.border(Border::Reflect101)?)))
    },
};

pub(crate) const BILATERAL: StepKind = StepKind {
    help: StepHelp {
        name: "bilateral",
        summary: "A blur that keeps edges, over a disc K across, with the sigmas color= and space=; takes border= and value=",
        example: "bilateral:9,color=30,space=3",
    },
    parse: |arguments| {
        let diameter = number(arguments.value("a diameter")?)?;
        let color = required(arguments, "color", "a sigma in the image's own units")?;
        let space = required(arguments, "space", "a sigma in pixels")?;
        Ok(Arc::new(Bilateral::new(diameter, color, space)?.border(arguments.border(Border::Reflect101)?)))
    },
};

pub(crate) const CANNY: StepKind = StepKind {
    help: StepHelp {
        name: "canny",
        summary: "Canny's edges, with a low threshold and high= in the image's own units; takes norm=l1|l2, border= and value=",
        example: "canny:50,high=150",
    },
    parse: |arguments| {
        let low = number(arguments.value("the low threshold")?)?;
        let canny = Canny::new(low, required(arguments, "high", "the high threshold")?)?;
        let norm = arguments.choice("norm", &[("l1", Norm::L1), ("l2", Norm::L2)])?;
        Ok(Arc::new(canny.norm(norm.unwrap_or_default()).border(arguments.border(Border::Replicate)?)))
    },
};

/// The number given as the option `key`; `what` describes it.
fn required(arguments: &mut Arguments<'_>, key: &'static str, what: &str) -> Result<f64> {
    let name = arguments.name;
    number(
        arguments
            .option(key)
            .ok_or_else(|| Error::Invalid(format!("{name} needs {key}=: give it {what}")))?,
    )
}
