//! Safe code cannot race or dangle, whatever it does with streams and threads.

mod foreign;
mod hazards;
mod lifetimes;
mod threads;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    [threads::trials(), hazards::trials(), lifetimes::trials(), foreign::trials()]
        .into_iter()
        .flatten()
        .collect()
}
