//! The `color` step.

use std::sync::Arc;

use gpuimg_core::{Color, Primaries, Transfer};

use super::ConvertColor;
use crate::step::{StepHelp, StepKind};

pub(crate) const COLOR_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "color",
        summary: "To srgb, linear, bt709, pq or hlg, tone mapping HDR to SDR; takes primaries=bt709|p3|bt2020",
        example: "color:pq,primaries=bt2020",
    },
    parse: |arguments| {
        let transfer = arguments.value("one of srgb, linear, bt709, pq and hlg")?.parse()?;
        let primaries = match (arguments.option("primaries"), transfer) {
            (Some(name), _) => name.parse()?,
            (None, Transfer::Pq | Transfer::Hlg) => Primaries::Bt2020,
            (None, _) => Primaries::Bt709,
        };
        Ok(Arc::new(ConvertColor::to(Color::new(primaries, transfer))))
    },
};
