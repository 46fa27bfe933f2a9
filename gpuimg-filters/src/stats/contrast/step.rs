//! The `equalize`, `clahe` and `threshold` steps.

use std::sync::Arc;

use gpuimg_core::Error;

use super::{Clahe, Equalize, Otsu, Threshold};
use crate::step::{StepHelp, StepKind, number};

pub(crate) const EQUALIZE_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "equalize",
        summary: "Histogram equalization of each channel of u8 or u16",
        example: "equalize",
    },
    parse: |_| Ok(Arc::new(Equalize)),
};

pub(crate) const CLAHE_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "clahe",
        summary: "Local equalization of u8 or u16 with a contrast limit, 40 by default; takes grid=N or grid=WxH, in tiles",
        example: "clahe:2,grid=8",
    },
    parse: |arguments| {
        let default = Clahe::default();
        let limit = arguments.optional_value().map_or(Ok(default.limit), number)?;
        let grid = arguments.option("grid").map_or(Ok(default.grid), str::parse)?;
        Ok(Arc::new(Clahe::new(limit, grid)?))
    },
};

pub(crate) const THRESHOLD_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "threshold",
        summary: "Full scale above a level in the image's own units, and else 0; otsu finds the level",
        example: "threshold:otsu",
    },
    parse: |arguments| {
        let level = arguments.value("a level, or otsu,")?;
        if level.eq_ignore_ascii_case("otsu") {
            return Ok(Arc::new(Otsu));
        }
        let refusal = |_| Error::Invalid(format!("a threshold cannot be {level:?}: give a number, or otsu"));
        Ok(Arc::new(Threshold::new(level.parse().map_err(refusal)?)?))
    },
};
