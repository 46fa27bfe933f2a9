//! The benchmark: times operations through the public API, checks what it timed, and records the figures.

mod args;
mod buffers;
mod check;
mod copy;
mod device_side;
mod gl;
mod gpu;
mod host_side;
mod mirror;
mod npp;
mod ops;
mod packed;
mod picture;
mod pipelines;
mod record;
mod report;
mod statistics;
mod sweep;
mod timing;
mod trial;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use gpuimg_core::{Device, DeviceOptions, Stream};

use crate::args::Args;
use crate::device_side::DeviceSide;
use crate::gpu::Gpu;
use crate::npp::Npp;
use crate::ops::{Case, Method};
use crate::picture::Content;
use crate::record::Row;
use crate::report::Report;

const H100_CSV: &str = "docs/benchmarks/h100.csv";

/// What every measurement works with.
struct Bench {
    args: Args,
    stream: Stream,
    /// `None` on the host device.
    gpu: Option<Gpu>,
}

impl Bench {
    fn open(args: Args) -> Result<Self> {
        let device = Device::best()?;
        Ok(Self { stream: device.stream()?, gpu: Gpu::of(&device)?, args })
    }

    fn introduce(&self) -> Result<()> {
        let device = self.stream.device();
        println!("{device}, {}, {}", device.info().arch, device.compiler()?);
        Ok(())
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(args: Args) -> Result<()> {
    if let Some(file) = &args.merge {
        let rows: Vec<Row> = record::read(file)?;
        let csv = destination(&args, &rows).with_context(|| format!("{} is not merged", file.display()))?;
        return record::merge(csv, &rows);
    }

    if let Some(file) = &args.sweep.rank {
        return sweep::rank(file);
    }
    if args.sweep.is_on {
        return sweep::run(args);
    }

    let cases = ops::select(&args);
    let report = Report::new(&args)?;
    let bench = Bench::open(args)?;
    bench.introduce()?;
    let device_side = DeviceSide::prepare(&bench, &cases)?;

    // Ours are recorded before NPP runs, so that its failure cannot cost them.
    report.heading();
    let mut measured = Vec::new();
    for case in &cases {
        let row = match case.op.method {
            Method::Device(_) | Method::Statistic(_) => device_side.measure(case),
            Method::Pipeline(chain) => pipelines::measure(&bench, case, chain(case.format)),
            Method::Host(measure) => measure(&bench, case),
        };
        match row {
            Ok(row) => {
                report.row(&row);
                measured.push((case, row));
            }
            Err(error) => println!("{case} FAILED: {error:#}"),
        }
    }
    let recording = save(&bench, &measured);
    if add_npp(&bench, &device_side, &mut measured)? && recording.is_ok() {
        save(&bench, &measured)?;
    }
    println!("\n{}", recording?);
    ensure!(measured.len() == cases.len(), "{} of {} rows failed", cases.len() - measured.len(), cases.len());
    Ok(())
}

/// Times NPP on each row that it has a counterpart of. Returns whether it ran.
fn add_npp(bench: &Bench, device_side: &DeviceSide<'_>, measured: &mut [(&Case, Row)]) -> Result<bool> {
    let mut rows = measured.iter_mut().filter(|(case, _)| device_side::has_npp(case)).peekable();
    let Some(gpu) = bench.gpu.as_ref().filter(|_| !bench.args.no_peers && rows.peek().is_some()) else {
        return Ok(false);
    };
    let Ok(npp) = Npp::open(gpu, &bench.stream).inspect_err(|error| println!("\nNo NPP: {error:#}")) else {
        return Ok(false);
    };
    report::npp_heading();
    for (case, row) in rows {
        match gpu.in_context(|| device_side.measure_npp(case, &npp)) {
            Ok((us, is_exact)) => {
                row.npp_us = Some(us);
                report::npp_row(row, us, is_exact);
            }
            Err(error) => println!("{case} has no NPP figure: {error:#}"),
        }
        // A refusal is expected, but after a fault no figure can follow.
        bench.stream.synchronize().context("NPP faulted: run with --no-peers")?;
    }
    Ok(true)
}

/// Records the rows if they may be, and says what became of them.
fn save(bench: &Bench, measured: &[(&Case, Row)]) -> Result<String> {
    if !bench.args.has_standard_layout() {
        return Ok("Not recorded: --size, --offset and --tight change the method".into());
    }
    // Other content and older GPUs' kernels are rows of their own: `median@noise`, `median@sm_75`.
    let pattern = Some(bench.args.pattern)
        .filter(|&pattern| pattern != Content::Photo)
        .and_then(|pattern| pattern.to_possible_value());
    let arch = DeviceOptions::from_env()?.arch.map(|arch| arch.to_string());
    let suffix: String = pattern
        .map(|name| name.get_name().to_owned())
        .into_iter()
        .chain(arch)
        .map(|name| format!("@{name}"))
        .collect();
    let rows = Vec::from_iter(
        measured.iter().map(|(_, row)| Row { op: format!("{}{suffix}", row.op), ..row.clone() }),
    );
    match destination(&bench.args, &rows) {
        Ok(csv) => record::merge(csv, &rows).map(|()| format!("Recorded in {}", csv.display())),
        Err(reason) => Ok(format!("Not recorded: {reason}")),
    }
}

fn destination<'a>(args: &'a Args, rows: &[Row]) -> Result<&'a Path> {
    ensure!(!rows.is_empty(), "there are no rows");
    ensure!(
        args.csv.is_some() || rows.iter().all(|row| row.device.contains("H100")),
        "{H100_CSV} is for figures from an H100, so name another file with --csv"
    );
    Ok(args.csv.as_deref().unwrap_or(Path::new(H100_CSV)))
}
