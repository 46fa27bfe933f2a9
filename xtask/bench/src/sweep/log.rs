//! The sweep's CSV file, which grows a row at a time.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::plan::{Alignment, Point, Shape};
use crate::record;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Code {
    Gpuimg,
    Npp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// It has a time, but its output differs from the reference.
    Wrong,
    Failed,
    /// NPP lacks it, or would take too long.
    Skipped,
    /// NPP's process died or hung in it.
    Faulted,
}

/// One measurement. Times are in microseconds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub op: String,
    pub pixel: String,
    pub window: String,
    pub shape: Shape,
    pub placement: Alignment,
    pub width: usize,
    pub height: usize,
    pub code: Code,
    pub us: Option<f64>,
    pub copy_us: Option<f64>,
    pub scratch_bytes: Option<usize>,
    pub outcome: Outcome,
    pub note: String,
}

pub type Key<'a> = (&'a str, &'a str, &'a str, Shape, Alignment, Code);

impl Row {
    /// With no figures.
    pub fn new(point: &Point, code: Code, outcome: Outcome, note: &str) -> Self {
        Self {
            op: point.case.op.name.into(),
            pixel: point.case.format.to_string(),
            window: point.case.window_name(),
            shape: point.shape,
            placement: point.alignment,
            width: point.size.0,
            height: point.size.1,
            code,
            us: None,
            copy_us: None,
            scratch_bytes: None,
            outcome,
            note: note.lines().next().unwrap_or_default().into(),
        }
    }

    pub fn key(&self) -> Key<'_> {
        self.key_at(self.shape, self.placement, self.code)
    }

    /// The key of another row of the same case.
    pub fn key_at(&self, shape: Shape, placement: Alignment, code: Code) -> Key<'_> {
        (&self.op, &self.pixel, &self.window, shape, placement, code)
    }

    pub fn pixels(&self) -> f64 {
        self.width as f64 * self.height as f64
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { op, pixel, window, shape, placement, .. } = self;
        f.pad(&format!("{op} {pixel} {window} {shape} {placement}").replace("  ", " "))
    }
}

/// Without the digits that are only noise.
pub fn rounded(us: f64) -> Option<f64> {
    Some(record::round(us))
}

pub struct Log {
    pub path: PathBuf,
    /// The rows of earlier sweeps.
    pub earlier_rows: usize,
    file: csv::Writer<File>,
}

impl Log {
    /// Fails if the file holds anything but a sweep's rows. By default all of them count as earlier.
    pub fn open(path: &Path, earlier_rows: Option<usize>) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        let rows: Vec<Row> = record::read(path).context("give --csv a new file, or a sweep's")?;
        let file = csv::WriterBuilder::new().has_headers(file.metadata()?.len() == 0).from_writer(file);
        Ok(Self { path: path.into(), earlier_rows: earlier_rows.unwrap_or(rows.len()), file })
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        let written = self.file.serialize(row).and_then(|()| Ok(self.file.flush()?));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Those of this sweep, from either process.
    pub fn rows(&self) -> Result<Vec<Row>> {
        Ok(record::read(&self.path)?.into_iter().skip(self.earlier_rows).collect())
    }
}
