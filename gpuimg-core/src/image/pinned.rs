//! Images in page-locked host memory, for transfers that overlap other work.

use std::marker::PhantomData;
use std::{fmt, slice};

use super::layout::layout_accessors;
use crate::backend::Space;
use crate::memory::Memory;
use crate::{Device, Dynamic, Format, Layout, Pixel, Result, View, ViewMut};

/// An image in pinned host memory, in tight rows: the host's side of
/// [`Stream::upload_async`](crate::Stream::upload_async) and
/// [`Stream::download_async`](crate::Stream::download_async).
///
/// Its accessors wait for the transfers that they would race with. It may be dropped at any time.
pub struct PinnedImage<P = Dynamic> {
    memory: Memory,
    layout: Layout,
    pixel: PhantomData<P>,
}

impl<P: Pixel> PinnedImage<P> {
    /// An image of zeros.
    pub fn new(device: &Device, width: usize, height: usize) -> Result<Self> {
        Self::zeroed(device, Layout::tight(P::FORMAT, width, height)?)
    }

    /// The pixels, once a queued download has arrived.
    pub fn pixels(&self) -> Result<&[P]> {
        self.bytes().map(bytemuck::cast_slice)
    }

    /// The pixels, once no queued transfer uses them.
    pub fn pixels_mut(&mut self) -> Result<&mut [P]> {
        self.bytes_mut().map(bytemuck::cast_slice_mut)
    }
}

impl PinnedImage {
    /// An image of zeros.
    pub fn with_format(device: &Device, format: Format, width: usize, height: usize) -> Result<Self> {
        Self::zeroed(device, Layout::tight(format, width, height)?)
    }
}

impl<P> PinnedImage<P> {
    /// The format, size and pitch.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    layout_accessors!();

    /// The pixels' bytes, once a queued download has arrived.
    pub fn bytes(&self) -> Result<&[u8]> {
        self.memory.ledger.lock().wait(false)?;
        // SAFETY: no write is queued, and none can be while `self` is borrowed.
        Ok(unsafe { slice::from_raw_parts(self.memory.address as *const u8, self.layout.extent()) })
    }

    /// The pixels' bytes, once no queued transfer uses them.
    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        self.memory.ledger.get_mut().wait(true)?;
        // SAFETY: no use is queued, and none can be while `self` is borrowed.
        Ok(unsafe { slice::from_raw_parts_mut(self.memory.address as *mut u8, self.layout.extent()) })
    }

    fn zeroed(device: &Device, layout: Layout) -> Result<Self> {
        let mut image = Self::unwritten(device, layout, layout.extent())?;
        image.bytes_mut()?.fill(0);
        Ok(image)
    }

    /// Holds whatever the block's last user left. `capacity` lets images of different sizes share blocks.
    pub(crate) fn unwritten(device: &Device, layout: Layout, capacity: usize) -> Result<Self> {
        let memory = Memory::allocate(device, Space::Pinned, capacity.max(layout.extent()), None)?;
        Ok(Self { memory, layout, pixel: PhantomData })
    }

    pub(crate) fn view(&self) -> View<'_, P> {
        View::new(&self.memory, self.layout)
    }

    pub(crate) fn view_mut(&mut self) -> ViewMut<'_, P> {
        ViewMut::new(self.view())
    }
}

impl<P> fmt::Debug for PinnedImage<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pinned {:?}", self.view())
    }
}
