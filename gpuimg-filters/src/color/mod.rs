//! Point operations on colour: YUV, channels, sample types and colour spaces.

mod affine;
mod channels;
mod samples;
mod yuv;

pub(crate) use self::channels::GRAY_STEP;
pub use self::channels::{ChannelOrder, Gray, Merge, Split, Swizzle};
pub(crate) use self::samples::CONVERT_STEP;
pub use self::samples::{Convert, ScaleOffset};
pub use self::yuv::{ToRgb, ToYuv};
