//! Decodes a TIFF's strips or tiles, on all cores, into interleaved samples of whole bytes.

use anyhow::{Result, ensure};
use gpuimg_core::Format;
use rayon::prelude::*;
use tiff::TiffError;
use tiff::decoder::ChunkType;
use tiff::tags::{PlanarConfiguration, SampleFormat, Tag};

use super::super::memory;
use super::super::number::Number;
use super::super::picture::{self, Picture};
use super::Decoder;
use super::number::stored_number;

/// How a TIFF stores its samples. A chunk is a strip or a tile.
pub struct Storage {
    /// That of the result.
    pub format: Format,
    pub number: Number,
    /// The size of a stored sample. One of under 8 bits is widened to a byte, unscaled.
    pub bits: usize,
    width: usize,
    height: usize,
    pub planes: usize,
    chunk_width: usize,
    chunk_height: usize,
}

impl Storage {
    pub fn read(decoder: &mut Decoder) -> Result<Self> {
        let color_type = decoder.colortype()?;
        let (bits, channels) = (usize::from(color_type.bit_depth()), usize::from(color_type.num_samples()));
        ensure!(channels <= 4, "it has {channels} channels: save at most 4 in a file, as gray, RGB or RGBA");
        let kinds = decoder.find_tag_unsigned_vec(Tag::SampleFormat)?.unwrap_or_default();
        let kind = kinds.first().copied().map_or(SampleFormat::Uint, SampleFormat::from_u16_exhaustive);
        let planar = decoder.find_tag_unsigned(Tag::PlanarConfiguration)?
            == Some(PlanarConfiguration::Planar.to_u16());
        let (width, height) = decoder.dimensions()?;
        let (chunk_width, chunk_height) = decoder.chunk_dimensions();
        let is_strip = decoder.get_chunk_type() == ChunkType::Strip;
        let number = stored_number(kind, bits)?;
        let format = Format::new(number.sample(), channels)?;
        picture::byte_count(format, width as usize, height as usize)?;
        Ok(Self {
            format,
            number,
            bits,
            width: width as usize,
            height: height as usize,
            planes: if planar { channels } else { 1 },
            chunk_width: chunk_width as usize,
            chunk_height: if is_strip { chunk_height.min(height) } else { chunk_height } as usize,
        })
    }

    /// The width of a whole row of chunks.
    pub fn padded_width(&self) -> usize {
        self.width.next_multiple_of(self.chunk_width)
    }

    /// The size of a whole chunk before compression.
    pub fn chunk_bytes(&self) -> u128 {
        self.chunk_row_bytes() as u128 * self.chunk_height as u128
    }

    fn chunk_row_bytes(&self) -> usize {
        (self.chunk_width * (self.format.channels() / self.planes) * self.bits).div_ceil(8)
    }

    fn pixel_bytes(&self) -> usize {
        self.number.bytes() * self.format.channels()
    }

    /// `open` gives a decoder to which the image is [`Self::padded_width`] wide.
    pub fn decode<'a>(
        &self,
        open: impl Fn() -> Result<Decoder<'a>> + Sync,
        may_round: bool,
    ) -> Result<Picture> {
        let mut picture = Picture::zeroed(self.format, self.width, self.height)?;
        if matches!(self.number, Number::Native(_)) {
            self.decode_chunks(open, &mut picture.bytes)?;
        } else {
            let mut stored = memory::zeroed_bytes(self.width * self.height * self.pixel_bytes())?;
            self.decode_chunks(open, &mut stored)?;
            self.number.convert(&stored, &mut picture.bytes, may_round)?;
        }
        Ok(picture)
    }

    // The crate's own `read_image` mishandles the bottom tiles of planar files, and uses one core.
    fn decode_chunks<'a>(
        &self,
        open: impl Fn() -> Result<Decoder<'a>> + Sync,
        pixels: &mut [u8],
    ) -> Result<()> {
        let band_bytes = self.width * self.pixel_bytes() * self.chunk_height.min(self.height);
        let bands = self.height.div_ceil(self.chunk_height);
        // Opening a decoder parses the whole directory, so each core does that once.
        let bands_per_core = bands.div_ceil(rayon::current_num_threads());
        pixels.par_chunks_mut(band_bytes * bands_per_core).enumerate().try_for_each(|(core, share)| {
            let (mut decoder, mut scratch) = (open()?, memory::zeroed_bytes(self.chunk_bytes().try_into()?)?);
            let mut bands = (core * bands_per_core..).zip(share.chunks_mut(band_bytes));
            bands.try_for_each(|(index, band)| self.decode_band(&mut decoder, index, band, &mut scratch))
        })
    }

    /// Decodes one row of chunks, in every plane.
    fn decode_band(
        &self,
        decoder: &mut Decoder,
        index: usize,
        band: &mut [u8],
        scratch: &mut [u8],
    ) -> Result<()> {
        if self.planes == 1 && self.bits >= 8 && decoder.get_chunk_type() == ChunkType::Strip {
            return self.decode_chunk(decoder, index, band);
        }
        let (across, down) = (self.width.div_ceil(self.chunk_width), self.height.div_ceil(self.chunk_height));
        let (pixel_bytes, stored_row_bytes) = (self.pixel_bytes(), self.chunk_row_bytes());
        for plane in 0..self.planes {
            for column in 0..across {
                self.decode_chunk(decoder, (plane * down + index) * across + column, scratch)?;
                let left = column * self.chunk_width;
                let width = self.chunk_width.min(self.width - left);
                for (stored, row) in
                    scratch.chunks(stored_row_bytes).zip(band.chunks_mut(self.width * pixel_bytes))
                {
                    self.place(stored, plane, &mut row[left * pixel_bytes..][..width * pixel_bytes]);
                }
            }
        }
        Ok(())
    }

    fn decode_chunk(&self, decoder: &mut Decoder, index: usize, target: &mut [u8]) -> Result<()> {
        decoder.read_chunk_bytes(index as u32, target)?;
        Ok(decoder.inner().finish_chunk(self.chunk_bytes().try_into()?).map_err(TiffError::from)?)
    }

    /// Copies one row of a chunk into its channels of `pixels`.
    fn place(&self, stored: &[u8], plane: usize, pixels: &mut [u8]) {
        let targets = pixels.chunks_exact_mut(self.number.bytes()).skip(plane).step_by(self.planes);
        if self.bits < 8 {
            for (bit, target) in (0..).step_by(self.bits).zip(targets) {
                target[0] = stored[bit / 8] << (bit % 8) >> (8 - self.bits);
            }
        } else if self.planes > 1 {
            targets.zip(stored.chunks_exact(self.bits / 8)).for_each(|(to, from)| to.copy_from_slice(from));
        } else {
            pixels.copy_from_slice(&stored[..pixels.len()]);
        }
    }
}
