//! What readers take the pixels of a file format to mean.

#[derive(Clone, Copy)]
pub struct Conventions {
    pub colors: Colors,
    pub alpha: Transparency,
    pub holds_profile: bool,
    pub is_gray: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colors {
    /// Numbers of any meaning.
    Any,
    /// sRGB, unless the file states another.
    Stated,
    Srgb,
    /// Of the primaries that the file states.
    Linear,
    /// Any signal, and so not linear light.
    Video,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transparency {
    /// Alpha is dropped.
    None,
    /// A channel like the others.
    Any,
    Straight,
    Premultiplied,
}

impl Conventions {
    pub const VIDEO: Self = Self::new(Colors::Video, Transparency::None);

    pub(super) const fn new(colors: Colors, alpha: Transparency) -> Self {
        Self { colors, alpha, holds_profile: false, is_gray: false }
    }

    pub(super) const fn with_profile(self) -> Self {
        Self { holds_profile: true, ..self }
    }
}
