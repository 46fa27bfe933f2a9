//! Which context is current, and what becomes of objects when theirs is not.

use std::ptr::null;

use anyhow::{Result, ensure};
use gpuimg_core::{Device, Selector};
use gpuimg_gl::{Context, InternalFormat as F, Reducer, Texture, gl};
use libtest_mimic::Trial;

use super::support::{Application, ensure_about, headless};
use crate::support::needs::Need;
use crate::support::{NOWHERE, ensure_refused, trial, trials};

pub fn trials() -> Vec<Trial> {
    let mut all = trials![
        a_headless_context_is_on_the_devices_gpu,
        whatever_was_current_is_so_again,
        an_applications_context_must_be_current,
        a_loader_that_lacks_a_function_is_refused,
        objects_keep_our_context_alive,
        a_drop_waits_until_its_context_is_current,
        a_drop_spares_the_successor_of_a_destroyed_context,
    ];
    let module = module_path!();
    all.extend([
        trial::in_child(module, "no_display_is_needed", &[("DISPLAY", ""), ("WAYLAND_DISPLAY", "")], reduces),
        trial::in_child(
            module,
            "a_driver_that_has_only_3_3",
            &[("MESA_GL_VERSION_OVERRIDE", "3.3")],
            reduces,
        ),
        trial::in_child(
            module,
            "no_driver_is_an_error",
            &[("__EGL_VENDOR_LIBRARY_FILENAMES", NOWHERE)],
            || ensure_refused(Context::headless_any(), &["no OpenGL context", "install"]),
        ),
    ]);
    all
}

fn is_texture(context: &Context, name: u32) -> Result<bool> {
    // SAFETY: the context is current.
    Ok(context.enter(|gl| Ok(unsafe { gl.IsTexture(name) } == gl::TRUE))?)
}

fn reduces() -> Result<()> {
    let context = Context::headless_any().map_err(|error| Need::Gl.missing(error))?;
    ensure!(context.info().has_compute == (context.info().version >= (4, 3)));
    let texture = Texture::from_pixels(&context, F::RG8, 2, 1, &[0u8, 51, 255, 51])?;
    ensure_about(Reducer::new(&context)?.mean(&texture)?, [0.5, 0.2, 0.0, 1.0])
}

fn a_headless_context_is_on_the_devices_gpu() -> Result<()> {
    let (context, device) = (headless()?, Device::best()?);
    let info = context.info();
    ensure!(info.version >= (4, 3) && info.is_core && !info.vendor.is_empty(), "{info}");
    let is_gpu = matches!(device.info().selector, Selector::Cuda(_));
    ensure!(!is_gpu || info.renderer.contains(&device.info().name), "{info} is not {device}");
    Ok(())
}

fn whatever_was_current_is_so_again() -> Result<()> {
    let (first, second) = (headless()?, headless()?);
    let texture = Texture::from_pixels(&first, F::R8, 1, 1, &[7u8])?;
    // SAFETY: any current context is the system's.
    ensure_refused(unsafe { Context::current() }, &["no OpenGL context is current", "headless"])?;

    second.make_current()?;
    ensure!(texture.download::<u8>()? == [7] && second.is_current() && !first.is_current());
    ensure_refused(first.enter(|_| second.make_current()), &["inside another context"])?;
    // Even the context that is set aside may be dropped meanwhile.
    first.enter(|_| {
        drop(second);
        Ok(())
    })?;

    let application = Application::new()?;
    drop((headless()?, texture));
    ensure!(application.is_current());
    Ok(())
}

fn an_applications_context_must_be_current() -> Result<()> {
    let application = Application::new()?;
    // SAFETY: the context was made current through the system's EGL.
    let context = unsafe { Context::current() }?;
    let texture = Texture::from_pixels(&context, F::R8, 1, 1, &[7u8])?;
    ensure_refused(context.swap_buffers(), &["no window", "for_window"])?;

    application.release()?;
    ensure_refused(texture.download::<u8>(), &["not current", "where no context is"])?;
    ensure_refused(context.make_current(), &["not current"])?;
    let _other = Application::new()?;
    ensure_refused(texture.download::<u8>(), &["not current", "where another is"])?;
    application.make_current()?;
    ensure!(texture.download::<u8>()? == [7]);
    Ok(())
}

fn a_loader_that_lacks_a_function_is_refused() -> Result<()> {
    let _application = Application::new()?;
    // SAFETY: null is allowed.
    ensure_refused(unsafe { Context::from_loader(|_| null()) }, &["loader does not give gl", "3.3"])
}

fn objects_keep_our_context_alive() -> Result<()> {
    let context = headless()?;
    context.make_current()?;
    let texture = Texture::from_pixels(&context, F::R8, 1, 1, &[7u8])?;
    drop(context);
    ensure!(texture.download::<u8>()? == [7]);
    drop(texture);
    // SAFETY: any current context is the system's.
    ensure_refused(unsafe { Context::current() }, &["no OpenGL context is current"])
}

fn a_drop_waits_until_its_context_is_current() -> Result<()> {
    let first = Application::new()?;
    let context = first.wrap()?;
    let texture = Texture::new(&context, F::R8, 1, 1)?;
    let name = texture.name();

    let second = Application::new()?;
    let namesake = Texture::new(&second.wrap()?, F::R8, 1, 1)?;
    ensure!(namesake.name() == name, "the test needs two textures of one name");
    drop(texture);
    ensure!(is_texture(namesake.context(), name)?);

    first.make_current()?;
    context.enter(|_| Ok(()))?;
    ensure!(!is_texture(&context, name)?);
    Ok(())
}

/// A new context often gets the handle of the last one that was destroyed.
fn a_drop_spares_the_successor_of_a_destroyed_context() -> Result<()> {
    let mut orphans: Vec<Texture> = Vec::new();
    for _ in 0..4 {
        let application = Application::new()?;
        let texture = Texture::new(&application.wrap()?, F::R8, 1, 1)?;
        if let Some(orphan) = orphans.pop() {
            ensure_refused(orphan.description(), &["not current", "destroyed"])?;
        }
        ensure!(is_texture(texture.context(), texture.name())?);
        orphans.push(texture);
    }
    Ok(())
}
