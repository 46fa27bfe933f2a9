//! Images on a device and in pinned host memory, and views of them.

#[cfg(feature = "image")]
mod buffers;
mod layout;
mod pinned;
mod view;

use std::fmt;
use std::marker::PhantomData;

use self::layout::layout_accessors;
pub use self::layout::{Layout, Rect};
pub use self::pinned::PinnedImage;
pub use self::view::{View, ViewMut};
#[cfg(doc)]
use crate::Error;
use crate::memory::{Memory, Owner};
use crate::{Device, Dynamic, Format, Pixel, Result, Stream};

/// A pitched image in device memory. It may be dropped while work on it is still queued.
///
/// `P` is a [`Pixel`] type, or [`Dynamic`] where the format is known only at run time.
/// Constructors fail with [`Error::Invalid`] for a size past [`Layout`]'s limits, or [`Error::OutOfMemory`].
pub struct Image<P = Dynamic> {
    memory: Memory,
    layout: Layout,
    pixel: PhantomData<P>,
}

impl<P: Pixel> Image<P> {
    /// An image of zeros.
    pub fn new(stream: &Stream, width: usize, height: usize) -> Result<Self> {
        Ok(Image::with_format(stream, P::FORMAT, width, height)?.retag())
    }

    /// Uploads `width * height` pixels, row by row.
    pub fn from_pixels(stream: &Stream, width: usize, height: usize, pixels: &[P]) -> Result<Self> {
        let mut image = Self::allocate(stream, Layout::tight(P::FORMAT, width, height)?)?;
        stream.upload(pixels, &mut image)?;
        Ok(image)
    }

    /// Downloads the pixels, row by row. Blocks until they are there.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<P>> {
        self.view().to_vec(stream)
    }
}

impl Image {
    /// An image of zeros.
    pub fn with_format(stream: &Stream, format: Format, width: usize, height: usize) -> Result<Self> {
        Self::with_layout(stream, Layout::tight(format, width, height)?.padded())
    }

    /// An image of zeros at `layout`'s own pitch, for another library that needs that. The library's choice is
    /// often faster.
    pub fn with_layout(stream: &Stream, layout: Layout) -> Result<Self> {
        let mut image = Self::allocate_exactly(stream, layout)?;
        stream.set_bytes(image.view_mut().write(), 0)?;
        Ok(image)
    }

    /// An image of `layout`'s format and size whose pixels are unspecified: for operations that write all of it.
    ///
    /// # Safety
    /// No pixel is read before it is written.
    pub unsafe fn unwritten(stream: &Stream, layout: Layout) -> Result<Self> {
        Self::allocate(stream, layout)
    }

    /// Uploads `bytes`, which hold `layout` in native byte order.
    pub fn from_bytes(stream: &Stream, layout: Layout, bytes: &[u8]) -> Result<Self> {
        let mut image = Self::allocate(stream, layout)?;
        stream.upload_bytes(bytes, layout.pitch(), &mut image)?;
        Ok(image)
    }

    /// Wraps device memory that something else allocated, without copying it.
    ///
    /// `owner` is dropped once the image has been dropped and its queued work is complete: at the latest
    /// by the next [`Stream::synchronize`] after that, or by [`Device::trim`].
    ///
    /// # Errors
    /// [`Error::Invalid`] if the address is null, not aligned to a sample, or not device memory.
    ///
    /// # Safety
    /// `address` points to initialised memory of `device` that holds `layout` and stays valid until `owner`
    /// is dropped. The caller orders all other use of it, through another wrapping too, against this
    /// image's: by keeping to one stream, for example.
    pub unsafe fn from_raw(
        device: &Device,
        address: u64,
        layout: Layout,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let (alignment, owner) = (layout.format().sample().bytes(), Owner::Boxed(Box::new(owner)));
        Ok(Self::over(Memory::from_raw(device, address, layout.extent(), alignment, Some(owner))?, layout))
    }

    /// As [`from_raw`](Self::from_raw), but nothing keeps track of the work on it. So it is cheap enough to make
    /// for each call, even on another library's stream.
    ///
    /// # Safety
    /// As [`from_raw`](Self::from_raw). The memory stays valid until its work is complete, and the caller orders this
    /// image's own uses on several streams too.
    pub unsafe fn borrow_raw(device: &Device, address: u64, layout: Layout) -> Result<Self> {
        Ok(Self::over(
            Memory::from_raw(device, address, layout.extent(), layout.format().sample().bytes(), None)?,
            layout,
        ))
    }

    pub(crate) fn over(memory: Memory, layout: Layout) -> Self {
        Self { memory, layout, pixel: PhantomData }
    }
}

impl<P> Image<P> {
    /// An image of `model`'s format and size whose pixels are unspecified: for operations that write all of it.
    ///
    /// # Safety
    /// No pixel is read before it is written.
    pub unsafe fn unwritten_like(stream: &Stream, model: View<'_, P>) -> Result<Self> {
        Self::allocate(stream, *model.layout())
    }

    /// The format, size and pitch.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    layout_accessors!();

    /// The device that holds the pixels.
    pub fn device(&self) -> &Device {
        &self.memory.device
    }

    /// The whole image, to read.
    pub fn view(&self) -> View<'_, P> {
        View::new(&self.memory, self.layout)
    }

    /// The whole image, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, P> {
        ViewMut::new(self.view())
    }

    /// A rectangle of the image, to read.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is empty or not inside.
    pub fn region(&self, rect: Rect) -> Result<View<'_, P>> {
        self.view().region(rect)
    }

    /// A rectangle of the image, to write.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is empty or not inside.
    pub fn region_mut(&mut self, rect: Rect) -> Result<ViewMut<'_, P>> {
        self.view_mut().region(rect)
    }

    /// Downloads the pixels as tight rows in native byte order. Blocks until they are there.
    pub fn to_bytes(&self, stream: &Stream) -> Result<Vec<u8>> {
        self.view().to_bytes(stream)
    }

    /// The same image, with its format known only at run time.
    pub fn into_dynamic(self) -> Image {
        self.retag()
    }

    /// The same image, as pixels of type `Q`. To try a type and keep the image, use [`View::typed`].
    ///
    /// # Errors
    /// [`Error::FormatMismatch`] unless `Q` is the image's format.
    pub fn typed<Q: Pixel>(self) -> Result<Image<Q>> {
        self.layout.check_format(Q::FORMAT).map(|()| self.retag())
    }

    fn retag<Q>(self) -> Image<Q> {
        Image { memory: self.memory, layout: self.layout, pixel: PhantomData }
    }

    /// Unwritten pixels of `layout`'s format and size, at the library's own pitch.
    pub(crate) fn allocate(stream: &Stream, layout: Layout) -> Result<Self> {
        Self::allocate_exactly(stream, layout.padded())
    }

    fn allocate_exactly(stream: &Stream, layout: Layout) -> Result<Self> {
        let memory = stream.allocate(layout.extent())?;
        let mut image = Self { memory, layout, pixel: PhantomData };
        stream.poison_if_checking(image.view_mut().write())?;
        Ok(image)
    }
}

impl<P> fmt::Debug for Image<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
