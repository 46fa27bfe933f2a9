//! What cannot be shared, and what outlives its context.

use anyhow::Result;
use gpuimg_gl::{Context, InternalFormat, Mapping, Route, Routing, Shared, Texture};
use libtest_mimic::Trial;

use super::Setup;
use crate::support::{Target, ensure_all, ensure_refused, ensure_says, trials, uniform};

pub fn trials() -> Vec<Trial> {
    trials![
        a_context_apart_from_the_device_copies_or_says_why,
        formats_that_no_image_holds_are_refused,
        a_stream_of_another_device_is_refused,
        sharing_outlives_the_applications_context,
    ]
}

fn a_context_apart_from_the_device_copies_or_says_why() -> Result<()> {
    let (context, stream) = (Setup::new(Target::Named)?.context, Target::Host.stream()?);
    let texture = Texture::new(&context, InternalFormat::R8, 64, 16)?;
    let reason = [&context.info().renderer, "host", "PRIME offload"];
    ensure_refused(Shared::with_routing(stream.device(), &texture, Routing::ZeroCopy), &reason)?;

    let (mut shared, image) = (Shared::new(stream.device(), &texture)?, uniform(&stream, 3)?);
    assert_eq!(shared.route(), Route::Host);
    ensure_says(shared.obstacle().unwrap_or_default(), &reason)?;
    shared.write(&stream, &image, Mapping::RGB)?;
    assert_eq!(texture.download::<u8>()?, [3; 64 * 16]);
    Ok(())
}

fn formats_that_no_image_holds_are_refused() -> Result<()> {
    let setup = Setup::new(Target::Named)?;
    [InternalFormat::R32UI, InternalFormat::DEPTH24_STENCIL8].into_iter().try_for_each(|format| {
        let texture = Texture::new(&setup.context, format, 4, 4)?;
        ensure_refused(Shared::new(setup.stream.device(), &texture), &["no image can hold", format.name])
    })
}

fn a_stream_of_another_device_is_refused() -> Result<()> {
    let (setup, other) = (Setup::new(Target::Named)?, Target::Named.own_stream()?);
    let mut shared =
        Shared::new(setup.stream.device(), &Texture::new(&setup.context, InternalFormat::R8, 64, 16)?)?;
    ensure_refused(
        shared.write(&other, &uniform(&other, 1)?, Mapping::RGB),
        &["shared resource", "another device"],
    )
}

fn sharing_outlives_the_applications_context() -> Result<()> {
    let Setup { context: owner, stream } = Setup::new(Target::Named)?;
    owner.make_current()?;
    // SAFETY: the context was made current through the system's EGL.
    let (borrowed, image) = (unsafe { Context::current() }?, uniform(&stream, 4)?);
    let mut shared = Shared::new(stream.device(), &Texture::new(&borrowed, InternalFormat::R8, 64, 16)?)?;
    shared.write(&stream, &image, Mapping::RGB)?;
    drop((borrowed, owner));
    ensure_refused(shared.write(&stream, &image, Mapping::RGB), &["not current"])?;
    drop(shared);
    ensure_all(&stream, &image, 4)
}
