//! What all measurements of an image have in common.

use bytemuck::Pod;
use gpuimg_core::kernel::{Arg, Source};
use gpuimg_core::{Buffer, Error, Format, Layout, Result, Stream, View};

/// The part of a [`Statistic`] that only this crate can implement or call.
pub trait Queue {
    /// Queues work that writes all of `dst`.
    ///
    /// # Safety
    /// `dst` is writable, and holds as many values as [`Statistic::result_len`] gives for `src`.
    unsafe fn queue(&self, stream: &Stream, src: View<'_>, dst: Arg<'_>) -> Result<()>;
}

/// Numbers that are measured from an image, in its own units. One statistic can serve any number of threads
/// and streams, and gives the same bits on every run.
///
/// Each call fails with the error of [`result_len`](Self::result_len), with [`Error::DeviceMismatch`] or
/// [`Error::OutOfMemory`], or with [`Error::NoCompiler`] on first use.
pub trait Statistic: Queue {
    /// What the result is a list of.
    type Value: Pod;

    /// The number of values in the result for an image of `layout`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it cannot take such an image.
    fn result_len(&self, layout: &Layout) -> Result<usize>;

    /// The kernels that it needs for `format` on any GPU, to put in a [`Bundle`](gpuimg_core::kernel::Bundle).
    fn sources(&self, format: Format) -> Vec<Source>;

    /// Measures `src` and downloads the result. Blocks until that is there.
    fn measure<'a, P: 'a>(&self, stream: &Stream, src: impl Into<View<'a, P>>) -> Result<Vec<Self::Value>> {
        self.measure_on_device(stream, src)?.to_vec(stream)
    }

    /// Queues the measurement and returns its result, which stays on the device.
    fn measure_on_device<'a, P: 'a>(
        &self,
        stream: &Stream,
        src: impl Into<View<'a, P>>,
    ) -> Result<Buffer<Self::Value>> {
        let src = src.into();
        // SAFETY: it is returned only if the work that writes all of it is queued.
        let mut dst = unsafe { Buffer::unwritten(stream, self.result_len(src.layout())?) }?;
        self.measure_into(stream, src, &mut dst).map(|()| dst)
    }

    /// Queues the measurement into `dst`, which must be [`result_len`](Self::result_len) long.
    fn measure_into<'a, P: 'a>(
        &self,
        stream: &Stream,
        src: impl Into<View<'a, P>>,
        dst: &mut Buffer<Self::Value>,
    ) -> Result<()> {
        let src = src.into().into_dynamic();
        let (needed, given) = (self.result_len(src.layout())?, dst.len());
        if given != needed {
            return Err(Error::Invalid(format!(
                "the buffer holds {given} values where the result has {needed}: allocate it at that length"
            )));
        }
        // SAFETY: the length is checked.
        unsafe { self.queue(stream, src, Arg::write_buffer(dst)) }
    }
}
