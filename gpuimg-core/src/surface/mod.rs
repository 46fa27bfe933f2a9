//! Surfaces: another library's pictures, such as mapped OpenGL textures, at either end of a pipeline.

mod ends;
mod mapping;

use std::ffi::c_void;
use std::sync::Arc;

pub(crate) use self::ends::Twins;
use self::ends::{Direction, End};
pub use self::mapping::{Mapping, TexelFormat};
use crate::backend::{Backend, RawArray};
use crate::memory::{Memory, Owner};
use crate::pipeline::copying_pipeline;
use crate::stream::Fencing;
use crate::{
    Device, Error, Format, Image, Layout, Pipeline, Planes, PlanesMut, Result, Stream, View, ViewMut,
};

/// How kernels reach a CUDA array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayAccess {
    /// By surface loads and stores, which the array must allow.
    Direct,
    /// By a copy to or from an image.
    Copy,
}

/// Texels in a CUDA array or in an image. Pixels of any format go in and come out: the kernel that moves
/// them converts, reorders and flips them as a [`Mapping`] says.
#[derive(Debug)]
pub struct Surface {
    /// For an array, this has its ledger and size but no pixels: the address is the surface object.
    image: Image,
    texels: TexelFormat,
    array: Option<(RawArray, ArrayAccess)>,
}

/// Destroyed once the work that uses it is complete.
pub(crate) struct SurfaceObject(Arc<dyn Backend>, u64);

impl Drop for SurfaceObject {
    fn drop(&mut self) {
        self.0.cuda().into_iter().for_each(|cuda| cuda.destroy_surface(self.1));
    }
}

impl Surface {
    /// The pixels of `image` as texels.
    ///
    /// # Errors
    /// [`Error::FormatMismatch`] unless it is of the texels' format.
    pub fn from_image(image: Image, texels: TexelFormat) -> Result<Self> {
        image.layout().check_format(texels.format).map(|()| Self { image, texels, array: None })
    }

    /// Wraps a `CUarray` or `cudaArray_t` of two dimensions. Three channels may be stored as four.
    ///
    /// # Errors
    /// [`Error::Unsupported`] on the host device, or if the array does not hold such texels.
    ///
    /// # Safety
    /// The array is `device`'s, and valid for all the work that is queued on this surface. The caller orders
    /// its other uses against that: see [`Surface::claim`].
    pub unsafe fn from_array(
        device: &Device,
        array: *mut c_void,
        texels: TexelFormat,
        access: ArrayAccess,
    ) -> Result<Self> {
        let (cuda, array) = (device.backend().cuda()?, RawArray(array as usize));
        let stored = cuda.array_layout(array, texels.format.sample())?;
        let channels = texels.format.channels();
        if stored.format().channels() != channels.next_power_of_two() {
            return Err(Error::Unsupported(format!(
                "the array holds {} texels, and not {}",
                stored.format(),
                texels.format
            )));
        }
        let memory = match access {
            ArrayAccess::Direct => {
                let object = cuda.create_surface(array)?;
                Memory::foreign(
                    device,
                    object,
                    Owner::Surface(SurfaceObject(device.backend().clone(), object)),
                )
            }
            ArrayAccess::Copy => Memory::foreign(device, 0, Owner::Boxed(Box::new(()))),
        };
        Ok(Self { image: Image::over(memory, stored), texels, array: Some((array, access)) })
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.image.width()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.image.height()
    }

    /// The texels, unless they are in an array.
    pub fn view(&self) -> Option<View<'_>> {
        self.array.is_none().then(|| self.image.view())
    }

    /// The texels to write, unless they are in an array.
    pub fn view_mut(&mut self) -> Option<ViewMut<'_>> {
        self.array.is_none().then(|| self.image.view_mut())
    }

    /// As [`Stream::claim`].
    pub fn claim(&mut self, stream: &Stream) -> Result<()> {
        stream.claim(&mut self.image)
    }

    /// Queues the writing of `src`, which has the surface's size.
    ///
    /// # Errors
    /// As [`Surface::write_through`].
    pub fn write<'a>(&mut self, stream: &Stream, src: impl Into<Planes<'a>>, mapping: Mapping) -> Result<()> {
        let src = src.into();
        if let [view] = *src.views()
            && self.copies_as_is(src.spec().format(), mapping)
        {
            return self.copy_array(stream, view, Direction::Write);
        }
        self.write_through(stream, &*copying_pipeline(stream, src.spec())?, src, mapping)
    }

    /// Queues `pipeline` from `src` to the surface. Its last point stages and the writing are one kernel.
    ///
    /// # Errors
    /// Those of [`Pipeline::apply_into`], but for a mismatch of the surface's format; [`Error::Invalid`] if
    /// the pipeline gives YUV.
    pub fn write_through<'a>(
        &mut self,
        stream: &Stream,
        pipeline: &Pipeline,
        src: impl Into<Planes<'a>>,
        mapping: Mapping,
    ) -> Result<()> {
        let twin = self.end(Direction::Write, mapping).of(pipeline)?;
        if !self.is_copied() {
            return twin.apply_into(stream, src.into(), &mut self.image);
        }
        let written = twin.apply(stream, src)?;
        self.copy_array(stream, written.view(), Direction::Write)
    }

    /// Queues the reading of the texels into `dst`, which has the surface's size.
    ///
    /// # Errors
    /// As [`Surface::read_through`].
    pub fn read<'a, P: 'a>(
        &self,
        stream: &Stream,
        dst: impl Into<ViewMut<'a, P>>,
        mapping: Mapping,
    ) -> Result<()> {
        let dst = dst.into().into_dynamic();
        if self.copies_as_is(dst.format(), mapping) {
            return self.copy_array(stream, dst.view(), Direction::Read);
        }
        self.read_through(stream, &*copying_pipeline(stream, &(*dst.layout()).into())?, dst, mapping)
    }

    /// Queues `pipeline` from the surface to `dst`. The reading and its first point stages are one kernel.
    ///
    /// # Errors
    /// Those of [`Pipeline::apply_into`], but for a mismatch of the surface's format; [`Error::Invalid`] unless
    /// the pipeline takes one image.
    pub fn read_through<'a>(
        &self,
        stream: &Stream,
        pipeline: &Pipeline,
        dst: impl Into<PlanesMut<'a>>,
        mapping: Mapping,
    ) -> Result<()> {
        let twin = self.end(Direction::Read, mapping).of(pipeline)?;
        if !self.is_copied() {
            return twin.apply_into(stream, &self.image, dst.into());
        }
        let copy: Image = Image::allocate(stream, *self.image.layout())?;
        self.copy_array(stream, copy.view(), Direction::Read)?;
        twin.apply_into(stream, &copy, dst.into())
    }

    fn end(&self, direction: Direction, mapping: Mapping) -> End {
        let is_array = matches!(self.array, Some((_, ArrayAccess::Direct)));
        End { direction, mapping, texels: self.texels, stored: self.image.format(), is_array }
    }

    fn is_copied(&self) -> bool {
        matches!(self.array, Some((_, ArrayAccess::Copy)))
    }

    /// Whether pixels of `format` need only the copy.
    fn copies_as_is(&self, format: Format, mapping: Mapping) -> bool {
        self.is_copied()
            && mapping == Mapping::RGB
            && [self.texels.format, self.image.format()] == [format; 2]
    }

    /// To read the array, the caller has exclusive use of `pixels`.
    fn copy_array(&self, stream: &Stream, pixels: View<'_>, direction: Direction) -> Result<()> {
        let (Some((array, _)), own) = (self.array, self.image.view()) else { unreachable!("it is an array") };
        let layout: &Layout = own.layout();
        layout.check_matches(pixels.layout())?;
        let writes = direction == Direction::Write;
        let (from, to) = if writes { (pixels, own) } else { (own, pixels) };
        let span = pixels.read().grant.span;
        stream.submit(&[from.read(), ViewMut::new(to).write()], Fencing::OnDemand, |backend, raw| {
            // SAFETY: the span has the array's shape, and the submit orders and stamps both.
            unsafe { backend.cuda()?.copy_array(raw, array, span, writes) }
        })
    }
}
