//! Operations that copy pixels, bit for bit, to other places.

use gpuimg_core::kernel::Source;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder, pixel_type};
use gpuimg_core::{Border, Error, Layout, Rect, Result};

use super::{Sampling, Transform, checked_size};

/// A copy of a rectangle. [`View::region`](gpuimg_core::View::region) gives the same pixels with no copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crop(Rect);

impl Crop {
    /// The rectangle must also lie inside each image that it is applied to.
    ///
    /// # Errors
    /// As [`Layout::tight`].
    pub fn new(rect: Rect) -> Result<Self> {
        checked_size(rect.width, rect.height).map(|_| Self(rect))
    }

    /// The rectangle in what `pipeline` gives so far, which may be a plane of subsampled chroma.
    fn in_plane(&self, pipeline: &PipelineBuilder) -> Result<Rect> {
        let chroma = pipeline.plane_of().and_then(|(frame, plane)| frame.yuv_format().filter(|_| plane > 0));
        let (across, down) = chroma.map_or((1, 1), |yuv| yuv.layout.subsampling());
        let Rect { x, y, width, height } = self.0;
        if !x.is_multiple_of(across) || !y.is_multiple_of(down) {
            return Err(Error::Invalid(format!(
                "a crop at ({x}, {y}) splits chroma samples of {across}x{down} pixels: move it to a multiple of that, or convert to RGB first"
            )));
        }
        Ok(Rect::new(x / across, y / down, width.div_ceil(across), height.div_ceil(down)))
    }
}

impl Operation for Crop {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let (input, Rect { x, y, width, height }) = (pipeline.pixels()?, self.in_plane(pipeline)?);
        if x.saturating_add(width) > input.width() || y.saturating_add(height) > input.height() {
            return Err(Error::Invalid(format!(
                "the crop {width}x{height} at ({x}, {y}) leaves the {}x{} image: make it smaller or move it, or pad first",
                input.width(),
                input.height()
            )));
        }
        Shift { first: [x as i32, y as i32], ..Shift::NONE }.push(pipeline, width, height)
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}

/// Adds margins, filled by a border. They may be wider than the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pad {
    margins: [usize; 4],
    border: Border,
}

impl Pad {
    /// By these numbers of pixels.
    ///
    /// # Errors
    /// [`Error::Invalid`] if they leave no room for an image within [`Layout::MAX_SIDE`].
    pub fn new(left: usize, top: usize, right: usize, bottom: usize) -> Result<Self> {
        let widest = left.saturating_add(right).max(top.saturating_add(bottom));
        if widest >= Layout::MAX_SIDE {
            return Err(Error::Invalid(format!(
                "margins cannot add {widest} pixels to a side, which has at most {}: make them narrower",
                Layout::MAX_SIDE
            )));
        }
        Ok(Self { margins: [left, top, right, bottom], border: Border::constant(0.0) })
    }

    /// What fills the margins. It is a constant 0 unless set.
    #[must_use]
    pub const fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }
}

impl Operation for Pad {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let (input, [left, top, right, bottom]) = (pipeline.pixels()?, self.margins);
        let shift = Shift { first: [-(left as i32), -(top as i32)], border: self.border, ..Shift::NONE };
        shift.push(pipeline, left + input.width() + right, top + input.height() + bottom)
    }
}

/// A mirror image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flip {
    /// Left and right change places.
    X,
    /// Top and bottom do.
    Y,
    /// Both do, which is half a turn.
    Both,
}

impl Operation for Flip {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let (sides, mirrors) = ([input.width(), input.height()], [*self != Self::Y, *self != Self::X]);
        let first = [0, 1].map(|axis| if mirrors[axis] { sides[axis] as i32 - 1 } else { 0 });
        Shift { first, mirrors, ..Shift::NONE }.push(pipeline, input.width(), input.height())
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}

/// Turns rows into columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transpose;

impl Operation for Transpose {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let (input, swap) = (pipeline.pixels()?, Transform::affine([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]));
        Sampling::EXACT.push_warp(pipeline, swap, (input.height(), input.width()))
    }

    fn treats_channels_apart(&self) -> bool {
        true
    }
}

/// The reader of `shift.cuh`.
struct Shift {
    /// The source of pixel (0, 0).
    first: [i32; 2],
    mirrors: [bool; 2],
    border: Border,
}

impl Shift {
    const NONE: Self = Self { first: [0; 2], mirrors: [false; 2], border: Border::constant(0.0) };

    fn push(&self, pipeline: &mut PipelineBuilder, width: usize, height: usize) -> Result<()> {
        let input = pipeline.pixels()?;
        let (output, border) = (input.with_size(width, height)?, self.border.to_arg(input.format())?);
        let source = Source::new("warp/shift.cuh", include_str!("shift.cuh"), "gpuimg::Shift")
            .header("warp/anywhere.cuh", include_str!("anywhere.cuh"));
        let arguments = format!("{}, {}", pixel_type(input.format()), self.mirrors[0]);
        // SAFETY: it reads the image through its border. These are its template arguments, and then its fields.
        let code = unsafe { Code::new(source).instantiate(arguments) };
        let row_step: i32 = if self.mirrors[1] { -1 } else { 1 };
        pipeline.push_relabel(input)?;
        pipeline.push_gather(code.parameters(&self.first).parameters(&row_step).parameters(&border), output)
    }
}
