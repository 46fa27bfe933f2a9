//! The ways that pixels travel between CUDA and OpenGL.

use super::Resource;

/// How pixels travel between CUDA and OpenGL, from the fastest way to the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// Kernels load and store the texels themselves.
    Surface,
    /// A copy on the GPU, between an image and the texels.
    ArrayCopy,
    /// Kernels use a buffer object. OpenGL copies between that and any texture, on the GPU.
    PixelBuffer,
    /// Copies through the host's memory. This needs nothing of the context or the device.
    Host,
}

impl Route {
    /// Whether the pixels stay on the GPU.
    pub fn is_zero_copy(self) -> bool {
        self != Self::Host
    }
}

/// Which routes may be taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Routing {
    /// The fastest that works.
    #[default]
    Fastest,
    /// The fastest that keeps the pixels on the GPU.
    ZeroCopy,
    /// Just this one.
    Only(Route),
}

impl Routing {
    /// The routes to try, in order.
    pub(super) fn routes(self, resource: &Resource) -> impl Iterator<Item = Route> + use<> {
        let is_buffer = matches!(resource, Resource::Buffer(..));
        [Route::Surface, Route::ArrayCopy, Route::PixelBuffer, Route::Host].into_iter().filter(
            move |&route| {
                let is_usual = route != Route::ArrayCopy && !(is_buffer && route == Route::Surface);
                match self {
                    Self::Fastest => is_usual,
                    Self::ZeroCopy => is_usual && route.is_zero_copy(),
                    Self::Only(only) => route == only,
                }
            },
        )
    }
}
