//! The scope in which CUDA has shared resources.

use std::marker::PhantomData;

use gpuimg_core::{Mapping, Pipeline, Planes, PlanesMut, Stream, Surface, View, ViewMut};

use super::registration::Switch;
use super::{Resource, Shared};
use crate::{Context, Error, Result, Scope};

/// What a scope may do with a resource. Routes that copy move only the pixels that this calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read its pixels.
    Read,
    /// Replace all its pixels. If the scope does not, they stay.
    Write,
    /// Both.
    ReadWrite,
}

/// Hands resources of one context to CUDA while `scope` runs, in one switch. A switch costs far more than
/// writing a frame, so map together all that a frame needs.
///
/// Work on them, on any stream, follows the OpenGL commands before this call and precedes those after it.
/// Unless a route goes through the host, the call waits for neither.
///
/// # Errors
/// [`Error::Invalid`] if a resource was deleted, is given twice or is of another context;
/// [`Error::NotCurrent`]; those of [`Shared::with_routing`] if its storage has changed; and the scope's own.
pub fn map_all<const N: usize, T>(
    stream: &Stream,
    resources: [(&mut Shared, Access); N],
    scope: impl FnOnce([Mapped<'_>; N]) -> Result<T>,
) -> Result<T> {
    const { assert!(N > 0, "give a resource to map") };
    let context = resources[0].0.resource.context().clone();
    let mut uses = resources.map(|(shared, access)| Use { shared, access, is_written: false });
    context.during("mapping shared resources", |gl| {
        let mut mapping = Lease { gl, stream, uses: &mut uses, taken: 0, switch: None };
        mapping.begin()?;
        let mut each = mapping.uses.iter_mut();
        let result = scope(std::array::from_fn(|_| Mapped::new(each.next().expect("there are N"))));
        let ended = mapping.end().and_then(|()| {
            let mut written = mapping.uses.iter_mut().filter(|used| used.is_written);
            written.try_for_each(|Use { shared, .. }| shared.link.deliver(gl, stream, &shared.resource))
        });
        result.and_then(|value| ended.map(|()| value))
    })
}

struct Use<'a> {
    shared: &'a mut Shared,
    access: Access,
    is_written: bool,
}

/// Gives the resources back however the scope ends.
struct Lease<'a, 'b> {
    gl: &'a Scope<'a>,
    stream: &'a Stream,
    uses: &'a mut [Use<'b>],
    /// How many of them are marked as mapped.
    taken: usize,
    switch: Option<Switch<'a>>,
}

impl Lease<'_, '_> {
    fn begin(&mut self) -> Result<()> {
        let (gl, stream) = (self.gl, self.stream);
        for Use { shared, access, .. } in self.uses.iter_mut() {
            // In a scope of its own, so that the caller's closure has the caller's state.
            gl.context().during("preparing a shared resource", |gl| {
                shared.refresh(gl, stream)?;
                if *access == Access::Write {
                    Ok(())
                } else {
                    shared.link.fetch(gl, stream, &shared.resource)
                }
            })?;
            gl.context().registry().set_mapped(shared.resource.object(), true);
            self.taken += 1;
        }
        let registrations = self.uses.iter().filter_map(|used| used.shared.link.registration.as_ref());
        // SAFETY: `refresh` has checked the device and the context, and `end` unmaps before the borrows end.
        self.switch = Some(unsafe { Switch::map(stream, registrations) }?);
        self.uses.iter_mut().try_for_each(|Use { shared, .. }| {
            // SAFETY: `end` joins all work on the surface and drops it, before it unmaps.
            unsafe { shared.link.find_surface() }?;
            Ok(shared.link.surface.iter_mut().try_for_each(|surface| surface.claim(stream))?)
        })
    }

    fn end(&mut self) -> Result<()> {
        let mut joined = Ok(());
        for Use { shared, .. } in &mut self.uses[..std::mem::take(&mut self.taken)] {
            self.gl.context().registry().set_mapped(shared.resource.object(), false);
            if let Some(mut surface) = shared.link.surface.take_if(|_| shared.link.registration.is_some()) {
                joined = joined.and(surface.claim(self.stream));
            }
        }
        let unmapped = self.switch.take().map_or(Ok(()), |mut switch| switch.unmap());
        joined.map_err(Error::from).and(unmapped)
    }
}

impl Drop for Lease<'_, '_> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// A resource while CUDA has it. Pixels of any format go in and come out, converted by the kernel that moves them.
///
/// Each call queues work as its namesake of [`Surface`] does, and fails as that does, or with
/// [`Error::Invalid`] if the [`Access`] does not allow it.
#[derive(Debug)]
pub struct Mapped<'a> {
    surface: &'a mut Surface,
    access: Access,
    is_written: &'a mut bool,
    is_buffer: bool,
    _on_this_thread: PhantomData<Context>,
}

impl<'a> Mapped<'a> {
    fn new(Use { shared, access, is_written }: &'a mut Use<'_>) -> Self {
        Self {
            surface: shared.link.surface.as_mut().expect("it is mapped"),
            access: *access,
            is_written,
            is_buffer: matches!(shared.resource, Resource::Buffer(..)),
            _on_this_thread: PhantomData,
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.surface.width()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.surface.height()
    }

    /// Writes an image of the same size.
    pub fn write<'s>(&mut self, stream: &Stream, src: impl Into<Planes<'s>>, mapping: Mapping) -> Result<()> {
        self.writing(|surface| surface.write(stream, src, mapping))
    }

    /// Writes what `pipeline` makes of `src`.
    pub fn write_through<'s>(
        &mut self,
        stream: &Stream,
        pipeline: &Pipeline,
        src: impl Into<Planes<'s>>,
        mapping: Mapping,
    ) -> Result<()> {
        self.writing(|surface| surface.write_through(stream, pipeline, src, mapping))
    }

    /// Reads into an image of the same size.
    pub fn read<'d, P: 'd>(
        &self,
        stream: &Stream,
        dst: impl Into<ViewMut<'d, P>>,
        mapping: Mapping,
    ) -> Result<()> {
        self.refuse(Access::Write)?;
        Ok(self.surface.read(stream, dst, mapping)?)
    }

    /// Puts in `dst` what `pipeline` makes of the pixels.
    pub fn read_through<'d>(
        &self,
        stream: &Stream,
        pipeline: &Pipeline,
        dst: impl Into<PlanesMut<'d>>,
        mapping: Mapping,
    ) -> Result<()> {
        self.refuse(Access::Write)?;
        Ok(self.surface.read_through(stream, pipeline, dst, mapping)?)
    }

    /// A buffer's pixels, as any operation takes them.
    pub fn view(&self) -> Result<View<'_>> {
        self.refuse(Access::Write)?;
        self.surface.view().filter(|_| self.is_buffer).ok_or_else(not_a_buffer)
    }

    /// A buffer's pixels to change, under [`Access::ReadWrite`].
    pub fn view_mut(&mut self) -> Result<ViewMut<'_>> {
        self.refuse(Access::Read).and(self.refuse(Access::Write))?;
        let view = self.surface.view_mut().filter(|_| self.is_buffer).ok_or_else(not_a_buffer)?;
        *self.is_written = true;
        Ok(view)
    }

    fn writing(&mut self, write: impl FnOnce(&mut Surface) -> gpuimg_core::Result<()>) -> Result<()> {
        self.refuse(Access::Read)?;
        write(self.surface)?;
        *self.is_written = true;
        Ok(())
    }

    fn refuse(&self, access: Access) -> Result<()> {
        if self.access != access {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the resource is mapped for Access::{access:?} alone: map it for ReadWrite"
        )))
    }
}

fn not_a_buffer() -> Error {
    Error::Invalid("only a pixel buffer has a view: read or write this resource instead".into())
}
