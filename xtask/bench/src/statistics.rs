//! Rows whose result is numbers in a buffer, and not an image.

use anyhow::{Context, Result, bail, ensure};
use gpuimg_core::{Buffer, Image, Layout, Stream, View};
use gpuimg_filters::Statistic;
use gpuimg_reference::Raster;
use gpuimg_reference::stats::{Numbers, first_difference, numbers};

use crate::buffers::{Buffers, bytes};
use crate::npp::Npp;
use crate::ops::Case;
use crate::record::Row;
use crate::trial::{Timed, Trial};
use crate::{Bench, copy};

/// Of a float's sum, relative.
const TOLERANCE: f64 = 1e-13;
/// The same for any size and type, where the reference's own rounding counts.
const WIDE_TOLERANCE: f64 = 1e-9;
/// In bytes, so a borrowed part may start at any multiple of as many values.
const BUFFER_ALIGNMENT: usize = 256;

/// What the reference gives for some values of a result: the index, and the value's numbers.
pub struct ExpectedValues(Vec<(usize, Vec<f64>)>);

/// A statistic, ready to time.
pub trait Measurement {
    /// Runs it to its end on zeros, which compiles its kernels.
    fn run_once(&self, stream: &Stream, layout: Layout) -> Result<()>;
    /// Fails if the result is wrong.
    fn measure(&self, bench: &Bench, case: &Case, picture: &Raster) -> Result<Row>;
    /// About `count` values, from the last one back.
    fn expected_values(&self, picture: &Raster, count: usize) -> Result<ExpectedValues>;
    /// As `measure`, but it downloads and checks only those values.
    fn measure_at(&self, trial: &Trial<'_>, picture: &Image, expected: &ExpectedValues) -> Result<Timed>;
    fn peer<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>>;
    fn has_npp(&self) -> bool;
    /// NPP's microseconds, and whether its result is right.
    fn measure_npp(&self, bench: &Bench, npp: &Npp<'_>, picture: &Raster) -> Result<(f64, bool)>;
}

type CallTo<'a> = Box<dyn Fn(View<'_>, u64) -> Result<()> + 'a>;
type NumbersOf<T> = Box<dyn Fn(&T) -> Vec<f64>>;

/// The same work in NPP.
pub struct Peer<'a> {
    pub result_bytes: usize,
    /// Queues one run, with its result at an address.
    pub call: CallTo<'a>,
    /// The numbers in a result, in the order of ours.
    pub decode: NumbersOf<[u8]>,
}

impl Peer<'_> {
    /// Microseconds, and the result of the last call that was timed.
    pub fn time(&self, trial: &Trial<'_>, picture: &Image) -> Result<(f64, Buffer<u8>)> {
        let result = || Ok(Buffer::new(trial.stream, self.result_bytes)?);
        time(trial, picture, self.result_bytes, result, |src, dst| (self.call)(src, dst.address()))
    }
}

pub type MakePeer = for<'a> fn(&'a Npp<'_>, Layout) -> Result<Peer<'a>>;

pub struct Measured<S> {
    pub statistic: S,
    pub expected: NumbersOf<Raster>,
    pub npp: Option<MakePeer>,
}

impl<S: Statistic> Measured<S> {
    fn difference(&self, found: &[f64], picture: &Raster) -> Option<String> {
        first_difference(found, &(self.expected)(picture), |expected| TOLERANCE * expected.abs())
    }

    /// Microseconds, the bytes that a call moves, and the result of the last call that was timed.
    fn time(&self, trial: &Trial<'_>, picture: &Image) -> Result<(f64, usize, Buffer<S::Value>)> {
        let (stream, len) = (trial.stream, self.statistic.result_len(picture.layout())?);
        let (result_bytes, result) = (len * size_of::<S::Value>(), || Ok(Buffer::new(stream, len)?));
        let (us, result) = time(trial, picture, result_bytes, result, |src, dst| {
            Ok(self.statistic.measure_into(stream, src, dst)?)
        })?;
        Ok((us, bytes(picture.layout()) + result_bytes, result))
    }
}

impl<S: Statistic<Value: Numbers>> Measurement for Measured<S> {
    fn run_once(&self, stream: &Stream, layout: Layout) -> Result<()> {
        let zeros = Image::with_format(stream, layout.format(), layout.width(), layout.height())?;
        self.statistic.measure_on_device(stream, &zeros)?;
        Ok(stream.synchronize()?)
    }

    fn measure(&self, bench: &Bench, case: &Case, picture: &Raster) -> Result<Row> {
        let (stream, trial) = (&bench.stream, &Trial::full(bench));
        let (us, moved, result) = self.time(trial, &picture.upload(stream)?)?;
        if let Some(difference) = self.difference(&numbers(&result.to_vec(stream)?), picture) {
            bail!(difference);
        }
        Ok(Row { copy_us: Some(copy::measure(trial, moved / 2)?), ..case.row(bench, us) })
    }

    fn expected_values(&self, picture: &Raster, count: usize) -> Result<ExpectedValues> {
        let (len, all) = (self.statistic.result_len(&picture.layout)?, (self.expected)(picture));
        let values = all.chunks(all.len() / len).enumerate().rev().step_by((len / count) | 1);
        Ok(ExpectedValues(values.map(|(index, numbers)| (index, numbers.into())).collect()))
    }

    fn measure_at(&self, trial: &Trial<'_>, picture: &Image, expected: &ExpectedValues) -> Result<Timed> {
        let (us, moved_bytes, result) = self.time(trial, picture)?;
        let verdict = expected.0.iter().try_for_each(|&(index, ref expected)| {
            ensure!(index < result.len(), "there is no value {index}");
            let skipped = index - index % BUFFER_ALIGNMENT;
            let (address, len) =
                (result.address() + (skipped * size_of::<S::Value>()) as u64, index + 1 - skipped);
            // SAFETY: the values lie in `result`, which outlives this download on its only stream.
            let values = unsafe { Buffer::<S::Value>::borrow_raw(trial.stream.device(), address, len) }?;
            let found = numbers(&values.to_vec(trial.stream)?[len - 1..]);
            match first_difference(&found, expected, |expected| WIDE_TOLERANCE * expected.abs()) {
                Some(difference) => bail!("in value {index}, {difference}"),
                None => Ok(()),
            }
        });
        Ok(Timed { us, moved_bytes, verdict })
    }

    fn peer<'a>(&self, npp: &'a Npp<'_>, layout: Layout) -> Result<Peer<'a>> {
        self.npp.context("NPP has no such operation")?(npp, layout)
    }

    fn has_npp(&self) -> bool {
        self.npp.is_some()
    }

    fn measure_npp(&self, bench: &Bench, npp: &Npp<'_>, picture: &Raster) -> Result<(f64, bool)> {
        let peer = self.peer(npp, picture.layout)?;
        let (us, result) = peer.time(&Trial::full(bench), &picture.upload(&bench.stream)?)?;
        Ok((us, self.difference(&(peer.decode)(&result.to_vec(&bench.stream)?), picture).is_none()))
    }
}

/// Microseconds, and the result of the last call that was timed.
fn time<T>(
    trial: &Trial<'_>,
    picture: &Image,
    result_bytes: usize,
    result: impl Fn() -> Result<T>,
    call: impl Fn(View<'_>, &mut T) -> Result<()>,
) -> Result<(f64, T)> {
    let count = trial.pair_count(bytes(picture.layout()) + result_bytes);
    let mut results: Vec<T> = (0..count).map(|_| result()).collect::<Result<_>>()?;
    let mut sources = Buffers::new(trial, picture, Layout::tight(picture.format(), 1, 1)?)?;
    let us = trial.time(|| {
        results.rotate_left(1);
        call(sources.rotate().0, &mut results[0])
    })?;
    Ok((us, results.swap_remove(0)))
}
