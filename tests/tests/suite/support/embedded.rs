//! A view at any offset and pitch, in the middle of random guard bytes.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use gpuimg_core::{Image, Layout, Rect, Stream, View, ViewMut};
use gpuimg_reference::Raster;

use super::{ensure_same, pick};

/// Before and after the image. It also keeps the allocation's own alignment.
const GUARD_BYTES: usize = 256;

/// Where a view lies: it is `region` of an image of `layout`, which starts `offset` bytes past alignment.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    offset: usize,
    layout: Layout,
    region: Rect,
}

impl Placement {
    /// A place for pixels of `shape`'s format and size: fully aligned, tight, or anything in between.
    pub fn random(shape: Layout, rng: &mut Rng) -> Result<Self> {
        let (format, width, height) = (shape.format(), shape.width(), shape.height());
        let sample = format.sample().bytes();
        let alignment = pick(rng, &[sample, sample, 4, 8, 16, 128]);
        let is_whole = rng.bool();
        let mut margin = |most: usize| if is_whole { 0 } else { rng.usize(..=most) };
        // Half of the regions start at a column that keeps the rows' alignment.
        let left = if margin(1) == 0 { 16 * margin(1) } else { margin(17) };
        let region = Rect::new(left, margin(2), width, height);
        let tight = Layout::tight(format, left + width + margin(5), region.y + height + margin(2))?;
        let pitch = tight.pitch().next_multiple_of(alignment) + alignment * pick(rng, &[0, 0, 1, 3]);
        Ok(Self { offset: alignment * rng.usize(..8), layout: tight.with_pitch(pitch)?, region })
    }

    /// Where row `y` of the view lies in the allocation.
    fn row(&self, y: usize) -> std::ops::Range<usize> {
        let pixel = self.layout.format().bytes();
        let start =
            GUARD_BYTES + self.offset + (self.region.y + y) * self.layout.pitch() + self.region.x * pixel;
        start..start + self.region.width * pixel
    }
}

/// Pixels at a [`Placement`]. Use it on one stream only: the ledger does not join the two wrappings.
pub struct Embedded {
    placement: Placement,
    image: Image,
    allocation: Arc<Image<u8>>,
    first_bytes: Vec<u8>,
}

impl Embedded {
    /// Random bytes at a random place for `shape`.
    pub fn noise(stream: &Stream, shape: Layout, rng: &mut Rng) -> Result<Self> {
        Self::new(stream, Placement::random(shape, rng)?, &[], rng)
    }

    /// `raster` at a random place.
    pub fn holding(stream: &Stream, raster: &Raster, rng: &mut Rng) -> Result<Self> {
        Self::new(stream, Placement::random(raster.layout, rng)?, &raster.bytes, rng)
    }

    fn new(stream: &Stream, placement: Placement, pixels: &[u8], rng: &mut Rng) -> Result<Self> {
        let mut bytes = vec![0; placement.offset + placement.layout.extent() + 2 * GUARD_BYTES];
        rng.fill(&mut bytes);
        for (y, row) in pixels.chunks(placement.row(0).len()).enumerate() {
            bytes[placement.row(y)].copy_from_slice(row);
        }
        let allocation = Arc::new(Image::from_pixels(stream, bytes.len(), 1, &bytes)?);
        let address = allocation.view().address() + (GUARD_BYTES + placement.offset) as u64;
        // SAFETY: the layout lies inside the allocation, which owns it, and both are used on one stream.
        let image =
            unsafe { Image::from_raw(stream.device(), address, placement.layout, allocation.clone()) }?;
        Ok(Self { placement, image, allocation, first_bytes: bytes })
    }

    pub fn placement(&self) -> Placement {
        self.placement
    }

    pub fn view(&self) -> View<'_> {
        self.image.region(self.placement.region).expect("the region is inside")
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        self.image.region_mut(self.placement.region).expect("the region is inside")
    }

    /// Fails unless the view holds `expected` and every byte around it is as it was.
    pub fn ensure_holds(&self, stream: &Stream, expected: &Raster) -> Result<()> {
        let mut bytes = self.allocation.to_vec(stream)?;
        let mut found = Raster { layout: expected.layout, bytes: Vec::new() };
        for row in (0..self.placement.region.height).map(|y| self.placement.row(y)) {
            found.bytes.extend(&bytes[row.clone()]);
            bytes[row.clone()].copy_from_slice(&self.first_bytes[row]);
        }
        if let Some(byte) = bytes.iter().zip(&self.first_bytes).position(|(now, first)| now != first) {
            let distance = byte as isize - self.placement.row(0).start as isize;
            bail!("a guard byte {distance} bytes from the first pixel was written, at {:?}", self.placement);
        }
        ensure_same(&found, expected).with_context(|| format!("at {:?}", self.placement))
    }
}

/// A second image over `image`'s memory, with a ledger of its own.
///
/// # Safety
/// As [`Image::from_raw`]: the memory outlives `owner`, and the caller orders the two images' uses.
pub unsafe fn wrap(image: View<'_, u8>, owner: impl Send + Sync + 'static) -> gpuimg_core::Result<Image<u8>> {
    // SAFETY: the caller's contract.
    unsafe { Image::from_raw(image.device(), image.address(), *image.layout(), owner) }?.typed()
}
