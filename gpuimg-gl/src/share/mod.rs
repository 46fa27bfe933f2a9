//! Textures, renderbuffers and pixel buffers that CUDA reads and writes.

mod carrier;
mod link;
mod load;
mod map;
mod registration;
mod registry;
mod resource;
mod route;

use std::fmt;

use gpuimg_core::{Device, Mapping, Pipeline, Planes, Stream, ViewMut};

use self::link::Link;
pub(crate) use self::load::Loaded;
pub use self::map::{Access, Mapped, map_all};
pub(crate) use self::registry::Registry;
pub use self::resource::Resource;
pub use self::route::{Route, Routing};
use crate::{Error, Result, Scope};

/// An OpenGL resource that is registered with a device. Keep it for as long as the resource is used: registering
/// costs as much as several frames.
///
/// NVIDIA's driver refuses `glTexImage2D` and its like on a registered object, so drop this first. After
/// [`Texture::allocate`](crate::Texture::allocate), which needs no such care, the next call registers it again.
pub struct Shared {
    // Dropped first, so that the resource outlives its registration.
    link: Link,
    resource: Resource,
    device: Device,
    routing: Routing,
}

impl Shared {
    /// Shares `resource` by the fastest route that works.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it was deleted or has no storage; [`Error::Unsupported`] if no image can hold
    /// its pixels.
    pub fn new(device: &Device, resource: impl Into<Resource>) -> Result<Self> {
        Self::with_routing(device, resource, Routing::Fastest)
    }

    /// As [`new`](Self::new), by a route that `routing` allows.
    ///
    /// # Errors
    /// Also [`Error::Unsupported`], with the reason, if there is none.
    pub fn with_routing(device: &Device, resource: impl Into<Resource>, routing: Routing) -> Result<Self> {
        let resource = resource.into();
        let link = resource.context().during("sharing", |gl| Link::open(gl, device, &resource, routing))?;
        Ok(Self { link, resource, device: device.clone(), routing })
    }

    /// What is shared.
    pub fn resource(&self) -> &Resource {
        &self.resource
    }

    /// How its pixels travel.
    pub fn route(&self) -> Route {
        self.link.route
    }

    /// Why a faster route was not taken, if one was tried.
    pub fn obstacle(&self) -> Option<&str> {
        self.link.obstacle.as_deref()
    }

    /// Hands the resource to CUDA while `scope` runs: see [`map_all`].
    pub fn map<T>(
        &mut self,
        stream: &Stream,
        access: Access,
        scope: impl FnOnce(&mut Mapped<'_>) -> Result<T>,
    ) -> Result<T> {
        map_all(stream, [(self, access)], |[mut mapped]| scope(&mut mapped))
    }

    /// Maps the resource for one [`Mapped::write`].
    pub fn write<'a>(&mut self, stream: &Stream, src: impl Into<Planes<'a>>, mapping: Mapping) -> Result<()> {
        self.map(stream, Access::Write, |mapped| mapped.write(stream, src, mapping))
    }

    /// Maps the resource for one [`Mapped::write_through`].
    pub fn write_through<'a>(
        &mut self,
        stream: &Stream,
        pipeline: &Pipeline,
        src: impl Into<Planes<'a>>,
        mapping: Mapping,
    ) -> Result<()> {
        self.map(stream, Access::Write, |mapped| mapped.write_through(stream, pipeline, src, mapping))
    }

    /// Maps the resource for one [`Mapped::read`].
    pub fn read<'a, P: 'a>(
        &mut self,
        stream: &Stream,
        dst: impl Into<ViewMut<'a, P>>,
        mapping: Mapping,
    ) -> Result<()> {
        self.map(stream, Access::Read, |mapped| mapped.read(stream, dst, mapping))
    }

    /// Makes sure that the link is to the storage that the resource has now.
    fn refresh(&mut self, gl: &Scope, stream: &Stream) -> Result<()> {
        if *stream.device() != self.device {
            let (owner, user) = (self.device.to_string(), stream.device().to_string());
            return Err(Error::Core(gpuimg_core::Error::DeviceMismatch {
                what: "shared resource",
                owner,
                user,
            }));
        }
        if !self.link.is_to(gl, &self.resource)? {
            self.link.close();
            self.link = Link::open(gl, &self.device, &self.resource, self.routing)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} shared with {} by {:?}", self.resource.object(), self.device, self.route())
    }
}
