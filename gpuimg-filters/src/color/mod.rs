//! Point operations on colour: YUV, channels, sample types and colour spaces.

mod adjust;
mod affine;
mod alpha;
mod channels;
mod samples;
mod space;
mod yuv;

pub use self::adjust::*;
pub(crate) use self::alpha::{PREMULTIPLY_STEP, UNPREMULTIPLY_STEP, make_opaque, weighted_by_alpha};
pub use self::alpha::{Premultiply, StraightAlpha, Unpremultiply};
pub(crate) use self::channels::{BGR_STEP, GRAY_STEP, SWIZZLE_STEP};
pub use self::channels::{ChannelOrder, Gray, Merge, Split, Swizzle};
pub(crate) use self::samples::{CONVERT_STEP, SCALE_STEP};
pub use self::samples::{Convert, ScaleOffset};
pub(crate) use self::space::COLOR_STEP;
pub use self::space::ConvertColor;
pub use self::yuv::{ToRgb, ToYuv};
pub(crate) use self::yuv::{decoding, keep_to_codes};
