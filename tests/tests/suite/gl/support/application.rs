//! An EGL context that the library did not create.

use std::ffi::{CStr, c_void};
use std::num::NonZeroU32;
use std::sync::OnceLock;

use anyhow::{Context as _, Result};
use glutin::api::egl::{context::PossiblyCurrentContext, device::Device, display::Display, surface::Surface};
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::prelude::*;
use glutin::surface::{PbufferSurface, SurfaceAttributesBuilder};
use gpuimg_gl::Context;

use crate::support::needs::Need;

pub struct Application {
    context: PossiblyCurrentContext,
    surface: Surface<PbufferSurface>,
}

impl Application {
    /// The size of the default framebuffer.
    pub const SIZE: (usize, usize) = (50, 30);

    /// A current core context with compute shaders.
    pub fn new() -> Result<Self> {
        Self::with(GlProfile::Core, (4, 3), 0)
    }

    /// A current context of at least that version, on an RGBA8 pbuffer.
    pub fn with(profile: GlProfile, (major, minor): (u8, u8), samples: u8) -> Result<Self> {
        let display = display()?;
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::PBUFFER);
        let attributes = ContextAttributesBuilder::new()
            .with_profile(profile)
            .with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))));
        let [width, height] =
            [Self::SIZE.0, Self::SIZE.1].map(|side| NonZeroU32::new(side as u32).expect("not 0"));
        // SAFETY: no native window is involved.
        let (context, surface) = unsafe {
            let mut configs = display.find_configs(template.build())?;
            let config = configs.find(|config| config.num_samples() == samples && config.alpha_size() == 8);
            let config = config.with_context(|| format!("no pbuffer has {samples} samples"))?;
            let size = SurfaceAttributesBuilder::<PbufferSurface>::new().build(width, height);
            (
                display.create_context(&config, &attributes.build(None))?,
                display.create_pbuffer_surface(&config, &size)?,
            )
        };
        Ok(Self { context: context.make_current(&surface)?, surface })
    }

    /// It must be current.
    pub fn wrap(&self) -> Result<Context> {
        // SAFETY: nothing is replaced.
        unsafe { self.wrap_replacing(|_| None) }
    }

    /// # Safety
    /// Each replacement must have the signature of the function that is named.
    pub unsafe fn wrap_replacing(
        &self,
        replacement: impl Fn(&CStr) -> Option<*const c_void>,
    ) -> Result<Context> {
        let display = display()?;
        let loader = |name: &CStr| replacement(name).unwrap_or_else(|| display.get_proc_address(name));
        // SAFETY: the other functions are those of the context's display.
        Ok(unsafe { Context::from_loader(loader) }?)
    }

    pub fn make_current(&self) -> Result<()> {
        Ok(self.context.make_current(&self.surface)?)
    }

    pub fn release(&self) -> Result<()> {
        Ok(self.context.make_not_current_in_place()?)
    }

    /// With its surface.
    pub fn is_current(&self) -> bool {
        self.context.is_current() && self.surface.is_current(&self.context)
    }
}

impl Drop for Application {
    fn drop(&mut self) {
        if self.context.is_current() {
            self.release().expect("a current context can be released");
        }
    }
}

fn display() -> Result<&'static Display> {
    static DISPLAY: OnceLock<Option<Display>> = OnceLock::new();
    // SAFETY: no native display is passed.
    let open = |device| unsafe { Display::with_device(&device, None) }.ok();
    DISPLAY
        .get_or_init(|| Device::query_devices().ok()?.find_map(open))
        .as_ref()
        .ok_or_else(|| Need::Gl.missing("no EGL device opens"))
}
