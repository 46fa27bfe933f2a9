//! Colour spaces and alpha.

mod accuracy;
mod adjust;
mod alpha;
mod cases;
mod formats;
mod signals;
mod tone;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    [
        accuracy::trials(),
        tone::trials(),
        formats::trials(),
        cases::trials(),
        alpha::trials(),
        adjust::trials(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
