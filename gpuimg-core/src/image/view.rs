//! Borrowed rectangles of device images. Every operation takes these.

use std::fmt;
use std::marker::PhantomData;

use super::layout::layout_accessors;
use crate::backend::Grant;
use crate::memory::Memory;
use crate::stream::Access;
use crate::{Device, Dynamic, Error, Image, Layout, Pixel, Rect, Result};

/// A readable rectangle of an image. Nothing outside it is ever read into a result.
pub struct View<'a, P = Dynamic> {
    memory: &'a Memory,
    address: u64,
    layout: Layout,
    pixel: PhantomData<P>,
}

/// A writable rectangle of an image. Nothing outside it is ever written.
pub struct ViewMut<'a, P = Dynamic>(View<'a, P>);

impl<'a, P> View<'a, P> {
    /// The whole of `memory`, which holds `layout`.
    pub(crate) fn new(memory: &'a Memory, layout: Layout) -> Self {
        Self { memory, address: memory.address, layout, pixel: PhantomData }
    }

    /// The format, size and pitch.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    layout_accessors!();

    /// The device that holds the pixels.
    pub fn device(&self) -> &'a Device {
        &self.memory.device
    }

    /// The device address of the first pixel. Uses through it are not ordered by the library: keep
    /// them on the stream that last used the image.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// A rectangle of this view.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is empty or not inside.
    pub fn region(self, rect: Rect) -> Result<Self> {
        let (offset, layout) = self.layout.region(rect)?;
        Ok(Self { address: self.address + offset as u64, layout, ..self })
    }

    /// The same view, with its format known only at run time.
    pub fn into_dynamic(self) -> View<'a> {
        self.retag()
    }

    /// The same view, as pixels of type `Q`.
    ///
    /// # Errors
    /// [`Error::FormatMismatch`] unless `Q` is the view's format.
    pub fn typed<Q: Pixel>(self) -> Result<View<'a, Q>> {
        self.layout.check_format(Q::FORMAT).map(|()| self.retag())
    }

    /// The bytes from `offset` as other pixels. The caller keeps their rows within this view's.
    pub(crate) fn reinterpret(self, offset: usize, layout: Layout) -> Result<View<'a>> {
        let (address, sample) = (self.address + offset as u64, layout.format().sample());
        if !address.is_multiple_of(sample.bytes() as u64) {
            return Err(Error::Invalid(format!(
                "{self:?} is not aligned for {sample} samples: start it at an even address"
            )));
        }
        Ok(View { address, layout, ..self.retag() })
    }

    fn retag<Q>(self) -> View<'a, Q> {
        View { memory: self.memory, address: self.address, layout: self.layout, pixel: PhantomData }
    }

    pub(crate) fn read(self) -> Access<'a> {
        Access { memory: self.memory, grant: Grant { span: self.layout.at(self.address), writes: false } }
    }
}

impl<'a, P> ViewMut<'a, P> {
    /// The caller has exclusive use of the view's pixels for `'a`.
    pub(crate) fn new(view: View<'a, P>) -> Self {
        Self(view)
    }

    /// The format, size and pitch.
    pub fn layout(&self) -> &Layout {
        self.0.layout()
    }

    layout_accessors!();

    /// The same pixels, to read.
    pub fn view(&self) -> View<'_, P> {
        self.0
    }

    /// The same pixels for a shorter time, so that this view can be used again afterwards.
    pub fn reborrow(&mut self) -> ViewMut<'_, P> {
        ViewMut(self.0)
    }

    /// A rectangle of this view.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is empty or not inside.
    pub fn region(self, rect: Rect) -> Result<Self> {
        self.0.region(rect).map(Self)
    }

    /// The rows above `y`, and the rest.
    ///
    /// # Errors
    /// [`Error::Invalid`] if either part would be empty.
    pub fn split_rows(self, y: usize) -> Result<(Self, Self)> {
        let (width, height) = (self.width(), self.height());
        self.check_split("row", y, height)?;
        Ok((
            Self(self.0.region(Rect::new(0, 0, width, y))?),
            self.region(Rect::new(0, y, width, height - y))?,
        ))
    }

    /// The columns left of `x`, and the rest.
    ///
    /// # Errors
    /// [`Error::Invalid`] if either part would be empty.
    pub fn split_columns(self, x: usize) -> Result<(Self, Self)> {
        let (width, height) = (self.width(), self.height());
        self.check_split("column", x, width)?;
        Ok((
            Self(self.0.region(Rect::new(0, 0, x, height))?),
            self.region(Rect::new(x, 0, width - x, height))?,
        ))
    }

    /// The same view, with its format known only at run time.
    pub fn into_dynamic(self) -> ViewMut<'a> {
        ViewMut(self.0.into_dynamic())
    }

    /// The same view, as pixels of type `Q`.
    ///
    /// # Errors
    /// [`Error::FormatMismatch`] unless `Q` is the view's format.
    pub fn typed<Q: Pixel>(self) -> Result<ViewMut<'a, Q>> {
        self.0.typed().map(ViewMut)
    }

    pub(crate) fn into_view(self) -> View<'a, P> {
        self.0
    }

    fn check_split(&self, line: &str, at: usize, lines: usize) -> Result<()> {
        if (1..lines).contains(&at) {
            return Ok(());
        }
        Err(Error::Invalid(format!("{self:?} cannot be split at {line} {at}: both parts must hold a pixel")))
    }

    pub(crate) fn write(self) -> Access<'a> {
        let Access { memory, grant } = self.0.read();
        Access { memory, grant: Grant { writes: true, ..grant } }
    }
}

impl<P> Clone for View<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for View<'_, P> {}

impl<'a, P> From<&'a Image<P>> for View<'a, P> {
    fn from(image: &'a Image<P>) -> Self {
        image.view()
    }
}

impl<'a, P> From<&'a ViewMut<'_, P>> for View<'a, P> {
    fn from(view: &'a ViewMut<'_, P>) -> Self {
        view.view()
    }
}

impl<'a, P> From<&'a mut Image<P>> for ViewMut<'a, P> {
    fn from(image: &'a mut Image<P>) -> Self {
        image.view_mut()
    }
}

impl<'a, P> From<&'a mut ViewMut<'_, P>> for ViewMut<'a, P> {
    fn from(view: &'a mut ViewMut<'_, P>) -> Self {
        view.reborrow()
    }
}

impl<P> fmt::Debug for View<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} {} on {}", self.width(), self.height(), self.format(), self.device())
    }
}

impl<P> fmt::Debug for ViewMut<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
