//! Running work on several threads at once.

use std::thread;

use anyhow::Result;

/// Runs `work` on a thread for each of `inputs`, with the input's index.
pub fn in_parallel<T: Send>(
    inputs: impl IntoIterator<Item = T>,
    work: impl Fn(usize, T) -> Result<()> + Sync,
) -> Result<()> {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |(index, input)| scope.spawn(move || work(index, input));
        let threads: Vec<_> = inputs.into_iter().enumerate().map(spawn).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("no panic"))
    })
}
