//! Contexts with no window and no display server, through EGL's device platform.

use std::sync::{Mutex, PoisonError};

use gl_interop_sys::window_system::{EGL_CUDA_DEVICE_NV, Egl, EglDeviceQuery};
use glutin::api::egl::{device::Device as EglDevice, display::Display};
use glutin::config::{Api, Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::error::ErrorKind;
use glutin::prelude::*;
use gpuimg_core::{Device, Selector};

use super::binding::Suspended;
use super::create::{Created, keeping_egl_api, newest_context};
use super::{Context, ContextOptions};
use crate::{Error, Result};

const INSTALL: &str = "install libegl1, and NVIDIA's EGL driver or Mesa's (libegl-mesa0 and libgl1-mesa-dri)";

impl Context {
    /// A context with no window, on the same GPU as `device`. For the host device, on any that works.
    ///
    /// # Errors
    /// [`Error::NoContext`], with the reason and the cure.
    pub fn headless(device: &Device) -> Result<Self> {
        Self::headless_with(Some(device), &ContextOptions::default())
    }

    /// A context with no window, on the first GPU that works or else in software. It does not load CUDA.
    ///
    /// # Errors
    /// As [`headless`](Self::headless).
    pub fn headless_any() -> Result<Self> {
        Self::headless_with(None, &ContextOptions::default())
    }

    /// As [`headless`](Self::headless), or with no device as [`headless_any`](Self::headless_any).
    ///
    /// # Errors
    /// As [`headless`](Self::headless).
    pub fn headless_with(device: Option<&Device>, options: &ContextOptions) -> Result<Self> {
        let listed = EglDevice::query_devices()
            .map_err(|error| Error::NoContext(format!("EGL cannot list its devices ({error}): {INSTALL}")))?;
        let mut candidates = Vec::from_iter(listed);
        candidates.sort_by_key(|candidate| candidate.extensions().contains("EGL_MESA_device_software"));
        if let Some(device) = device
            && let Selector::Cuda(ordinal) = device.info().selector
        {
            candidates.retain(|candidate| cuda_ordinal(candidate) == Some(ordinal));
            if candidates.is_empty() {
                return Err(Error::NoContext(format!(
                    "no EGL device is {device}: install NVIDIA's EGL driver (in a container, add graphics to \
                     NVIDIA_DRIVER_CAPABILITIES), or use Context::headless_any, which shares through copies"
                )));
            }
        }

        let _previous = Suspended::new();
        let mut failures = String::new();
        for candidate in &candidates {
            match keeping_egl_api(|| create_current(candidate, options)) {
                Ok(context) => {
                    return Created { context, surface: None, _window: None }.into_context(options);
                }
                Err(error) => failures += &format!(" ({}: {error})", candidate.name().unwrap_or("a device")),
            }
        }
        let count = candidates.len();
        Err(Error::NoContext(format!("none of EGL's {count} devices gives OpenGL 3.3{failures}: {INSTALL}")))
    }
}

fn cuda_ordinal(device: &EglDevice) -> Option<usize> {
    let egl = Egl::get().filter(|_| device.extensions().contains("EGL_NV_device_cuda"))?;
    let mut ordinal = -1;
    // SAFETY: EGL gives the extension's function, the device is one that it listed, and the value is one word.
    unsafe {
        let query = EglDeviceQuery::from_lookup(|name| (egl.eglGetProcAddress)(name.as_ptr())).ok()?;
        (query.eglQueryDeviceAttribEXT)(device.raw_device().cast_mut(), EGL_CUDA_DEVICE_NV, &mut ordinal);
    }
    usize::try_from(ordinal).ok()
}

/// A device's display is the same for the whole process, so it is opened once and never terminated.
fn display(device: &EglDevice) -> glutin::error::Result<Display> {
    static OPEN: Mutex<Vec<(EglDevice, Display)>> = Mutex::new(Vec::new());
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, display)) = open.iter().find(|(known, _)| known == device) {
        return Ok(display.clone());
    }
    // SAFETY: no native display is passed.
    let display = unsafe { Display::with_device(device, None) }?;
    open.push((device.clone(), display.clone()));
    Ok(display)
}

fn create_current(
    device: &EglDevice,
    options: &ContextOptions,
) -> glutin::error::Result<PossiblyCurrentContext> {
    let template =
        ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
    let display = display(device)?;
    // SAFETY: the template names no native window.
    let config = unsafe { display.find_configs(template.build()) }?.next().ok_or(ErrorKind::BadConfig)?;
    let context = newest_context(&Config::Egl(config), None, options)?;
    if let PossiblyCurrentContext::Egl(context) = &context {
        context.make_current_surfaceless()?;
    }
    Ok(context)
}
