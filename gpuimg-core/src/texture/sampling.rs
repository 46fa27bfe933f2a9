//! How a texture is read, and the limits on what can be one.

use crate::{Error, Result, Sample, View};

/// The limits of every supported GPU. They hold on the host too, so that what runs there runs on a GPU.
pub(crate) const TEXTURE_ALIGNMENT: usize = 512;
const PITCH_ALIGNMENT: usize = 32;
const MOST_WIDTH: usize = 131_072;
const MOST_HEIGHT: usize = 65_000;
const MOST_PITCH: usize = 2_097_120;

/// What a texture gives between the centres of its texels, which lie at 0.5, 1.5 and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextureFilter {
    /// The texel that holds the point.
    #[default]
    Nearest,
    /// The four nearest texels, with weights in steps of 1/256.
    Linear,
}

/// What a texture gives outside its image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AddressMode {
    /// `aaa|abcd|ddd`
    #[default]
    Clamp,
    /// `000|abcd|000`: CUDA's border mode.
    Zero,
    /// `bcd|abcd|abc`. Needs normalised coordinates.
    Wrap,
    /// `cba|abcd|dcb`. Needs normalised coordinates.
    Mirror,
}

/// How `tex2D` reads a texture. The default is the nearest texel as it is stored, clamped, by pixel coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// Between texels.
    pub filter: TextureFilter,
    /// Outside the image, along x and along y.
    pub address: [AddressMode; 2],
    /// Coordinates run from 0 to 1 across the image.
    pub normalized_coordinates: bool,
    /// Integer samples are read as floats with full scale 1.0. Float samples are read as they are.
    pub normalized_reads: bool,
}

impl Sampling {
    /// Linear filtering to floats with full scale 1.0, clamped, by pixel coordinates.
    pub const LINEAR: Self = Self {
        filter: TextureFilter::Linear,
        address: [AddressMode::Clamp; 2],
        normalized_coordinates: false,
        normalized_reads: true,
    };

    /// Refuses what CUDA would refuse, or would silently treat as something else.
    pub(super) fn check(self, view: View<'_>) -> Result<()> {
        let (format, pitch) = (view.format(), view.layout().pitch());
        let is_float = matches!(format.sample(), Sample::F16 | Sample::F32);
        let repeats = |mode| matches!(mode, AddressMode::Wrap | AddressMode::Mirror);
        let cause = if format.channels() == 3 {
            "a texture has 1, 2 or 4 channels, so convert it to 4".into()
        } else if view.width() > MOST_WIDTH || view.height() > MOST_HEIGHT || pitch > MOST_PITCH {
            format!(
                "the limits are {MOST_WIDTH}x{MOST_HEIGHT} and a pitch of {MOST_PITCH} bytes, so use smaller images"
            )
        } else if !view.address().is_multiple_of(TEXTURE_ALIGNMENT as u64)
            || !pitch.is_multiple_of(PITCH_ALIGNMENT)
        {
            format!(
                "its address ({:#x}) must be a multiple of {TEXTURE_ALIGNMENT} and its pitch ({pitch}) of {PITCH_ALIGNMENT}, so copy it to an image of its own",
                view.address()
            )
        } else if self.filter == TextureFilter::Linear && !is_float && !self.normalized_reads {
            "linear filtering gives floats, so set normalized_reads".into()
        } else if self.address.into_iter().any(repeats) && !self.normalized_coordinates {
            "Wrap and Mirror work only on coordinates from 0 to 1, so set normalized_coordinates".into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("{view:?} cannot be this texture: {cause}")))
    }
}
