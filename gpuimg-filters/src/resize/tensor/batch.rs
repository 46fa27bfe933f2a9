//! Several tensors in one array, as a neural network takes them.

use gpuimg_core::{Error, Format, Image, Layout, PlanesMut, Rect, Result, Spec, Storage, Stream, ViewMut};

/// An NCHW array: slots of equal planes, one below another in a single-channel image.
#[derive(Debug)]
pub struct Batch {
    slot: Spec,
    image: Image,
}

impl Batch {
    /// `count` slots of zeros with no gaps, each like `slot`, which [`ToTensor::output`](super::ToTensor::output)
    /// gives.
    ///
    /// # Errors
    /// As [`Batch::layout`]; [`Error::OutOfMemory`].
    pub fn new(stream: &Stream, slot: Spec, count: usize) -> Result<Self> {
        Self::from_image(slot, Image::with_layout(stream, Self::layout(slot, count)?)?)
    }

    /// How `count` slots lie with no gaps: for wrapping another library's array with [`Image::from_raw`].
    ///
    /// # Errors
    /// [`Error::Invalid`] if there are none, or their rows together are more than an image can have.
    pub fn layout(slot: Spec, count: usize) -> Result<Layout> {
        let most = Layout::MAX_SIDE / slot_rows(slot);
        if !(1..=most).contains(&count) {
            return Err(Error::Invalid(format!(
                "a batch cannot have {count} slots of {slot}: give it 1 to {most}"
            )));
        }
        Layout::tight(Format::new(slot.format().sample(), 1)?, slot.width(), count * slot_rows(slot))
    }

    /// The slots in an image that has a [`Batch::layout`], at any pitch.
    ///
    /// # Errors
    /// [`Error::FormatMismatch`] or [`Error::SizeMismatch`] if it is not a whole number of slots.
    pub fn from_image(slot: Spec, image: Image) -> Result<Self> {
        Self::layout(slot, image.height().div_ceil(slot_rows(slot)))?.check_matches(image.layout())?;
        Ok(Self { slot: slot.with_storage(Storage::Planar), image })
    }

    /// N, C, H and W.
    pub fn shape(&self) -> [usize; 4] {
        let slot = self.slot;
        [self.image.height() / slot_rows(slot), slot.format().channels(), slot.height(), slot.width()]
    }

    /// The whole array. Its view gives the device address.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// One slot, to write.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is no such slot.
    pub fn slot_mut(&mut self, index: usize) -> Result<PlanesMut<'_>> {
        let [count, _, height, width] = self.shape();
        if index >= count {
            return Err(Error::Invalid(format!(
                "there is no slot {index}: this batch has 0 to {}",
                count - 1
            )));
        }
        let rows = slot_rows(self.slot);
        let mut rest = Some(self.image.region_mut(Rect::new(0, index * rows, width, rows))?);
        let planes = std::iter::from_fn(|| -> Option<ViewMut<'_>> {
            let planes = rest.take()?;
            if planes.height() == height {
                return Some(planes);
            }
            let (plane, later) = planes.split_rows(height).ok()?;
            rest = Some(later);
            Some(plane)
        });
        PlanesMut::new(self.slot, planes)
    }
}

fn slot_rows(slot: Spec) -> usize {
    slot.format().channels() * slot.height()
}
