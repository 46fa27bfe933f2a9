//! Moving pixels: copies on the device, transfers to and from the host, and fills.

mod fill;
mod staged;

pub(crate) use self::fill::Fill;
pub(crate) use self::staged::zeroed;
use crate::backend::Transfer;
use crate::stream::{Access, Fencing};
use crate::{Error, PinnedImage, Result, Selector, Stream, View, ViewMut};

/// What the checking device writes into memory that nobody has written yet.
pub(crate) const POISON: u8 = 0xCD;

impl Stream {
    /// Copies `src` to `dst`.
    ///
    /// # Errors
    /// A mismatch of size, format or device, or [`Error::Overlap`].
    pub fn copy<'a, P: 'a>(&self, src: impl Into<View<'a, P>>, dst: impl Into<ViewMut<'a, P>>) -> Result<()> {
        self.transfer(src.into().into_dynamic(), dst.into().into_dynamic())
    }

    /// Queues an upload and returns at once.
    ///
    /// # Errors
    /// A mismatch of size, format or device.
    pub fn upload_async<'a, P>(&self, src: &'a PinnedImage<P>, dst: impl Into<ViewMut<'a, P>>) -> Result<()> {
        self.copy(src.view(), dst)
    }

    /// Queues a download and returns at once. `dst`'s accessors wait for it.
    ///
    /// # Errors
    /// A mismatch of size, format or device.
    pub fn download_async<'a, P>(
        &self,
        src: impl Into<View<'a, P>>,
        dst: &'a mut PinnedImage<P>,
    ) -> Result<()> {
        self.copy(src, dst.view_mut())
    }

    /// Counts as a write of `view`, and queues nothing: later work on this stream waits for all its earlier uses,
    /// and its later uses wait for this stream's work so far. Call it on both sides of another library's work
    /// through [`View::address`].
    ///
    /// # Errors
    /// A mismatch of devices.
    pub fn claim<'a, P: 'a>(&self, view: impl Into<ViewMut<'a, P>>) -> Result<()> {
        self.submit(&[view.into().write()], Fencing::OnDemand, |_, _| Ok(()))
    }

    /// Makes the checks of [`Stream::copy`] and queues nothing: for an operation of several kernels, none of
    /// which sees both `src` and `dst`, or that should refuse before it compiles one.
    ///
    /// # Errors
    /// A mismatch of size, format or device, or [`Error::Overlap`].
    pub fn check_same_shape_and_apart(&self, src: View<'_>, dst: &ViewMut<'_>) -> Result<()> {
        src.layout().check_matches(dst.layout())?;
        self.check_apart(src, dst.view())
    }

    pub(crate) fn check_apart(&self, src: View<'_>, dst: View<'_>) -> Result<()> {
        [src, dst].iter().try_for_each(|view| self.device().check_owns("image", view.device().backend()))?;
        if src.read().grant.span.overlaps(dst.read().grant.span) { Err(Error::Overlap) } else { Ok(()) }
    }

    /// Sets every byte of a whole allocation from the pool, the gaps between rows too.
    pub(crate) fn set_bytes(&self, whole: Access<'_>, value: u8) -> Result<()> {
        let span = whole.grant.span;
        let bytes = (span.end() - span.address) as usize;
        // SAFETY: the allocation owns the gaps, and the submit orders and stamps all of it.
        self.submit(&[whole], Fencing::OnDemand, |backend, raw| unsafe {
            backend.set_bytes(raw, span.address, bytes, value)
        })
    }

    pub(crate) fn poison_if_checking(&self, whole: Access<'_>) -> Result<()> {
        // A graph poisons its own blocks, before each run.
        if self.device().info().selector == Selector::HostChecking && self.recording.is_none() {
            self.set_bytes(whole, POISON)
        } else {
            Ok(())
        }
    }

    fn transfer(&self, src: View<'_>, dst: ViewMut<'_>) -> Result<()> {
        src.layout().check_matches(dst.layout())?;
        let (from, to) = (src.read(), dst.write());
        let transfer =
            Transfer { from: (from.memory.space, from.grant.span), to: (to.memory.space, to.grant.span) };
        if from.memory.space != to.memory.space {
            self.device().count_transfer(src.layout().row_bytes() * src.height());
        }
        // SAFETY: the spans have one shape, and the submit orders and stamps both.
        self.submit(&[from, to], Fencing::Prompt, |backend, raw| unsafe { backend.copy(raw, transfer) })
    }
}
