//! The `box` step, and those of morphology.

use std::sync::Arc;

use gpuimg_core::{Border, Error, Result};

use super::{BoxBlur, Element, Morphology};
use crate::Window;
use crate::step::{AnyOperation, Arguments, StepHelp, StepKind, grid};

pub(crate) const BOX: StepKind = StepKind {
    help: StepHelp {
        name: "box",
        summary: "The mean of a K or WxH window; takes border= and value=",
        example: "box:15",
    },
    parse: |arguments| {
        let blur = BoxBlur::new(arguments.value("a window size")?.parse::<Window>()?)?;
        Ok(Arc::new(blur.border(arguments.border(Border::Reflect101)?)))
    },
};

pub(crate) const ERODE: StepKind = StepKind {
    help: StepHelp {
        name: "erode",
        summary: "The least sample under K, WxH or a mask such as 0/1//1/1; takes shape=rect|cross|ellipse, border= and value=",
        example: "erode:5,shape=ellipse",
    },
    parse: |arguments| morphology(Morphology::erode, arguments),
};

pub(crate) const DILATE: StepKind = StepKind {
    help: StepHelp { name: "dilate", summary: "The greatest sample; options as erode", example: "dilate:3" },
    parse: |arguments| morphology(Morphology::dilate, arguments),
};

pub(crate) const OPEN: StepKind = StepKind {
    help: StepHelp { name: "open", summary: "Erode, then dilate; options as erode", example: "open:25x1" },
    parse: |arguments| morphology(Morphology::open, arguments),
};

pub(crate) const CLOSE: StepKind = StepKind {
    help: StepHelp { name: "close", summary: "Dilate, then erode; options as erode", example: "close:7" },
    parse: |arguments| morphology(Morphology::close, arguments),
};

pub(crate) const GRADIENT: StepKind = StepKind {
    help: StepHelp {
        name: "gradient",
        summary: "The dilation less the erosion; options as erode",
        example: "gradient:3,shape=cross",
    },
    parse: |arguments| morphology(Morphology::gradient, arguments),
};

pub(crate) const TOP_HAT: StepKind = StepKind {
    help: StepHelp {
        name: "tophat",
        summary: "The image less its opening; options as erode",
        example: "tophat:31",
    },
    parse: |arguments| morphology(Morphology::top_hat, arguments),
};

pub(crate) const BLACK_HAT: StepKind = StepKind {
    help: StepHelp {
        name: "blackhat",
        summary: "The closing less the image; options as erode",
        example: "blackhat:31",
    },
    parse: |arguments| morphology(Morphology::black_hat, arguments),
};

fn morphology(
    new: fn(Element) -> Morphology,
    arguments: &mut Arguments<'_>,
) -> Result<Arc<dyn AnyOperation>> {
    let operation = new(element(arguments)?);
    Ok(Arc::new(match arguments.optional_border()? {
        Some(border) => operation.border(border),
        None => operation,
    }))
}

fn element(arguments: &mut Arguments<'_>) -> Result<Element> {
    type Shape = fn(Window) -> Result<Element>;
    const SHAPES: [(&str, Shape); 3] =
        [("rect", Element::rectangle), ("cross", Element::cross), ("ellipse", Element::ellipse)];
    let text = arguments.value("a window size or a mask")?;
    match (text.contains('/'), arguments.choice("shape", &SHAPES)?) {
        (false, shape) => shape.unwrap_or(Element::rectangle)(text.parse()?),
        (true, Some(_)) => Err(Error::Invalid("shape= applies to a size, not to a mask: remove it".into())),
        (true, None) => {
            let (window, places) = grid::<f64>(text, "places")?;
            if let Some(place) = places.iter().find(|&&place| place != 0.0 && place != 1.0) {
                return Err(Error::Invalid(format!("a mask cannot hold {place}: write 0 or 1")));
            }
            Element::mask(window, &Vec::from_iter(places.iter().map(|&place| place == 1.0)))
        }
    }
}
