//! Device arrays of values that are not pixels, such as sums and histograms.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use crate::backend::Grant;
use crate::memory::{Memory, Span};
use crate::stream::Access;
use crate::transfer::zeroed;
use crate::{Device, Error, Layout, Pixel, Result, Stream, View, ViewMut};

/// Transfers see a buffer as an image with rows this long.
const ROW_BYTES: usize = 1 << 16;
/// That of the pool's blocks.
const ALIGNMENT: usize = 256;

/// Values in device memory with no gaps, aligned to 256 bytes. Work on it is ordered as on an
/// [`Image`](crate::Image), and it too may be dropped while that is queued.
///
/// Constructors fail with [`Error::Invalid`] if it would be empty, or [`Error::OutOfMemory`].
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    value: PhantomData<T>,
}

#[expect(clippy::len_without_is_empty, reason = "a buffer is never empty")]
impl<T: Pod> Buffer<T> {
    /// `len` zeros.
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        // SAFETY: all of it is written next.
        let mut buffer = unsafe { Self::unwritten(stream, len) }?;
        stream.set_bytes(buffer.write(), 0).map(|()| buffer)
    }

    /// Uploads `values`.
    pub fn from_slice(stream: &Stream, values: &[T]) -> Result<Self> {
        // SAFETY: all of it is written next.
        let buffer = unsafe { Self::unwritten(stream, values.len()) }?;
        for part in buffer.as_views() {
            let (offset, view) = part?;
            let bytes = &bytemuck::cast_slice(values)[offset..];
            stream.upload_bytes(bytes, view.layout().pitch(), ViewMut::new(view))?;
        }
        Ok(buffer)
    }

    /// `len` unspecified values: for operations that write all of them.
    ///
    /// # Safety
    /// No value is read before it is written.
    pub unsafe fn unwritten(stream: &Stream, len: usize) -> Result<Self> {
        let mut buffer = Self { memory: stream.allocate(Self::bytes(len)?)?, len, value: PhantomData };
        stream.poison_if_checking(buffer.write()).map(|()| buffer)
    }

    /// `len` values in another library's device memory, as [`Image::borrow_raw`](crate::Image::borrow_raw) has pixels.
    ///
    /// # Safety
    /// As [`Image::borrow_raw`](crate::Image::borrow_raw).
    pub unsafe fn borrow_raw(device: &Device, address: u64, len: usize) -> Result<Self> {
        Ok(Self {
            memory: Memory::from_raw(device, address, Self::bytes(len)?, ALIGNMENT, None)?,
            len,
            value: PhantomData,
        })
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The device that holds the values.
    pub fn device(&self) -> &Device {
        &self.memory.device
    }

    /// The device address of the first value. Uses through it are not ordered by the library: keep them on
    /// the stream that last used the buffer.
    pub fn address(&self) -> u64 {
        self.memory.address
    }

    /// Downloads the values. Blocks until they are there.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<T>> {
        let mut values: Vec<T> = zeroed(self.len)?;
        self.download_bytes(stream, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
    }

    /// As [`to_vec`](Self::to_vec), into the start of `bytes`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if that is too short.
    pub fn download_bytes(&self, stream: &Stream, bytes: &mut [u8]) -> Result<()> {
        self.as_views().try_for_each(|part| {
            let (offset, view) = part?;
            stream.download_bytes(view, bytes.get_mut(offset..).unwrap_or_default(), view.layout().pitch())
        })
    }

    fn bytes(len: usize) -> Result<usize> {
        let bytes = len.checked_mul(size_of::<T>()).filter(|bytes| (1..=isize::MAX as usize).contains(bytes));
        bytes.ok_or_else(|| {
            Error::Invalid(format!("a buffer cannot hold {len} values of {} bytes", size_of::<T>()))
        })
    }

    pub(crate) fn read(&self) -> Access<'_> {
        let span = Span::flat(self.address(), self.len * size_of::<T>());
        Access { memory: &self.memory, grant: Grant { span, writes: false } }
    }

    pub(crate) fn write(&mut self) -> Access<'_> {
        let Access { memory, grant } = self.read();
        Access { memory, grant: Grant { writes: true, ..grant } }
    }

    /// The whole rows of bytes and then the rest, each with its offset.
    fn as_views(&self) -> impl Iterator<Item = Result<(usize, View<'_>)>> {
        let bytes = self.len * size_of::<T>();
        let (rows, rest) = (bytes / ROW_BYTES, bytes % ROW_BYTES);
        let parts = [(0, ROW_BYTES, rows), (bytes - rest, rest, 1)].into_iter();
        parts.filter(|&(_, width, height)| width * height > 0).map(|(offset, width, height)| {
            let layout = Layout::tight(u8::FORMAT, width, height)?;
            Ok((offset, View::<u8>::new(&self.memory, layout).reinterpret(offset, layout)?))
        })
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} on {}", self.len, std::any::type_name::<T>(), self.memory.device)
    }
}
