//! Setting every pixel of a view.

use crate::kernel::{Arg, LaunchShape, Source, Variant};
use crate::{Error, Pixel, Result, Stream, ViewMut};

const CHUNK_BYTES: usize = 16;
const THREADS: usize = 256;

/// The one kernel that fills every format.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fill;

impl Variant for Fill {
    fn source(&self) -> Source {
        Source::new("fill.cu", include_str!("fill.cu"), "fill")
    }
}

impl Stream {
    /// Sets every pixel of `dst` to `pixel`.
    ///
    /// # Errors
    /// [`Error::DeviceMismatch`], or [`Error::NoCompiler`] on first use.
    pub fn fill<'a, P: Pixel>(&self, dst: impl Into<ViewMut<'a, P>>, pixel: P) -> Result<()> {
        self.fill_bytes(dst.into().into_dynamic(), bytemuck::bytes_of(&pixel))
    }

    /// As [`Stream::fill`], with the pixel's bytes in native order.
    ///
    /// # Errors
    /// Also [`Error::Invalid`] unless `pixel` is one pixel long.
    pub fn fill_bytes(&self, dst: ViewMut<'_>, pixel: &[u8]) -> Result<()> {
        let format = dst.format();
        if pixel.len() != format.bytes() {
            return Err(Error::Invalid(format!(
                "a {format} pixel has {} bytes, not {}",
                format.bytes(),
                pixel.len()
            )));
        }
        let pattern: [u8; 36] = std::array::from_fn(|index| pixel[index % pixel.len()]);
        // A row that starts inside a chunk can reach into one more.
        let chunks = (dst.layout().row_bytes() + CHUNK_BYTES - 1).div_ceil(CHUNK_BYTES);
        let across = chunks.next_power_of_two().min(THREADS);
        let down = THREADS / across;
        let shape = LaunchShape::tiles(
            chunks.div_ceil(across),
            dst.height().div_ceil(down),
            [across as u32, down as u32],
        );
        let (kernel, pixel_bytes) = (self.device().kernel(&Fill)?, pixel.len() as u32);
        // SAFETY: these are `fill`'s parameters, and it writes only inside `dst`.
        unsafe {
            self.launch(&kernel, shape, &[Arg::write(dst), Arg::value(&pattern), Arg::value(&pixel_bytes)])
        }
    }
}
