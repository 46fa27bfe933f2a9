//! NPP's rows. A process of its own times them, and is started again past any row in which it faults or hangs.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::log::{Code, Log, Outcome, Row, rounded};
use super::pictures::Pictures;
use super::plan::{Alignment, Point, Shape};
use crate::buffers::Buffers;
use crate::npp::Npp;
use crate::ops::Method;
use crate::trial::Trial;
use crate::{Bench, device_side};

/// A call that would take longer, by its time at 4K, is skipped.
const LONGEST_US: f64 = 20_000.0;
/// How long the process may take to start, and then for one row.
const PATIENCE: [Duration; 2] = [Duration::from_secs(30), Duration::from_secs(6)];
const MOST_FAULTS: usize = 8;

pub fn supervise(points: &[Point], log: &mut Log) -> Result<()> {
    for _ in 0..MOST_FAULTS {
        let mut worker = Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .arg(format!("--npp-after={}", log.earlier_rows))
            .stdout(Stdio::piped())
            .spawn()?;
        let (output, (sender, begun)) = (worker.stdout.take().expect("it is piped"), mpsc::channel());
        thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.filter_map(|line| line.parse::<usize>().ok()).try_for_each(|index| sender.send(index))
        });
        let mut latest = None;
        let end = loop {
            match begun.recv_timeout(PATIENCE[usize::from(latest.is_some())]) {
                Ok(index) => latest = Some(index),
                Err(end) => break end,
            }
        };
        if end == RecvTimeoutError::Timeout {
            worker.kill()?;
        }
        let status = worker.wait()?;
        let Some(index) = latest.filter(|_| !status.success()) else {
            if !status.success() {
                println!("No NPP: its process ended with {status}");
            }
            return Ok(());
        };
        let note = if end == RecvTimeoutError::Timeout { "it hung".into() } else { status.to_string() };
        let row = Row::new(&points[index], Code::Npp, Outcome::Faulted, &note);
        println!("NPP faulted in {row}: {note}");
        log.add(&row)?;
    }
    println!("NPP faulted {MOST_FAULTS} times, so its other rows are left out");
    Ok(())
}

/// Times the rows that the file lacks, and prints each one's index before it begins.
pub fn work(bench: &Bench, pictures: &Pictures<'_>, points: &[Point], log: &mut Log) -> Result<()> {
    let gpu = bench.gpu.as_ref().context("NPP needs a GPU")?;
    let npp = Npp::open(gpu, &bench.stream)?;
    let mut rows = log.rows()?;
    rows.retain(|row| row.code == Code::Npp);

    let mut order =
        Vec::from_iter(points.iter().enumerate().filter(|(_, point)| device_side::has_npp(&point.case)));
    // Those that are likeliest to fault come last.
    order.sort_by_key(|(_, point)| point.alignment);
    for (index, point) in order {
        let skipped = |note: &str| Row::new(point, Code::Npp, Outcome::Skipped, note);
        let blank = skipped("");
        if rows.iter().any(|row| row.key() == blank.key()) {
            continue;
        }
        println!("{index}");
        let row = match reason_to_skip(&blank, &rows) {
            Some(reason) => skipped(&reason),
            None => match gpu.in_context(|| time(&npp, pictures, point)) {
                Ok(us) => Row { us: rounded(us), outcome: Outcome::Ok, ..blank },
                Err(error) => skipped(&format!("{error:#}")),
            },
        };
        // A refusal is expected, but after a fault no figure can follow.
        bench.stream.synchronize()?;
        log.add(&row)?;
        rows.push(row);
    }
    Ok(())
}

fn reason_to_skip(row: &Row, earlier: &[Row]) -> Option<String> {
    let is_alike =
        |other: &&Row| (&other.op, other.shape, other.placement) == (&row.op, row.shape, row.placement);
    if let Some(fault) = earlier.iter().filter(|other| other.outcome == Outcome::Faulted).find(is_alike) {
        return Some(format!("it faulted in {fault}"));
    }
    let at_4k = row.key_at(Shape::Standard, Alignment::Aligned, Code::Npp);
    let at_4k = earlier.iter().find(|other| other.key() == at_4k)?;
    let estimate = at_4k.us? * row.pixels() / at_4k.pixels();
    (estimate > LONGEST_US).then(|| format!("it would take about {estimate:.0} us"))
}

fn time(npp: &Npp<'_>, pictures: &Pictures<'_>, point: &Point) -> Result<f64> {
    let (case, layout) = (&point.case, point.layout(point.case.format));
    let trial = &Trial { scratch_bytes: None, ..point.trial(npp.stream) };
    match case.op.method {
        Method::Statistic(build) => {
            Ok(build(case)?.peer(npp, layout)?.time(trial, &*pictures.on_device(layout)?)?.0)
        }
        Method::Device(build) => {
            let work = build(case)?;
            let input = work.input(layout)?;
            let call = work.npp(npp, input)?;
            Buffers::new(trial, &*pictures.on_device(input)?, work.output(input)?)?.time(trial, call)
        }
        _ => bail!("NPP has no such operation"),
    }
}
