//! Means, sums and extremes of textures and framebuffers, in OpenGL alone.
//!
//! Every reduction is over tiles, and that of a whole picture has one. The GPU leaves a few partial results for
//! each tile in a buffer, by `compute` shaders or, before OpenGL 4.3, by `fragment` shaders. The host folds them.

mod compute;
mod copy;
mod fold;
mod fragment;
mod pending;
mod pyramid;
mod shaders;
mod source;
mod tiles;

use self::compute::Compute;
use self::fold::Fold;
pub use self::fold::Reduced;
use self::fragment::Fragment;
pub use self::pending::Pending;
use self::pending::Slots;
pub use self::pyramid::Pyramid;
use self::source::Reader;
pub use self::source::Source;
pub use self::tiles::Tiles;
use self::tiles::Tiling;
use crate::{Context, Result};

/// What to find of each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// The sum over the number of pixels.
    Mean,
    /// The sum. A multisampled pixel counts as the mean of its samples.
    Sum,
    /// The least sample. NaN is passed over, so with nothing else it is infinity.
    Minimum,
    /// The greatest sample. NaN is passed over, so with nothing else it is minus infinity.
    Maximum,
}

/// Reduces the textures and framebuffers of one context. It keeps its shaders and buffers between calls.
///
/// Results are red, green, blue and alpha as a shader sees them: normalised formats run to 1, sRGB is in linear
/// light, and a missing colour is 0 and a missing alpha 1. Swizzles, filters and the base level have no effect.
pub struct Reducer {
    context: Context,
    reader: Reader,
    method: Method,
    slots: Slots,
}

enum Method {
    Compute(Compute),
    Fragment(Fragment),
}

impl Reducer {
    /// Shaders are compiled on first use.
    ///
    /// # Errors
    /// As [`Context::enter`].
    pub fn new(context: &Context) -> Result<Self> {
        context.during("creating a reducer", |gl| {
            let method = match gl.info().has_compute {
                true => Method::Compute(Compute::new(gl)),
                false => Method::Fragment(Fragment::new(gl)),
            };
            Ok(Self { context: context.clone(), reader: Reader::new(gl), method, slots: Slots::default() })
        })
    }

    /// The mean of each channel. It waits for the GPU.
    ///
    /// # Errors
    /// As [`start`](Self::start).
    pub fn mean<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<[f64; 4]> {
        self.whole(source.into(), Reduction::Mean)
    }

    /// As [`mean`](Self::mean), for [`Reduction::Sum`].
    pub fn sum<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<[f64; 4]> {
        self.whole(source.into(), Reduction::Sum)
    }

    /// As [`mean`](Self::mean), for [`Reduction::Minimum`].
    pub fn minimum<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<[f64; 4]> {
        self.whole(source.into(), Reduction::Minimum)
    }

    /// As [`mean`](Self::mean), for [`Reduction::Maximum`].
    pub fn maximum<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<[f64; 4]> {
        self.whole(source.into(), Reduction::Maximum)
    }

    /// As [`mean`](Self::mean), of each tile, with one readback.
    pub fn tile_means<'a>(&mut self, source: impl Into<Source<'a>>, tiles: Tiles) -> Result<Reduced> {
        self.finish(source.into(), Reduction::Mean, tiles, Pending::wait)
    }

    /// Queues a reduction of each tile, and does not wait. The source may be drawn to or dropped at once.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if the source was deleted, has no storage or is of another
    /// context, or if its region or the tiles do not fit it.
    pub fn start<'a>(
        &mut self,
        source: impl Into<Source<'a>>,
        reduction: Reduction,
        tiles: Tiles,
    ) -> Result<Pending> {
        let source = source.into();
        self.context.during("reducing a picture", |gl| {
            let input = self.reader.bind(gl, source)?;
            let tiling = Tiling::new(tiles, input.size())?;
            let slot = self.slots.take(gl);
            let partials = match &mut self.method {
                Method::Compute(compute) => compute.reduce(gl, &input, reduction, &tiling, &slot.buffer)?,
                Method::Fragment(fragment) => {
                    fragment.reduce(gl, &input, reduction, &tiling, &slot.buffer)?
                }
            };
            let fold =
                Fold { reduction, tiling, partials, full_scale: input.full_scale, samples: input.samples };
            Ok(Pending::new(gl, slot, fold))
        })
    }

    /// The source averaged over ever larger squares. It does not wait.
    ///
    /// # Errors
    /// As [`start`](Self::start).
    pub fn pyramid<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<Pyramid> {
        let mut pyramid = Pyramid::default();
        self.pyramid_into(source, &mut pyramid)?;
        Ok(pyramid)
    }

    /// As [`pyramid`](Self::pyramid), keeping each of the pyramid's textures that has the right size.
    pub fn pyramid_into<'a>(&mut self, source: impl Into<Source<'a>>, pyramid: &mut Pyramid) -> Result<()> {
        let source = source.into();
        self.context.during("building a pyramid", |gl| {
            let input = self.reader.bind(gl, source)?;
            // In a scope of its own, which leaves the source bound.
            self.context.during("allocating a pyramid", |gl| pyramid.fit(gl, input.size()))?;
            match &mut self.method {
                Method::Compute(compute) => compute.pyramid(gl, &input, pyramid.levels()),
                Method::Fragment(fragment) => fragment.pyramid(gl, &input, pyramid.levels()),
            }
        })
    }

    fn whole(&mut self, source: Source, reduction: Reduction) -> Result<[f64; 4]> {
        let mut value = [[0.0; 4]];
        self.finish(source, reduction, Tiles::WHOLE, |pending| pending.wait_into(&mut value))?;
        Ok(value[0])
    }

    fn finish<T>(
        &mut self,
        source: Source,
        reduction: Reduction,
        tiles: Tiles,
        wait: impl FnOnce(Pending) -> Result<T>,
    ) -> Result<T> {
        // One scope around both halves, so that the context is switched at most once.
        self.context.clone().during("reducing a picture", |_| wait(self.start(source, reduction, tiles)?))
    }
}
