//! The CSV file of measured figures.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// One measurement. Times are in microseconds, and all are from one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub op: String,
    pub pixel: String,
    /// `5` for a square, `3x9` for an oblong, or empty.
    pub window: String,
    pub us: f64,
    pub npp_us: Option<f64>,
    /// A plain copy that moves as many bytes.
    pub copy_us: Option<f64>,
    /// The same host-side work through the bare driver.
    pub raw_us: Option<f64>,
    pub device: String,
}

impl Row {
    /// Names the row, and sorts windows by size.
    fn key(&self) -> (&str, &str, Option<usize>, &str) {
        let width = self.window.split('x').next().and_then(|width| width.parse().ok());
        (&self.op, &self.pixel, width, &self.window)
    }

    /// Without the digits that are only noise.
    fn rounded(&self) -> Self {
        let [npp_us, copy_us, raw_us] = [self.npp_us, self.copy_us, self.raw_us].map(|us| us.map(round));
        Self { us: round(self.us), npp_us, copy_us, raw_us, ..self.clone() }
    }
}

/// To a hundredth.
pub fn round(us: f64) -> f64 {
    (us * 100.0).round() / 100.0
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let rows = csv::Reader::from_path(path).and_then(|file| file.into_deserialize().collect());
    rows.with_context(|| format!("cannot read {}", path.display()))
}

/// Adds `rows` to the file, in place of those with the same op, pixel and window. Writes it whole or not at all.
pub fn merge(path: &Path, rows: &[Row]) -> Result<()> {
    let recorded: Vec<Row> = if path.exists() { read(path)? } else { Vec::new() };
    let mut merged = BTreeMap::new();
    merged.extend(recorded.iter().chain(rows).map(|row| (row.key(), row.rounded())));
    write(path, merged.values()).with_context(|| format!("cannot write {}", path.display()))
}

fn write<'a>(path: &Path, mut rows: impl Iterator<Item = &'a Row>) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = csv::Writer::from_writer(AtomicWriteFile::open(path)?);
    rows.try_for_each(|row| file.serialize(row))?;
    Ok(file.into_inner().map_err(|error| error.into_error())?.commit()?)
}
