//! The caller's pixels, as images for the length of one call.

use std::ffi::c_void;

use gpuimg_core::{Format, Image, Layout, Sample, Stream};
use smallvec::{Array, SmallVec};

use crate::status::{Result, choice, given, only_flags};

/// The type of one channel of one pixel.
pub type gpuimg_sample = u32;
/// uint8_t
pub const GPUIMG_U8: gpuimg_sample = 0;
/// uint16_t
pub const GPUIMG_U16: gpuimg_sample = 1;
/// int16_t
pub const GPUIMG_I16: gpuimg_sample = 2;
/// IEEE 754 half precision
pub const GPUIMG_F16: gpuimg_sample = 3;
/// float
pub const GPUIMG_F32: gpuimg_sample = 4;

/// A flag: the memory is the host's. The call uploads or downloads it, and is done with it when it returns.
pub const GPUIMG_HOST_MEMORY: u32 = 1;
/// A flag: three or four channels are BGR or BGRA.
pub const GPUIMG_BGR: u32 = 2;

/// Pixels in anybody's memory, at any offset and pitch. Nothing outside them is read into a result or written.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gpuimg_view {
    /// The first pixel, aligned to a sample.
    pub data: *mut c_void,
    /// The bytes from one row to the next.
    pub pitch: usize,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// GPUIMG_U8 or another.
    pub sample: gpuimg_sample,
    /// From 1 to 4, interleaved.
    pub channels: u32,
    /// Any of GPUIMG_HOST_MEMORY and GPUIMG_BGR.
    pub flags: u32,
}

/// cbindgen:ignore
pub type Images = SmallVec<[Image; 4]>;

impl gpuimg_view {
    pub(crate) fn new(data: *mut c_void, layout: Layout, flags: u32) -> Self {
        let (format, pitch) = (layout.format(), layout.pitch());
        let (width, height, channels) =
            (layout.width() as u32, layout.height() as u32, format.channels() as u32);
        Self { data, pitch, width, height, sample: format.sample() as u32, channels, flags }
    }

    pub(crate) fn is_bgr(&self) -> bool {
        self.flags & GPUIMG_BGR != 0
    }

    pub(crate) fn is_on_host(&self) -> bool {
        self.flags & GPUIMG_HOST_MEMORY != 0
    }

    /// Its format and size, in tight rows.
    pub(crate) fn shape(&self) -> Result<Layout> {
        only_flags(self.flags, GPUIMG_HOST_MEMORY | GPUIMG_BGR)?;
        let format =
            Format::new(choice(self.sample, &Sample::ALL, "a view's sample")?, self.channels as usize)?;
        Ok(Layout::tight(format, self.width as usize, self.height as usize)?)
    }

    fn layout(&self) -> Result<Layout> {
        let layout = self.shape()?.with_pitch(self.pitch)?;
        given((!self.data.is_null()).then_some(layout), "a view's data")
    }

    /// The image to read: the memory itself, or an upload of the host's.
    ///
    /// # Safety
    /// The view tells the truth, and the result is used only on `stream`.
    pub(crate) unsafe fn source(&self, stream: &Stream) -> Result<Image> {
        let layout = self.layout()?;
        // SAFETY: the caller's contract.
        Ok(unsafe {
            match self.is_on_host() {
                true => Image::from_bytes(
                    stream,
                    layout,
                    std::slice::from_raw_parts(self.data.cast(), layout.extent()),
                ),
                false => Image::borrow_raw(stream.device(), self.data as u64, layout),
            }
        }?)
    }

    /// The image to write all of, before [`finish`](Self::finish).
    ///
    /// # Safety
    /// As [`source`](Self::source).
    pub(crate) unsafe fn destination(&self, stream: &Stream) -> Result<Image> {
        if !self.is_on_host() {
            // SAFETY: the caller's contract.
            return unsafe { self.source(stream) };
        }
        let layout = self.layout()?;
        Ok(Image::with_format(stream, layout.format(), layout.width(), layout.height())?)
    }

    /// Downloads `image`, if this is the host's memory.
    ///
    /// # Safety
    /// As [`source`](Self::source).
    pub(crate) unsafe fn finish(&self, stream: &Stream, image: &Image) -> Result<()> {
        if !self.is_on_host() {
            return Ok(());
        }
        let layout = self.layout()?;
        layout.check_matches(image.layout())?;
        // SAFETY: the caller's contract.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.data.cast(), layout.extent()) };
        Ok(stream.download_bytes(image, bytes, self.pitch)?)
    }
}

/// # Safety
/// As [`gpuimg_view::source`].
pub unsafe fn sources(stream: &Stream, views: &[gpuimg_view]) -> Result<Images> {
    // SAFETY: the caller's contract.
    views.iter().map(|view| unsafe { view.source(stream) }).collect()
}

/// Runs `write` on the images of `views`. As many as `A` holds need no allocation.
///
/// # Safety
/// As [`gpuimg_view::source`].
pub unsafe fn writing<A: Array<Item = Image>>(
    stream: &Stream,
    views: &[gpuimg_view],
    write: impl FnOnce(&mut [Image]) -> Result<()>,
) -> Result<()> {
    // SAFETY: the caller's contract.
    unsafe {
        let mut images: SmallVec<A> =
            views.iter().map(|view| view.destination(stream)).collect::<Result<_>>()?;
        write(&mut images)?;
        views.iter().zip(&images).try_for_each(|(view, image)| view.finish(stream, image))
    }
}
