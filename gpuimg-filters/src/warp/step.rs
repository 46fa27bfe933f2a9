//! The steps of warps and moves.

use std::sync::Arc;

use gpuimg_core::{Border, Error, Rect, Result};

use super::{Crop, Flip, Interpolation, Pad, Remap, Rotate, Sampling, Transpose, Warp};
use crate::step::{AnyOperation, Arguments, StepHelp, StepKind, number, number_rows, size};

pub(crate) const AFFINE: StepKind = StepKind {
    help: StepHelp {
        name: "affine",
        summary: "Warps by a 2x3 matrix from source to destination; takes size=WxH, inverse=true, filter=nearest|linear|cubic, border= and value=",
        example: "affine:1/0.2/-30//0/1/0,filter=cubic",
    },
    parse: |arguments| with_options(Warp::affine(matrix(arguments)?)?, arguments),
};

pub(crate) const PERSPECTIVE: StepKind = StepKind {
    help: StepHelp {
        name: "perspective",
        summary: "Warps by a 3x3 matrix; options as affine",
        example: "perspective:1/0/0//0/1/0//0.001/0/1,size=640x480",
    },
    parse: |arguments| with_options(Warp::perspective(matrix(arguments)?)?, arguments),
};

pub(crate) const REMAP: StepKind = StepKind {
    help: StepHelp {
        name: "remap",
        summary: "Takes each pixel from where a further image of f32x2, or two of f32x1, says; takes the map's size=WxH, filter=, border= and value=",
        example: "remap,border=replicate",
    },
    parse: |arguments| {
        let size = arguments.option("size").map(size).transpose()?;
        Ok(Arc::new(Remap { size, sampling: sampling(arguments)? }))
    },
};

pub(crate) const ROTATE: StepKind = StepKind {
    help: StepHelp {
        name: "rotate",
        summary: "Turns anticlockwise by DEGREES, on a canvas that grows; takes filter=, border= and value=",
        example: "rotate:12.5,filter=cubic",
    },
    parse: |arguments| {
        let rotate = Rotate::new(number(arguments.value("an angle in degrees")?)?)?;
        let Sampling { interpolation, border } = sampling(arguments)?;
        Ok(Arc::new(rotate.interpolation(interpolation).border(border)))
    },
};

pub(crate) const CROP: StepKind = StepKind {
    help: StepHelp {
        name: "crop",
        summary: "Keeps WxH pixels from x= and y=, which are 0 by default",
        example: "crop:640x480,x=100,y=50",
    },
    parse: |arguments| {
        let (width, height) = size(arguments.value("a size")?)?;
        let [x, y] = ["x", "y"].map(|key| arguments.option(key).map_or(Ok(0), pixels));
        Ok(Arc::new(Crop::new(Rect::new(x?, y?, width, height))?))
    },
};

pub(crate) const PAD: StepKind = StepKind {
    help: StepHelp {
        name: "pad",
        summary: "Adds N pixels on each side, or left=, top=, right= and bottom=; takes border= and value=",
        example: "pad:16,top=0,border=reflect",
    },
    parse: |arguments| {
        let all = arguments.optional_value();
        let margins = ["left", "top", "right", "bottom"].map(|key| arguments.option(key).or(all));
        if margins == [None; 4] {
            return Err(Error::Invalid(
                "pad needs a margin: write pad:N, or add left=, top=, right= or bottom=".into(),
            ));
        }
        let [left, top, right, bottom] = margins.map(|margin| margin.map_or(Ok(0), pixels));
        Ok(Arc::new(Pad::new(left?, top?, right?, bottom?)?.border(arguments.border(Border::constant(0.0))?)))
    },
};

pub(crate) const FLIP: StepKind = StepKind {
    help: StepHelp {
        name: "flip",
        summary: "Mirrors left and right (x), top and bottom (y) or both (xy)",
        example: "flip:x",
    },
    parse: |arguments| match &*arguments.value("x, y or xy")?.to_ascii_lowercase() {
        "x" => Ok(Arc::new(Flip::X)),
        "y" => Ok(Arc::new(Flip::Y)),
        "xy" => Ok(Arc::new(Flip::Both)),
        other => Err(Error::Invalid(format!("flip cannot be {other:?}: choose from x, y, xy"))),
    },
};

pub(crate) const TRANSPOSE: StepKind = StepKind {
    help: StepHelp { name: "transpose", summary: "Turns rows into columns", example: "transpose" },
    parse: |_| Ok(Arc::new(Transpose)),
};

fn pixels(text: &str) -> Result<usize> {
    text.parse().map_err(|_| {
        Error::Invalid(format!("{text:?} is not a number of pixels: give a whole number from 0"))
    })
}

fn matrix<const ROWS: usize>(arguments: &mut Arguments<'_>) -> Result<[[f64; 3]; ROWS]> {
    let text = arguments.value("a matrix")?;
    let values = number_rows::<f64>(text)?.concat();
    if values.len() != 3 * ROWS {
        return Err(Error::Invalid(format!(
            "{text:?} has {} numbers, and {} takes {ROWS} rows of 3: write / between numbers and // between rows",
            values.len(),
            arguments.name
        )));
    }
    Ok(std::array::from_fn(|row| std::array::from_fn(|column| values[3 * row + column])))
}

fn sampling(arguments: &mut Arguments<'_>) -> Result<Sampling> {
    use Interpolation::{Cubic, Linear, Nearest};
    let interpolation =
        arguments.choice("filter", &[("nearest", Nearest), ("linear", Linear), ("cubic", Cubic)])?;
    Ok(Sampling {
        interpolation: interpolation.unwrap_or_default(),
        border: arguments.border(Sampling::DEFAULT.border)?,
    })
}

fn with_options(warp: Warp, arguments: &mut Arguments<'_>) -> Result<Arc<dyn AnyOperation>> {
    let size = arguments.option("size").map(size).transpose()?;
    let warp = Warp { size, sampling: sampling(arguments)?, ..warp };
    let is_inverse = arguments.choice("inverse", &[("true", true), ("false", false)])?;
    Ok(Arc::new(if is_inverse == Some(true) { warp.inverse() } else { warp }))
}
