//! Each kind of resource, and pipelines at either end of one.

use anyhow::{Context, Result};
use gpuimg_core::{Frame, Image, Layout, Matrix, Pipeline, Pixel, Rect, Sample, Spec, YuvFormat, YuvLayout};
use gpuimg_filters::{Median, ToRgb, ToYuv};
use gpuimg_gl::{
    Access, Framebuffer, InternalFormat, Mapping, PixelBuffer, Renderbuffer, Resource, Route, Texture,
};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use super::{Setup, texels};
use crate::support::{Target, ensure_refused, ensure_same, noise, trials};

const RGBA: gpuimg_core::Format = <[u8; 4]>::FORMAT;

pub fn trials() -> Vec<Trial> {
    trials![
        renderbuffers_rectangles_and_multisampling_go_both_ways,
        a_pitched_buffer_goes_both_ways_and_keeps_its_gaps,
        video_goes_straight_to_a_texture_and_back,
        a_filter_ends_in_a_texture,
    ]
}

fn renderbuffers_rectangles_and_multisampling_go_both_ways() -> Result<()> {
    let (setup, source, format) = (Setup::new(Target::Named)?, noise(RGBA, 37, 9), InternalFormat::RGBA8);
    let (context, stream) = (&setup.context, &setup.stream);
    for &route in setup.routes() {
        let renderbuffer = Renderbuffer::new(context, format, 37, 9)?;
        let resources: [Resource; 4] = [
            (&renderbuffer).into(),
            (&Renderbuffer::multisampled(context, format, 37, 9, 4)?).into(),
            (&Texture::multisampled(context, format, 37, 9, 4)?).into(),
            (&Texture::rectangle(context, format, 37, 9)?).into(),
        ];
        for resource in resources {
            // A link of its own each way, so that only the resource can have kept the pixels.
            setup.share(resource.clone(), route)?.write(stream, &source.upload(stream)?, Mapping::RGB)?;
            let mut back = Image::with_format(stream, RGBA, 37, 9)?;
            setup.share(resource.clone(), route)?.read(stream, &mut back, Mapping::RGB)?;
            ensure_same(&Raster::download(stream, &back)?, &source)
                .with_context(|| format!("{resource:?}, {route:?}"))?;
        }
        assert!(Framebuffer::with_renderbuffer(&renderbuffer)?.download::<u8>()? == source.bytes);
    }
    Ok(())
}

fn a_pitched_buffer_goes_both_ways_and_keeps_its_gaps() -> Result<()> {
    let setup = Setup::new(Target::Named)?;
    let (stream, layout) = (&setup.stream, Layout::tight(u8::FORMAT, 2, 2)?.with_pitch(3)?);
    for &route in setup.routes().iter().filter(|route| matches!(route, Route::PixelBuffer | Route::Host)) {
        let (buffer, mut bytes) = (PixelBuffer::new(&setup.context, 6)?, [0u8; 6]);
        buffer.upload(&[1u8, 2, 3, 4, 5, 6])?;
        let mut shared = setup.share((&buffer, layout), route)?;
        shared.map(stream, Access::ReadWrite, |mapped| {
            assert_eq!(mapped.view()?.to_bytes(stream)?, [1, 2, 4, 5]);
            Ok(stream.fill(mapped.view_mut()?.typed::<u8>()?.region(Rect::new(1, 1, 1, 1))?, 9)?)
        })?;
        buffer.download_into(&mut bytes)?;
        assert_eq!(bytes, [1, 2, 3, 4, 9, 6]);
        shared.write(
            stream,
            &Image::from_pixels(stream, 2, 2, &[10u8, 11, 12, 13])?,
            Mapping::RGB.flipped(),
        )?;
        buffer.download_into(&mut bytes)?;
        assert_eq!(bytes, [12, 13, 3, 10, 11, 6]);

        let too_tall = Layout::tight(u8::FORMAT, 2, 4)?;
        ensure_refused(
            gpuimg_gl::Shared::new(stream.device(), (&buffer, too_tall)),
            &["6 bytes", "at least 8"],
        )?;
    }
    Ok(())
}

fn video_goes_straight_to_a_texture_and_back() -> Result<()> {
    let setup = Setup::new(Target::Named)?;
    let (stream, nv12) = (&setup.stream, YuvFormat::new(YuvLayout::Nv12, Matrix::Bt709));
    let spec = Spec::yuv(nv12, 503, 21)?;
    let frame = Frame::from_bytes(stream, spec, &noise(u8::FORMAT, spec.packed_bytes(), 1).bytes)?;
    let to_rgb = Pipeline::builder(spec).then(ToRgb::new(Sample::U8).with_alpha())?.build(stream.device());
    let rgba = to_rgb.apply(stream, &frame)?;
    let to_yuv = Pipeline::builder(*rgba.layout()).then(ToYuv::new(nv12))?.build(stream.device());
    for &route in setup.routes() {
        let texture = Texture::new(&setup.context, InternalFormat::RGBA8, 503, 21)?;
        let (mut shared, mut back) = (setup.share(&texture, route)?, Frame::new(stream, spec)?);
        ensure_refused(shared.write(stream, &frame, Mapping::RGB), &["nv12", "convert it to RGB"])?;
        shared.write_through(stream, &to_rgb, &frame, Mapping::RGB)?;
        ensure_same(&texels(&texture)?, &Raster::download(stream, &rgba)?)?;
        shared.map(stream, Access::Read, |mapped| {
            mapped.read_through(stream, &to_yuv, &mut back, Mapping::RGB)
        })?;
        assert!(back.to_bytes(stream)? == to_yuv.apply_frame(stream, &rgba)?.to_bytes(stream)?, "{route:?}");
    }
    Ok(())
}

fn a_filter_ends_in_a_texture() -> Result<()> {
    let (setup, median) = (Setup::new(Target::Named)?, Median::new(3)?);
    let stream = &setup.stream;
    let image = noise(u8::FORMAT, 131, 20).upload(stream)?;
    let pipeline = Pipeline::builder(*image.layout()).then(median)?.build(stream.device());
    let texture = Texture::new(&setup.context, InternalFormat::R8, 131, 20)?;
    setup.share(&texture, setup.routes()[0])?.write_through(stream, &pipeline, &image, Mapping::RGB)?;
    ensure_same(&texels(&texture)?, &Raster::download(stream, &median.apply(stream, &image)?)?)
}
