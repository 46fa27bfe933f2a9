//! The tables that are printed as the rows come in.

use anyhow::Result;
use serde::Deserialize;

use crate::args::{self, Args};
use crate::packed::TARGETS_FILE;
use crate::picture::Content;
use crate::record::{self, Row};

/// How much longer than its target a row may take on anything but the photos.
const PATTERN_ALLOWANCE: f64 = 2.0;

#[derive(Deserialize)]
struct Target {
    op: String,
    pixel: String,
    window: String,
    target_us: f64,
}

pub struct Report {
    targets: Vec<Target>,
}

impl Report {
    pub fn new(args: &Args) -> Result<Self> {
        let file = args.targets.clone().or_else(|| args::beside_program(TARGETS_FILE));
        let mut targets: Vec<Target> = match file {
            Some(file) if args.has_standard_size() => record::read(&file)?,
            _ => Vec::new(),
        };
        if args.pattern != Content::Photo {
            targets.iter_mut().for_each(|target| target.target_us *= PATTERN_ALLOWANCE);
        }
        Ok(Self { targets })
    }

    pub fn heading(&self) {
        let target = if self.targets.is_empty() { "" } else { "target_us" };
        print_line(["op", "pixel", "window"], ["us", "copy_us", "raw_us", target], "");
    }

    pub fn row(&self, row: &Row) {
        let target =
            self.targets.iter().find(|target| [&*target.op, &target.pixel, &target.window] == name(row));
        let target = target.map(|target| target.target_us);
        let verdict = target.map_or(String::new(), |target| {
            format!("{} {:.2}x", if row.us <= target { "met" } else { "MISSED" }, row.us / target)
        });
        print_line(name(row), [Some(row.us), row.copy_us, row.raw_us, target].map(figure), &verdict);
    }
}

pub fn npp_heading() {
    println!();
    print_line(["op", "pixel", "window"], ["us", "npp_us", "npp/us"], "");
}

pub fn npp_row(row: &Row, npp_us: f64, is_exact: bool) {
    let note = if is_exact { "" } else { "NPP's output differs from the reference" };
    print_line(name(row), [row.us, npp_us, npp_us / row.us].map(Some).map(figure), note);
}

fn name(row: &Row) -> [&str; 3] {
    [&row.op, &row.pixel, &row.window]
}

fn figure(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:.2}"))
}

fn print_line<const N: usize>([op, pixel, window]: [&str; 3], figures: [impl AsRef<str>; N], note: &str) {
    let figures = String::from_iter(figures.map(|figure| format!(" {:>10}", figure.as_ref())));
    println!("{}", format!("{op:17} {pixel:5} {window:>6}{figures}  {note}").trim_end());
}
