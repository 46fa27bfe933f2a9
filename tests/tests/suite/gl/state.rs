//! The application's state neither changes a result nor is changed.

mod hostile;
mod snapshot;

use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use fastrand::Rng;
use glutin::context::GlProfile;
use gpuimg_core::{Image, Pixel, Rect};
use gpuimg_gl::{
    Context, Framebuffer, InternalFormat as F, Mapping, PixelBuffer, Presenter, Reducer, Reduction,
    Renderbuffer, Route, Routing, Shared, Texture, TextureTarget, Tiles, gl,
};
use libtest_mimic::Trial;

use self::snapshot::Snapshot;
use super::support::{Application, Method, Picture, clear, ensure_about, program};
use crate::support::{Target, ensure_refused, heap, noise, trial, trials};

pub fn trials() -> Vec<Trial> {
    let mut all = trials![on Method::BOTH =>
        pending_errors_stay_pending,
        feedback_goes_on_recording,
        state_that_cannot_be_put_back_is_refused,
        warm_calls_create_no_objects,
        warm_reductions_of_names_allocate_nothing,
    ];
    all.extend(trials![hostile_core_state, hostile_compatibility_state, a_debug_callback_hears_no_error]);
    // Without that extension, a framebuffer is complete only if its draw buffer has an attachment.
    let only_3_3 = &[
        ("MESA_GL_VERSION_OVERRIDE", "3.3COMPAT"),
        ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_ES2_compatibility"),
    ];
    all.push(trial::in_child(module_path!(), "hostile_3_3_state", only_3_3, || {
        under_hostile_state(&Application::with(GlProfile::Compatibility, (3, 3), 0)?.wrap()?)
    }));
    all.extend(trials![on [Method::Fragment] => hostile_headless_state]);
    all
}

fn hostile_core_state() -> Result<()> {
    under_hostile_state(&Application::new()?.wrap()?)
}

fn hostile_compatibility_state() -> Result<()> {
    under_hostile_state(&Application::with(GlProfile::Compatibility, (4, 3), 0)?.wrap()?)
}

fn hostile_headless_state(method: Method) -> Result<()> {
    under_hostile_state(&method.reducer()?.0)
}

fn under_hostile_state(context: &Context) -> Result<()> {
    let renderbuffer = Renderbuffer::new(context, F::RGBA8, 9, 7)?;
    let framebuffer = Framebuffer::with_renderbuffer(&renderbuffer)?;
    clear(&framebuffer, Rect::new(0, 0, 9, 7), [1.0, 0.2, 0.0, 0.4])?;
    let _bound = hostile::set(context)?;
    let before = Snapshot::take(context)?;

    let mut reducer = Reducer::new(context)?;
    for format in [F::RGB32F, F::DEPTH_COMPONENT16] {
        let picture = Picture::new(context, format, 67, 45, &mut Rng::with_seed(1))?;
        let whole = picture.texels.whole();
        ensure!(picture.texture.download::<u8>()? == picture.bytes, "{format}");
        picture.check(Reduction::Mean, whole, reducer.mean(&picture.texture)?)?;
        picture.check_level(whole, reducer.pyramid(&picture.texture)?.levels()[6].download()?[0])?;
        // SAFETY: nothing changes the texture.
        let mistaken =
            unsafe { Texture::from_name(context, TextureTarget::Rectangle, picture.texture.name()) };
        ensure_refused(mistaken, &["target"])?;
    }
    ensure_about(reducer.mean(&renderbuffer)?, [1.0, 0.2, 0.0, 0.4])?;
    ensure_about(reducer.mean(&framebuffer)?, [1.0, 0.2, 0.0, 0.4])?;
    ensure!(framebuffer.download::<[u8; 4]>()? == [[255, 51, 0, 102]; 63]);
    ensure_about(reducer.mean(&Renderbuffer::multisampled(context, F::RGBA8, 3, 3, 4)?)?, [0.0; 4])?;
    ensure!(reducer.mean(&Renderbuffer::new(context, F::DEPTH24_STENCIL8, 3, 3)?)?[0] == 0.0);
    share_and_present(context, &renderbuffer, &framebuffer)?;
    drop(reducer);
    before.ensure_same(&Snapshot::take(context)?)
}

/// `renderbuffer` is 9x7, and `framebuffer` draws into it.
fn share_and_present(
    context: &Context,
    renderbuffer: &Renderbuffer,
    framebuffer: &Framebuffer,
) -> Result<()> {
    let (stream, picture) = (Target::Named.stream()?, noise(<[u8; 4]>::FORMAT, 9, 7));
    let (image, texture) = (picture.upload(&stream)?, Texture::new(context, F::RGBA8, 1, 1)?);
    for routing in [Routing::Fastest, Routing::Only(Route::Host)] {
        Presenter::new(context)?.clear(framebuffer)?;
        let mut shared = Shared::with_routing(stream.device(), renderbuffer, routing)?;
        shared.write(&stream, &image, Mapping::RGB)?;
        ensure!(framebuffer.download::<u8>()? == picture.bytes);
        let mut back = Image::<[u8; 4]>::new(&stream, 9, 7)?;
        shared.read(&stream, &mut back, Mapping::RGB)?;
        ensure!(back.to_bytes(&stream)? == picture.bytes);
    }
    let red = Image::from_pixels(&stream, 9, 7, &[[0u8, 0, 255]; 63])?;
    // SAFETY: nothing changes the texture.
    unsafe { context.load_texture(&stream, texture.name(), &red, Mapping::BGR) }?;
    Presenter::new(context)?.show(framebuffer, &texture)?;
    ensure!(framebuffer.download::<[u8; 4]>()? == [[255, 0, 0, 255]; 63]);
    let multisampled =
        Framebuffer::with_renderbuffer(&Renderbuffer::multisampled(context, F::RGBA8, 9, 7, 4)?)?;
    Presenter::new(context)?.show(&multisampled, &texture)?;
    ensure_about(Reducer::new(context)?.mean(&multisampled)?, [1.0, 0.0, 0.0, 1.0])
}

fn pending_errors_stay_pending(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let (gl, texture) = (context.gl(), Texture::from_pixels(&context, F::R8, 1, 1, &[255u8])?);
    // SAFETY: the context is current, and each call fails. With no window, there is nothing to clear.
    unsafe {
        let mistakes: [(u32, &dyn Fn()); 5] = [
            (gl::NO_ERROR, &|| ()),
            (gl::INVALID_ENUM, &|| gl.Enable(1)),
            (gl::INVALID_VALUE, &|| gl.Viewport(0, 0, -1, -1)),
            (gl::INVALID_OPERATION, &|| gl.BindTexture(gl::TEXTURE_3D, texture.name())),
            (gl::INVALID_FRAMEBUFFER_OPERATION, &|| gl.Clear(gl::COLOR_BUFFER_BIT)),
        ];
        for (code, mistake) in mistakes {
            mistake();
            ensure!(reducer.mean(&texture)?[0] == 1.0);
            let errors = [gl.GetError(), gl.GetError()];
            ensure!(errors == [code, gl::NO_ERROR], "{errors:x?} after {code:#x}");
        }
        let mistaken = context.enter(|gl| {
            gl.Enable(1);
            Ok(())
        });
        ensure_refused(mistaken, &["GL_INVALID_ENUM", "caller's commands"])?;
        ensure!(gl.GetError() == gl::NO_ERROR);
    }
    Ok(())
}

fn a_debug_callback_hears_no_error() -> Result<()> {
    static ERRORS: AtomicUsize = AtomicUsize::new(0);
    extern "system" fn count(_: u32, kind: u32, _: u32, _: u32, _: i32, _: *const c_char, _: *mut c_void) {
        ERRORS.fetch_add((kind == gl::DEBUG_TYPE_ERROR).into(), Relaxed);
    }

    let (context, mut reducer) = Method::Compute.reducer()?;
    let (gl, texture) = (context.gl(), Texture::rectangle(&context, F::R8, 1, 1)?);
    // SAFETY: the context is current and has 4.3, and the callback reads none of its pointers.
    unsafe {
        gl.DebugMessageCallback(Some(count), null());
        gl.Enable(gl::DEBUG_OUTPUT);
        gl.Enable(gl::DEBUG_OUTPUT_SYNCHRONOUS);
        gl.Enable(1);
    }
    reducer.mean(&Framebuffer::with_texture(&texture)?)?;
    ensure!(ERRORS.load(Relaxed) == 1, "{ERRORS:?} errors, where only the test's own is due");
    Ok(())
}

fn feedback_goes_on_recording(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let (gl, texture) = (context.gl(), Texture::from_pixels(&context, F::R8, 1, 1, &[255u8])?);
    let buffer = PixelBuffer::new(&context, 1024)?;
    // SAFETY: the context is current.
    unsafe {
        gl.UseProgram(program(gl));
        gl.BindBufferBase(gl::TRANSFORM_FEEDBACK_BUFFER, 0, buffer.name());
        gl.BeginTransformFeedback(gl::TRIANGLES);
    }
    let before = Snapshot::take(&context)?;
    ensure!(reducer.mean(&texture)?[0] == 1.0);
    before.ensure_same(&Snapshot::take(&context)?)
}

fn state_that_cannot_be_put_back_is_refused(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let (gl, texture) = (context.gl(), Texture::from_pixels(&context, F::R8, 1, 1, &[255u8])?);
    let (presenter, target) = (Presenter::new(&context)?, Framebuffer::with_texture(&texture)?);
    let mut nothing_passed = 0;
    // SAFETY: the context is current, and the pointer is to one name.
    unsafe {
        gl.GenQueries(1, &mut nothing_passed);
        gl.BeginQuery(gl::SAMPLES_PASSED, nothing_passed);
        gl.EndQuery(gl::SAMPLES_PASSED);
        gl.BeginConditionalRender(nothing_passed, gl::QUERY_WAIT);
        ensure_refused(reducer.mean(&texture), &["conditional rendering", "glEndConditionalRender"])?;
        ensure_refused(presenter.clear(&target), &["conditional rendering"])?;
        ensure_refused(Renderbuffer::new(&context, F::R8, 1, 1), &["conditional rendering"])?;
        gl.EndConditionalRender();

        let doomed = program(gl);
        gl.UseProgram(doomed);
        gl.DeleteProgram(doomed);
        ensure_refused(reducer.mean(&texture), &["in use but deleted"])?;
        ensure!(gl.IsProgram(doomed) == gl::TRUE && gl.GetError() == gl::NO_ERROR);
        gl.UseProgram(0);
    }
    ensure!(reducer.mean(&texture)?[0] == 1.0);
    Ok(())
}

fn warm_calls_create_no_objects(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let renderbuffer = Renderbuffer::new(&context, F::RGBA8, 90, 70)?;
    let mut pyramid = reducer.pyramid(&renderbuffer)?;
    let mut frame = || -> Result<_> {
        reducer.mean(&renderbuffer)?;
        reducer.pyramid_into(&renderbuffer, &mut pyramid)?;
        Ok(snapshot::live_names(&context))
    };
    let warm = frame()?;
    ensure!(!warm.is_empty() && [frame()?, frame()?, frame()?].iter().all(|names| *names == warm));
    drop((reducer, pyramid, renderbuffer));
    let leaked = snapshot::live_names(&context);
    ensure!(leaked.is_empty(), "{leaked:?}");
    Ok(())
}

/// As `gpuimg_gl_reduce` makes them.
fn warm_reductions_of_names_allocate_nothing(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let texture = Texture::from_pixels(&context, F::R8, 2, 1, &[0u8, 255])?;
    let (framebuffer, renderbuffer) =
        (Framebuffer::with_texture(&texture)?, Renderbuffer::new(&context, F::R8, 2, 1)?);
    let _bound = hostile::set(&context)?;
    let mut halves = [[0.0; 4]; 2];
    // SAFETY: nothing changes the objects.
    let mut frame = || unsafe {
        ensure!(reducer.mean(&Renderbuffer::from_name(&context, renderbuffer.name())?)?[0] == 0.0);
        ensure!(reducer.mean(&Framebuffer::from_name(&context, framebuffer.name())?)?[0] == 0.5);
        let named = Texture::from_name(&context, TextureTarget::TwoD, texture.name())?;
        Ok(reducer.start(&named, Reduction::Mean, Tiles::Grid(2, 1))?.wait_into(&mut halves)?)
    };
    frame()?;
    assert_eq!(heap::measure(frame)?.allocations, 0);
    assert_eq!(halves.map(|mean| mean[0]), [0.0, 1.0]);
    let whole = reducer.start(&texture, Reduction::Mean, Tiles::WHOLE)?;
    ensure_refused(whole.wait_into(&mut halves), &["room for 2", "1x1 tiles"])
}
