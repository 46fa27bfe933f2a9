//! The `color` step.

use std::sync::Arc;

use gpuimg_core::Color;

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
        let primaries = arguments.option("primaries").map(str::parse).transpose()?;
        Ok(Arc::new(ConvertColor::to(Color::SRGB.overridden(primaries, Some(transfer)))))
    },
};
