//! A context that a reset of the GPU has taken.
//!
//! No driver loses one on request, so the queries are replaced: after some of them, each writes nothing and raises
//! `GL_CONTEXT_LOST`.

use std::cell::{Cell, RefCell};

use anyhow::{Context as _, Result, ensure};
use gpuimg_core::{Image, Stream};
use gpuimg_gl::gl::{self, Gl};
use gpuimg_gl::{Context, InternalFormat, Mapping, Shared, Texture};
use libtest_mimic::Trial;

use super::support::{Application, headless};
use crate::support::needs::Skipped;
use crate::support::{Target, ensure_refused, trials};

const LOST: [&str; 2] = ["GL_CONTEXT_LOST", "create a new context"];

thread_local! {
    static DRIVER: RefCell<Option<Gl>> = const { RefCell::new(None) };
    static ANSWERS_LEFT: Cell<usize> = const { Cell::new(0) };
    static FLAG: Cell<u32> = const { Cell::new(gl::NO_ERROR) };
}

pub fn trials() -> Vec<Trial> {
    trials![our_contexts_hear_of_a_reset, a_loss_at_any_query_is_named_from_then_on]
}

fn our_contexts_hear_of_a_reset() -> Result<()> {
    let context = headless()?;
    ensure!(context.info().version >= (4, 5), Skipped("robustness needs OpenGL 4.5".into()));
    let strategy = context.enter(|gl| {
        let mut strategy = 0;
        // SAFETY: the context is current, and the state is one integer.
        unsafe { gl.GetIntegerv(gl::RESET_NOTIFICATION_STRATEGY, &mut strategy) };
        Ok(strategy)
    })?;
    assert_eq!(strategy as u32, gl::LOSE_CONTEXT_ON_RESET);
    Ok(())
}

fn a_loss_at_any_query_is_named_from_then_on() -> Result<()> {
    let (application, stream) = (Application::new()?, Target::Host.stream()?);
    DRIVER.set(Some(application.wrap()?.gl().clone()));
    ANSWERS_LEFT.set(usize::MAX);
    let context = wrap(&application)?;
    ANSWERS_LEFT.set(usize::MAX);
    share(&context, &stream)?;

    for answers in 0..usize::MAX - ANSWERS_LEFT.get() {
        ANSWERS_LEFT.set(usize::MAX);
        while get_error() != gl::NO_ERROR {}
        let context = wrap(&application)?;
        ANSWERS_LEFT.set(answers);
        // Drops make queries too, and report nothing.
        let shared = share(&context, &stream).and_then(|()| Ok(context.enter(|_| Ok(()))?));
        ensure_refused(shared, &LOST).with_context(|| format!("after {answers} answers"))?;
        ensure_refused(context.enter(|_| Ok(())), &LOST)?;
    }
    ensure_refused(wrap(&application), &LOST)
}

fn share(context: &Context, stream: &Stream) -> Result<()> {
    let texture = Texture::from_pixels(context, InternalFormat::R8, 2, 1, &[7u8, 9])?;
    let mut image = Image::<u8>::new(stream, 2, 1)?;
    Shared::new(stream.device(), &texture)?.read(stream, &mut image, Mapping::default())?;
    assert_eq!(image.to_vec(stream)?, [7, 9]);
    Ok(())
}

fn wrap(application: &Application) -> Result<Context> {
    // SAFETY: the signatures are OpenGL's.
    unsafe {
        application.wrap_replacing(|name| match name.to_bytes() {
            b"glGetError" => Some(get_error as _),
            b"glGetIntegerv" => Some(get_integer as _),
            b"glGetTexLevelParameteriv" => Some(get_level_parameter as _),
            b"glIsSampler" => Some(is_sampler as _),
            _ => None,
        })
    }
}

fn in_driver<T>(call: impl FnOnce(&Gl) -> T) -> T {
    DRIVER.with_borrow(|gl| call(gl.as_ref().expect("it is set first")))
}

fn unless_lost<T: Default>(query: impl FnOnce(&Gl) -> T) -> T {
    let Some(left) = ANSWERS_LEFT.get().checked_sub(1) else {
        FLAG.set(gl::CONTEXT_LOST);
        return T::default();
    };
    ANSWERS_LEFT.set(left);
    in_driver(query)
}

extern "system" fn get_error() -> u32 {
    // SAFETY: the context is current.
    match in_driver(|gl| unsafe { gl.GetError() }) {
        gl::NO_ERROR => FLAG.replace(gl::NO_ERROR),
        code => code,
    }
}

unsafe extern "system" fn get_integer(name: u32, values: *mut i32) {
    // SAFETY: the arguments are the caller's.
    unless_lost(|gl| unsafe { gl.GetIntegerv(name, values) });
}

unsafe extern "system" fn get_level_parameter(target: u32, level: i32, name: u32, value: *mut i32) {
    // SAFETY: the arguments are the caller's.
    unless_lost(|gl| unsafe { gl.GetTexLevelParameteriv(target, level, name, value) });
}

extern "system" fn is_sampler(name: u32) -> u8 {
    // SAFETY: the context is current.
    unless_lost(|gl| unsafe { gl.IsSampler(name) })
}
