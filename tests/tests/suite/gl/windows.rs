//! Contexts in a real window, under Xvfb. Each trial has a process of its own, since Xlib's errors end one.

use std::rc::Rc;

use anyhow::{Result, ensure};
use gpuimg_core::Rect;
use gpuimg_gl::{Context, ContextOptions, Framebuffer, InternalFormat as F, Reducer, Texture, WindowSystem};
use libtest_mimic::Trial;

use super::framebuffers::find_samples;
use super::support::x11::Window;
use super::support::{clear, ensure_about, headless};
use crate::support::{ensure_refused, trial};

pub fn trials() -> Vec<Trial> {
    let alone = |name, test| trial::in_child(module_path!(), name, &[], test);
    vec![
        alone("a_glx_window_shows_frames", || shows_frames(WindowSystem::Native)),
        alone("an_egl_window_shows_frames", || shows_frames(WindowSystem::Egl)),
        alone("a_multisampled_window", a_multisampled_window),
        alone("a_current_glx_context_is_wrapped_and_put_back", a_current_glx_context_is_wrapped_and_put_back),
    ]
}

fn open(options: ContextOptions) -> Result<(Rc<Window>, Context)> {
    let window = Rc::new(Window::open(40, 20)?);
    let context = Context::for_window(window.clone(), (40, 20), &options)?;
    Ok((window, context))
}

fn shows_frames(window_system: WindowSystem) -> Result<()> {
    let (window, context) = open(ContextOptions { window_system, ..ContextOptions::default() })?;
    let (mut reducer, framebuffer) = (Reducer::new(&context)?, Framebuffer::default_of(&context));
    for (width, height) in [(40, 20), (90, 60)] {
        window.resize(width as u32, height as u32);
        context.resize(width as u32, height as u32)?;
        // A driver may size its buffers only at a swap.
        context.swap_buffers()?;
        clear(&framebuffer, Rect::new(0, 0, width, height), [0.0, 0.0, 1.0, 1.0])?;
        clear(&framebuffer, Rect::new(0, 0, width, height / 4), [1.0, 0.0, 0.0, 1.0])?;
        ensure_about(reducer.mean(&framebuffer)?, [0.25, 0.0, 0.75, 1.0])?;
        context.swap_buffers()?;
        let corners = [window.pixel(0, 0), window.pixel(width as i32 - 1, height as i32 - 1)];
        ensure!(corners == [0x0000FF, 0xFF0000], "{corners:x?} at {width}x{height}");
    }
    Ok(())
}

fn a_multisampled_window() -> Result<()> {
    let (window, context) = open(ContextOptions { samples: 4, ..ContextOptions::default() })?;
    find_samples(&mut Reducer::new(&context)?, &Framebuffer::default_of(&context))?;
    let too_many = ContextOptions { samples: 200, ..ContextOptions::default() };
    ensure_refused(Context::for_window(window, (40, 20), &too_many), &["200 samples", "Native", "Egl"])
}

fn a_current_glx_context_is_wrapped_and_put_back() -> Result<()> {
    let (_window, glx) =
        open(ContextOptions { window_system: WindowSystem::Native, ..ContextOptions::default() })?;
    glx.make_current()?;
    // SAFETY: the context was made current through the system's GLX.
    let wrapped = unsafe { Context::current() }?;
    let in_glx = Texture::from_pixels(&wrapped, F::R8, 2, 1, &[0u8, 255])?;
    let in_egl = Texture::from_pixels(&headless()?, F::R8, 1, 1, &[7u8])?;
    ensure!(in_egl.download::<u8>()? == [7]);
    ensure_about(Reducer::new(&wrapped)?.mean(&in_glx)?, [0.5, 0.0, 0.0, 1.0])?;
    drop(glx);
    ensure_refused(in_glx.download::<u8>(), &["not current"])
}
