//! Our own rows. Whatever needs the cores is done first, on all of them, so that nothing disturbs a timing.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use anyhow::{Result, anyhow, bail};
use gpuimg_core::{Rect, Stream};
use gpuimg_reference::Raster;
use rayon::prelude::*;

use super::log::{Code, Outcome, Row, rounded};
use super::pictures::Pictures;
use super::plan::{Point, Shape, Subject};
use crate::buffers::{Buffers, bytes};
use crate::check::{self, ExpectedPixels};
use crate::ops::Method;
use crate::statistics::ExpectedValues;
use crate::trial::{BRIEFLY_CHECKED_PIXELS, Timed, Trial};
use crate::{Bench, copy, device_side};

enum Expected {
    Pixels(ExpectedPixels),
    Values(ExpectedValues),
    /// The row works it out from its source.
    Later,
}

pub struct Sweeper<'a> {
    bench: &'a Bench,
    pictures: Pictures<'a>,
    expected: HashMap<Subject, Result<Expected>>,
    /// The plain copy's microseconds, by its bytes.
    floors: HashMap<usize, f64>,
}

impl<'a> Sweeper<'a> {
    /// Compiles the kernels and runs the reference. An error is kept for its row.
    pub fn prepare(bench: &'a Bench, pictures: Pictures<'a>, points: &[Point]) -> Self {
        let mut seen = HashSet::new();
        let mut subjects = Vec::from_iter(points.iter().filter(|point| seen.insert(point.subject())));
        // The longest references start first. Other sizes come last, when they need not wait for 4K's kernels.
        subjects.sort_by_key(|point| (point.shape != Shape::Huge, point.shape));
        let stream = &bench.stream;
        let prepare = |point: &Point| (point.subject(), guarded(|| prepare(stream, &pictures, point)));
        let expected = thread::scope(|scope| {
            let others = scope.spawn(|| subjects.into_iter().par_bridge().map(prepare).collect());
            for point in points {
                if let Method::Host(measure) = point.case.op.method {
                    // Only for its kernels. An error comes again in its row.
                    drop(measure(bench, &point.case));
                }
            }
            others.join().expect("panics are caught")
        });
        Self { bench, pictures, expected, floors: HashMap::new() }
    }

    pub fn measure(&mut self, point: &Point) -> Row {
        guarded(|| self.try_measure(point))
            .unwrap_or_else(|error| Row::new(point, Code::Gpuimg, Outcome::Failed, &format!("{error:#}")))
    }

    fn try_measure(&mut self, point: &Point) -> Result<Row> {
        let (case, trial) = (&point.case, &point.trial(&self.bench.stream));
        let picture = |format| self.pictures.on_device(point.layout(format));
        let row = |outcome, note: &str| Row::new(point, Code::Gpuimg, outcome, note);
        let Timed { us, moved_bytes, verdict } = match (case.op.method, &self.expected[&point.subject()]) {
            (_, Err(error)) => bail!("{error:#}"),
            (Method::Host(measure), _) => {
                return Ok(Row { us: rounded(measure(self.bench, case)?.us), ..row(Outcome::Ok, "") });
            }
            (Method::Pipeline(chain), _) => {
                let chain = chain(case.format);
                chain.time(trial, &*picture(chain.picture)?)?
            }
            (Method::Statistic(build), Ok(Expected::Values(values))) => {
                build(case)?.measure_at(trial, &*picture(case.format)?, values)?
            }
            (Method::Device(build), Ok(Expected::Pixels(pixels))) => {
                let work = build(case)?;
                let input = work.input(point.layout(case.format))?;
                let output = work.output(input)?;
                let mut buffers = Buffers::new(trial, &*self.pictures.on_device(input)?, output)?;
                let us = buffers.time(trial, |src, dst| work.run(trial.stream, src, dst))?;
                let verdict = pixels.compare(work.as_ref(), |x, y| {
                    let pixel = buffers.latest_output().region(Rect::new(x, y, 1, 1))?;
                    Ok(check::pixel_bits(&Raster::download(trial.stream, pixel)?, 0, 0))
                });
                Timed { us, moved_bytes: bytes(&input) + bytes(&output), verdict }
            }
            _ => unreachable!("each method is prepared in its own way"),
        };
        let row = match verdict {
            Ok(()) => row(Outcome::Ok, ""),
            Err(error) => row(Outcome::Wrong, &format!("{error:#}")),
        };
        Ok(Row {
            us: rounded(us),
            copy_us: rounded(self.floor(trial, moved_bytes / 2)?),
            scratch_bytes: trial.scratch_bytes.as_ref().map(Cell::get),
            ..row
        })
    }

    fn floor(&mut self, trial: &Trial<'_>, bytes: usize) -> Result<f64> {
        if let Some(&us) = self.floors.get(&bytes) {
            return Ok(us);
        }
        let us = copy::measure(trial, bytes)?;
        Ok(*self.floors.entry(bytes).or_insert(us))
    }
}

fn prepare(stream: &Stream, pictures: &Pictures<'_>, point: &Point) -> Result<Expected> {
    let (case, layout) = (&point.case, point.layout(point.case.format));
    // A size may choose other kernels, so each is run. But huge images on every core would not fit in the device.
    let runs = point.shape != Shape::Huge;
    Ok(match case.op.method {
        Method::Device(build) => {
            if runs {
                device_side::run_once(build(case)?.as_ref(), stream, layout)?;
            }
            let work = build(case)?;
            let input = work.input(layout)?;
            let output = work.output(input)?;
            let places = check::sample_pixels(output.width(), output.height(), BRIEFLY_CHECKED_PIXELS);
            Expected::Pixels(ExpectedPixels::at(work.as_ref(), &pictures.on_host(input), places)?)
        }
        Method::Statistic(build) => {
            let statistic = build(case)?;
            if runs {
                statistic.run_once(stream, layout)?;
            }
            Expected::Values(statistic.expected_values(&pictures.on_host(layout), BRIEFLY_CHECKED_PIXELS)?)
        }
        Method::Pipeline(chain) if runs => {
            let chain = chain(case.format);
            chain.run_once(stream, &*pictures.on_device(point.layout(chain.picture))?)?;
            Expected::Later
        }
        _ => Expected::Later,
    })
}

/// Makes a panic the failure of one row. The panic's own message is printed as usual.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("it panicked")))
}
