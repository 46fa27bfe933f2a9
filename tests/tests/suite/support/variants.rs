//! A trial for each of an operation's formats and kernel variants.

use std::fmt::Display;

use anyhow::Result;
use gpuimg_core::Format;
use libtest_mimic::Trial;

use super::{Target, needs, trial};

/// A trial of each format and variant in `listed`. The first `checked` also run in checking mode, and the last with
/// the oldest GPU's tuning. A GPU runs each of `everywhere` in every format too.
pub fn trials_of<V: Copy + Display + Send + 'static>(
    module: &str,
    listed: &[(&str, V)],
    checked: usize,
    everywhere: &[V],
    test: fn(Target, Format, V) -> Result<()>,
) -> Vec<Trial> {
    let mut trials = Vec::new();
    let ranges = [
        (Target::Named, listed),
        (Target::Checking, &listed[..checked]),
        (Target::Oldest, &listed[listed.len() - 1..]),
    ];
    for (target, variants) in ranges {
        trials.extend(variants.iter().map(|&(format, variant)| {
            let format: Format = format.parse().expect("a format");
            trial::new(module, format!("{format}_{variant}{}", target.suffix()), move || {
                test(target, format, variant)
            })
        }));
    }
    for (format, &variant) in Format::all().flat_map(|format| everywhere.iter().map(move |v| (format, v))) {
        trials.push(trial::new(module, format!("every_format::{format}_{variant}"), move || {
            needs::gpu().and_then(|_| test(Target::Named, format, variant))
        }));
    }
    trials
}
