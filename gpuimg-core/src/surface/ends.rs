//! A pipeline's twins: the same steps, with a surface at one end.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Mapping, TexelFormat};
use crate::pipeline::{Code, PipelineBuilder, Replay, pixel_type};
use crate::{Error, Format, Pipeline, Result, Sample, Storage};

/// Far more than the kinds of surface that one pipeline meets.
const MOST_TWINS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
}

/// All that a kernel must know of a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct End {
    pub direction: Direction,
    pub mapping: Mapping,
    pub texels: TexelFormat,
    /// The texels' format with any channel of padding.
    pub stored: Format,
    pub is_array: bool,
}

/// A pipeline's steps, and the twins planned from them so far.
#[derive(Debug)]
pub(crate) struct Twins {
    steps: PipelineBuilder,
    planned: Mutex<Vec<(End, Arc<Pipeline>)>>,
}

impl Twins {
    pub fn new(steps: PipelineBuilder) -> Self {
        Self { steps, planned: Mutex::default() }
    }
}

impl End {
    pub fn of(self, pipeline: &Pipeline) -> Result<Arc<Pipeline>> {
        let Twins { steps, planned } = &pipeline.twins;
        let mut planned = planned.lock();
        if let Some((_, twin)) = planned.iter().find(|(end, _)| *end == self) {
            return Ok(twin.clone());
        }
        let steps = match self.direction {
            Direction::Read => self.before(pipeline, steps)?,
            Direction::Write => self.after(steps.clone())?,
        };
        // A shared plan may hold no device memory, as a graph would.
        let twin = Arc::new(steps.build_for(pipeline.arch).replay(Replay::Never));
        planned.truncate(MOST_TWINS - 1);
        planned.insert(0, (self, twin.clone()));
        Ok(twin)
    }

    fn after(self, mut steps: PipelineBuilder) -> Result<PipelineBuilder> {
        let (pixel, texel) = (steps.pixels()?.format().channels(), self.texels.format.channels());
        let channels = self.mapping.to_texel(pixel, texel, self.stored.channels());
        self.convert(&mut steps, self.stored.sample(), &channels)?;
        steps.push_writer(self.code()).map(|()| steps)
    }

    fn before(self, pipeline: &Pipeline, steps: &PipelineBuilder) -> Result<PipelineBuilder> {
        let input = *pipeline.input();
        if input.storage() != Storage::Interleaved {
            return Err(Error::Invalid(format!("a surface is one image, and this pipeline takes {input}")));
        }
        let (pixel, stored) = (input.format(), input.with_format(self.stored));
        let mut start = Pipeline::builder(stored);
        start.push_gather(self.code(), stored)?;
        let channels = self.mapping.to_pixel(self.texels.format.channels(), pixel.channels());
        self.convert(&mut start, pixel.sample(), &channels)?;
        Ok(start.followed_by(steps))
    }

    /// Pushes whichever stages it takes to get `channels` of what comes in, as `sample`.
    fn convert(self, steps: &mut PipelineBuilder, sample: Sample, channels: &[usize]) -> Result<()> {
        let input = steps.pixels()?;
        let (from, count) = (input.format().sample(), input.format().channels());
        if from != sample {
            let code = Code::prelude("gpuimg::Rescale".into()).parameters(&self.texels.scale(from, sample));
            steps.push_stage(code, input.with_format(Format::new(sample, count)?))?;
        }
        if channels.iter().copied().eq(0..count) { Ok(()) } else { steps.push_swizzle(channels) }
    }

    fn code(self) -> Code {
        let kind = if self.is_array { "Array" } else { "Pitched" };
        Code::prelude(format!("gpuimg::{kind}Surface<{}>", pixel_type(self.stored)))
            .parameters(&u32::from(self.mapping.is_flipped))
    }
}
