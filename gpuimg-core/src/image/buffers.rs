//! Conversions to and from the `image` crate, behind the `image` feature.

use ::image::{ColorType, DynamicImage, ImageBuffer};

use crate::{Error, Format, Image, Layout, Pixel, Result, Sample, Stream, View};

impl Image {
    /// Uploads an `image` crate picture at its own depth and channel count.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is empty or of an unknown colour type.
    pub fn from_image(stream: &Stream, picture: &DynamicImage) -> Result<Self> {
        let color = picture.color();
        let sample = match color {
            ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => Sample::U8,
            ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => Sample::U16,
            ColorType::Rgb32F | ColorType::Rgba32F => Sample::F32,
            _ => {
                return Err(Error::Invalid(format!(
                    "{color:?} has no gpuimg format: convert the picture to RGBA first"
                )));
            }
        };
        let format = Format::new(sample, color.channel_count().into())?;
        let layout = Layout::tight(format, picture.width() as usize, picture.height() as usize)?;
        Self::from_bytes(stream, layout, picture.as_bytes())
    }
}

impl<P> Image<P> {
    /// As [`View::to_image`].
    pub fn to_image(&self, stream: &Stream) -> Result<DynamicImage> {
        self.view().to_image(stream)
    }
}

impl<P> View<'_, P> {
    /// Downloads into an `image` crate picture, taking the channels as gray, gray and alpha, RGB or RGBA.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a format that `DynamicImage` lacks: i16, f16, and f32 with under 3 channels.
    pub fn to_image(self, stream: &Stream) -> Result<DynamicImage> {
        let format = self.format();
        match (format.sample(), format.channels()) {
            (Sample::U8, 1) => self.to_buffer(stream).map(DynamicImage::ImageLuma8),
            (Sample::U8, 2) => self.to_buffer(stream).map(DynamicImage::ImageLumaA8),
            (Sample::U8, 3) => self.to_buffer(stream).map(DynamicImage::ImageRgb8),
            (Sample::U8, 4) => self.to_buffer(stream).map(DynamicImage::ImageRgba8),
            (Sample::U16, 1) => self.to_buffer(stream).map(DynamicImage::ImageLuma16),
            (Sample::U16, 2) => self.to_buffer(stream).map(DynamicImage::ImageLumaA16),
            (Sample::U16, 3) => self.to_buffer(stream).map(DynamicImage::ImageRgb16),
            (Sample::U16, 4) => self.to_buffer(stream).map(DynamicImage::ImageRgba16),
            (Sample::F32, 3) => self.to_buffer(stream).map(DynamicImage::ImageRgb32F),
            (Sample::F32, 4) => self.to_buffer(stream).map(DynamicImage::ImageRgba32F),
            _ => Err(Error::Invalid(format!(
                "the image crate has no {format} picture: download with to_vec or to_bytes"
            ))),
        }
    }

    fn to_buffer<C: ::image::Pixel<Subpixel: Pixel>>(
        self,
        stream: &Stream,
    ) -> Result<ImageBuffer<C, Vec<C::Subpixel>>> {
        let mut buffer = ImageBuffer::new(self.width() as u32, self.height() as u32);
        stream.download_bytes(self, bytemuck::cast_slice_mut(&mut buffer), self.layout().row_bytes())?;
        Ok(buffer)
    }
}
