//! One route between a device and the storage that a resource has now.
//!
//! Pixels pass from the resource through any proxy, then any carrier, to a surface.

use gpuimg_core::{Device, Image, PinnedImage, Stream, Surface};

use super::carrier::{Carrier, Proxy, Way};
use super::registration::{Registration, Switch, graphics_for};
use super::resource::{Shape, Storage};
use super::{Resource, Route, Routing};
use crate::{Error, PixelBuffer, Result, Scope};

pub(super) struct Link {
    pub route: Route,
    pub obstacle: Option<String>,
    /// `None` once closed.
    storage: Option<Storage>,
    /// Always there for the host's route, and otherwise while mapped.
    pub surface: Option<Surface>,
    pub registration: Option<Registration>,
    carrier: Option<Carrier>,
    proxy: Option<Proxy>,
}

impl Link {
    pub fn open(gl: &Scope, device: &Device, resource: &Resource, routing: Routing) -> Result<Self> {
        let storage = resource.storage(gl)?;
        storage.shape.pixels()?;
        gl.context().registry().links.update(|count| count + 1);
        let mut failure = None;
        for route in routing.routes(resource) {
            match Self::by(route, gl, device, resource, &storage) {
                Ok(link) => return Ok(Self { obstacle: failure.as_ref().map(Error::to_string), ..link }),
                Err(error @ Error::Core(gpuimg_core::Error::Poisoned(_))) => return Err(error),
                Err(error) => failure = Some(error),
            }
        }
        let reason = failure.as_ref().map(Error::to_string).unwrap_or_default();
        Err(Error::Unsupported(format!("{} cannot be shared as {routing:?}: {reason}", resource.object())))
    }

    fn by(route: Route, gl: &Scope, device: &Device, resource: &Resource, storage: &Storage) -> Result<Self> {
        let (layout, texels) = storage.shape.pixels()?;
        let is_array = matches!(route, Route::Surface | Route::ArrayCopy);
        let graphics = route.is_zero_copy().then(|| graphics_for(gl, device)).transpose()?;
        let proxy = match storage.shape {
            Shape::Buffer { .. } if is_array => {
                return Err(Error::Unsupported("a buffer has no array: choose Route::PixelBuffer".into()));
            }
            Shape::Picture(picture) if is_array && picture.format.image_format().is_none() => {
                return Err(Error::Unsupported(format!(
                    "only OpenGL can convert pixels of {}",
                    picture.format
                )));
            }
            Shape::Picture(picture)
                if picture.samples > 0 || (!is_array && matches!(resource, Resource::Renderbuffer(_))) =>
            {
                resource.framebuffer().map(|original| Proxy::new(gl, original?, picture)).transpose()?
            }
            _ => None,
        };
        let storage = Some(storage.clone());
        let mut link =
            Self { route, obstacle: None, storage, surface: None, registration: None, carrier: None, proxy };

        let stream = device.stream()?;
        let Some(graphics) = graphics else {
            let (format, width, height) = (layout.format(), layout.width(), layout.height());
            link.carrier = Some(Carrier::Host(PinnedImage::with_format(device, format, width, height)?));
            link.surface =
                Some(Surface::from_image(Image::with_format(&stream, format, width, height)?, texels)?);
            return Ok(link);
        };
        let mut registered = link.nearest(resource);
        if !is_array && !matches!(resource, Resource::Buffer(..)) {
            let buffer = PixelBuffer::new(gl.context(), layout.extent())?;
            registered = (&buffer, layout).into();
            link.carrier = Some(Carrier::Buffer(buffer));
        }
        let registration = Registration::new(gl, graphics, device, &registered, route)?;
        // Only a mapped resource shows how CUDA sees its texels.
        // SAFETY: the registration outlives the switch, and nothing is queued on the surface.
        unsafe {
            let mut switch = Switch::map(&stream, std::iter::once(&registration))?;
            registration.surface(layout, texels)?;
            switch.unmap()?;
        }
        Ok(Self { registration: Some(registration), ..link })
    }

    pub fn is_to(&self, gl: &Scope, resource: &Resource) -> Result<bool> {
        Ok(self.storage == Some(resource.storage(gl)?) && self.registration.iter().all(Registration::is_live))
    }

    /// Lets go of the storage, so that the next use opens another link.
    pub fn close(&mut self) {
        (self.storage, self.surface, self.registration, self.carrier, self.proxy) =
            (None, None, None, None, None);
    }

    /// Makes the surface of a registered resource.
    ///
    /// # Safety
    /// As [`Registration::surface`].
    pub unsafe fn find_surface(&mut self) -> Result<()> {
        if let Some((registration, storage)) = self.registration.as_ref().zip(self.storage.as_ref()) {
            let (layout, texels) = storage.shape.pixels()?;
            // SAFETY: the caller's contract.
            self.surface = Some(unsafe { registration.surface(layout, texels) }?);
        }
        Ok(())
    }

    /// Brings the resource's pixels to where the surface is. It must not be mapped.
    pub fn fetch(&mut self, gl: &Scope, stream: &Stream, resource: &Resource) -> Result<()> {
        self.blit(gl, Way::ToCuda)?;
        self.carry(gl, resource, Way::ToCuda)?;
        match (&self.carrier, self.surface.as_mut().and_then(Surface::view_mut)) {
            (Some(Carrier::Host(host)), Some(pixels)) => Ok(stream.upload_async(host, pixels)?),
            _ => Ok(()),
        }
    }

    /// The way back.
    pub fn deliver(&mut self, gl: &Scope, stream: &Stream, resource: &Resource) -> Result<()> {
        if let (Some(Carrier::Host(host)), Some(pixels)) =
            (&mut self.carrier, self.surface.as_ref().and_then(Surface::view))
        {
            stream.download_async(pixels, host)?;
        }
        self.carry(gl, resource, Way::ToGl).and_then(|()| self.blit(gl, Way::ToGl))
    }

    fn blit(&self, gl: &Scope, way: Way) -> Result<()> {
        match (&self.proxy, &self.storage) {
            (Some(proxy), Some(Storage { shape: Shape::Picture(picture), .. })) => {
                proxy.blit(gl, *picture, way)
            }
            _ => Ok(()),
        }
    }

    fn carry(&mut self, gl: &Scope, resource: &Resource, way: Way) -> Result<()> {
        let nearest = self.nearest(resource);
        self.carrier.as_mut().map_or(Ok(()), |carrier| carrier.copy(gl, &nearest, way))
    }

    /// The resource or its proxy.
    fn nearest(&self, resource: &Resource) -> Resource {
        self.proxy.as_ref().map_or_else(|| resource.clone(), |proxy| (&proxy.texture).into())
    }
}
