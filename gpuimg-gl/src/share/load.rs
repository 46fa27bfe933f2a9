//! Loading an image into a texture name, as `glTexImage2D` would.

use std::cell::{Cell, RefCell};

use gl_interop_sys::gl::types::GLuint;
use gpuimg_core::{Alpha, Format, Mapping, Pipeline, Planes, Spec, Stream};

use super::{Resource, Route, Routing, Shared};
use crate::{Context, Error, InternalFormat, Result, Texture, TextureTarget};

/// What was loaded through a context.
#[derive(Default)]
pub(crate) struct Loaded {
    /// The latest first.
    textures: RefCell<Vec<Shared>>,
    routing: Cell<Routing>,
}

impl Context {
    /// Loads `src` into the `GL_TEXTURE_2D` called `name`, and says how the pixels travelled.
    ///
    /// Storage of the right size is kept if it has the image's sample type and room for its channels, or is
    /// immutable. Otherwise the texture gets new storage that holds the image exactly: RGBA, or RG for two channels
    /// of data. It is registered only on first use and when its storage changes. Its parameters are left as they
    /// are. Call [`unload_texture`](Self::unload_texture) before you give it storage yourself.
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
        let src = src.into();
        let write = |shared: &mut Shared| shared.write_through(stream, pipeline, src, mapping);
        // SAFETY: the caller's contract.
        unsafe { self.load(stream, name, *pipeline.output(), write) }
    }

    /// Sets the routes that later loads through this value and its clones may take. By default, any.
    pub fn set_load_routing(&self, routing: Routing) {
        self.loaded().routing.set(routing);
    }

    /// Unregisters a texture that was loaded, and leaves its pixels. Until then NVIDIA's driver refuses
    /// `glTexImage2D` on it, and may keep its memory after `glDeleteTextures`.
    pub fn unload_texture(&self, name: GLuint) {
        self.loaded().textures.borrow_mut().retain(|shared| shared.resource.object().name != name);
    }

    /// # Safety
    /// As [`Texture::from_name`].
    unsafe fn load(
        &self,
        stream: &Stream,
        name: GLuint,
        spec: Spec,
        write: impl Fn(&mut Shared) -> Result<()>,
    ) -> Result<Route> {
        if spec.yuv_format().is_some() {
            return Err(Error::Invalid(format!(
                "a texture cannot hold {spec}: load it through a pipeline to RGB"
            )));
        }
        self.during("loading a texture", |gl| {
            let mut loaded = self.loaded().textures.borrow_mut();
            let is_it =
                |shared: &Shared| shared.resource.object().name == name && shared.device == *stream.device();
            // A registration keeps a deleted texture's memory, so the stalest goes as soon as that is seen.
            loaded.pop_if(|shared| !is_it(shared) && !shared.resource.object().exists(gl));
            let known = loaded.iter().position(is_it).map(|index| loaded.remove(index));
            let texture = match known.as_ref().map(Shared::resource) {
                Some(Resource::Texture(texture)) if texture.object.exists(gl) => texture.clone(),
                _ => {
                    loaded.retain(|shared| shared.resource.object().exists(gl));
                    // SAFETY: the caller's contract.
                    unsafe { Texture::from_name(&self.without_loaded(), TextureTarget::TwoD, name) }?
                }
            };
            let routing = self.loaded().routing.get();
            let share = |texture: &Texture| Shared::with_routing(stream.device(), texture, routing);
            let found = texture.storage(gl, 0)?;
            let (format, suits) = storage_for(spec);
            let is_kept = found.is_some_and(|found| {
                (found.width, found.height) == (spec.width(), spec.height())
                    && (suits(found.format) || texture.is_immutable(gl))
            });
            if !is_kept {
                // The old picture goes only once the new one is known to work.
                if found.is_some() {
                    write(&mut share(&Texture::new(self, format, spec.width(), spec.height())?)?)?;
                }
                texture.allocate(format, spec.width(), spec.height())?;
            }
            let known = known.filter(|known| is_kept && known.routing == routing);
            loaded.insert(0, known.map_or_else(|| share(&texture), Ok)?);
            write(&mut loaded[0]).map(|()| loaded[0].route())
        })
    }
}

/// The format to allocate for frames of `spec`, and a test of whether another shows them as well.
fn storage_for(spec: Spec) -> (InternalFormat, impl Fn(InternalFormat) -> bool) {
    let (sample, channels) = (spec.format().sample(), spec.format().channels());
    // The first is allocated. OpenGL draws one channel as red, so that is only for those who ask.
    let counts: &[usize] = match (channels, spec.alpha()) {
        (1, _) => &[4, 3, 1],
        (2, Alpha::None) => &[2],
        (3, _) => &[4, 3],
        _ => &[4],
    };
    let suits = move |format: InternalFormat| {
        let holds = |held: Format| held.sample() == sample && counts.contains(&held.channels());
        !format.is_integer() && !format.is_depth() && format.image_format().is_some_and(holds)
    };
    (InternalFormat::holding(Format::new(sample, counts[0]).expect("it has 2 or 4 channels")), suits)
}
