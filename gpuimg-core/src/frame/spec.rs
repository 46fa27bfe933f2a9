//! The description of a frame: what flows between the steps of a pipeline.

use std::fmt;

use smallvec::SmallVec;

use super::{MOST_PLANES, YuvFormat};
use crate::{Alpha, Color, Error, Format, Layout, Pixel, Result};

/// How a frame's pixels are divided among images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// One image.
    Interleaved,
    /// One single-channel image for each channel.
    Planar,
    /// The planes of a YUV format. Stages see each pixel as its three codes, in `f32x3`.
    Yuv(YuvFormat),
    /// One image, and up to three more of these formats: the further sources, which steps such as an addition
    /// take in order. Only a pipeline's input has them.
    WithSources([Option<Format>; MOST_PLANES - 1]),
}

/// A frame's format, size, storage, colour and kind of alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    layout: Layout,
    storage: Storage,
    color: Color,
    alpha: Alpha,
}

impl Spec {
    /// One sRGB image.
    ///
    /// # Errors
    /// As [`Layout::tight`].
    pub fn new(format: Format, width: usize, height: usize) -> Result<Self> {
        Layout::tight(format, width, height).map(Self::from)
    }

    /// A YUV frame of BT.709 video. Odd sides round the chroma planes up.
    ///
    /// # Errors
    /// As [`Layout::tight`].
    pub fn yuv(format: YuvFormat, width: usize, height: usize) -> Result<Self> {
        Ok(Self::new(<[f32; 3]>::FORMAT, width, height)?
            .with_storage(Storage::Yuv(format))
            .with_color(Color::BT709))
    }

    /// The same size and colour, as one image of `format`.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { layout: self.layout.tight_as(format), storage: Storage::Interleaved, ..self }
            .with_alpha(self.alpha)
    }

    /// The same format and meaning, at another size.
    ///
    /// # Errors
    /// As [`Layout::tight`].
    pub fn with_size(self, width: usize, height: usize) -> Result<Self> {
        Ok(Self { layout: Layout::tight(self.format(), width, height)?, ..self })
    }

    /// The same values, with the last channel declared to be `alpha`. One or three channels never have any.
    #[must_use]
    pub fn with_alpha(self, alpha: Alpha) -> Self {
        Self { alpha: if self.format().channels().is_multiple_of(2) { alpha } else { Alpha::None }, ..self }
    }

    /// The same pixels, stored another way.
    #[must_use]
    pub fn with_storage(self, storage: Storage) -> Self {
        let format = if matches!(storage, Storage::Yuv(_)) { <[f32; 3]>::FORMAT } else { self.format() };
        Self { storage, ..self.with_format(format) }
    }

    /// The same image, with one more [further source](Storage::WithSources) of `format`.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless this is one image with at most two so far.
    pub fn with_source(self, format: Format) -> Result<Self> {
        if self.without_sources().storage != Storage::Interleaved || self.sources().count() == MOST_PLANES - 1
        {
            return Err(Error::Invalid(format!(
                "{self} cannot have a further source: only an interleaved image can, and {} at most",
                MOST_PLANES - 1
            )));
        }
        let mut formats = self.sources().chain([format]);
        Ok(self.with_storage(Storage::WithSources(std::array::from_fn(|_| formats.next()))))
    }

    pub(crate) fn without_sources(self) -> Self {
        if let Storage::WithSources(_) = self.storage {
            self.with_storage(Storage::Interleaved)
        } else {
            self
        }
    }

    /// The formats of the further sources.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Format> + use<> {
        let formats =
            if let Storage::WithSources(formats) = self.storage { formats } else { Default::default() };
        formats.into_iter().flatten()
    }

    /// The same values, with another meaning.
    #[must_use]
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The format of a whole pixel.
    pub fn format(&self) -> Format {
        self.layout.format()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.layout.width()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.layout.height()
    }

    /// How the pixels are divided among images.
    pub fn storage(&self) -> Storage {
        self.storage
    }

    /// The YUV format, if the frame has one.
    pub fn yuv_format(&self) -> Option<YuvFormat> {
        if let Storage::Yuv(format) = self.storage { Some(format) } else { None }
    }

    /// What the values mean, as RGB.
    pub fn color(&self) -> Color {
        self.color
    }

    /// What the last channel is: plain data, unless declared.
    pub fn alpha(&self) -> Alpha {
        self.alpha
    }

    /// Each plane in tight rows, in the order of a packed buffer. Further sources are not planes.
    pub fn planes(&self) -> impl ExactSizeIterator<Item = Layout> + use<> {
        let plane = |sample, channels, (across, down): (usize, usize)| {
            let layout = Format::new(sample, channels).and_then(|format| {
                Layout::tight(format, self.width().div_ceil(across), self.height().div_ceil(down))
            });
            layout.expect("a plane is no larger than its frame")
        };
        let planes: SmallVec<[Layout; MOST_PLANES]> = match self.storage {
            Storage::Interleaved | Storage::WithSources(_) => {
                SmallVec::from_buf_and_len([self.layout; MOST_PLANES], 1)
            }
            Storage::Planar => {
                (0..self.format().channels()).map(|_| plane(self.format().sample(), 1, (1, 1))).collect()
            }
            Storage::Yuv(YuvFormat { layout, .. }) => {
                let (sample, steps) = (layout.sample(), layout.subsampling());
                let nth = |index| match (layout.planes(), index) {
                    (1, _) => plane(sample, 4, steps),
                    (_, 0) => plane(sample, 1, (1, 1)),
                    (planes, _) => plane(sample, 2 / (planes - 1), steps),
                };
                (0..layout.planes()).map(nth).collect()
            }
        };
        planes.into_iter()
    }

    /// The bytes of all the planes, packed with no gaps.
    pub fn packed_bytes(&self) -> usize {
        self.planes().map(|plane| plane.extent()).sum()
    }

    /// Checks that `found` lies in memory as this does. An image says nothing of its colour, so that may differ.
    pub(crate) fn check_stores_as(&self, found: &Self) -> Result<()> {
        if self.storage != found.storage {
            return Err(Error::Invalid(format!(
                "a frame is {found} where {self} is needed: describe both with one Spec"
            )));
        }
        self.layout.check_matches(&found.layout)
    }
}

impl From<Layout> for Spec {
    /// One sRGB image.
    fn from(layout: Layout) -> Self {
        Self {
            layout: layout.tight_as(layout.format()),
            storage: Storage::Interleaved,
            color: Color::SRGB,
            alpha: Alpha::None,
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} ", self.width(), self.height())?;
        match self.storage {
            Storage::Interleaved => write!(f, "{}", self.format()),
            Storage::Planar => write!(f, "planar {}", self.format()),
            Storage::Yuv(YuvFormat { layout, matrix, range, siting }) => {
                write!(f, "{layout} ({matrix}, {range} range, chroma {siting})")
            }
            Storage::WithSources(more) => {
                write!(f, "{}", self.format())?;
                more.iter().flatten().try_for_each(|format| write!(f, " and {format}"))
            }
        }
    }
}
