//! A picture averaged over ever larger squares.

use crate::{Description, InternalFormat, Result, Scope, Texture, TextureTarget};

/// A picture averaged over squares of 2, 4, 8 and so on, down to one texel.
///
/// Unlike a mipmap's, sizes round up, and a texel at an edge is the mean of just the pixels that its square has.
/// So each texel is a true mean of source pixels, and the last is the picture's.
#[derive(Debug, Default)]
pub struct Pyramid {
    levels: Vec<Texture>,
}

impl Pyramid {
    /// `RGBA32F` textures, the largest first. A texel of `levels()[i]` covers a square of side `2 << i`.
    pub fn levels(&self) -> &[Texture] {
        &self.levels
    }

    /// Makes the levels those of a picture of `size`.
    pub(super) fn fit(&mut self, gl: &Scope, size: [usize; 2]) -> Result<()> {
        let count = size[0].max(size[1]).next_power_of_two().ilog2().max(1) as usize;
        let mut before = std::mem::take(&mut self.levels).into_iter();
        let level = |index: usize| {
            let [width, height] = size.map(|side| side.div_ceil(2 << index));
            let description = Description { format: InternalFormat::RGBA32F, width, height, samples: 0 };
            match before.next() {
                Some(level) if level.describe(gl, 0).is_ok_and(|found| found == description) => Ok(level),
                _ => Texture::undefined(gl, TextureTarget::TwoD, description),
            }
        };
        self.levels = (0..count).map(level).collect::<Result<_>>()?;
        Ok(())
    }
}
