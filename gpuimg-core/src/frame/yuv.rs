//! YUV formats: how the samples lie in planes, and what their codes mean.

use crate::color::named_enum;
use crate::{Matrix, Range, Sample};

named_enum! {
    /// How a YUV frame's samples are stored. Over 8 bits they are `u16`, in the low bits except in P010.
    YuvLayout, "a YUV format" {
        /// 4:2:0 in planes Y, Cb, Cr.
        I420 = "i420",
        /// 4:2:0 in planes Y, Cr, Cb.
        Yv12 = "yv12",
        /// 4:2:0 in a Y plane and one of Cb, Cr pairs.
        Nv12 = "nv12",
        /// 4:2:0 in a Y plane and one of Cr, Cb pairs.
        Nv21 = "nv21",
        /// As NV12, with 10 bits at the top of 16.
        P010 = "p010",
        /// 4:2:2 in one plane, whose `u8x4` pixels are pairs Y, Cb, Y, Cr.
        Yuyv = "yuyv",
        /// 4:2:2 in one plane, whose `u8x4` pixels are pairs Cb, Y, Cr, Y.
        Uyvy = "uyvy",
        /// 4:2:2 in planes Y, Cb, Cr.
        I422 = "i422",
        /// 4:4:4 in planes Y, Cb, Cr.
        I444 = "i444",
        /// I420 of 9 bits.
        I420P9 = "i420p9",
        /// I422 of 9 bits.
        I422P9 = "i422p9",
        /// I444 of 9 bits.
        I444P9 = "i444p9",
        /// I420 of 10 bits.
        I420P10 = "i420p10",
        /// I422 of 10 bits.
        I422P10 = "i422p10",
        /// I444 of 10 bits.
        I444P10 = "i444p10",
        /// I420 of 12 bits.
        I420P12 = "i420p12",
        /// I422 of 12 bits.
        I422P12 = "i422p12",
        /// I444 of 12 bits.
        I444P12 = "i444p12",
        /// I420 of 14 bits.
        I420P14 = "i420p14",
        /// I422 of 14 bits.
        I422P14 = "i422p14",
        /// I444 of 14 bits.
        I444P14 = "i444p14",
        /// I420 of 16 bits.
        I420P16 = "i420p16",
        /// I422 of 16 bits.
        I422P16 = "i422p16",
        /// I444 of 16 bits.
        I444P16 = "i444p16",
    }
}

named_enum! {
    /// Where a chroma sample lies among the luma samples that it covers.
    Siting, "a chroma siting" {
        /// On the left column, between the rows: MPEG-2, H.264 and most video.
        Left = "left",
        /// In the middle: JPEG and MPEG-1.
        Center = "center",
        /// On the top left sample: BT.2020 and BT.2100.
        TopLeft = "topleft",
    }
}

named_enum! {
    /// How chroma is brought to full resolution.
    Upsampling, "an upsampling" {
        /// From the nearest sites.
        Bilinear = "bilinear",
        /// Each sample covers its own block.
        Nearest = "nearest",
    }
}

impl Siting {
    /// Whether a chroma sample lies on its first luma sample, across and down, rather than between two.
    pub const fn is_cosited(self) -> (bool, bool) {
        (!matches!(self, Self::Center), matches!(self, Self::TopLeft))
    }
}

impl YuvLayout {
    /// The bits of a code.
    pub const fn bits(self) -> u32 {
        match self {
            Self::I420P9 | Self::I422P9 | Self::I444P9 => 9,
            Self::P010 | Self::I420P10 | Self::I422P10 | Self::I444P10 => 10,
            Self::I420P12 | Self::I422P12 | Self::I444P12 => 12,
            Self::I420P14 | Self::I422P14 | Self::I444P14 => 14,
            Self::I420P16 | Self::I422P16 | Self::I444P16 => 16,
            _ => 8,
        }
    }

    /// The luma columns and rows for each chroma sample.
    pub const fn subsampling(self) -> (usize, usize) {
        match self {
            Self::I444 | Self::I444P9 | Self::I444P10 | Self::I444P12 | Self::I444P14 | Self::I444P16 => {
                (1, 1)
            }
            Self::Yuyv | Self::Uyvy => (2, 1),
            Self::I422 | Self::I422P9 | Self::I422P10 | Self::I422P12 | Self::I422P14 | Self::I422P16 => {
                (2, 1)
            }
            _ => (2, 2),
        }
    }

    /// The number of planes.
    pub const fn planes(self) -> usize {
        match self {
            Self::Yuyv | Self::Uyvy => 1,
            Self::Nv12 | Self::Nv21 | Self::P010 => 2,
            _ => 3,
        }
    }

    /// The layout of planes Y, Cb, Cr that has this [`subsampling`](Self::subsampling) and these bits, if any.
    pub fn planar_with(subsampling: (usize, usize), bits: u32) -> Option<Self> {
        // I420 is listed before YV12.
        let mut planar = Self::ALL.iter().copied().filter(|layout| layout.planes() == 3);
        planar.find(|layout| (layout.subsampling(), layout.bits()) == (subsampling, bits))
    }

    /// The layout that holds the same codes in planes Y, Cb, Cr.
    #[must_use]
    pub fn planar(self) -> Self {
        Self::planar_with(self.subsampling(), self.bits()).expect("every layout has a planar twin")
    }

    /// How many bits up in its sample a code is stored.
    pub const fn shift(self) -> u32 {
        if matches!(self, Self::P010) { 16 - self.bits() } else { 0 }
    }

    /// Whether Cr comes before Cb in memory.
    pub const fn has_cr_first(self) -> bool {
        matches!(self, Self::Yv12 | Self::Nv21)
    }

    /// The type that holds a code.
    pub const fn sample(self) -> Sample {
        if self.bits() == 8 { Sample::U8 } else { Sample::U16 }
    }
}

/// A layout, with all that is needed to turn its codes into R'G'B'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct YuvFormat {
    /// How the samples are stored.
    pub layout: YuvLayout,
    /// The weights in luma.
    pub matrix: Matrix,
    /// The codes in use.
    pub range: Range,
    /// Where chroma samples lie.
    pub siting: Siting,
}

impl YuvFormat {
    /// Limited range with chroma on the left, as most video is.
    pub const fn new(layout: YuvLayout, matrix: Matrix) -> Self {
        Self { layout, matrix, range: Range::Limited, siting: Siting::Left }
    }
}
