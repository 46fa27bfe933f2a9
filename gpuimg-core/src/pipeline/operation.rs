//! What a step is, and running one by itself.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Pipeline, PipelineBuilder, Replay};
use crate::{Frame, Image, Planes, PlanesMut, Result, Spec, Stream};

/// Enough for the different calls of one frame's loop.
const MOST_RECENT_PLANS: usize = 64;

/// A step of a [`Pipeline`].
pub trait Operation {
    /// Pushes the step's stages and filters, given what [`PipelineBuilder::spec`] says comes in.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it cannot take that.
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()>;

    /// Whether it does the same to each channel by itself, whatever the values mean, and keeps the format.
    /// Such an operation can run on the planes of a YUV frame. If it changes the size, it must heed
    /// [`PipelineBuilder::plane_of`].
    fn treats_channels_apart(&self) -> bool {
        false
    }
}

impl<T: Operation + ?Sized> Operation for &T {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        T::add_to(self, pipeline)
    }

    fn treats_channels_apart(&self) -> bool {
        T::treats_channels_apart(self)
    }
}

/// Runs any [`Operation`] by itself, as a pipeline of one step. Recent plans are kept, so a repeated call
/// plans and allocates nothing. An image is taken to be sRGB; a [`Frame`] says what it is.
///
/// Errors are those of the operation and of [`Pipeline::apply_into`].
pub trait Apply: Operation + Clone + PartialEq + Send + Sync + 'static {
    /// Queues the operation and returns its result, which must be one image.
    fn apply<'a>(&self, stream: &Stream, src: impl Into<Planes<'a>>) -> Result<Image> {
        self.apply_frame(stream, src)?.into_image()
    }

    /// Queues the operation and returns its result.
    fn apply_frame<'a>(&self, stream: &Stream, src: impl Into<Planes<'a>>) -> Result<Frame> {
        let src = src.into();
        recent_plan(self, stream, src.spec())?.apply_frame(stream, src)
    }

    /// Queues the operation from `src` to `dst`.
    fn apply_into<'a>(
        &self,
        stream: &Stream,
        src: impl Into<Planes<'a>>,
        dst: impl Into<PlanesMut<'a>>,
    ) -> Result<()> {
        let src = src.into();
        recent_plan(self, stream, src.spec())?.apply_into(stream, src, dst)
    }
}

impl<T: Operation + Clone + PartialEq + Send + Sync + 'static> Apply for T {}

#[derive(Clone, PartialEq)]
struct NoStep;

impl Operation for NoStep {
    fn add_to(&self, _: &mut PipelineBuilder) -> Result<()> {
        Ok(())
    }
}

/// The pipeline of no steps, from among the recent plans.
pub(crate) fn copying_pipeline(stream: &Stream, input: &Spec) -> Result<Arc<Pipeline>> {
    recent_plan(&NoStep, stream, input)
}

type Entry = (Box<dyn Any + Send + Sync>, Arc<Pipeline>);
/// The latest first.
static RECENT: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

fn recent_plan<T: Apply>(operation: &T, stream: &Stream, input: &Spec) -> Result<Arc<Pipeline>> {
    let arch = stream.device().info().arch;
    let mut recent = RECENT.lock();
    let is_known = |(other, plan): &Entry| {
        (plan.arch, &plan.input) == (arch, input) && other.downcast_ref() == Some(operation)
    };
    if let Some(index) = recent.iter().position(is_known) {
        recent[..=index].rotate_right(1);
        return Ok(recent[0].1.clone());
    }
    // Unlocked to plan and to drop, since an operation may apply another meanwhile.
    drop(recent);
    // These plans outlive their callers, so they must hold no device memory.
    let plan = Arc::new(Pipeline::builder(*input).then(operation)?.build_for(arch).replay(Replay::Never));
    let entry: Entry = (Box::new(operation.clone()), plan.clone());
    let _oldest = {
        let mut recent = RECENT.lock();
        recent.insert(0, entry);
        if recent.len() > MOST_RECENT_PLANS { recent.pop() } else { None }
    };
    Ok(plan)
}
