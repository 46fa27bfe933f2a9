//! Rows that are timed on the device.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use gpuimg_core::{Format, Image, Layout, Stream, View, ViewMut};
use gpuimg_reference::Raster;
use rayon::prelude::*;

use crate::buffers::Buffers;
use crate::npp::Npp;
use crate::ops::{Case, Method, Work};
use crate::record::Row;
use crate::trial::Trial;
use crate::{Bench, check, copy, picture};

/// The side of an image that is run only for the sake of the call.
pub const TOKEN_SIDE: usize = 64;

pub struct DeviceSide<'a> {
    bench: &'a Bench,
    pictures: HashMap<Format, Raster>,
}

impl<'a> DeviceSide<'a> {
    /// Makes the pictures and compiles the kernels, in parallel, so that neither disturbs a measurement.
    pub fn prepare(bench: &'a Bench, cases: &[Case]) -> Result<Self> {
        let (args, stream) = (&bench.args, &bench.stream);
        let cases = Vec::from_iter(
            cases.iter().filter(|case| matches!(case.op.method, Method::Device(_) | Method::Statistic(_))),
        );
        let formats: HashSet<Format> = cases.iter().map(|case| case.format).collect();
        let pictures = formats.into_par_iter().map(|format| Ok((format, picture::make(args, format)?)));
        let pictures = pictures.collect::<Result<_>>()?;
        cases.par_iter().with_max_len(1).try_for_each(|case| {
            let run = || match case.op.method {
                Method::Statistic(build) => build(case)?.run_once(stream, token(case.format)),
                _ => run_once(work(case)?.as_ref(), stream, token(case.format)),
            };
            run().with_context(|| format!("cannot run {case}"))
        })?;
        Ok(Self { bench, pictures })
    }

    /// Fails if the output is wrong.
    pub fn measure(&self, case: &Case) -> Result<Row> {
        if let Method::Statistic(build) = case.op.method {
            return build(case)?.measure(self.bench, case, &self.pictures[&case.format]);
        }
        let (work, stream) = (work(case)?, &self.bench.stream);
        let picture = self.picture(work.as_ref(), case.format)?;
        let (us, output) = self.time(work.as_ref(), &picture, |src, dst| work.run(stream, src, dst))?;
        check::against_reference(work.as_ref(), &picture, &output, (0, 0))?;
        let copy_us =
            copy::measure(&Trial::full(self.bench), (picture.bytes.len() + output.bytes.len()) / 2)?;
        Ok(Row { copy_us: Some(copy_us), ..case.row(self.bench, us) })
    }

    /// NPP's microseconds, and whether its output is right.
    pub fn measure_npp(&self, case: &Case, npp: &Npp<'_>) -> Result<(f64, bool)> {
        if let Method::Statistic(build) = case.op.method {
            return build(case)?.measure_npp(self.bench, npp, &self.pictures[&case.format]);
        }
        let work = work(case)?;
        let picture = self.picture(work.as_ref(), case.format)?;
        let (us, output) = self.time(work.as_ref(), &picture, work.npp(npp, picture.layout)?)?;
        Ok((us, check::against_reference(work.as_ref(), &picture, &output, work.npp_margin()).is_ok()))
    }

    /// As much of the picture's top left as `work` reads.
    fn picture(&self, work: &dyn Work, format: Format) -> Result<Cow<'_, Raster>> {
        let whole = &self.pictures[&format];
        let part = work.input(whole.layout)?;
        Ok(if part == whole.layout {
            Cow::Borrowed(whole)
        } else {
            Cow::Owned(Raster::from_fn(format, part.width(), part.height(), |x, y, c| whole.bits(x, y, c)))
        })
    }

    /// Microseconds, and the output of the last call that was timed.
    fn time(
        &self,
        work: &dyn Work,
        picture: &Raster,
        call: impl Fn(View<'_>, ViewMut<'_>) -> Result<()>,
    ) -> Result<(f64, Raster)> {
        let (stream, trial) = (&self.bench.stream, &Trial::full(self.bench));
        let mut buffers = Buffers::new(trial, &picture.upload(stream)?, work.output(picture.layout)?)?;
        let us = buffers.time(trial, call)?;
        Ok((us, Raster::download(stream, buffers.latest_output())?))
    }
}

/// An image that is run only for the sake of the call.
pub fn token(format: Format) -> Layout {
    Layout::tight(format, TOKEN_SIDE, TOKEN_SIDE).expect("a valid size")
}

/// Runs `work` to its end on zeros in place of `picture`, which compiles its kernels.
pub fn run_once(work: &dyn Work, stream: &Stream, picture: Layout) -> Result<()> {
    let image = |like: Layout| Image::with_format(stream, like.format(), like.width(), like.height());
    let input = work.input(picture)?;
    work.run(stream, image(input)?.view(), image(work.output(input)?)?.view_mut())?;
    Ok(stream.synchronize()?)
}

pub fn has_npp(case: &Case) -> bool {
    match case.op.method {
        Method::Statistic(build) => build(case).is_ok_and(|measurement| measurement.has_npp()),
        _ => work(case).is_ok_and(|work| work.has_npp()),
    }
}

fn work(case: &Case) -> Result<Box<dyn Work>> {
    let Method::Device(build) = case.op.method else { bail!("{case} is not timed on the device") };
    build(case)
}
