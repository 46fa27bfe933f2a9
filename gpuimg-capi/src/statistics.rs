//! Numbers measured from an image.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use gpuimg_core::{Buffer, Image, Layout, Stream};
use gpuimg_filters::{
    Extremes, Histogram, Integral, Mean, MeanPyramid, MeanStd, MinMax, Moments, Statistic, Sum, TileMeans,
};

use crate::device::gpuimg_stream;
use crate::status::{Result, array, call, given, gpuimg_status, invalid, only_flags};
use crate::view::{self, GPUIMG_HOST_MEMORY, gpuimg_view};

/// What to measure, and so what the result is an array of. Channels are in the view's own order, and values in
/// its own units.
pub type gpuimg_statistic_kind = u32;
/// A double for each channel.
pub const GPUIMG_SUM: gpuimg_statistic_kind = 0;
/// A double for each channel.
pub const GPUIMG_MEAN: gpuimg_statistic_kind = 1;
/// A gpuimg_moments for each channel.
pub const GPUIMG_MOMENTS: gpuimg_statistic_kind = 2;
/// A gpuimg_extremes for each channel.
pub const GPUIMG_EXTREMES: gpuimg_statistic_kind = 3;
/// Doubles by row, column and channel. A tile at an edge has the mean of the pixels that it has.
pub const GPUIMG_TILE_MEANS: gpuimg_statistic_kind = 4;
/// uint64_t counts by channel and bin.
pub const GPUIMG_HISTOGRAM: gpuimg_statistic_kind = 5;
/// uint32_t sums by row, column and channel, with a first row and column of zeros. Refused if one could overflow.
pub const GPUIMG_INTEGRAL_U32: gpuimg_statistic_kind = 6;
/// The same of int64_t.
pub const GPUIMG_INTEGRAL_I64: gpuimg_statistic_kind = 7;
/// The same of double.
pub const GPUIMG_INTEGRAL_F64: gpuimg_statistic_kind = 8;

/// A statistic with its parameters. Those of other kinds are ignored.
#[repr(C)]
pub struct gpuimg_statistic {
    /// GPUIMG_SUM or another.
    pub kind: gpuimg_statistic_kind,
    /// A tile's width in pixels.
    pub tile_width: u32,
    /// A tile's height in pixels.
    pub tile_height: u32,
    /// A histogram's bins.
    pub bins: u32,
    /// Where the first bin starts.
    pub low: f32,
    /// Where the last bin ends. This value itself is not counted, as in OpenCV.
    pub high: f32,
}

/// The sum and the spread of a channel.
#[repr(C)]
pub struct gpuimg_moments {
    /// Exact for integers.
    pub sum: f64,
    /// The sum over the number of pixels.
    pub mean: f64,
    /// The population's standard deviation.
    pub std: f64,
}

/// A value, and the first pixel in row order that has it.
#[repr(C)]
pub struct gpuimg_extreme {
    /// NaN is passed over.
    pub value: f64,
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
}

/// The ends of a channel's range.
#[repr(C)]
pub struct gpuimg_extremes {
    /// The least.
    pub min: gpuimg_extreme,
    /// The greatest.
    pub max: gpuimg_extreme,
}

const _: () = assert!(size_of::<gpuimg_moments>() == size_of::<Moments>());
const _: () = assert!(size_of::<gpuimg_extremes>() == size_of::<Extremes>());

/// A [`Statistic`] whose values are only bytes.
trait Untyped {
    fn bytes(&self, layout: &Layout) -> Result<usize>;

    /// # Safety
    /// `result` has room for [`bytes`](Self::bytes), in the memory that `is_on_host` says.
    unsafe fn measure(
        &self,
        stream: &Stream,
        src: &Image,
        result: *mut c_void,
        is_on_host: bool,
    ) -> Result<()>;
}

impl<T: Statistic> Untyped for T {
    fn bytes(&self, layout: &Layout) -> Result<usize> {
        Ok(self.result_len(layout)? * size_of::<T::Value>())
    }

    unsafe fn measure(
        &self,
        stream: &Stream,
        src: &Image,
        result: *mut c_void,
        is_on_host: bool,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe {
            if !is_on_host {
                let mut buffer =
                    Buffer::borrow_raw(stream.device(), result as u64, self.result_len(src.layout())?)?;
                return Ok(self.measure_into(stream, src, &mut buffer)?);
            }
            let bytes = std::slice::from_raw_parts_mut(result.cast(), self.bytes(src.layout())?);
            Ok(self.measure_on_device(stream, src)?.download_bytes(stream, bytes)?)
        }
    }
}

impl gpuimg_statistic {
    fn with<T>(&self, work: impl FnOnce(&dyn Untyped) -> Result<T>) -> Result<T> {
        match self.kind {
            GPUIMG_SUM => work(&Sum),
            GPUIMG_MEAN => work(&Mean),
            GPUIMG_MOMENTS => work(&MeanStd),
            GPUIMG_EXTREMES => work(&MinMax),
            GPUIMG_TILE_MEANS => {
                work(&TileMeans::new((self.tile_width as usize, self.tile_height as usize))?)
            }
            GPUIMG_HISTOGRAM => work(&Histogram::new(self.bins as usize, self.low..self.high)?),
            GPUIMG_INTEGRAL_U32 => work(&Integral::<u32>::new()),
            GPUIMG_INTEGRAL_I64 => work(&Integral::<i64>::new()),
            GPUIMG_INTEGRAL_F64 => work(&Integral::<f64>::new()),
            other => {
                invalid(format!("a statistic's kind cannot be {other}: use one of the header's constants"))
            }
        }
    }
}

/// The size in bytes of the result for `src`, whose pixels are not touched.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_statistic_size(
    statistic: Option<&gpuimg_statistic>,
    src: Option<&gpuimg_view>,
    size: Option<&mut MaybeUninit<usize>>,
) -> gpuimg_status {
    call(|| {
        let shape = given(src, "the source")?.shape()?;
        let bytes = given(statistic, "the statistic")?.with(|statistic| statistic.bytes(&shape))?;
        given(size, "the place for the size")?.write(bytes);
        Ok(())
    })
}

/// Measures `src` into `result`, which has `size` bytes. With `flags` of GPUIMG_HOST_MEMORY it waits for the result.
/// With 0 it only queues the work, and `result` is device memory aligned to 256 bytes, as cudaMalloc gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_measure(
    statistic: Option<&gpuimg_statistic>,
    stream: gpuimg_stream<'_>,
    src: Option<&gpuimg_view>,
    result: *mut c_void,
    size: usize,
    flags: u32,
) -> gpuimg_status {
    // SAFETY: the stream is live, the view tells the truth, and the result has `size` bytes.
    call(|| unsafe {
        let (src, stream) = (given(src, "the source")?, stream.get()?);
        only_flags(flags, GPUIMG_HOST_MEMORY)?;
        given(std::ptr::NonNull::new(result), "the place for the result")?;
        given(statistic, "the statistic")?.with(|statistic| match statistic.bytes(&src.shape()?)? {
            needed if needed > size => {
                invalid(format!("the result has {needed} bytes, and there is room for {size}"))
            }
            _ => statistic.measure(&stream, &src.source(&stream)?, result, flags & GPUIMG_HOST_MEMORY != 0),
        })
    })
}

/// Queues the means over squares of 2, 4, 8 and so on. Level i has float samples, and each side of the source
/// divided by 2 << i, rounded up. The last possible level is one pixel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_mean_pyramid(
    stream: gpuimg_stream<'_>,
    src: Option<&gpuimg_view>,
    levels: *const gpuimg_view,
    level_count: usize,
) -> gpuimg_status {
    // SAFETY: the stream is live, the array is that long, and the views tell the truth.
    call(|| unsafe {
        let (pyramid, stream) = (MeanPyramid::new(level_count)?, stream.get()?);
        let src = given(src, "the source")?.source(&stream)?;
        let levels = array(levels, level_count, "the array of levels")?;
        view::writing::<[_; 32]>(&stream, levels, |levels| Ok(pyramid.apply_into(&stream, &src, levels)?))
    })
}
