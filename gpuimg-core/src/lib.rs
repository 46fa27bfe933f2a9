//! Safe GPU images, streams and run-time compiled kernels, on CUDA or on the host.
//!
//! A [`Device`] owns memory and kernels. An [`Image`] lives on a device, and work on it is queued on a
//! [`Stream`]. Work that touches the same image is ordered across streams and threads by the library, so
//! safe code cannot race, dangle or read unwritten memory.
//!
//! ```
//! use gpuimg_core::{Device, Image, Rect};
//!
//! let stream = Device::best()?.stream()?;
//! let mut image = Image::from_pixels(&stream, 3, 2, &[1u8, 2, 3, 4, 5, 6])?;
//! stream.fill(image.region_mut(Rect::new(1, 0, 2, 1))?, 9)?;
//! assert_eq!(image.to_vec(&stream)?, [1, 9, 9, 4, 5, 6]);
//! # Ok::<(), gpuimg_core::Error>(())
//! ```

mod backend;
mod border;
mod buffer;
mod color;
mod device;
mod error;
mod format;
mod frame;
mod graph;
mod image;
pub mod kernel;
mod memory;
mod options;
pub mod pipeline;
mod stream;
mod surface;
mod texture;
mod threads;
mod transfer;

pub use half::f16;

pub use crate::border::{Border, BorderArg};
pub use crate::buffer::Buffer;
pub use crate::color::{Alpha, Color, Matrix, Primaries, Range, Transfer};
pub use crate::device::{Device, DeviceInfo, DeviceStats};
pub use crate::error::{Error, Result};
pub use crate::format::{Dynamic, Format, Pixel, Sample};
pub use crate::frame::{Frame, Planes, PlanesMut, Siting, Spec, Storage, Upsampling, YuvFormat, YuvLayout};
pub use crate::image::{Image, Layout, PinnedImage, Rect, View, ViewMut};
pub use crate::options::{DeviceOptions, Selector};
pub use crate::pipeline::{Apply, Pipeline};
pub use crate::stream::{Event, Stream};
pub use crate::surface::{ArrayAccess, Mapping, Surface, TexelFormat};
pub use crate::texture::{AddressMode, Sampling, Texels, Texture, TextureFilter};
