//! A context that draws into a window.

use std::num::NonZeroU32;

use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::display::{Display, DisplayApiPreference};
use glutin::error::ErrorKind;
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};

use super::binding::Suspended;
use super::create::{Created, keeping_egl_api, newest_context};
use super::{Context, ContextOptions, Owner, WindowSystem, x_errors};
use crate::{Error, Result};

impl Context {
    /// A double-buffered context for `window`, whose inside is `width` by `height` pixels. It keeps the window
    /// alive, so pass an `Rc` or an `Arc` of one that you go on using.
    ///
    /// # Errors
    /// [`Error::NoContext`], with each window system's reason.
    pub fn for_window(
        window: impl HasWindowHandle + HasDisplayHandle + 'static,
        (width, height): (u32, u32),
        options: &ContextOptions,
    ) -> Result<Self> {
        let no_handle =
            |error| Error::NoContext(format!("the window has no handle ({error}): open it first"));
        let display = window.display_handle().map_err(no_handle)?;
        let request = Request {
            display: display.as_raw(),
            window: window.window_handle().map_err(no_handle)?.as_raw(),
            size: [width, height].map(at_least_one),
            options,
        };
        let systems: &[_] = match options.window_system {
            WindowSystem::Any => &[WindowSystem::Native, WindowSystem::Egl],
            one => &[one],
        };

        let _previous = Suspended::new();
        let mut failures = Vec::new();
        for &system in systems {
            match x_errors::caught(display, || keeping_egl_api(|| request.create_current(system))) {
                Ok((context, surface)) => {
                    let created =
                        Created { context, surface: Some(surface), _window: Some(Box::new(window)) };
                    return created.into_context(options);
                }
                Err(error) => failures.push(format!("{system:?}: {error}")),
            }
        }
        Err(Error::NoContext(format!(
            "the window gives no OpenGL 3.3 with {} samples ({}): install an OpenGL driver, and use an X11 or a \
             Win32 window",
            options.samples,
            failures.join("; ")
        )))
    }

    /// Tells the context its window's new size. The viewport is the caller's to set.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it came from [`for_window`](Self::for_window).
    pub fn resize(&self, width: u32, height: u32) -> Result<()> {
        let (context, surface) = self.window()?;
        self.during("resizing a window", |_| {
            surface.resize(context, at_least_one(width), at_least_one(height));
            Ok(())
        })
    }

    /// Shows what was drawn.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it came from [`for_window`](Self::for_window), or if the window is gone.
    pub fn swap_buffers(&self) -> Result<()> {
        let (context, surface) = self.window()?;
        self.during("showing a frame", |_| {
            keeping_egl_api(|| surface.swap_buffers(context)).map_err(|error| {
                Error::Invalid(format!("the window cannot show a frame ({error}): open a new one"))
            })
        })
    }

    fn window(&self) -> Result<(&PossiblyCurrentContext, &Surface<WindowSurface>)> {
        match &self.0.owner {
            Owner::Library(Created { context, surface: Some(surface), .. }) => Ok((context, surface)),
            _ => Err(Error::Invalid(
                "the context has no window of ours: create it with Context::for_window".into(),
            )),
        }
    }
}

/// A minimised window has no pixels, but a surface must have some.
fn at_least_one(side: u32) -> NonZeroU32 {
    NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN)
}

struct Request<'a> {
    display: RawDisplayHandle,
    window: RawWindowHandle,
    size: [NonZeroU32; 2],
    options: &'a ContextOptions,
}

impl Request<'_> {
    fn create_current(
        &self,
        system: WindowSystem,
    ) -> glutin::error::Result<(PossiblyCurrentContext, Surface<WindowSurface>)> {
        let preference = match system {
            WindowSystem::Egl => DisplayApiPreference::Egl,
            #[cfg(windows)]
            _ => DisplayApiPreference::Wgl(Some(self.window)),
            #[cfg(not(windows))]
            _ => DisplayApiPreference::Glx(Box::new(x_errors::register)),
        };
        let template = ConfigTemplateBuilder::new()
            .with_api(Api::OPENGL)
            .with_alpha_size(0)
            .with_depth_size(0)
            .with_stencil_size(0);
        // On X11 this would ask glXChooseFBConfig for a visual, which GLX does not select by.
        #[cfg(windows)]
        let template = template.compatible_with_native_window(self.window);
        let [width, height] = self.size;
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(self.window, width, height);

        // SAFETY: the handles are of a window that outlives all that is made here.
        let (config, surface) = unsafe {
            let display = Display::new(self.display, preference)?;
            let configs = display.find_configs(template.build())?;
            let config = configs
                .filter(|config| config.num_samples() >= self.options.samples)
                .min_by_key(|config| (!self.has_visual_of(config), config.num_samples()))
                .ok_or(ErrorKind::BadConfig)?;
            let surface = display.create_window_surface(&config, &attributes)?;
            (config, surface)
        };
        let context = newest_context(&config, Some(self.window), self.options)?;
        context.make_current(&surface)?;
        let interval =
            if self.options.no_vsync { SwapInterval::DontWait } else { SwapInterval::Wait(NonZeroU32::MIN) };
        // A display with no refresh, such as a virtual one, has no interval to set.
        let _ = surface.set_swap_interval(&context, interval);
        Ok((context, surface))
    }

    #[cfg(not(windows))]
    fn has_visual_of(&self, config: &Config) -> bool {
        use glutin::platform::x11::X11GlConfigExt;
        let visual = match self.window {
            RawWindowHandle::Xlib(window) => window.visual_id,
            RawWindowHandle::Xcb(window) => window.visual_id.map_or(0, |id| id.get().into()),
            _ => return false,
        };
        config.x11_visual().is_some_and(|info| info.visual_id() == visual)
    }

    #[cfg(windows)]
    fn has_visual_of(&self, _: &Config) -> bool {
        true
    }
}
