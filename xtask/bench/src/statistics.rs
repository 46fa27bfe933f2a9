//! Rows whose result is numbers in a buffer, and not an image. All of the numbers are checked.

use anyhow::{Context, Result, bail};
use gpuimg_core::{Buffer, Format, Image, Layout, Stream, View};
use gpuimg_filters::Statistic;
use gpuimg_tests::Raster;
use gpuimg_tests::stats::{Numbers, first_difference, numbers};

use crate::buffers::{Buffers, pair_count};
use crate::device_side::TOKEN_SIDE;
use crate::npp::Npp;
use crate::ops::Case;
use crate::record::Row;
use crate::{Bench, copy, timing};

/// Of a float's sum, relative.
const TOLERANCE: f64 = 1e-13;

/// A statistic, ready to time.
pub trait Measurement {
    /// Runs it to its end on a small image, which compiles its kernels.
    fn run_once(&self, stream: &Stream, format: Format) -> Result<()>;
    /// Fails if the result is wrong.
    fn measure(&self, bench: &Bench, case: &Case, picture: &Raster) -> Result<Row>;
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

pub type MakePeer = for<'a> fn(&'a Npp<'_>, Layout) -> Result<Peer<'a>>;

pub struct Measured<S> {
    pub statistic: S,
    pub expected: NumbersOf<Raster>,
    pub npp: Option<MakePeer>,
}

impl<S> Measured<S> {
    fn difference(&self, found: &[f64], picture: &Raster) -> Option<String> {
        first_difference(found, &(self.expected)(picture), |expected| TOLERANCE * expected.abs())
    }
}

impl<S: Statistic<Value: Numbers>> Measurement for Measured<S> {
    fn run_once(&self, stream: &Stream, format: Format) -> Result<()> {
        self.statistic.measure(stream, &Image::with_format(stream, format, TOKEN_SIDE, TOKEN_SIDE)?)?;
        Ok(())
    }

    fn measure(&self, bench: &Bench, case: &Case, picture: &Raster) -> Result<Row> {
        let (stream, len) = (&bench.stream, self.statistic.result_len(&picture.layout)?);
        let bytes = picture.bytes.len() + len * size_of::<S::Value>();
        let results = (0..pair_count(bytes)).map(|_| Buffer::new(stream, len)).collect::<Result<_, _>>()?;
        let (us, result) =
            time(bench, picture, results, |src, dst| Ok(self.statistic.measure_into(stream, src, dst)?))?;
        if let Some(difference) = self.difference(&numbers(&result.to_vec(stream)?), picture) {
            bail!(difference);
        }
        Ok(Row { copy_us: Some(copy::measure(stream, bytes / 2)?), ..case.row(bench, us) })
    }

    fn has_npp(&self) -> bool {
        self.npp.is_some()
    }

    fn measure_npp(&self, bench: &Bench, npp: &Npp<'_>, picture: &Raster) -> Result<(f64, bool)> {
        let peer = self.npp.context("NPP has no such operation")?(npp, picture.layout)?;
        let count = pair_count(picture.bytes.len() + peer.result_bytes);
        let results =
            (0..count).map(|_| Buffer::new(&bench.stream, peer.result_bytes)).collect::<Result<_, _>>()?;
        let (us, result) =
            time(bench, picture, results, |src, dst: &mut Buffer<u8>| (peer.call)(src, dst.address()))?;
        Ok((us, self.difference(&(peer.decode)(&result.to_vec(&bench.stream)?), picture).is_none()))
    }
}

/// Microseconds, and the result of the last call that was timed.
fn time<T>(
    bench: &Bench,
    picture: &Raster,
    mut results: Vec<T>,
    call: impl Fn(View<'_>, &mut T) -> Result<()>,
) -> Result<(f64, T)> {
    let (stream, no_output) = (&bench.stream, Layout::tight(picture.layout.format(), 1, 1)?);
    let mut sources = Buffers::new(stream, &picture.upload(stream)?, no_output, bench.args.placement)?;
    let us = timing::between_events(stream, || {
        results.rotate_left(1);
        call(sources.rotate()?.0, &mut results[0])
    })?;
    Ok((us, results.swap_remove(0)))
}
