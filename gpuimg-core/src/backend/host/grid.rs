//! Running a launch: its blocks are shared out among a pool of threads.

use std::sync::{Arc, OnceLock, mpsc};

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::abi::Module;
use super::block::Scheduler;
use crate::backend::{Grant, Launch};
use crate::kernel::LaunchShape;
use crate::{Error, Result};

/// Each thread may hold 1024 guarded stacks of two mappings, and Linux allows a process 65,530.
const MOST_THREADS: usize = 16;

/// Storage aligned for any device type.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Aligned(pub [u8; 16]);

/// A launch that owns its parts, so that it can wait in a queue.
pub(super) struct Grid {
    pub module: Arc<Module>,
    pub shape: LaunchShape,
    pub parameters: Vec<Vec<Aligned>>,
    pub grants: Vec<Grant>,
}

impl Grid {
    pub fn new(module: Arc<Module>, launch: &Launch<'_>) -> Self {
        let parameters = launch.parameters.iter().map(|bytes| bytemuck::pod_collect_to_vec(bytes)).collect();
        Self { module, shape: launch.shape, parameters, grants: launch.grants.to_vec() }
    }

    /// Runs every block, and gives the first fault if there is one.
    pub fn run(self) -> Result<Option<String>> {
        static THREADS: OnceLock<Result<rayon::ThreadPool>> = OnceLock::new();
        let threads = THREADS
            .get_or_init(|| crate::threads::pool("gpuimg-host", MOST_THREADS))
            .as_ref()
            .map_err(Error::clone)?;
        // Not `install`: a caller on another rayon pool would run its other jobs here, with ledgers locked.
        let (sender, receiver) = mpsc::channel();
        threads.spawn(move || drop(sender.send(self.run_blocks())));
        receiver.recv().map_err(Error::during("running a host kernel"))
    }

    fn run_blocks(&self) -> Option<String> {
        let [columns, rows, layers] = self.shape.grid.map(u64::from);
        let count = columns * rows * layers;
        let checking = self.module.prepare_checks.is_some();
        let run = |scheduler: &mut Scheduler<'_>, index: u64| {
            let index = if checking { count - 1 - index } else { index };
            scheduler.run(
                [index % columns, index / columns % rows, index / columns / rows].map(|axis| axis as u32),
                index,
            )
        };
        (0..count).into_par_iter().try_for_each_init(|| Scheduler::new(self), run).err()
    }
}
