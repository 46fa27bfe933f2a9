//! Thread pools for work that blocks, which would starve the application's global one.

use std::num::NonZero;

use crate::{Error, Result};

/// A thread for each core, up to `most`.
pub(crate) fn pool(name: &'static str, most: usize) -> Result<rayon::ThreadPool> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(cores.min(most))
        .thread_name(move |index| format!("{name}-{index}"));
    builder.build().map_err(Error::during("starting threads"))
}
