//! Launches that are kept, and the backends' graphs of them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Grant, Launch, RawKernel, RawStream};
use crate::Result;
use crate::kernel::LaunchShape;

/// The part of a backend that makes graphs.
pub(crate) trait Graphs {
    /// A graph that runs `commands` one after another.
    ///
    /// # Safety
    /// Each command's parameters match those of its kernel, which is this backend's.
    unsafe fn create_graph(self: Arc<Self>, commands: &[Command]) -> Result<Box<dyn RawGraph>>;
}

/// Dropping or patching it does not disturb the runs that are already queued.
pub(crate) trait RawGraph: Send {
    /// Gives the launch at `index` another shape and other parameters.
    ///
    /// # Safety
    /// As `create_graph`, and the kernel is the same as before.
    unsafe fn patch(&mut self, index: usize, command: &Command) -> Result<()>;
    /// # Safety
    /// As `Backend::launch`, for every command.
    unsafe fn launch(&self, stream: RawStream) -> Result<()>;
}

/// A [`Launch`] that owns its parts.
#[derive(Clone)]
pub(crate) struct Command {
    kernel: RawKernel,
    shape: LaunchShape,
    parameters: Vec<Vec<u8>>,
    grants: Vec<Grant>,
}

impl Command {
    pub fn new(launch: &Launch<'_>) -> Self {
        let parameters = launch.parameters.iter().map(|bytes| bytes.to_vec()).collect();
        Self { kernel: launch.kernel, shape: launch.shape, parameters, grants: launch.grants.to_vec() }
    }

    pub fn has_kernel_of(&self, launch: &Launch<'_>) -> bool {
        self.kernel.0 == launch.kernel.0
    }

    /// Becomes another launch of the same kernel, in place. Returns whether that differs.
    pub fn update(&mut self, launch: &Launch<'_>) -> bool {
        let mut differs = std::mem::replace(&mut self.shape, launch.shape) != launch.shape;
        for (kept, &given) in self.parameters.iter_mut().zip(launch.parameters) {
            if kept != given {
                given.clone_into(kept);
                differs = true;
            }
        }
        launch.grants.clone_into(&mut self.grants);
        differs
    }

    pub(super) fn with_launch<T>(&self, then: impl FnOnce(&Launch<'_>) -> T) -> T {
        let parameters: SmallVec<[&[u8]; 16]> = self.parameters.iter().map(Vec::as_slice).collect();
        then(&Launch {
            kernel: self.kernel,
            shape: self.shape,
            parameters: &parameters,
            grants: &self.grants,
            is_early: false,
        })
    }
}
