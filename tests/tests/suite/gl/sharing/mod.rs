//! Images to and from OpenGL resources, by every route.

mod bad_input;
mod formats;
mod load;
mod resources;
mod scopes;

use anyhow::Result;
use gpuimg_core::{Selector, Stream};
use gpuimg_gl::{Context, InternalFormat, Resource, Route, Routing, Shared, Texture};
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use super::support::headless;
use crate::support::Target;

pub fn trials() -> Vec<Trial> {
    [formats::trials(), resources::trials(), scopes::trials(), load::trials(), bad_input::trials()]
        .into_iter()
        .flatten()
        .collect()
}

/// A stream, and a context on its GPU.
struct Setup {
    context: Context,
    stream: Stream,
}

impl Setup {
    fn new(target: Target) -> Result<Self> {
        let stream = target.stream()?;
        Ok(Self { context: headless()?, stream })
    }

    fn is_gpu(&self) -> bool {
        matches!(self.stream.device().info().selector, Selector::Cuda(_))
    }

    /// Every route that the device has, the default first.
    fn routes(&self) -> &'static [Route] {
        match self.is_gpu() {
            true => &[Route::Surface, Route::ArrayCopy, Route::PixelBuffer, Route::Host],
            false => &[Route::Host],
        }
    }

    fn share(&self, resource: impl Into<Resource>, route: Route) -> Result<Shared> {
        Ok(Shared::with_routing(self.stream.device(), resource, Routing::Only(route))?)
    }

    fn texture(&self, format: InternalFormat, pixels: &Raster) -> Result<Texture> {
        let (width, height) = (pixels.layout.width(), pixels.layout.height());
        Ok(Texture::from_pixels(&self.context, format, width, height, &pixels.bytes)?)
    }
}

/// The texels, through OpenGL alone.
fn texels(texture: &Texture) -> Result<Raster> {
    let found = texture.description()?;
    let layout = gpuimg_core::Layout::tight(found.format.image_format().unwrap(), found.width, found.height)?;
    Ok(Raster { layout, bytes: texture.download()? })
}
