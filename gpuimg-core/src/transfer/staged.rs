//! Transfers with borrowed host memory. They go through pinned bands, so that the device never holds the
//! borrow. Several threads each move a band at a time, which overlaps their copying with the bus.

use std::sync::OnceLock;

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::memory::IN_FLIGHT_BYTES;
use crate::stream::{Access, Fencing};
use crate::{Error, Layout, PinnedImage, Pixel, Rect, Result, Stream, View, ViewMut};

/// Large enough to hide the cost of a copy command, small enough to stay in a core's cache.
const BAND_BYTES: usize = 2 << 20;
/// Enough to outrun PCIe 5.
const MOST_THREADS: usize = 8;

impl Stream {
    /// Uploads `dst`'s pixels from `pixels`, row by row. They may be changed as soon as this returns.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there are exactly as many as `dst` holds.
    pub fn upload<'a, P: Pixel>(&self, pixels: &[P], dst: impl Into<ViewMut<'a, P>>) -> Result<()> {
        let dst = dst.into();
        check_pixel_count(pixels.len(), dst.layout())?;
        self.upload_bytes(bytemuck::cast_slice(pixels), dst.layout().row_bytes(), dst)
    }

    /// Downloads `src` into `pixels`, row by row. Blocks until they are there.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there are exactly as many as `src` holds.
    pub fn download<'a, P: Pixel>(&self, src: impl Into<View<'a, P>>, pixels: &mut [P]) -> Result<()> {
        let src = src.into();
        check_pixel_count(pixels.len(), src.layout())?;
        self.download_bytes(src, bytemuck::cast_slice_mut(pixels), src.layout().row_bytes())
    }

    /// As [`Stream::upload`], from rows that start `pitch` bytes apart.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the pitch or the slice is too short.
    pub fn upload_bytes<'a, P: 'a>(
        &self,
        bytes: &[u8],
        pitch: usize,
        dst: impl Into<ViewMut<'a, P>>,
    ) -> Result<()> {
        self.upload_bands(bytes, pitch, dst.into().into_dynamic())
    }

    /// As [`Stream::download`], into rows that start `pitch` bytes apart. The gaps are left as they are.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the pitch or the slice is too short.
    pub fn download_bytes<'a, P: 'a>(
        &self,
        src: impl Into<View<'a, P>>,
        bytes: &mut [u8],
        pitch: usize,
    ) -> Result<()> {
        self.download_bands(src.into().into_dynamic(), bytes, pitch)
    }

    fn upload_bands(&self, bytes: &[u8], pitch: usize, mut dst: ViewMut<'_>) -> Result<()> {
        if dst.layout().row_bytes() * dst.height() > IN_FLIGHT_BYTES {
            // Its later bands will reuse the staging of the first, and so wait for the stream.
            self.wait_here_for(dst.reborrow().write())?;
        }
        let bands = Bands::new(dst.view(), bytes.len(), pitch)?;
        for_each_band(bytes[..bands.host.extent()].chunks(bands.rows * pitch), |index, host| {
            let (band, mut pinned) = bands.get(self, index)?;
            copy_rows(host, pitch, pinned.bytes_mut()?, bands.host.row_bytes(), bands.host.row_bytes());
            // The bands are disjoint parts of `dst`.
            self.upload_async(&pinned, ViewMut::new(band))
        })
    }

    /// The caller waits for earlier work itself, which leaves the shared threads to other streams.
    fn wait_here_for(&self, access: Access<'_>) -> Result<()> {
        self.submit(&[access], Fencing::OnDemand, |_, _| Ok(()))?;
        self.synchronize()
    }

    fn download_bands(&self, src: View<'_>, bytes: &mut [u8], pitch: usize) -> Result<()> {
        let bands = Bands::new(src, bytes.len(), pitch)?;
        if bands.rows < src.height() {
            self.wait_here_for(src.read())?;
        }
        for_each_band(bytes[..bands.host.extent()].chunks_mut(bands.rows * pitch), |index, host| {
            let (band, mut pinned) = bands.get(self, index)?;
            self.download_async(band, &mut pinned)?;
            copy_rows(pinned.bytes()?, bands.host.row_bytes(), host, pitch, bands.host.row_bytes());
            Ok(())
        })
    }
}

impl<P: Pixel> View<'_, P> {
    /// Downloads the pixels, row by row. Blocks until they are there.
    pub fn to_vec(self, stream: &Stream) -> Result<Vec<P>> {
        let mut pixels = zeroed(self.width() * self.height())?;
        stream.download(self, &mut pixels).map(|()| pixels)
    }
}

impl<P> View<'_, P> {
    /// Downloads the pixels as tight rows in native byte order. Blocks until they are there.
    pub fn to_bytes(self, stream: &Stream) -> Result<Vec<u8>> {
        let row_bytes = self.layout().row_bytes();
        let mut bytes = zeroed(row_bytes * self.height())?;
        stream.download_bytes(self, &mut bytes, row_bytes).map(|()| bytes)
    }
}

/// A device view cut into bands of rows.
struct Bands<'a> {
    view: View<'a>,
    host: Layout,
    rows: usize,
}

impl<'a> Bands<'a> {
    fn new(view: View<'a>, host_bytes: usize, host_pitch: usize) -> Result<Self> {
        let host = view.layout().with_pitch(host_pitch)?;
        if host_bytes < host.extent() {
            return Err(Error::Invalid(format!(
                "the host buffer has {host_bytes} bytes, and {view:?} at a pitch of {host_pitch} needs {}",
                host.extent()
            )));
        }
        Ok(Self { view, host, rows: (BAND_BYTES / host.row_bytes()).max(1) })
    }

    /// One band, and pinned memory to stage it in.
    fn get(&self, stream: &Stream, index: usize) -> Result<(View<'a>, PinnedImage)> {
        let (view, top) = (self.view, index * self.rows);
        let band = view.region(Rect::new(0, top, view.width(), self.rows.min(view.height() - top)))?;
        let layout = Layout::tight(band.format(), band.width(), band.height())?;
        let capacity = if self.rows < view.height() { BAND_BYTES } else { 0 };
        Ok((band, PinnedImage::unwritten(stream.device(), layout, capacity)?))
    }
}

fn for_each_band<T: Send>(
    bands: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(usize, T) -> Result<()> + Sync + Send,
) -> Result<()> {
    static THREADS: OnceLock<Result<rayon::ThreadPool>> = OnceLock::new();
    let mut bands = bands.enumerate();
    if bands.len() == 1 {
        return bands.try_for_each(|(index, band)| work(index, band));
    }
    let threads = THREADS
        .get_or_init(|| crate::threads::pool("gpuimg-staging", MOST_THREADS))
        .as_ref()
        .map_err(Error::clone)?;
    threads.install(|| bands.par_bridge().try_for_each(|(index, band)| work(index, band)))
}

fn copy_rows(from: &[u8], from_pitch: usize, to: &mut [u8], to_pitch: usize, row_bytes: usize) {
    if from_pitch == to_pitch {
        return to.copy_from_slice(from);
    }
    for (from, to) in from.chunks(from_pitch).zip(to.chunks_mut(to_pitch)) {
        to[..row_bytes].copy_from_slice(&from[..row_bytes]);
    }
}

fn check_pixel_count(count: usize, layout: &Layout) -> Result<()> {
    let (width, height) = (layout.width(), layout.height());
    if count == width * height {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "the host buffer has {count} pixels, and a {width}x{height} image needs {}",
        width * height
    )))
}

pub(crate) fn zeroed<T: Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| Error::OutOfMemory {
        space: "host",
        requested: count * size_of::<T>(),
        in_use: 0,
    })
}
