//! OpenGL for gpuimg: contexts, textures and exact averages of them.
//!
//! A [`Context`] is headless, in a window, or the application's own. Every call leaves its state as it was found.
//!
//! ```
//! use gpuimg_gl::{Context, InternalFormat, Reducer, Texture};
//!
//! let context = Context::headless_any()?;
//! let texture = Texture::from_pixels(&context, InternalFormat::R8, 3, 1, &[10u8, 20, 60])?;
//! assert_eq!(Reducer::new(&context)?.mean(&texture)?[0], 30.0 / 255.0);
//! # Ok::<(), gpuimg_gl::Error>(())
//! ```

mod context;
mod draw;
mod error;
mod fetch;
mod format;
mod present;
mod program;
mod reduce;
mod resource;
mod share;

pub use gl_interop_sys::gl;
pub use gpuimg_core::Mapping;
pub use raw_window_handle;

pub use crate::context::{Context, ContextInfo, ContextOptions, Scope, WindowSystem};
pub use crate::error::{Error, Result};
pub use crate::format::{InternalFormat, Kind};
pub use crate::present::{Area, Look, Presenter};
pub use crate::reduce::{Pending, Pyramid, Reduced, Reducer, Reduction, Source, Tiles};
pub use crate::resource::{Description, Framebuffer, PixelBuffer, Renderbuffer, Texture, TextureTarget};
pub use crate::share::{Access, Mapped, Resource, Route, Routing, Shared, map_all};

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/opengl.md")]
struct OpenGlManual;

/// Runs the examples of the page on sharing.
#[cfg(doctest)]
#[doc = include_str!("../../docs/sharing.md")]
struct SharingManual;
