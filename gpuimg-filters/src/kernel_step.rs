//! The `kernel` step: a per-pixel function from a user's file.

use std::sync::Arc;

use gpuimg_core::Border;
use gpuimg_core::kernel::UserCode;
use gpuimg_core::pipeline::PixelFunction;

use crate::step::{StepHelp, StepKind};

pub(crate) const KERNEL_STEP: StepKind = StepKind {
    help: StepHelp {
        name: "kernel",
        summary: "Your file's `float4 pixel(Source src, int x, int y)` or `float4 point(float4 rgba)`; takes format=, border= and value=",
        example: "kernel:emboss.cu,format=f32x3",
    },
    parse: |arguments| {
        let code = UserCode::read(arguments.value("a .cu file")?)?;
        arguments.files.extend(code.paths().map(Into::into));
        // SAFETY: whoever names the file trusts it as they would a program, as `Step` says.
        let mut function = unsafe { PixelFunction::new(code) }?.border(arguments.border(Border::Replicate)?);
        if let Some(format) = arguments.option("format") {
            function = function.output(format.parse()?);
        }
        Ok(Arc::new(function))
    },
};
