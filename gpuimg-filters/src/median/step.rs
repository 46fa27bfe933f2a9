//! The `median` and `percentile` steps.

use std::sync::Arc;

use gpuimg_core::{Border, Error, Result};

use super::{Algorithm, Median, Percentile, RankFilter};
use crate::Window;
use crate::step::{AnyOperation, Arguments, StepHelp, StepKind, number};

pub(crate) const MEDIAN_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "median",
        summary: "The exact median of an odd K or WxH window; takes border=, value= and algorithm=auto|wavelet",
        example: "median:5,border=reflect",
    },
    parse: |arguments| {
        with_options(Median::new(arguments.value("a window size")?.parse::<Window>()?)?, arguments)
    },
};

pub(crate) const PERCENTILE_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "percentile",
        summary: "An exact percentile, from 0 to 100, of the window size=K or size=WxH; options as median",
        example: "percentile:25,size=31",
    },
    parse: |arguments| {
        let percent = number(arguments.value("a number from 0 to 100")?)?;
        let size = arguments
            .option("size")
            .ok_or_else(|| Error::Invalid("percentile needs a window: add size=K or size=WxH".into()))?;
        with_options(Percentile::new(percent, size.parse::<Window>()?)?, arguments)
    },
};

fn with_options<Kind: super::kind::Kind>(
    filter: RankFilter<Kind>,
    arguments: &mut Arguments<'_>,
) -> Result<Arc<dyn AnyOperation>> {
    let algorithm =
        arguments.choice("algorithm", &[("auto", Algorithm::Auto), ("wavelet", Algorithm::Wavelet)])?;
    Ok(Arc::new(filter.border(arguments.border(Border::Replicate)?).algorithm(algorithm.unwrap_or_default())))
}
