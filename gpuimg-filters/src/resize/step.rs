//! The `resize` and `tensor` steps.

use std::sync::Arc;

use gpuimg_core::{Error, Rect, Result, Sample};

use super::{Resize, ResizeFilter, ToTensor};
use crate::ChannelOrder;
use crate::step::{Arguments, StepHelp, StepKind, number_rows, size};

const ORDERS: [(&str, ChannelOrder); 2] = [("rgb", ChannelOrder::Rgb), ("bgr", ChannelOrder::Bgr)];

pub(crate) const RESIZE_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "resize",
        summary: "To WxH; takes filter=nearest|linear|cubic|area|triangle|catmull-rom|lanczos (the default)",
        example: "resize:1280x720,filter=area",
    },
    parse: |arguments| {
        let (width, height) = size(arguments.value("a size")?)?;
        let filter = arguments.choice("filter", &ResizeFilter::NAMED)?;
        Ok(Arc::new(Resize::new(width, height)?.filter(filter.unwrap_or_default())))
    },
};

pub(crate) const TENSOR_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "tensor",
        summary: "To WxH normalised floats; takes filter=, crop=, x=, y=, letterbox=, mean=, std=, order=, from= and type=",
        example: "tensor:640x640,letterbox=0.447,mean=0.485/0.456/0.406,std=0.229/0.224/0.225",
    },
    parse: |arguments| {
        let (width, height) = size(arguments.value("a size")?)?;
        let tensor = ToTensor::new(width, height)?;
        let tensor =
            arguments.choice("filter", &ResizeFilter::NAMED)?.map_or(tensor, |filter| tensor.filter(filter));
        let tensor = crop(arguments)?.map_or(tensor, |crop| tensor.crop(crop));
        let tensor = of_planes(arguments, "letterbox")?.map_or(Ok(tensor), |pad| tensor.letterbox(pad))?;
        let (mean, deviation) = (of_planes(arguments, "mean")?, of_planes(arguments, "std")?);
        let tensor = tensor
            .normalize(mean.unwrap_or([0.0; 3]), deviation.unwrap_or([1.0; 3]))?
            .order(arguments.choice("order", &ORDERS)?.unwrap_or_default())
            .source_order(arguments.choice("from", &ORDERS)?.unwrap_or_default());
        Ok(Arc::new(tensor.sample(arguments.option("type").map_or(Ok(Sample::F32), str::parse)?)?))
    },
};

fn crop(arguments: &mut Arguments<'_>) -> Result<Option<Rect>> {
    let [crop, x, y] = ["crop", "x", "y"].map(|key| arguments.option(key));
    let Some(crop) = crop else {
        return match x.or(y) {
            Some(_) => Err(Error::Invalid("x= and y= place a crop: add crop=WxH, or remove them".into())),
            None => Ok(None),
        };
    };
    let ((width, height), [x, y]) =
        (size(crop)?, [x, y].map(|start| start.map_or(Ok(0), crate::step::number)));
    Ok(Some(Rect::new(x?, y?, width, height)))
}

/// The option `key`, as one value for all three planes or one for each.
fn of_planes(arguments: &mut Arguments<'_>, key: &'static str) -> Result<Option<[f32; 3]>> {
    let Some(text) = arguments.option(key) else { return Ok(None) };
    match number_rows(text)?.concat()[..] {
        [all] => Ok(Some([all; 3])),
        [first, second, third] => Ok(Some([first, second, third])),
        _ => Err(Error::Invalid(format!(
            "{key} cannot be {text:?}: give one number, or three as in 0.5/0.4/0.3"
        ))),
    }
}
