//! The mean pyramid. `pyramid.cu` explains the idea.

use gpuimg_core::kernel::{Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{Error, Format, Image, Layout, Result, Sample, Stream, View, ViewMut};

use super::kernel_source;

/// Those of `pyramid.cu`.
const LEVELS_PER_LAUNCH: usize = 6;
const BLOCK_WARPS: usize = 16;
const BLOCK_CELLS: (usize, usize) = (128, 4 * BLOCK_WARPS);

/// Images of half the size, a quarter, and so on, with odd sides rounded up. Each pixel is the mean of the
/// source pixels that it covers, worked out in `f64` and stored as `f32` in the source's own units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeanPyramid {
    most_levels: usize,
}

impl MeanPyramid {
    /// Down to one pixel.
    pub const FULL: Self = Self { most_levels: usize::MAX };

    /// This many levels besides the source, or fewer if one pixel is reached first.
    ///
    /// # Errors
    /// [`Error::Invalid`] for none.
    pub fn new(most_levels: usize) -> Result<Self> {
        if most_levels == 0 {
            return Err(Error::Invalid("a pyramid cannot have 0 levels: give 1 or more".into()));
        }
        Ok(Self { most_levels })
    }

    /// The format and size of each level for a source of `layout`, the largest first.
    pub fn levels(&self, layout: &Layout) -> impl ExactSizeIterator<Item = Layout> + use<> {
        let (width, height) = (layout.width(), layout.height());
        let format = Format::new(Sample::F32, layout.format().channels()).expect("the channels are valid");
        let count = self.most_levels.min(width.max(height).next_power_of_two().ilog2() as usize);
        (1..count + 1).map(move |level| {
            Layout::tight(format, width.div_ceil(1 << level), height.div_ceil(1 << level))
                .expect("a level is no larger than its source")
        })
    }

    /// The kernels that it needs for `format`, to put in a [`Bundle`](gpuimg_core::kernel::Bundle).
    pub fn sources(&self, format: Format) -> Vec<Source> {
        vec![PyramidKernel(format).source()]
    }

    /// Queues the pyramid and returns its levels.
    ///
    /// # Errors
    /// As [`MeanPyramid::apply_into`].
    pub fn apply<'a, P: 'a>(&self, stream: &Stream, src: impl Into<View<'a, P>>) -> Result<Vec<Image>> {
        let src = src.into();
        let allocate =
            |level: Layout| Image::with_format(stream, level.format(), level.width(), level.height());
        let mut levels: Vec<Image> = self.levels(src.layout()).map(allocate).collect::<Result<_>>()?;
        self.apply_into(stream, src, &mut levels).map(|()| levels)
    }

    /// Queues the pyramid into `levels`, which are images or views as [`MeanPyramid::levels`] describes.
    ///
    /// # Errors
    /// Levels of the wrong number, format or size; a mismatch of devices; [`Error::Overlap`];
    /// [`Error::OutOfMemory`]; [`Error::NoCompiler`] on first use.
    pub fn apply_into<'a, P: 'a, Level>(
        &self,
        stream: &Stream,
        src: impl Into<View<'a, P>>,
        levels: &mut [Level],
    ) -> Result<()>
    where
        for<'b> &'b mut Level: Into<ViewMut<'b>>,
    {
        let src = src.into().into_dynamic();
        let (needed, given) = (self.levels(src.layout()).len(), levels.len());
        if given != needed {
            return Err(Error::Invalid(format!(
                "{given} levels were given where this pyramid has {needed}: allocate those that `levels` lists"
            )));
        }
        for (layout, level) in self.levels(src.layout()).zip(&mut *levels) {
            layout.check_matches(level.into().layout())?;
        }

        let kernel = stream.device().kernel(&PyramidKernel(src.format()))?;
        let mut earlier: Option<Scratch> = None;
        for (base, levels) in (0u32..).step_by(LEVELS_PER_LAUNCH).zip(levels.chunks_mut(LEVELS_PER_LAUNCH)) {
            let cells = |level: u32| (src.width().div_ceil(1 << level), src.height().div_ceil(1 << level));
            let ((columns, rows), last) = (cells(base), cells(base + LEVELS_PER_LAUNCH as u32));
            let mut later =
                Scratch::new(stream, last.0 * last.1 * src.format().channels() * size_of::<f64>())?;
            let mut levels = levels.iter_mut();
            let mut next = || {
                levels
                    .next()
                    .map_or_else(Arg::no_view, |level| Arg::write::<_>(Into::<ViewMut<'_>>::into(level)))
            };
            let args = [
                Arg::read(src),
                Arg::value(&base),
                earlier.as_mut().map_or(Arg::value(&0u64), Arg::scratch),
                Arg::scratch(&mut later),
                next(),
                next(),
                next(),
                next(),
                next(),
                next(),
            ];
            let blocks = (columns.div_ceil(BLOCK_CELLS.0), rows.div_ceil(BLOCK_CELLS.1));
            let shape = LaunchShape::tiles(blocks.0, blocks.1, [32, BLOCK_WARPS as u32]);
            // SAFETY: these are `pyramid`'s parameters. The levels are checked, and it reads `earlier` only
            // after a launch that had all six levels, and so wrote it.
            unsafe { stream.launch(&kernel, shape, &args) }?;
            earlier = Some(later);
        }
        Ok(())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct PyramidKernel(Format);

impl Variant for PyramidKernel {
    fn source(&self) -> Source {
        kernel_source("stats/pyramid.cu", include_str!("pyramid.cu"), "pyramid", self.0)
    }
}
