//! The sweep: every operation over formats, sizes, windows and placements, briefly, and then ranked.

mod log;
mod measure;
mod peer;
mod pictures;
mod plan;
mod ranking;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use self::log::{Code, Log, Outcome};
use self::measure::Sweeper;
use self::pictures::Pictures;
use self::plan::{Alignment, Shape};
use crate::Bench;
use crate::args::Args;

const DEFAULT_CSV: &str = "sweep.csv";

#[derive(clap::Args)]
#[command(next_help_heading = "The sweep")]
pub struct Options {
    /// Time every operation over formats, sizes, windows and placements, and add the rows to --csv or sweep.csv
    #[arg(id = "sweep", long, conflicts_with_all = ["size", "offset", "tight", "merge", "targets"])]
    pub is_on: bool,
    /// Only these sizes, and the rows that they are compared with
    #[arg(long, value_delimiter = ',', requires = "sweep")]
    shape: Vec<Shape>,
    /// Only these placements, and the rows that they are compared with
    #[arg(long = "placement", value_name = "PLACEMENT", value_delimiter = ',', requires = "sweep")]
    alignment: Vec<Alignment>,
    /// Divide every side by this, to try the sweep without a GPU
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..), requires = "sweep")]
    shrink: u16,
    /// Measure nothing, and print the rankings of a sweep's file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sweep", "merge"])]
    pub rank: Option<PathBuf>,
    /// Be the process that times NPP, for the sweep whose rows follow this many in the file
    #[arg(long, hide = true, requires = "sweep")]
    npp_after: Option<usize>,
}

pub fn rank(file: &Path) -> Result<()> {
    ranking::print(&crate::record::read(file)?);
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    let mut clock = Clock { start: Instant::now(), phase: Instant::now() };
    let points = plan::points(&args);
    ensure!(!points.is_empty(), "the sweep has no such rows: widen --op, --pixel, --shape or --placement");
    let mut log = Log::open(args.csv.as_deref().unwrap_or(Path::new(DEFAULT_CSV)), args.sweep.npp_after)?;
    let bench = Bench::open(args)?;
    let pictures = Pictures::new(&bench.args, &bench.stream, &points)?;
    if bench.args.sweep.npp_after.is_some() {
        return peer::work(&bench, &pictures, &points, &mut log);
    }
    bench.introduce()?;
    clock.lap(&format!("Planned {} rows and made their tiles", points.len()));

    let device = bench.stream.device();
    let mut sweeper = Sweeper::prepare(&bench, pictures, &points);
    let compiled = device.stats().kernels_compiled;
    clock.lap(&format!("Compiled {compiled} kernels and ran the reference"));

    let mut health = Ok(());
    for group in points.chunk_by(|a, b| a.shape == b.shape) {
        health = group.iter().try_for_each(|point| {
            let row = sweeper.measure(point);
            if row.outcome != Outcome::Ok {
                println!("{row}: {}", row.note);
            }
            log.add(&row)?;
            bench
                .stream
                .synchronize()
                .with_context(|| format!("the device faulted in {row}, so no row can follow"))
        });
        if health.is_err() {
            break;
        }
        clock.lap(&format!("Timed {} rows at {}", group.len(), group[0].shape));
    }
    println!("{} kernels were compiled between rows", device.stats().kernels_compiled - compiled);

    if health.is_ok() && bench.gpu.is_some() && !bench.args.no_peers {
        device.trim();
        health = peer::supervise(&points, &mut log);
        clock.lap("Timed NPP");
    }
    let rows = log.rows()?;
    ranking::print(&rows);
    clock.lap(&format!("\nThe rows are in {}", log.path.display()));
    health?;
    let bad = rows.iter().filter(|row| row.code == Code::Gpuimg && row.outcome != Outcome::Ok).count();
    ensure!(bad == 0, "{bad} of {} rows are wrong or failed", points.len());
    Ok(())
}

struct Clock {
    start: Instant,
    phase: Instant,
}

impl Clock {
    fn lap(&mut self, done: &str) {
        let [phase, total] = [self.phase, self.start].map(|since| since.elapsed().as_secs_f64());
        println!("{done}: {phase:.1} s, {total:.1} s in all");
        self.phase = Instant::now();
    }
}
