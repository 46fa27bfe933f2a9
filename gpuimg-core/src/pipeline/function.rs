//! A user's per-pixel function as a step. `prelude/function.cuh` calls it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Code, Operation, PipelineBuilder, pixel_type};
use crate::frame::MOST_PLANES;
use crate::kernel::{CallCheck, Given, RustType, Source, UserCode};
use crate::{Border, BorderArg, Error, Format, Result};

/// Each argument starts on this.
const ALIGNMENT: usize = 16;
/// CUDA allows a kernel 4 KB of arguments in all.
const MOST_ARGUMENT_BYTES: usize = 3072;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Pixel,
    Point,
}

impl Form {
    fn name(self) -> &'static str {
        match self {
            Self::Pixel => "pixel",
            Self::Point => "point",
        }
    }
}

/// A per-pixel function of your own, as an [`Operation`]. The library supplies the launch, the loads and
/// stores, and the conversion of formats. The code defines one of:
///
/// ```cpp
/// __device__ float4 point(float4 rgba, PARAMETERS...)
/// __device__ float4 pixel(Source src, int x, int y, PARAMETERS...)
/// ```
///
/// `point` fuses with its neighbours in a pipeline, filters too. `pixel` can read anywhere, as `src(x, y)`,
/// and later point stages fuse with it. It has one `Source` for each plane that comes in, so three for I420,
/// and for each further source that is left. Each has a `width` and a `height`. It is also called beyond the
/// image's edge, for results that are dropped.
///
/// Pixels are RGBA with full scale 1.0. One channel reads as `(v, v, v, 1)`, and is written from `x`. Two read
/// as `(v, v, v, a)`, and are written from `x` and `w`. Integer results are rounded and saturated.
#[derive(Clone, Debug, PartialEq)]
pub struct PixelFunction {
    code: Arc<UserCode>,
    form: Form,
    argument_types: Vec<RustType>,
    arguments: Vec<u8>,
    border: Border,
    format: Option<Format>,
    size: Option<(usize, usize)>,
}

impl PixelFunction {
    /// The function `pixel` of `code`, or else its function `point`. It is compiled when it first runs.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the code has neither.
    ///
    /// # Safety
    /// Whatever its arguments, the function touches no memory but its own variables, constants and sources,
    /// and uses no barrier or warp operation.
    pub unsafe fn new(code: UserCode) -> Result<Self> {
        let is_defined = |form: &Form| !code.parameter_lists("float4", form.name()).is_empty();
        let form = [Form::Pixel, Form::Point].into_iter().find(is_defined).ok_or_else(|| {
            Error::Invalid(format!(
                "{} has no per-pixel function: define `__device__ float4 pixel(Source src, int x, int y)` or `__device__ float4 point(float4 rgba)`",
                code.path().display()
            ))
        })?;
        let (argument_types, arguments) = Default::default();
        Ok(Self {
            code: code.into(),
            form,
            argument_types,
            arguments,
            border: Border::Replicate,
            format: None,
            size: None,
        })
    }

    /// Gives the next parameter a value, of a type as for a [`UserKernel`](crate::kernel::UserKernel). It is
    /// checked before the first run. Other values need no new kernel.
    #[must_use]
    pub fn arg<T: Pod>(self, value: T) -> Self {
        self.with_argument(RustType::of::<T>(), bytemuck::bytes_of(&value))
    }

    /// Gives the next parameter, a `bool`, a value.
    #[must_use]
    pub fn flag(self, value: bool) -> Self {
        self.with_argument(RustType::of::<bool>(), &[value.into()])
    }

    /// What `pixel`'s sources give outside their images. They replicate unless this is set.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    /// The format of the result. It is the input's unless this is set, and `f32x3` for YUV.
    #[must_use]
    pub fn output(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The size of `pixel`'s result. It is the input's unless this is set.
    #[must_use]
    pub fn size(self, width: usize, height: usize) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    fn with_argument(mut self, of: RustType, bytes: &[u8]) -> Self {
        self.argument_types.push(of);
        self.arguments.extend(bytes);
        self.arguments.resize(self.arguments.len().next_multiple_of(ALIGNMENT), 0);
        self
    }

    fn namespace(&self) -> String {
        format!("gpuimg_user_{}", self.code.tag())
    }

    /// The function's name from outside its namespace.
    fn qualified_name(&self) -> String {
        format!("::{}::{}", self.namespace(), self.form.name())
    }

    /// Text that defines the function.
    fn definition(&self) -> String {
        let opening = format!("namespace {} {{ GPUIMG_FUNCTION_NAMES", self.namespace());
        self.code.inclusion("gpuimg/function.cuh", &opening, "}")
    }

    /// The prelude's struct `caller`, for this function and `more` template arguments.
    fn called_by(&self, caller: &'static str, more: &[String], borders: &[BorderArg]) -> Code {
        let header = format!("#pragma once\n{}", self.definition());
        let source = self.code.add_to(Source::new(format!("{}.cuh", self.namespace()), header, caller));
        let mut arguments = self.arguments.clone();
        arguments.resize(arguments.len().max(ALIGNMENT), 0);
        let template = [&[format!("&{}", self.qualified_name()), arguments.len().to_string()], more].concat();
        // SAFETY: `new`'s caller vouched for the function, and its arguments are checked before it runs.
        let mut code = unsafe { Code::new(source).instantiate(template.join(", ")) };
        code.is_heavy = self.code.has_loop();
        code.leaks = Some(self.code.leaks());
        let code = borders.iter().fold(code, Code::parameters);
        arguments.iter().fold(code, Code::parameters)
    }

    /// A check that the function takes `supplied` and then the user's arguments.
    fn check(&self, supplied: impl IntoIterator<Item = Given>) -> CallCheck {
        let given =
            supplied.into_iter().chain(self.argument_types.iter().copied().map(Given::Value)).collect();
        let probe = self.code.add_to(CallCheck::probe(&self.definition(), &self.qualified_name()));
        CallCheck::new(probe, self.form.name(), self.code.parameter_lists("float4", self.form.name()), given)
    }

    fn add_point(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        if self.size.is_some() {
            return Err(Error::Invalid(
                "a `point` function cannot change the size: define `pixel` instead".into(),
            ));
        }
        let input = pipeline.pixels()?;
        let output = input.with_format(self.format.unwrap_or(input.format()));
        pipeline.push_check(self.check([Given::Value(RustType::of::<[f32; 4]>())]));
        pipeline.push_stage(self.called_by("gpuimg::PointFunction", &[], &[]), output)
    }

    fn add_pixel(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let further = Vec::from_iter(pipeline.further_sources());
        let input = if further.is_empty() { pipeline.spec() } else { pipeline.pixels()? };
        let (width, height) = self.size.unwrap_or((input.width(), input.height()));
        let output = input.with_format(self.format.unwrap_or(input.format())).with_size(width, height)?;
        let sources =
            Vec::from_iter(input.planes().map(|plane| plane.format()).chain(further.iter().copied()));

        let mut borders = [BorderArg::zeroed(); MOST_PLANES];
        for (border, &format) in borders.iter_mut().zip(&sources) {
            *border = self.border.to_arg(format)?;
        }
        // Packed YUV has two pixels in each of its plane's.
        let holds_pixel = self.size.is_none() && input.yuv_format().is_none_or(|yuv| yuv.layout.planes() > 1);
        let flags = [holds_pixel, self.border == Border::Replicate].map(|flag| flag.to_string());
        let pixels = [output.format()].into_iter().chain(sources.iter().copied()).map(pixel_type);
        let template = Vec::from_iter(flags.into_iter().chain(pixels));

        let position = [Given::Value(RustType::of::<i32>()); 2];
        pipeline.push_check(self.check(sources.iter().map(|_| Given::Source).chain(position)));
        let code = self.called_by("gpuimg::PixelFunction", &template, &borders);
        pipeline.push_gather_taking(code, output, further.len(), None)
    }
}

impl Operation for PixelFunction {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        if self.arguments.len() > MOST_ARGUMENT_BYTES {
            return Err(Error::Invalid(format!(
                "the function's arguments take {} bytes, and the limit is {MOST_ARGUMENT_BYTES}: pass a table as a further source",
                self.arguments.len()
            )));
        }
        match self.form {
            Form::Pixel => self.add_pixel(pipeline),
            Form::Point => self.add_point(pipeline),
        }
    }
}
