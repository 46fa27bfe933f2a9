//! What an OpenEXR file has besides its picture, so that it can go on to another.

use std::sync::Arc;

use exr::math::Vec2;
use exr::meta::attribute::{ChannelDescription, Chromaticities, Text};
use exr::meta::header::{ImageAttributes, LayerAttributes};
use gpuimg_core::Primaries;

use super::super::metadata::Unchanged;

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

pub fn chromaticities(primaries: Primaries) -> Chromaticities {
    let [red, green, blue, white] = primaries.chromaticities().map(|[x, y]| Vec2(x as f32, y as f32));
    Chromaticities { red, green, blue, white }
}

pub fn primaries(stated: Chromaticities) -> Option<Primaries> {
    let numbers = |Chromaticities { red, green, blue, white }| {
        [red, green, blue, white].into_iter().flat_map(|Vec2(x, y)| [x, y])
    };
    let is_near = |known| numbers(known).zip(numbers(stated)).all(|(a, b)| (a - b).abs() <= TOLERANCE);
    Primaries::ALL.iter().copied().find(|&primaries| is_near(chromaticities(primaries)))
}
