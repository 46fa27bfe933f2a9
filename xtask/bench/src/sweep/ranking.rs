//! The sweep's rankings. Each shows an operation's worst row only, so that one cause cannot fill it.

use std::collections::BTreeMap;

use super::log::{Code, Key, Outcome, Row};
use super::plan::Alignment::Aligned;
use super::plan::{STEPS, Shape};

const MOST_LINES: usize = 20;
const UNALIGNED_LIMIT: f64 = 1.3;
const STEPS_LIMIT_US: f64 = 25.0;

/// Of rows with one key, the last counts.
pub fn print(rows: &[Row]) {
    let all: BTreeMap<Key<'_>, &Row> = rows.iter().map(|row| (row.key(), row)).collect();
    let ours = Vec::from_iter(all.values().copied().filter(|row| row.code == Code::Gpuimg));
    let other = |row: &Row, shape, placement, code| {
        let (op, pixel, window, ..) = row.key();
        let found = all.get(&(op, pixel, window, shape, placement, code))?;
        Some((found.us?, found.scratch_bytes, found.pixels()))
    };
    let at_4k =
        |row: &Row| other(row, Shape::Standard, Aligned, Code::Gpuimg).filter(|_| row.shape == Shape::Huge);

    rank(&ours, "Time over the plain copy's, in us", 2.0, |row| row.us.zip(row.copy_us));
    rank(&ours, "Time over NPP's, in us", 1.0, |row| {
        Some((row.us?, other(row, row.shape, row.placement, Code::Npp)?.0))
    });
    rank(&ours, "Unaligned time over aligned, in us", UNALIGNED_LIMIT, |row| {
        let aligned = other(row, row.shape, Aligned, Code::Gpuimg).filter(|_| row.placement != Aligned)?;
        Some((row.us?, aligned.0))
    });
    rank(&ours, "Strip's time over 4K's, in us", 2.0, |row| {
        let is_strip = matches!(row.shape, Shape::Tall | Shape::Wide);
        Some((row.us?, other(row, Shape::Standard, Aligned, Code::Gpuimg).filter(|_| is_strip)?.0))
    });
    rank(&ours, "Huge image's time over 4K's, in ps a pixel", 1.0, |row| {
        let (us, _, pixels) = at_4k(row)?;
        Some((1e6 * row.us? / row.pixels(), 1e6 * us / pixels))
    });
    rank(&ours, "Huge image's scratch over 4K's, in bytes a pixel", 1.0, |row| {
        let (_, bytes, pixels) = at_4k(row)?;
        Some((row.scratch_bytes? as f64 / row.pixels(), bytes? as f64 / pixels))
    });

    println!("\nFive steps at 640x480, from call to completion (limit {STEPS_LIMIT_US} us)");
    for row in ours.iter().filter(|row| STEPS.contains(&&*row.op)) {
        if let Some(us) = row.us {
            println!("  {:12} {us:.2} us, {}", row.op, if us < STEPS_LIMIT_US { "met" } else { "MISSED" });
        }
    }

    let bad = Vec::from_iter(ours.iter().filter(|row| row.outcome != Outcome::Ok));
    println!("\nWrong or failed: {} of {} rows", bad.len(), ours.len());
    for group in bad.chunk_by(|a, b| a.op == b.op) {
        println!("  {}: {} ({} rows of this op)", group[0], group[0].note, group.len());
    }
}

/// Prints the rows whose first figure is over `limit` times their second.
fn rank(rows: &[&Row], title: &str, limit: f64, figures: impl Fn(&Row) -> Option<(f64, f64)>) {
    let compared = Vec::from_iter(rows.iter().filter_map(|row| Some((row, figures(row)?))));
    let over = Vec::from_iter(compared.iter().filter(|(_, (figure, base))| *figure > limit * base));
    println!("\n{title}: {} of {} rows are over {limit}x", over.len(), compared.len());

    let ratio = |(figure, base): (f64, f64)| figure / base;
    let mut worst = Vec::from_iter(over.chunk_by(|a, b| a.0.op == b.0.op).filter_map(|group| {
        Some((*group.iter().max_by(|a, b| ratio(a.1).total_cmp(&ratio(b.1)))?, group.len()))
    }));
    worst.sort_by(|a, b| ratio(b.0.1).total_cmp(&ratio(a.0.1)));
    for ((row, (figure, base)), count) in worst.iter().take(MOST_LINES) {
        println!("{:9.2}x  {row:42} {figure:10.2} / {base:<9.2} worst of {count}", figure / base);
    }
    if worst.len() > MOST_LINES {
        println!("  and {} more operations", worst.len() - MOST_LINES);
    }
}
