//! The integral image. `tiles.cu` explains the idea.

use std::marker::PhantomData;

use bytemuck::Pod;
use gpuimg_core::kernel::{Arg, LaunchShape, Scratch, Source, Variant};
use gpuimg_core::{Error, Format, Layout, Result, Sample, Stream, View};

use super::kernel_source;
use super::statistic::{Queue, Statistic};

/// The width of a warp's tile.
const STRIP: usize = 128;
/// Tiles are 32 rows high if that gives this many, which fills a GPU, and else 16.
const ENOUGH_TILES: usize = 1500;
const TILE_WARPS: usize = 2;
const CARRY_WARPS: usize = 32;

mod sealed {
    pub trait Value {
        /// Its name in device code, where integers wrap and so need no sign.
        const TOTAL: &str;
        /// The least and the greatest value of an integer type.
        const RANGE: Option<(i128, i128)>;
    }
}

/// A type that an [`Integral`] can have: `u32`, `i32`, `u64`, `i64` or `f64`.
pub trait IntegralValue: Pod + sealed::Value {}

macro_rules! integral_values {
    ($($type:ty: $total:literal, $range:expr;)+) => {$(
        impl IntegralValue for $type {}

        impl sealed::Value for $type {
            const TOTAL: &str = $total;
            const RANGE: Option<(i128, i128)> = $range;
        }
    )+};
}

integral_values! {
    u32: "u32", Some((0, u32::MAX as i128));
    i32: "u32", Some((i32::MIN as i128, i32::MAX as i128));
    u64: "u64", Some((0, u64::MAX as i128));
    i64: "u64", Some((i64::MIN as i128, i64::MAX as i128));
    f64: "double", None;
}

/// The sums of all pixels above and left of each corner, indexed by row, column and channel. There is one more
/// row and column than the image has, and the first of each is zero, as in `cv2.integral`.
///
/// It refuses an image whose sums could overflow `T`, whatever its pixels are. Floats need `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Integral<T>(PhantomData<T>);

impl<T: IntegralValue> Integral<T> {
    /// The integral in values of `T`.
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    fn kernels(format: Format) -> (TileKernel, CarryKernel, TileKernel) {
        let pass = |is_second| TileKernel { format, total: T::TOTAL, is_second };
        (pass(false), CarryKernel(T::TOTAL), pass(true))
    }
}

impl<T: IntegralValue> Statistic for Integral<T> {
    type Value = T;

    fn result_len(&self, layout: &Layout) -> Result<usize> {
        let (format, width, height) = (layout.format(), layout.width(), layout.height());
        let len = (width + 1) * (height + 1) * format.channels();
        let Some((least, most)) = T::RANGE else { return Ok(len) };
        let refuse = |cause: String, cure| {
            let name = std::any::type_name::<T>();
            Err(Error::Invalid(format!(
                "the integral of {width}x{height} {format} pixels cannot be {name}: {cause}; use {cure}"
            )))
        };
        let (lowest, highest, cure) = match format.sample() {
            Sample::U8 => (0, 255, "u64 or f64"),
            Sample::U16 => (0, 65535, "u64 or f64"),
            Sample::I16 => (-32768, 32767, "i64 or f64"),
            Sample::F16 | Sample::F32 => return refuse("floats are not whole".into(), "f64"),
        };
        let [lowest, highest] = [lowest, highest].map(|sample| sample * (width * height) as i128);
        match [(lowest, least), (highest, most)].into_iter().find(|(sum, _)| !(least..=most).contains(sum)) {
            Some((sum, limit)) => {
                refuse(format!("it could overflow, reaching {sum} where the limit is {limit}"), cure)
            }
            None => Ok(len),
        }
    }

    fn sources(&self, format: Format) -> Vec<Source> {
        let (first, carry, second) = Self::kernels(format);
        vec![first.source(), carry.source(), second.source()]
    }
}

impl<T: IntegralValue> Queue for Integral<T> {
    unsafe fn queue(&self, stream: &Stream, src: View<'_>, dst: Arg<'_>) -> Result<()> {
        let (device, (first, carry, second)) = (stream.device(), Self::kernels(src.format()));
        let (first, carry, second) =
            (device.kernel(&first)?, device.kernel(&carry)?, device.kernel(&second)?);
        let strips = src.width().div_ceil(STRIP);
        let band_rows: u32 = if strips * src.height() >= 32 * ENOUGH_TILES { 32 } else { 16 };
        let bands = src.height().div_ceil(band_rows as usize);
        let channels = src.format().channels();
        // The columns and rows of each.
        let shapes = [[src.width() * channels, bands], [src.height() * channels, strips]];
        let [above, beside] =
            shapes.map(|[columns, rows]| Scratch::new(stream, columns * rows * size_of::<T>()));
        let (mut above, mut beside) = (above?, beside?);

        let tiles = LaunchShape::tiles(strips.div_ceil(TILE_WARPS), bands, [32, TILE_WARPS as u32]);
        let carry_blocks = shapes.iter().map(|[columns, _]| columns.div_ceil(32)).sum();
        let carry_warps = bands.max(strips).div_ceil(8).min(CARRY_WARPS);
        let carries = LaunchShape::tiles(carry_blocks, 1, [32, carry_warps as u32]);
        let shapes = shapes.map(|shape| shape.map(|side| side as u32));
        // SAFETY: these are the kernels' parameters. The first pass writes all of both matrices and leaves the
        // integral alone; the second writes all of that, which the caller vouches for. The later two wait before
        // they touch memory.
        unsafe {
            let args = [
                Arg::read(src),
                Arg::value(&band_rows),
                Arg::scratch(&mut above),
                Arg::scratch(&mut beside),
                Arg::value(&0u64),
            ];
            stream.launch(&first, tiles, &args)?;
            let args = [
                Arg::scratch(&mut above),
                Arg::value(&shapes[0]),
                Arg::scratch(&mut beside),
                Arg::value(&shapes[1]),
            ];
            stream.launch_early(&carry, carries, &args)?;
            stream.launch_early(
                &second,
                tiles,
                &[
                    Arg::read(src),
                    Arg::value(&band_rows),
                    Arg::scratch(&mut above),
                    Arg::scratch(&mut beside),
                    dst,
                ],
            )
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct TileKernel {
    format: Format,
    total: &'static str,
    is_second: bool,
}

impl Variant for TileKernel {
    fn source(&self) -> Source {
        kernel_source("stats/integral/tiles.cu", include_str!("tiles.cu"), "integrate", self.format)
            .define("TOTAL", self.total)
            .define("IS_SECOND_PASS", self.is_second)
            .define("BLOCK_WARPS", TILE_WARPS)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct CarryKernel(&'static str);

impl Variant for CarryKernel {
    fn source(&self) -> Source {
        Source::new("stats/integral/carry.cu", include_str!("carry.cu"), "carry")
            .define("TOTAL", self.0)
            .define("BLOCK_WARPS", CARRY_WARPS)
    }
}
