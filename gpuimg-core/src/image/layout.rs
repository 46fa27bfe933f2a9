//! How pixels lie in memory, and the limits on that.

use crate::memory::Span;
use crate::{Error, Format, Result};

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The left column.
    pub x: usize,
    /// The top row.
    pub y: usize,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Rect {
    /// The `width` by `height` pixels whose top left is (`x`, `y`).
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, width, height }
    }

    /// Checks that it is a region of an image of `columns` by `rows`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is empty or not inside.
    pub fn check_inside(self, columns: usize, rows: usize) -> Result<()> {
        let Self { x, y, width, height } = self;
        let fits =
            |start: usize, length: usize, side: usize| length > 0 && start < side && length <= side - start;
        if !fits(x, width, columns) || !fits(y, height, rows) {
            return Err(Error::Invalid(format!(
                "the region {width}x{height} at ({x}, {y}) must hold a pixel and lie inside the {columns}x{rows} image"
            )));
        }
        Ok(())
    }
}

/// A format, a size and a row pitch that are known to be valid together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    format: Format,
    width: usize,
    height: usize,
    pitch: usize,
}

impl Layout {
    /// The most pixels on a side.
    pub const MAX_SIDE: usize = 1 << 26;
    /// The most bytes from one row to the next: CUDA's limit for copies.
    pub const MAX_PITCH: usize = i32::MAX as usize;

    /// Rows with no gap between them.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each side is from 1 to [`Layout::MAX_SIDE`].
    #[inline]
    pub fn tight(format: Format, width: usize, height: usize) -> Result<Self> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(Error::Invalid(format!(
                "an image cannot be {width}x{height}: each side must be from 1 to {}",
                Self::MAX_SIDE
            )));
        }
        Ok(Self { format, width, height, pitch: width * format.bytes() })
    }

    /// The same pixels in rows that start `pitch` bytes apart.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless the pitch is whole samples, from a row's length to [`Layout::MAX_PITCH`].
    #[inline]
    pub fn with_pitch(self, pitch: usize) -> Result<Self> {
        let (row_bytes, sample_bytes) = (self.row_bytes(), self.format.sample().bytes());
        if !(row_bytes..=Self::MAX_PITCH).contains(&pitch) || !pitch.is_multiple_of(sample_bytes) {
            return Err(Error::Invalid(format!(
                "a pitch of {pitch} bytes does not suit rows of {} {} pixels: give a multiple of {sample_bytes} from {row_bytes} to {}",
                self.width,
                self.format,
                Self::MAX_PITCH
            )));
        }
        Ok(Self { pitch, ..self })
    }

    /// The pixel format.
    pub const fn format(&self) -> Format {
        self.format
    }

    /// The number of columns.
    pub const fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub const fn height(&self) -> usize {
        self.height
    }

    /// The bytes from the start of one row to the start of the next.
    pub const fn pitch(&self) -> usize {
        self.pitch
    }

    /// The bytes of one row's pixels.
    pub const fn row_bytes(&self) -> usize {
        self.width * self.format.bytes()
    }

    /// The bytes from the first pixel to the end of the last.
    pub const fn extent(&self) -> usize {
        (self.height - 1) * self.pitch + self.row_bytes()
    }

    /// Checks that `other` has this format and size. Pitches may differ.
    ///
    /// # Errors
    /// [`Error::FormatMismatch`] or [`Error::SizeMismatch`].
    pub fn check_matches(&self, other: &Self) -> Result<()> {
        other.check_format(self.format)?;
        let (expected, found) = ((self.width, self.height), (other.width, other.height));
        if expected == found { Ok(()) } else { Err(Error::SizeMismatch { expected, found }) }
    }

    pub(crate) fn check_format(&self, expected: Format) -> Result<()> {
        if self.format == expected {
            Ok(())
        } else {
            Err(Error::FormatMismatch { expected, found: self.format })
        }
    }

    /// Tight rows of the same size in another format.
    pub(crate) fn tight_as(self, format: Format) -> Self {
        Self { format, pitch: self.width * format.bytes(), ..self }
    }

    /// With rows on cache lines, or on sectors where a whole line would waste much of a short row.
    pub(crate) fn padded(self) -> Self {
        let alignment = if self.row_bytes() >= 1024 { 128 } else { 32 };
        Self { pitch: self.row_bytes().next_multiple_of(alignment), ..self }
    }

    /// The byte offset and the layout of a region.
    pub(crate) fn region(&self, rect: Rect) -> Result<(usize, Self)> {
        rect.check_inside(self.width, self.height)?;
        let Rect { x, y, width, height } = rect;
        Ok((y * self.pitch + x * self.format.bytes(), Self { width, height, ..*self }))
    }

    pub(crate) fn at(&self, address: u64) -> Span {
        Span { address, pitch: self.pitch, row_bytes: self.row_bytes(), rows: self.height }
    }
}

/// The accessors shared by everything that has a `layout()`.
macro_rules! layout_accessors {
    () => {
        /// The pixel format.
        pub fn format(&self) -> $crate::Format {
            self.layout().format()
        }

        /// The number of columns.
        pub fn width(&self) -> usize {
            self.layout().width()
        }

        /// The number of rows.
        pub fn height(&self) -> usize {
            self.layout().height()
        }
    };
}
pub(super) use layout_accessors;
