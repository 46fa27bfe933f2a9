//! What an OpenEXR file has besides its picture, so that it can go on to another.

use std::sync::Arc;

use exr::math::Vec2;
use exr::meta::attribute::{ChannelDescription, Chromaticities, Text};
use exr::meta::header::{ImageAttributes, LayerAttributes};
use gpuimg_core::Primaries;

use super::super::metadata::Unchanged;

/// Red, green and blue, as x and y.
const PRIMARIES: [(Primaries, [[f32; 2]; 3]); 3] = [
    (Primaries::Bt709, [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06]]),
    (Primaries::P3, [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06]]),
    (Primaries::Bt2020, [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046]]),
];
const D65: [f32; 2] = [0.3127, 0.329];

/// Writers round chromaticities, some to three digits.
const TOLERANCE: f32 = 0.001;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// Only if they are none that gpuimg knows.
    pub(super) chromaticities: Option<Chromaticities>,
    /// Those of the picture's channels.
    pub(super) names: Vec<Text>,
    /// True only while every pixel is in its place.
    pub(super) placed: Option<Arc<Placed>>,
    pub(super) other_names: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Placed {
    /// These hold the windows.
    pub attributes: (ImageAttributes, LayerAttributes),
    /// Such as depth. No step touches them.
    pub other_channels: Vec<Plane>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Plane {
    pub channel: ChannelDescription,
    pub bytes: Vec<u8>,
}

impl Extras {
    pub fn has_unknown_primaries(&self) -> bool {
        self.chromaticities.is_some()
    }

    pub fn forget_chromaticities(&mut self) {
        self.chromaticities = None;
    }

    pub fn keep_what_is_true(&mut self, unchanged: Unchanged) {
        self.placed.take_if(|_| !unchanged.places);
    }

    /// The names of the channels beside the picture that the output will lack.
    pub fn lost_channels(&self, is_exr: bool) -> &[String] {
        if is_exr && self.placed.is_some() { &[] } else { &self.other_names }
    }
}

pub fn chromaticities(primaries: Primaries) -> Option<Chromaticities> {
    let (_, [red, green, blue]) = PRIMARIES.into_iter().find(|entry| entry.0 == primaries)?;
    let [red, green, blue, white] = [red, green, blue, D65].map(|[x, y]| Vec2(x, y));
    Some(Chromaticities { red, green, blue, white })
}

pub fn primaries(stated: Chromaticities) -> Option<Primaries> {
    let numbers = |Chromaticities { red, green, blue, white }| {
        [red, green, blue, white].into_iter().flat_map(|Vec2(x, y)| [x, y])
    };
    let is_near = |known| numbers(known).zip(numbers(stated)).all(|(a, b)| (a - b).abs() <= TOLERANCE);
    Primaries::ALL.iter().copied().find(|&primaries| chromaticities(primaries).is_some_and(is_near))
}
