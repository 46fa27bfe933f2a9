//! Mapped scopes: their order against streams and OpenGL, and how they end.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use gpuimg_core::{Image, Pixel};
use gpuimg_gl::{Access, Error, InternalFormat, Mapping, Route, Shared, Texture, map_all};
use libtest_mimic::Trial;

use super::Setup;
use crate::support::{Target, ensure_all, ensure_refused, needs, stall, trials, uniform};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        the_default_route_moves_no_pixel_through_the_host,
        a_scope_that_writes_nothing_or_fails_leaves_the_picture,
    ];
    trials.extend(trials![on Target::NAMED_AND_CHECKING => several_resources_and_streams_share_one_scope]);
    trials
}

/// Of the size of [`uniform`]'s images.
fn texture_of(setup: &Setup, value: u8) -> Result<Texture> {
    Ok(Texture::from_pixels(&setup.context, InternalFormat::R8, 64, 16, &[value; 64 * 16])?)
}

fn ensure_is(texture: &Texture, value: u8) -> Result<()> {
    assert!(texture.download::<u8>()? == [value; 64 * 16]);
    Ok(())
}

fn several_resources_and_streams_share_one_scope(target: Target) -> Result<()> {
    let (setup, other) = (Setup::new(target)?, target.stream()?);
    let stream = &setup.stream;
    for (&route, value) in setup.routes().iter().cycle().zip(1..9) {
        let (from, to) = (texture_of(&setup, 0)?, texture_of(&setup, 0)?);
        let (mut source, mut sink) = (setup.share(&from, route)?, setup.share(&to, setup.routes()[0])?);
        let mut between = uniform(stream, 0)?;
        from.upload(&[value; 64 * 16])?;
        stall(if value % 2 == 0 { stream } else { &other })?;
        map_all(stream, [(&mut source, Access::Read), (&mut sink, Access::Write)], |[source, mut sink]| {
            source.read(&other, &mut between, Mapping::RGB)?;
            sink.write(&other, &between, Mapping::RGB)
        })?;
        from.upload(&[0u8; 64 * 16])?;
        ensure_is(&to, value)?;
        ensure_all(stream, &between, value)?;
    }
    Ok(())
}

fn the_default_route_moves_no_pixel_through_the_host() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let setup = Setup { context: gpuimg_gl::Context::headless(stream.device())?, stream };
    let (stream, texture) = (&setup.stream, texture_of(&setup, 0)?);
    let (image, mut back) = (uniform(stream, 7)?, Image::<u8>::new(stream, 64, 16)?);
    let mut bytes_through_host = |mut shared: Shared| {
        let before = stream.device().stats().transferred_bytes;
        shared.write(stream, &image, Mapping::RGB)?;
        shared.read(stream, &mut back, Mapping::RGB)?;
        anyhow::Ok(stream.device().stats().transferred_bytes - before)
    };
    assert_eq!(bytes_through_host(Shared::new(stream.device(), &texture)?)?, 0);
    ensure_is(&texture, 7)?;
    assert_eq!(
        bytes_through_host(setup.share(&texture, Route::Host)?)?,
        2 * 64 * 16 * u8::FORMAT.bytes() as u64
    );
    ensure_all(stream, &back, 7)
}

fn a_scope_that_writes_nothing_or_fails_leaves_the_picture() -> Result<()> {
    let setup = Setup::new(Target::Named)?;
    let (stream, image) = (&setup.stream, uniform(&setup.stream, 9)?);
    for &route in setup.routes() {
        let texture = texture_of(&setup, 5)?;
        let (mut shared, mut twin) = (setup.share(&texture, route)?, setup.share(&texture, Route::Host)?);
        shared.map(stream, Access::Write, |_| Ok(()))?;
        ensure_refused(
            shared.map(stream, Access::Write, |_| Err::<(), _>(Error::Invalid("mine".into()))),
            &["mine"],
        )?;
        ensure_refused(
            shared.write(stream, &Image::<u8>::new(stream, 3, 3)?, Mapping::RGB),
            &["3x3", "64x16"],
        )?;
        ensure_refused(
            shared.map(stream, Access::Read, |mapped| mapped.write(stream, &image, Mapping::RGB)),
            &["ReadWrite"],
        )?;
        ensure_refused(
            shared.map(stream, Access::Read, |mapped| mapped.view().map(drop)),
            &["only a pixel buffer"],
        )?;
        ensure_refused(
            shared.map(stream, Access::Write, |_| texture.allocate(InternalFormat::R8, 1, 1)),
            &["is mapped"],
        )?;
        ensure_refused(
            map_all(stream, [(&mut shared, Access::Read), (&mut twin, Access::Write)], |_| Ok(())),
            &["is mapped"],
        )?;
        let unwind = || {
            shared.map(stream, Access::Write, |_| -> gpuimg_gl::Result<()> {
                std::panic::resume_unwind(Box::new(()))
            })
        };
        assert!(catch_unwind(AssertUnwindSafe(unwind)).is_err());
        ensure_is(&texture, 5)?;
        shared.write(stream, &image, Mapping::RGB)?;
        ensure_is(&texture, 9)?;
    }
    Ok(())
}
