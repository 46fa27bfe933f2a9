//! Loading an image into a texture name, as `glTexImage2D` would.

use std::cell::RefCell;

use gl_interop_sys::gl::types::GLuint;
use gpuimg_core::{Format, Mapping, Pipeline, Planes, Spec, Stream};

use super::{Resource, Route, Routing, Shared};
use crate::{Context, Error, InternalFormat, Result, Scope, Texture, TextureTarget};

/// The textures that were loaded through a context, the latest first.
#[derive(Default)]
pub(crate) struct Loaded(RefCell<Vec<Shared>>);

impl Context {
    /// Loads `src` into the `GL_TEXTURE_2D` called `name`, and says how the pixels travelled.
    ///
    /// Storage of the right size is kept if it has the image's sample type and enough channels, or is immutable.
    /// Otherwise the texture gets new storage that holds the image exactly, with opaque alpha added to RGB. It is
    /// registered only on first use and when its storage changes. Its parameters are left as they are.
    /// Call [`unload_texture`](Self::unload_texture) before you give it storage yourself.
    ///
    /// # Safety
    /// As [`Texture::from_name`].
    ///
    /// # Errors
    /// Those of [`Texture::from_name`], [`Texture::allocate`] and [`Shared::write`].
    pub unsafe fn load_texture<'a>(
        &self,
        stream: &Stream,
        name: GLuint,
        src: impl Into<Planes<'a>>,
        mapping: Mapping,
    ) -> Result<Route> {
        let src = src.into();
        // SAFETY: the caller's contract.
        unsafe { self.load(stream, name, *src.spec(), |shared| shared.write(stream, src, mapping)) }
    }

    /// As [`load_texture`](Self::load_texture), for what `pipeline` makes of `src`.
    ///
    /// # Safety
    /// As [`Texture::from_name`].
    pub unsafe fn load_texture_through<'a>(
        &self,
        stream: &Stream,
        name: GLuint,
        pipeline: &Pipeline,
        src: impl Into<Planes<'a>>,
        mapping: Mapping,
    ) -> Result<Route> {
        let write = |shared: &mut Shared| shared.write_through(stream, pipeline, src, mapping);
        // SAFETY: the caller's contract.
        unsafe { self.load(stream, name, *pipeline.output(), write) }
    }

    /// Unregisters a texture that was loaded, and leaves its pixels. Until then NVIDIA's driver refuses
    /// `glTexImage2D` on it, and may keep its memory after `glDeleteTextures`.
    pub fn unload_texture(&self, name: GLuint) {
        self.loaded().0.borrow_mut().retain(|shared| shared.resource.object().name != name);
    }

    /// # Safety
    /// As [`Texture::from_name`].
    unsafe fn load(
        &self,
        stream: &Stream,
        name: GLuint,
        spec: Spec,
        write: impl FnOnce(&mut Shared) -> Result<()>,
    ) -> Result<Route> {
        if spec.yuv_format().is_some() {
            return Err(Error::Invalid(format!(
                "a texture cannot hold {spec}: load it through a pipeline to RGB"
            )));
        }
        self.during("loading a texture", |gl| {
            let mut loaded = self.loaded().0.borrow_mut();
            let is_it =
                |shared: &Shared| shared.resource.object().name == name && shared.device == *stream.device();
            // A registration keeps a deleted texture's memory, so the stalest goes as soon as that is seen.
            loaded.pop_if(|shared| !is_it(shared) && !shared.resource.object().exists(gl));
            let mut known = loaded.iter().position(is_it).map(|index| loaded.remove(index));
            let texture = match known.as_ref().map(Shared::resource) {
                Some(Resource::Texture(texture)) if texture.object.exists(gl) => texture.clone(),
                _ => {
                    loaded.retain(|shared| shared.resource.object().exists(gl));
                    // SAFETY: the caller's contract.
                    unsafe { Texture::from_name(&self.without_loaded(), TextureTarget::TwoD, name) }?
                }
            };
            if let Some(format) = storage_to_allocate(gl, &texture, spec)? {
                known = None;
                texture.allocate(format, spec.width(), spec.height())?;
            }
            let share = || Shared::with_routing(stream.device(), &texture, Routing::Fastest);
            loaded.insert(0, known.map_or_else(share, Ok)?);
            write(&mut loaded[0]).map(|()| loaded[0].route())
        })
    }
}

fn storage_to_allocate(gl: &Scope, texture: &Texture, spec: Spec) -> Result<Option<InternalFormat>> {
    let (sample, channels) = (spec.format().sample(), spec.format().channels());
    let holds = |format: InternalFormat| {
        !format.is_integer()
            && !format.is_depth()
            && format
                .image_format()
                .is_some_and(|held| held.sample() == sample && held.channels() >= channels)
    };
    let is_kept = texture.storage(gl, 0)?.is_some_and(|found| {
        (found.width, found.height) == (spec.width(), spec.height())
            && (holds(found.format) || texture.is_immutable(gl))
    });
    let format = Format::new(sample, channels.next_power_of_two())?;
    Ok((!is_kept).then(|| InternalFormat::holding(format)))
}
