//! What creating a headless context and a window's have in common.

use std::any::Any;

use gl_interop_sys::window_system::Egl;
use glutin::config::Config;
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use raw_window_handle::RawWindowHandle;

use super::{Binding, Context, ContextInfo, Owner, application};
use crate::{Error, Result};

/// The choices in creating a context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ContextOptions {
    /// Asks for OpenGL 3.3 and uses nothing newer, even if the driver gives more.
    pub only_3_3: bool,
    /// For a window: the library that makes its context.
    pub window_system: WindowSystem,
    /// For a window: the least samples in a pixel. 0 is no multisampling.
    pub samples: u8,
    /// For a window: swaps without waiting for the display's refresh.
    pub no_vsync: bool,
}

/// The library that makes a window's context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WindowSystem {
    /// `Native`, and `Egl` if that fails.
    #[default]
    Any,
    /// GLX, or WGL on Windows.
    Native,
    /// EGL.
    Egl,
}

/// What a context of ours owns, in the order in which it is destroyed.
pub struct Created {
    pub context: PossiblyCurrentContext,
    pub surface: Option<Surface<WindowSurface>>,
    pub _window: Option<Box<dyn Any>>,
}

/// The newest core context that the driver gives. Some give exactly the version that is asked for.
pub fn newest_context(
    config: &Config,
    window: Option<RawWindowHandle>,
    options: &ContextOptions,
) -> glutin::error::Result<PossiblyCurrentContext> {
    let create_with = |(major, minor), robustness| {
        let attributes = ContextAttributesBuilder::new()
            .with_robustness(robustness)
            .with_profile(GlProfile::Core)
            .with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))));
        // SAFETY: the window, if any, is kept alive by the caller.
        unsafe { config.display().create_context(config, &attributes.build(window)) }
    };
    // Any other kind of context may lose its work to a reset of the GPU, and give no error.
    let create = |version| {
        create_with(version, Robustness::RobustLoseContextOnReset)
            .or_else(|_| create_with(version, Robustness::NotRobust))
    };
    let newer = [(4, 6), (4, 5), (4, 3)].into_iter().filter(|_| !options.only_3_3);
    let context = newer.map(create).find(Result::is_ok).unwrap_or_else(|| create((3, 3)))?;
    Ok(context.treat_as_possibly_current())
}

impl Created {
    /// The context must be current.
    pub fn into_context(self, options: &ContextOptions) -> Result<Context> {
        let binding = Binding::current().ok_or_else(|| {
            Error::NoContext("the new one is not current: reinstall the OpenGL driver".into())
        })?;
        let display = self.context.display();
        let gl = application::load(&mut |name| display.get_proc_address(name));
        // SAFETY: `gl` is loaded from the display of the current context.
        let info = unsafe { ContextInfo::query(&gl, options.only_3_3) }?;
        Ok(Context::new(gl, info, binding, Owner::Library(self)))
    }
}

/// Runs `work`, and then undoes glutin's choice of the thread's EGL API, which an OpenGL ES program relies on.
pub fn keeping_egl_api<T>(work: impl FnOnce() -> T) -> T {
    let Some(egl) = Egl::get() else { return work() };
    // SAFETY: this only reads the thread's state.
    let api = unsafe { (egl.eglQueryAPI)() };
    let result = work();
    // SAFETY: EGL gave this value.
    unsafe { (egl.eglBindAPI)(api) };
    result
}
