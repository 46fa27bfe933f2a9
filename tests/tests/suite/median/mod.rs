//! The median, against the reference.

mod properties;
mod variants;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    properties::trials()
}
