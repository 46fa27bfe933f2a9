//! Decodes a TIFF's strips or tiles, on all cores, into interleaved samples of whole bytes.

use anyhow::{Result, bail, ensure};
use gpuimg_core::{Format, Sample};
use rayon::prelude::*;
use tiff::decoder::ChunkType;
use tiff::tags::{PlanarConfiguration, SampleFormat, Tag};

use super::super::picture::Picture;
use super::super::tag;
use super::{Decoder, open};

/// How a TIFF stores its samples. A chunk is a strip or a tile.
pub struct Storage {
    pub format: Format,
    /// The size of a stored sample. One of under 8 bits is widened to a byte, unscaled.
    pub bits: usize,
    width: usize,
    height: usize,
    planes: usize,
    chunk_width: usize,
    chunk_height: usize,
}

/// The TIFF name for the kind of number that a sample is.
pub fn sample_format(sample: Sample) -> SampleFormat {
    match sample {
        Sample::U8 | Sample::U16 => SampleFormat::Uint,
        Sample::I16 => SampleFormat::Int,
        Sample::F16 | Sample::F32 => SampleFormat::IEEEFP,
    }
}

fn sample_type(kind: SampleFormat, bits: usize) -> Result<Sample> {
    let widened = if matches!(bits, 1 | 2 | 4) { 8 } else { bits };
    let matches = |&sample: &Sample| sample_format(sample) == kind && sample.bytes() * 8 == widened;
    if let Some(sample) = Sample::ALL.into_iter().find(matches) {
        return Ok(sample);
    }
    let kind = match kind {
        SampleFormat::Uint => "unsigned integers",
        SampleFormat::Int => "signed integers",
        SampleFormat::IEEEFP => "floats",
        _ => "complex or untyped values",
    };
    bail!("its samples are {bits}-bit {kind}: save it as u8, u16, i16, f16 or f32")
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
        Ok(Self {
            format: Format::new(sample_type(kind, bits)?, channels)?,
            bits,
            width: width as usize,
            height: height as usize,
            planes: if planar { channels } else { 1 },
            chunk_width: chunk_width as usize,
            chunk_height: if is_strip { chunk_height.min(height) } else { chunk_height } as usize,
        })
    }

    // The crate's own `read_image` mishandles the bottom tiles of planar files, and uses one core.
    pub fn decode(&self, data: &mut [u8]) -> Result<Picture> {
        let mut picture = Picture::zeroed(self.format, self.width, self.height)?;
        // The crate's LZW reader can fail when it skips a tile's padding, so that is declared to be image.
        tag::set(data, Tag::ImageWidth, self.width.next_multiple_of(self.chunk_width).try_into()?);
        let band_bytes = picture.row_bytes() * self.chunk_height.min(self.height);
        let bands = self.height.div_ceil(self.chunk_height);
        // Opening a decoder parses the whole directory, so each core does that once.
        let bands_per_core = bands.div_ceil(rayon::current_num_threads());
        picture.bytes.par_chunks_mut(band_bytes * bands_per_core).enumerate().try_for_each(
            |(core, share)| {
                let mut decoder = open(data)?;
                let mut scratch = Picture::zeroed(self.format, self.chunk_width, self.chunk_height)?.bytes;
                let mut bands = (core * bands_per_core..).zip(share.chunks_mut(band_bytes));
                bands.try_for_each(|(index, band)| self.decode_band(&mut decoder, index, band, &mut scratch))
            },
        )?;
        Ok(picture)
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
            return Ok(decoder.read_chunk_bytes(index as u32, band)?);
        }
        let (across, down) = (self.width.div_ceil(self.chunk_width), self.height.div_ceil(self.chunk_height));
        let (pixel_bytes, plane_channels) = (self.format.bytes(), self.format.channels() / self.planes);
        let stored_row_bytes = (self.chunk_width * plane_channels * self.bits).div_ceil(8);
        for plane in 0..self.planes {
            for column in 0..across {
                decoder.read_chunk_bytes(((plane * down + index) * across + column) as u32, scratch)?;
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

    /// Copies one row of a chunk into its channels of `pixels`.
    fn place(&self, stored: &[u8], plane: usize, pixels: &mut [u8]) {
        let targets = pixels.chunks_exact_mut(self.format.sample().bytes()).skip(plane).step_by(self.planes);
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
