//! The CUDA driver's side of sharing: registering a resource, and the switch that maps it.

use std::cell::Cell;
use std::ffi::c_uint;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::OnceLock;

use cuda_sys::driver::{CUdevice, CUresult, Driver};
use gl_interop_sys::gl;
use gl_interop_sys::graphics::*;
use gpuimg_core::{ArrayAccess, Device, Image, Layout, Selector, Stream, Surface, TexelFormat};
use smallvec::SmallVec;

use super::{Resource, Route};
use crate::{Context, Error, Result, Scope};

/// More than drive one context.
const MOST_GPUS: usize = 16;

/// The context's [`Registry`](super::Registry) has each, and unregisters it.
pub(super) struct Handle {
    graphics: &'static Graphics,
    device: Device,
    raw: CUgraphicsResource,
    is_live: Cell<bool>,
}

impl Handle {
    /// # Safety
    /// Its context is current, and it is neither mapped nor unregistered.
    pub unsafe fn unregister(&self) {
        self.is_live.set(false);
        // SAFETY: the caller's contract. After a fault, there is nothing more to be done.
        let _ = self.device.call_driver("cuGraphicsUnregisterResource", || unsafe {
            (self.graphics.cuGraphicsUnregisterResource)(self.raw)
        });
    }
}

/// Enters a context when dropped, which makes it release what is no longer held.
struct Sweep(Context);

impl Drop for Sweep {
    fn drop(&mut self) {
        // If it cannot be entered, that waits for the next time.
        let _ = self.0.during("unsharing", |_| Ok(()));
    }
}

pub(super) struct Registration {
    handle: Rc<Handle>,
    _after_handle: Sweep,
    route: Route,
}

impl Registration {
    /// For a route that stays on the GPU, with the table that [`graphics_for`] gave.
    pub fn new(
        gl: &Scope,
        graphics: &'static Graphics,
        device: &Device,
        resource: &Resource,
        route: Route,
    ) -> Result<Self> {
        let (name, mut raw) = (resource.object().name, null_mut());
        let flags = match route {
            Route::Surface => CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST,
            _ => CU_GRAPHICS_REGISTER_FLAGS_NONE,
        };
        let image_target = match resource {
            Resource::Texture(texture) => Some(texture.target().raw()),
            Resource::Renderbuffer(_) => Some(gl::RENDERBUFFER),
            Resource::Buffer(..) => None,
        };
        // SAFETY: the object's context is current, and the pointer is to a live handle.
        unsafe {
            match image_target {
                Some(target) => device.call_driver("cuGraphicsGLRegisterImage", || {
                    (graphics.cuGraphicsGLRegisterImage)(&mut raw, name, target, flags)
                }),
                None => device.call_driver("cuGraphicsGLRegisterBuffer", || {
                    (graphics.cuGraphicsGLRegisterBuffer)(&mut raw, name, flags)
                }),
            }
        }?;
        let handle = Rc::new(Handle { graphics, device: device.clone(), raw, is_live: Cell::new(true) });
        gl.context().registry().add(resource.object(), handle.clone());
        Ok(Self { handle, _after_handle: Sweep(gl.context().clone()), route })
    }

    /// Whether the object has not been taken back for new storage.
    pub fn is_live(&self) -> bool {
        self.handle.is_live.get()
    }

    /// # Safety
    /// It is mapped, and stays so for all the work on the result.
    pub unsafe fn surface(&self, layout: Layout, texels: TexelFormat) -> Result<Surface> {
        let Handle { graphics, ref device, raw, .. } = *self.handle;
        let too_small = || Error::Unsupported("CUDA sees the resource at another size than OpenGL".into());
        if self.route == Route::PixelBuffer {
            let (mut address, mut bytes) = (0, 0);
            // SAFETY: the resource is mapped, and each pointer is to a live local.
            device.call_driver("cuGraphicsResourceGetMappedPointer", || unsafe {
                (graphics.cuGraphicsResourceGetMappedPointer)(&mut address, &mut bytes, raw)
            })?;
            (bytes >= layout.extent()).then_some(()).ok_or_else(too_small)?;
            // SAFETY: the memory holds the layout, and the caller keeps it mapped.
            return Ok(Surface::from_image(
                unsafe { Image::from_raw(device, address, layout, ()) }?,
                texels,
            )?);
        }
        let mut array = null_mut();
        // SAFETY: the resource is mapped, and the pointer is to a live handle.
        device.call_driver("cuGraphicsSubResourceGetMappedArray", || unsafe {
            (graphics.cuGraphicsSubResourceGetMappedArray)(&mut array, raw, 0, 0)
        })?;
        let access = if self.route == Route::Surface { ArrayAccess::Direct } else { ArrayAccess::Copy };
        // SAFETY: the caller keeps the array mapped.
        let surface = unsafe { Surface::from_array(device, array.cast(), texels, access) }?;
        let fits = (surface.width(), surface.height()) == (layout.width(), layout.height());
        fits.then_some(surface).ok_or_else(too_small)
    }
}

/// Resources that were mapped together. They are unmapped at the latest when this is dropped.
pub(super) struct Switch<'a> {
    stream: &'a Stream,
    graphics: Option<&'static Graphics>,
    resources: SmallVec<[CUgraphicsResource; 8]>,
}

impl<'a> Switch<'a> {
    /// # Safety
    /// The registrations are of the stream's device, and outlive the result. Their context stays current.
    pub unsafe fn map<'r>(
        stream: &'a Stream,
        registrations: impl Iterator<Item = &'r Registration>,
    ) -> Result<Self> {
        let mut switch = Self { stream, graphics: None, resources: SmallVec::new() };
        let mut graphics = None;
        for Registration { handle, .. } in registrations {
            graphics = Some(handle.graphics);
            switch.resources.push(handle.raw);
        }
        if let Some(graphics) = graphics {
            let (count, resources) = (switch.resources.len() as c_uint, switch.resources.as_mut_ptr());
            // SAFETY: the handles and the stream are live.
            stream.device().call_driver("cuGraphicsMapResources", || unsafe {
                (graphics.cuGraphicsMapResources)(count, resources, stream.as_raw().cast())
            })?;
        }
        switch.graphics = graphics;
        Ok(switch)
    }

    /// Later OpenGL commands wait for the stream's work so far.
    pub fn unmap(&mut self) -> Result<()> {
        let Some(graphics) = self.graphics.take() else { return Ok(()) };
        let (count, resources) = (self.resources.len() as c_uint, self.resources.as_mut_ptr());
        // SAFETY: the handles are live and mapped.
        Ok(self.stream.device().call_driver("cuGraphicsUnmapResources", || unsafe {
            (graphics.cuGraphicsUnmapResources)(count, resources, self.stream.as_raw().cast())
        })?)
    }
}

impl Drop for Switch<'_> {
    fn drop(&mut self) {
        let _ = self.unmap();
    }
}

/// The driver's functions, if `device` is the GPU that draws for the context.
pub(super) fn graphics_for(gl: &Scope, device: &Device) -> Result<&'static Graphics> {
    static TABLES: OnceLock<Option<(Driver, Graphics)>> = OnceLock::new();
    let apart = |cure: &str| {
        Error::Unsupported(format!(
            "OpenGL draws on {} and the images are on {device}, so pixels must pass through the host: {cure}draw \
             on the images' NVIDIA GPU, with Context::headless or with PRIME offload (__NV_PRIME_RENDER_OFFLOAD=1 \
             __GLX_VENDOR_LIBRARY_NAME=nvidia)",
            gl.info().renderer
        ))
    };
    let Selector::Cuda(ordinal) = device.info().selector else {
        return Err(apart("choose a CUDA device, and "));
    };
    let tables = TABLES.get_or_init(|| Driver::load().ok().zip(Graphics::load().ok()));
    // The driver is not asked about a context that is not its own.
    let (driver, graphics) =
        tables.as_ref().filter(|_| gl.info().vendor.contains("NVIDIA")).ok_or_else(|| apart(""))?;
    let (mut ours, mut drawing, mut count): (CUdevice, [CUdevice; MOST_GPUS], _) = Default::default();
    // SAFETY: a context is current, and each pointer is to as many live values as the call writes.
    let statuses = unsafe {
        [
            (driver.cuDeviceGet)(&mut ours, ordinal as _),
            (graphics.cuGLGetDevices)(
                &mut count,
                drawing.as_mut_ptr(),
                MOST_GPUS as _,
                CU_GL_DEVICE_LIST_ALL,
            ),
        ]
    };
    let draws =
        statuses == [CUresult::SUCCESS; 2] && drawing.iter().take(count as usize).any(|&gpu| gpu == ours);
    draws.then_some(graphics).ok_or_else(|| apart(""))
}
