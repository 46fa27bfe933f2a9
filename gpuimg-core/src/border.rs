//! What a window sees where it leaves the image. The rule itself is in `prelude/plane.cuh`.

use bytemuck::{Pod, Zeroable};

use crate::{Format, Result};

/// The pixels that stand outside an image, shown for the row `abcd`. A view's edge is the image's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Border {
    /// `aaa|abcd|ddd`
    Replicate,
    /// `cba|abcd|dcb`
    Reflect,
    /// `dcb|abcd|cba`
    Reflect101,
    /// `bcd|abcd|abc`
    Wrap,
    /// One value for each channel, in the image's own units.
    Constant([f32; 4]),
}

/// A [`Border`] as a kernel argument: `gpuimg::Border` in device code.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BorderArg {
    mode: u32,
    constant: [u32; 4],
}

impl Border {
    /// A constant border with the same value in every channel.
    pub const fn constant(value: f32) -> Self {
        Self::Constant([value; 4])
    }

    /// The kernel argument for images of `format`.
    ///
    /// # Errors
    /// [`Error::Unrepresentable`](crate::Error::Unrepresentable) if a constant does not fit the format.
    pub fn to_arg(self, format: Format) -> Result<BorderArg> {
        let mut constant = [0; 4];
        if let Self::Constant(values) = self {
            for (bits, value) in constant.iter_mut().zip(values).take(format.channels()) {
                *bits = format.sample().encode(value)?;
            }
        }
        Ok(BorderArg { mode: self.mode(), constant })
    }

    /// `gpuimg::Border::Mode` in device code.
    pub(crate) const fn mode(self) -> u32 {
        match self {
            Self::Replicate => 0,
            Self::Reflect => 1,
            Self::Reflect101 => 2,
            Self::Wrap => 3,
            Self::Constant(_) => 4,
        }
    }
}
