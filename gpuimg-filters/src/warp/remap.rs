//! A warp by a map of positions. `remap.cuh` is its reader.

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder, pixel_type};
use gpuimg_core::{Error, Pixel, Result};

use super::{Sampling, checked_size, sampling_setters, with_sampler};

/// Takes each pixel from the position that a map gives. The map is the next
/// [further source](gpuimg_core::Storage::WithSources), of `f32x2` pixels (x, y), or else the next two, of `f32x1`.
/// A NaN lies outside the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remap {
    pub(super) size: Option<(usize, usize)>,
    pub(super) sampling: Sampling,
}

impl Remap {
    /// For a map of the source's size.
    pub const fn new() -> Self {
        Self { size: None, sampling: Sampling::DEFAULT }
    }

    /// The size of the map and the result, where that is not the source's.
    ///
    /// # Errors
    /// As [`Layout::tight`](gpuimg_core::Layout::tight).
    pub fn size(self, width: usize, height: usize) -> Result<Self> {
        Ok(Self { size: Some(checked_size(width, height)?), ..self })
    }

    sampling_setters!();
}

impl Default for Remap {
    fn default() -> Self {
        Self::new()
    }
}

impl Operation for Remap {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let maps = match Vec::from_iter(pipeline.further_sources())[..] {
            [<[f32; 2]>::FORMAT, ..] => 1,
            [f32::FORMAT, f32::FORMAT, ..] => 2,
            ref other => {
                let given = Vec::from_iter(other.iter().map(ToString::to_string)).join(" and ");
                return Err(Error::Invalid(format!(
                    "remap takes its map from the further sources, and finds {}: give one of f32x2, or two of f32x1",
                    if other.is_empty() { "none" } else { &given }
                )));
            }
        };
        self.sampling.weighted(pipeline, |pipeline, Sampling { interpolation, border }| {
            let input = pipeline.pixels()?;
            let (width, height) = self.size.unwrap_or((input.width(), input.height()));
            let source =
                with_sampler(Source::new("warp/remap.cuh", include_str!("remap.cuh"), "gpuimg::Remap"));
            let arguments = format!("{}, {}, {maps}", pixel_type(input.format()), interpolation.taps());
            // SAFETY: it reads the maps inside the result's size, which is theirs, and the image through its border.
            // These are its template arguments, and then its field.
            let code = unsafe { Code::new(source).instantiate(arguments) };
            let code = code.parameters(&border.to_arg(input.format())?);
            pipeline.push_gather_with_maps(code.heavy(), input.with_size(width, height)?, maps)
        })
    }
}
