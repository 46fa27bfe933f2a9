//! OpenGL: sharing, and averages.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::thread::{self, ThreadId};

use ::gpuimg_gl::{
    Context, Framebuffer, Mapping, PixelBuffer, Reducer, Reduction, Renderbuffer, Resource, Route, Routing,
    Shared, Source, Texture, TextureTarget, Tiles,
};
use gpuimg_core::{Pipeline, Planes, Rect, Stream};

use crate::device::{gpuimg_device, gpuimg_stream};
use crate::pipeline::{gpuimg_pipeline, planes};
use crate::status::{Result, array, call, choice, create, given, gpuimg_status, invalid, only_flags};
use crate::view::{self, gpuimg_view};

/// An OpenGL context.
pub struct gpuimg_gl(OnThread<(Context, Reducer)>);

/// A texture, a renderbuffer or a buffer that is registered with a device.
pub struct gpuimg_gl_shared {
    shared: OnThread<Shared>,
    /// Only a buffer can be.
    is_bgr: bool,
}

impl gpuimg_gl_shared {
    /// `mapping` is for an object in RGB order.
    fn mapping(&self, mapping: Mapping) -> Mapping {
        Mapping { is_bgr: mapping.is_bgr != self.is_bgr, ..mapping }
    }
}

/// What an OpenGL name is of.
pub type gpuimg_gl_kind = u32;
/// GL_TEXTURE_2D
pub const GPUIMG_GL_TEXTURE: gpuimg_gl_kind = 0;
/// GL_TEXTURE_RECTANGLE
pub const GPUIMG_GL_RECTANGLE_TEXTURE: gpuimg_gl_kind = 1;
/// GL_TEXTURE_2D_MULTISAMPLE
pub const GPUIMG_GL_MULTISAMPLE_TEXTURE: gpuimg_gl_kind = 2;
/// A renderbuffer.
pub const GPUIMG_GL_RENDERBUFFER: gpuimg_gl_kind = 3;
/// A framebuffer, which can be reduced but not shared. 0 is the window's.
pub const GPUIMG_GL_FRAMEBUFFER: gpuimg_gl_kind = 4;
/// A buffer, which can be shared but not reduced.
pub const GPUIMG_GL_BUFFER: gpuimg_gl_kind = 5;

/// A flag: the image's first row is the texture's last, which OpenGL draws at the top.
pub const GPUIMG_GL_FLIP: u32 = 16;
/// A flag: fail where pixels would have to pass through the host.
pub const GPUIMG_GL_ZERO_COPY: u32 = 32;

/// What to find of each channel.
pub type gpuimg_gl_reduction = u32;
/// The mean.
pub const GPUIMG_GL_MEAN: gpuimg_gl_reduction = 0;
/// The sum.
pub const GPUIMG_GL_SUM: gpuimg_gl_reduction = 1;
/// The least value.
pub const GPUIMG_GL_MINIMUM: gpuimg_gl_reduction = 2;
/// The greatest value.
pub const GPUIMG_GL_MAXIMUM: gpuimg_gl_reduction = 3;

/// A part of a picture, and the grid of tiles that it is cut into.
#[repr(C)]
pub struct gpuimg_gl_tiles {
    /// The tiles in a row.
    pub columns: u32,
    /// The rows of tiles.
    pub rows: u32,
    /// The part's x, y, width and height, or zeros for all of the picture.
    pub region: [u32; 4],
}

struct OnThread<T> {
    thread: ThreadId,
    value: RefCell<T>,
}

impl<T> OnThread<T> {
    fn new(value: T) -> Self {
        Self { thread: this_thread(), value: value.into() }
    }

    fn with<R>(&self, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        match self.thread == this_thread() {
            true => work(&mut self.value.borrow_mut()),
            false => invalid(
                "an OpenGL handle was used on another thread than its own: create one for each".into(),
            ),
        }
    }
}

fn this_thread() -> ThreadId {
    thread::current().id()
}

impl gpuimg_gl {
    fn new(context: Context) -> Result<Self> {
        Ok(Self(OnThread::new((context.clone(), Reducer::new(&context)?))))
    }
}

/// Wraps the context that is current on this thread, which must be so for each later call too. `loader` is such as
/// glfwGetProcAddress, or null to ask EGL or GLX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_gl_wrap(
    loader: Option<unsafe extern "C" fn(name: *const c_char) -> *mut c_void>,
    gl: Option<&mut MaybeUninit<*mut gpuimg_gl>>,
) -> gpuimg_status {
    // SAFETY: the loader is the current context's.
    create(gl, || unsafe {
        gpuimg_gl::new(match loader {
            Some(loader) => Context::from_loader(|name| loader(name.as_ptr())),
            None => Context::current(),
        }?)
    })
}

/// Creates a context with no window on a device's GPU, or on any if that is null, and makes it current.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_gl_headless(
    device: Option<&gpuimg_device>,
    gl: Option<&mut MaybeUninit<*mut gpuimg_gl>>,
) -> gpuimg_status {
    create(gl, || {
        let context =
            device.map_or_else(Context::headless_any, |device| Context::headless(&device.device))?;
        context.make_current().and_then(|()| gpuimg_gl::new(context))
    })
}

/// Nonzero if the context is current on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_gl_is_current(gl: Option<&gpuimg_gl>) -> i32 {
    gl.is_some_and(|gl| gl.0.with(|(context, _)| Ok(context.is_current())).unwrap_or(false)).into()
}

/// Destroys the handle, on its own thread. A wrapped context must be current for its registrations to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_gl_destroy(gl: Option<Box<gpuimg_gl>>) -> gpuimg_status {
    destroy_on_thread(gl, |gl| &gl.0)
}

/// Loads an image into a GL_TEXTURE_2D as glTexImage2D would, giving it storage if it lacks the size or the type.
/// With a pipeline, it loads what that makes of `src`. `flags` may have GPUIMG_GL_FLIP and GPUIMG_GL_ZERO_COPY.
///
/// The texture stays registered. Unload it before you call glTexImage2D on it yourself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_gl_load_texture(
    gl: Option<&gpuimg_gl>,
    pipeline: Option<&gpuimg_pipeline>,
    stream: gpuimg_stream<'_>,
    src: *const gpuimg_view,
    src_count: usize,
    texture: u32,
    flags: u32,
) -> gpuimg_status {
    // SAFETY: the arguments are as `with_input` needs, and the texture is this thread's.
    call(|| unsafe {
        only_flags(flags, GPUIMG_GL_FLIP | GPUIMG_GL_ZERO_COPY)?;
        given(gl, "the context")?.0.with(|(context, _)| {
            with_input(pipeline, stream, src, src_count, flags, |stream, plan, src, mapping| {
                context.set_load_routing(routing(flags));
                match plan {
                    Some(plan) => context.load_texture_through(stream, texture, plan, src, mapping),
                    None => context.load_texture(stream, texture, src, mapping),
                }
                .map(drop)
            })
        })
    })
}

/// Unregisters a texture that was loaded, and leaves its pixels.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_gl_unload_texture(gl: Option<&gpuimg_gl>, texture: u32) -> gpuimg_status {
    call(|| {
        given(gl, "the context")?.0.with(|(context, _)| {
            context.unload_texture(texture);
            Ok(())
        })
    })
}

/// Registers an object that has storage. For a buffer, `layout` gives the pitch, size, format and order of the pixels at its
/// start. `flags` may have GPUIMG_GL_ZERO_COPY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_gl_share(
    gl: Option<&gpuimg_gl>,
    device: Option<&gpuimg_device>,
    kind: gpuimg_gl_kind,
    name: u32,
    layout: Option<&gpuimg_view>,
    flags: u32,
    shared: Option<&mut MaybeUninit<*mut gpuimg_gl_shared>>,
) -> gpuimg_status {
    create(shared, || {
        only_flags(flags, GPUIMG_GL_ZERO_COPY)?;
        // SAFETY: the object is this thread's.
        let resource = given(gl, "the context")?.0.with(|(context, _)| unsafe {
            Ok(match kind {
                GPUIMG_GL_RENDERBUFFER => Resource::Renderbuffer(Renderbuffer::from_name(context, name)?),
                GPUIMG_GL_BUFFER => {
                    let layout = given(layout, "the buffer's layout")?;
                    Resource::Buffer(
                        PixelBuffer::from_name(context, name)?,
                        layout.shape()?.with_pitch(layout.pitch)?,
                    )
                }
                _ => Resource::Texture(texture(context, kind, name)?),
            })
        })?;
        let shared = Shared::with_routing(&given(device, "the device")?.device, resource, routing(flags))?;
        let is_bgr =
            kind == GPUIMG_GL_BUFFER && layout.is_some_and(|layout| layout.is_bgr() && layout.channels >= 3);
        Ok(gpuimg_gl_shared { shared: OnThread::new(shared), is_bgr })
    })
}

/// Nonzero if the pixels stay on the GPU.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_gl_is_zero_copy(shared: Option<&gpuimg_gl_shared>) -> i32 {
    let route = shared.and_then(|shared| shared.shared.with(|shared| Ok(shared.route())).ok());
    route.is_some_and(Route::is_zero_copy).into()
}

/// Unregisters the object, on its own thread.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_gl_unshare(shared: Option<Box<gpuimg_gl_shared>>) -> gpuimg_status {
    destroy_on_thread(shared, |shared| &shared.shared)
}

/// Writes an image of the object's size and any format, or what a pipeline makes of `src`. Later OpenGL commands
/// see it. `flags` may have GPUIMG_GL_FLIP.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_gl_write(
    shared: Option<&gpuimg_gl_shared>,
    pipeline: Option<&gpuimg_pipeline>,
    stream: gpuimg_stream<'_>,
    src: *const gpuimg_view,
    src_count: usize,
    flags: u32,
) -> gpuimg_status {
    // SAFETY: the arguments are as `with_input` needs.
    call(|| unsafe {
        let object = given(shared, "the shared object")?;
        only_flags(flags, GPUIMG_GL_FLIP)?;
        object.shared.with(|shared| {
            with_input(pipeline, stream, src, src_count, flags, |stream, plan, src, mapping| match plan {
                Some(plan) => shared.write_through(stream, plan, src, object.mapping(mapping)),
                None => shared.write(stream, src, object.mapping(mapping)),
            })
        })
    })
}

/// Reads what earlier OpenGL commands drew into an image of the object's size and any format. `flags` may have
/// GPUIMG_GL_FLIP.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_gl_read(
    shared: Option<&gpuimg_gl_shared>,
    stream: gpuimg_stream<'_>,
    dst: Option<&gpuimg_view>,
    flags: u32,
) -> gpuimg_status {
    // SAFETY: the stream is live, and the view tells the truth.
    call(|| unsafe {
        let (dst, stream) = (given(dst, "the destination")?, stream.get()?);
        let object = given(shared, "the shared object")?;
        only_flags(flags, GPUIMG_GL_FLIP)?;
        object.shared.with(|shared| {
            view::writing::<[_; 1]>(&stream, &[*dst], |images| {
                shared.read(&stream, &mut images[0], object.mapping(mapping(dst.is_bgr(), flags)))
            })
        })
    })
}

/// Reduces a picture in OpenGL alone, and waits for the result: red, green, blue and alpha as a shader sees them,
/// for each tile, row by row from the picture's row 0. `tiles` may be null for one tile, and so four values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_gl_reduce(
    gl: Option<&gpuimg_gl>,
    kind: gpuimg_gl_kind,
    name: u32,
    reduction: gpuimg_gl_reduction,
    tiles: Option<&gpuimg_gl_tiles>,
    result: *mut f64,
) -> gpuimg_status {
    const REDUCTIONS: [Reduction; 4] =
        [Reduction::Mean, Reduction::Sum, Reduction::Minimum, Reduction::Maximum];
    call(|| {
        let reduction = choice(reduction, &REDUCTIONS, "the reduction")?;
        let result = given(std::ptr::NonNull::new(result), "the place for the result")?;
        let (columns, rows) = tiles.map_or((1, 1), |tiles| (tiles.columns as usize, tiles.rows as usize));
        let region =
            tiles.map(|tiles| tiles.region.map(|edge| edge as usize)).filter(|region| *region != [0; 4]);
        // SAFETY: the object is this thread's, and the result has four values for each tile of a grid that fits.
        given(gl, "the context")?.0.with(|(context, reducer)| unsafe {
            let mut reduce = |whole: Source<'_>| {
                let part = region.map_or(whole, |[x, y, width, height]| {
                    Source::region(whole, Rect::new(x, y, width, height))
                });
                let pending = reducer.start(part, reduction, Tiles::Grid(columns, rows))?;
                pending.wait_into(std::slice::from_raw_parts_mut(result.as_ptr().cast(), columns * rows))
            };
            match kind {
                GPUIMG_GL_RENDERBUFFER => reduce((&Renderbuffer::from_name(context, name)?).into()),
                GPUIMG_GL_FRAMEBUFFER => reduce((&Framebuffer::from_name(context, name)?).into()),
                _ => reduce((&texture(context, kind, name)?).into()),
            }
        })
    })
}

/// On another thread it leaks instead, since its counts of references are not atomic.
fn destroy_on_thread<H, T>(handle: Option<Box<H>>, inside: fn(&H) -> &OnThread<T>) -> gpuimg_status {
    call(|| {
        let checked = handle.as_deref().map_or(Ok(()), |handle| inside(handle).with(|_| Ok(())));
        if checked.is_err() {
            std::mem::forget(handle);
        }
        checked
    })
}

/// # Safety
/// As [`Texture::from_name`].
unsafe fn texture(context: &Context, kind: gpuimg_gl_kind, name: u32) -> Result<Texture> {
    let targets = [TextureTarget::TwoD, TextureTarget::Rectangle, TextureTarget::Multisample];
    // SAFETY: the caller's contract.
    unsafe { Texture::from_name(context, choice(kind, &targets, "this call's kind of object")?, name) }
}

fn routing(flags: u32) -> Routing {
    if flags & GPUIMG_GL_ZERO_COPY != 0 { Routing::ZeroCopy } else { Routing::Fastest }
}

fn mapping(is_bgr: bool, flags: u32) -> Mapping {
    Mapping { is_bgr, is_flipped: flags & GPUIMG_GL_FLIP != 0 }
}

/// # Safety
/// The stream is live, the array is that long, and the views tell the truth.
unsafe fn with_input(
    pipeline: Option<&gpuimg_pipeline>,
    stream: gpuimg_stream<'_>,
    src: *const gpuimg_view,
    src_count: usize,
    flags: u32,
    write: impl FnOnce(&Stream, Option<&Pipeline>, Planes<'_>, Mapping) -> Result<()>,
) -> Result<()> {
    // SAFETY: the caller's contract.
    let (stream, src) = unsafe { (stream.get()?, array(src, src_count, "the source")?) };
    // SAFETY: as above.
    let images = unsafe { view::sources(&stream, src) }?;
    match (pipeline, &images[..]) {
        (Some(pipeline), _) => {
            let plan = pipeline.plan(stream.device(), src, &[])?;
            write(&stream, Some(&plan), planes(&plan, &images)?, mapping(false, flags))
        }
        (None, [image]) => write(&stream, None, image.into(), mapping(src[0].is_bgr(), flags)),
        (None, _) => invalid(format!("with no pipeline the source is one view, and not {src_count}")),
    }
}
