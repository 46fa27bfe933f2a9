//! Host images of any format, and ways to fill them.

use gpuimg_core::{Format, Image, Layout, Result, Sample, Stream, View, f16};

use crate::real;

/// A host image in tight rows.
#[derive(Clone, PartialEq, Eq)]
pub struct Raster {
    /// The format and size.
    pub layout: Layout,
    /// The samples, in native byte order.
    pub bytes: Vec<u8>,
}

/// A kind of made-up content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Random bits, which for floats include NaNs.
    Noise,
    /// One random value.
    Flat,
    /// Two random values.
    TwoValued,
    /// Each type's extremes; for floats, NaNs and infinities of both signs, and both zeros.
    Extremes,
}

impl Pattern {
    /// Every pattern.
    pub const ALL: [Self; 4] = [Self::Noise, Self::Flat, Self::TwoValued, Self::Extremes];
}

impl Raster {
    /// The image whose sample at (x, y, channel) has the bits that `sample` gives.
    pub fn from_fn(
        format: Format,
        width: usize,
        height: usize,
        mut sample: impl FnMut(usize, usize, usize) -> u32,
    ) -> Self {
        let layout = Layout::tight(format, width, height).expect("a valid size");
        let mut bytes = Vec::with_capacity(layout.extent());
        for y in 0..height {
            for x in 0..width {
                for channel in 0..format.channels() {
                    let bits = sample(x, y, channel);
                    match format.sample().bytes() {
                        1 => bytes.push(bits as u8),
                        2 => bytes.extend((bits as u16).to_ne_bytes()),
                        _ => bytes.extend(bits.to_ne_bytes()),
                    }
                }
            }
        }
        Self { layout, bytes }
    }

    /// An image of `pattern`.
    pub fn generate(
        pattern: Pattern,
        format: Format,
        width: usize,
        height: usize,
        rng: &mut fastrand::Rng,
    ) -> Self {
        let palette: Vec<u32> = match pattern {
            Pattern::Noise => Vec::new(),
            Pattern::Flat => vec![rng.u32(..)],
            Pattern::TwoValued => vec![rng.u32(..), rng.u32(..)],
            Pattern::Extremes => extremes(format.sample()),
        };
        Self::from_fn(format, width, height, |_, _, _| {
            rng.choice(&palette).copied().unwrap_or_else(|| rng.u32(..))
        })
    }

    /// The bits of one sample.
    pub fn bits(&self, x: usize, y: usize, channel: usize) -> u32 {
        let format = self.layout.format();
        let at = y * self.layout.pitch() + x * format.bytes() + channel * format.sample().bytes();
        match self.bytes[at..at + format.sample().bytes()] {
            [a] => a.into(),
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            ref word => u32::from_ne_bytes(word.try_into().expect("four bytes")),
        }
    }

    /// The value of one sample, in the image's own units.
    pub fn value(&self, x: usize, y: usize, channel: usize) -> f64 {
        real::value_of(self.layout.format().sample(), self.bits(x, y, channel))
    }

    /// The value of one sample, with full scale as 1.
    pub fn fraction(&self, x: usize, y: usize, channel: usize) -> f64 {
        self.value(x, y, channel) / self.layout.format().sample().full_scale()
    }

    /// A device image with these pixels.
    pub fn upload(&self, stream: &Stream) -> Result<Image> {
        Image::from_bytes(stream, self.layout, &self.bytes)
    }

    /// The pixels of a device view.
    pub fn download<'a>(stream: &Stream, view: impl Into<View<'a>>) -> Result<Self> {
        let view = view.into();
        Ok(Self {
            layout: Layout::tight(view.format(), view.width(), view.height())?,
            bytes: view.to_bytes(stream)?,
        })
    }
}

impl std::fmt::Debug for Raster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} {} raster", self.layout.width(), self.layout.height(), self.layout.format())
    }
}

fn extremes(sample: Sample) -> Vec<u32> {
    let (sign, infinity) = match sample {
        Sample::U8 => return vec![0, 1, 0x7f, 0x80, 0xfe, 0xff],
        Sample::U16 | Sample::I16 => return vec![0, 1, 0xff, 0x100, 0x7fff, 0x8000, 0xffff],
        Sample::F16 => (0x8000, f16::INFINITY.to_bits().into()),
        Sample::F32 => (0x8000_0000, f32::INFINITY.to_bits()),
    };
    [0, 1, infinity - 1, infinity, infinity + 1, sign - 1]
        .into_iter()
        .flat_map(|bits| [bits, bits | sign])
        .collect()
}
