//! What pixel values mean. This is only data: `gpuimg-filters` converts between descriptions.

/// Declares an enum whose variants are written and parsed by name, in any letter case.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in text.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
                    $crate::Error::Invalid(format!("{text:?} is not {}: choose from {}", $what, [$($text),*].join(", ")))
                })
            }
        }
    };
}
pub(crate) use named_enum;

named_enum! {
    /// The colours of red, green and blue. White is D65 in all.
    Primaries, "a set of primaries" {
        /// ITU-R BT.709, which sRGB shares.
        Bt709 = "bt709",
        /// Display P3.
        P3 = "p3",
        /// ITU-R BT.2020.
        Bt2020 = "bt2020",
    }
}

impl Primaries {
    /// The CIE x and y of red, green, blue and white.
    pub const fn chromaticities(self) -> [[f64; 2]; 4] {
        const D65: [f64; 2] = [0.3127, 0.3290];
        match self {
            Self::Bt709 => [[0.640, 0.330], [0.300, 0.600], [0.150, 0.060], D65],
            Self::P3 => [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060], D65],
            Self::Bt2020 => [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046], D65],
        }
    }
}

named_enum! {
    /// How values, with full scale as 1.0, relate to displayed light.
    Transfer, "a transfer function" {
        /// IEC 61966-2-1.
        Srgb = "srgb",
        /// BT.709 video, as a BT.1886 display shows it: a power of 2.4.
        Bt1886 = "bt709",
        /// Proportional to light, with reference white at 1.0.
        Linear = "linear",
        /// BT.2100's perceptual quantiser.
        Pq = "pq",
        /// BT.2100's hybrid log-gamma.
        Hlg = "hlg",
    }
}

named_enum! {
    /// The weights of red, green and blue in luma.
    Matrix, "a YUV matrix" {
        /// ITU-R BT.601.
        Bt601 = "bt601",
        /// ITU-R BT.709.
        Bt709 = "bt709",
        /// ITU-R BT.2020, non-constant luminance.
        Bt2020 = "bt2020",
    }
}

named_enum! {
    /// The codes that YUV uses.
    Range, "a range" {
        /// Luma from 16 to 235 and chroma from 16 to 240, scaled up for more bits.
        Limited = "limited",
        /// All of them.
        Full = "full",
    }
}

named_enum! {
    /// What the last of two or four channels is.
    Alpha, "a kind of alpha" {
        /// A channel like the others.
        None = "none",
        /// Opacity. Blurs, resizes and warps weight the colours by it.
        Straight = "straight",
        /// Opacity, by which the colours are already multiplied.
        Premultiplied = "premultiplied",
    }
}

/// The meaning of RGB values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color {
    /// The gamut.
    pub primaries: Primaries,
    /// The curve.
    pub transfer: Transfer,
}

impl Color {
    /// What an image is taken to be unless said.
    pub const SRGB: Self = Self::new(Primaries::Bt709, Transfer::Srgb);
    /// HD video, and what a YUV frame is taken to be unless said.
    pub const BT709: Self = Self::new(Primaries::Bt709, Transfer::Bt1886);
    /// HDR10.
    pub const BT2100_PQ: Self = Self::new(Primaries::Bt2020, Transfer::Pq);
    /// Broadcast HDR.
    pub const BT2100_HLG: Self = Self::new(Primaries::Bt2020, Transfer::Hlg);

    /// Any pairing.
    pub const fn new(primaries: Primaries, transfer: Transfer) -> Self {
        Self { primaries, transfer }
    }

    /// This colour, with whichever parts are given. PQ or HLG given alone brings BT.2020's primaries.
    #[must_use]
    pub fn overridden(self, primaries: Option<Primaries>, transfer: Option<Transfer>) -> Self {
        let implied = if transfer.is_some_and(Transfer::is_hdr) { Primaries::Bt2020 } else { self.primaries };
        Self::new(primaries.unwrap_or(implied), transfer.unwrap_or(self.transfer))
    }
}

impl Transfer {
    /// Whether it is PQ or HLG.
    pub const fn is_hdr(self) -> bool {
        matches!(self, Self::Pq | Self::Hlg)
    }
}
