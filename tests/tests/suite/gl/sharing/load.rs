//! Loading into the application's names, whose storage may change at any time.

use anyhow::{Context, Result};
use gpuimg_core::{Frame, Pipeline, Pixel, Spec};
use gpuimg_gl::{InternalFormat, Mapping, Route, Routing, Texture, TextureTarget, gl};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use super::{Setup, texels};
use crate::support::{Target, ensure_refused, ensure_same, noise, raster, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        loading_allocates_and_registers_only_when_needed,
        storage_that_is_replaced_unseen_is_still_written,
        immutable_storage_is_converted_to_or_refused,
        a_load_that_fails_leaves_the_picture,
    ]
}

impl Setup {
    fn run(&self, commands: impl FnOnce(&gl::Gl)) -> gpuimg_gl::Result<()> {
        self.context.enter(|gl| {
            commands(gl);
            Ok(())
        })
    }
}

/// A name that has been bound, with OpenGL's default parameters and no storage.
fn new_name(setup: &Setup) -> Result<u32> {
    let mut name = 0;
    // SAFETY: the context is current, and the pointer is to one name.
    setup
        .context
        .enter(|gl| unsafe {
            gl.GenTextures(1, &mut name);
            gl.BindTexture(gl::TEXTURE_2D, name);
            Ok(name)
        })
        .context("glGenTextures")
}

fn load(setup: &Setup, name: u32, source: &Raster, mapping: Mapping) -> gpuimg_gl::Result<Route> {
    // SAFETY: only this thread has the context.
    unsafe { setup.context.load_texture(&setup.stream, name, &source.upload(&setup.stream)?, mapping) }
}

fn named(setup: &Setup, name: u32) -> Result<Texture> {
    // SAFETY: only this thread has the context.
    Ok(unsafe { Texture::from_name(&setup.context, TextureTarget::TwoD, name) }?)
}

fn loading_allocates_and_registers_only_when_needed() -> Result<()> {
    let setup = Setup::new(Target::Named)?;
    let (name, other) = (new_name(&setup)?, new_name(&setup)?);
    let frames = [
        (name, raster("u8x3", "1 2 3 4 5 6"), raster("u8x4", "3 2 1 255 6 5 4 255"), 1),
        (other, raster("u8x3", "9 8 7"), raster("u8x4", "7 8 9 255"), 2),
        (name, raster("u8x3", "0 0 9 9 0 0"), raster("u8x4", "9 0 0 255 0 0 9 255"), 2),
        (name, raster("u8x1", "5 6"), raster("u8x4", "5 5 5 255 6 6 6 255"), 2),
        (name, raster("u8x3", "1 2 3; 4 5 6"), raster("u8x4", "3 2 1 255; 6 5 4 255"), 4),
        (name, raster("f32x1", "2.5; -1"), raster("f32x4", "2.5 2.5 2.5 1; -1 -1 -1 1"), 6),
    ];
    for (name, source, expected, registrations) in frames {
        assert_eq!(load(&setup, name, &source, Mapping::BGR)?, setup.routes()[0]);
        ensure_same(&texels(&named(&setup, name)?)?, &expected)?;
        assert_eq!(setup.context.registrations(), registrations);
    }
    Ok(())
}

fn storage_that_is_replaced_unseen_is_still_written() -> Result<()> {
    let (setup, source) = (Setup::new(Target::Named)?, noise(u8::FORMAT, 640, 480));
    let specify = |name| {
        // SAFETY: the context is current, and the vector has the texels.
        setup.context.enter(|gl| unsafe {
            gl.BindTexture(gl::TEXTURE_2D, name);
            let zeros = vec![0u8; 640 * 480];
            gl.TexImage2D(
                gl::TEXTURE_2D,
                0,
                gl::R8 as _,
                640,
                480,
                0,
                gl::RED,
                gl::UNSIGNED_BYTE,
                zeros.as_ptr().cast(),
            );
            Ok(())
        })
    };
    // SAFETY: the context is current, and the pointer is to one name.
    let delete = |name| setup.run(|gl| unsafe { gl.DeleteTextures(1, &name) });
    let ensure_loads = |name, after: &str| {
        load(&setup, name, &source, Mapping::RGB).context(after.to_owned())?;
        ensure_same(&texels(&named(&setup, name)?)?, &source).context(after.to_owned())
    };

    let name = new_name(&setup)?;
    specify(name)?;
    ensure_loads(name, "at first")?;
    setup.context.enter(|_| {
        setup.context.unload_texture(name);
        specify(name)
    })?;
    ensure_loads(name, "after glTexImage2D")?;
    named(&setup, name)?.allocate(InternalFormat::RGBA32F, 2000, 2000)?;
    named(&setup, name)?.allocate(InternalFormat::R8, 640, 480)?;
    ensure_loads(name, "after growing and shrinking")?;
    // SAFETY: the context is current.
    setup.run(|gl| unsafe { gl.GenerateMipmap(gl::TEXTURE_2D) })?;
    named(&setup, name)?.upload(&vec![0u8; 640 * 480])?;
    ensure_loads(name, "after glGenerateMipmap")?;
    delete(name)?;
    let again = new_name(&setup)?;
    specify(again)?;
    ensure_loads(again, "after deleting")?;
    delete(again)?;
    ensure_refused(load(&setup, again, &source, Mapping::RGB), &["does not exist", "deleted"])
}

fn a_load_that_fails_leaves_the_picture() -> Result<()> {
    let (setup, picture) = (Setup::new(Target::Named)?, raster("u8x4", "1 2 3 4"));
    let (name, host) = (new_name(&setup)?, Target::Host.stream()?);
    load(&setup, name, &picture, Mapping::RGB)?;
    let (larger, image) = (Spec::new(picture.layout.format(), 5, 5)?, picture.upload(&setup.stream)?);
    let pipeline = Pipeline::builder(larger).build(setup.stream.device());
    // SAFETY: only this thread has the context.
    unsafe {
        ensure_refused(
            setup.context.load_texture_through(&setup.stream, name, &pipeline, &image, Mapping::RGB),
            &["1x1", "5x5"],
        )?;
        setup.context.set_load_routing(Routing::ZeroCopy);
        let frame = Frame::new(&host, larger)?;
        ensure_refused(setup.context.load_texture(&host, name, &frame, Mapping::RGB), &["PRIME offload"])?;
    }
    ensure_same(&texels(&named(&setup, name)?)?, &picture)
}

fn immutable_storage_is_converted_to_or_refused() -> Result<()> {
    let setup = Setup::new(Target::Named)?;
    let name = new_name(&setup)?;
    // SAFETY: the context is current, and has immutable storage wherever the suite runs.
    setup.run(|gl| unsafe { gl.TexStorage2D(gl::TEXTURE_2D, 2, gl::RGBA8, 2, 1) })?;
    load(&setup, name, &raster("f32x4", "1 0 0.2 1 0 0 0 0"), Mapping::RGB)?;
    ensure_refused(
        load(&setup, name, &raster("u8x1", "1 2 3"), Mapping::RGB),
        &["immutable", "2x1 RGBA8", "3x1"],
    )?;
    ensure_same(&texels(&named(&setup, name)?)?, &raster("u8x4", "255 0 51 255 0 0 0 0"))
}
