//! Images into OpenGL textures, by each route.

use std::time::Instant;

use anyhow::{Result, ensure};
use gpuimg_core::{Image, Stream};
use gpuimg_gl::{Access, Context, InternalFormat, Mapping, Route, Routing, Shared, Texture, map_all};
use gpuimg_reference::Raster;

use crate::ops::{Case, Method, Op};
use crate::record::Row;
use crate::trial::Trial;
use crate::{Bench, check, copy, picture, timing};

/// Images and textures that are used in turn: at 4K, five times the H100's L2.
const PAIRS: usize = 4;

macro_rules! op {
    ($name:literal, $pixel:literal, $measure:expr) => {
        Op { name: $name, rows: &[(&[$pixel], &[])], method: Method::Host($measure) }
    };
}

pub const OPS: &[Op] = &[
    op!("gl-write", "u8x4", |bench, case| write(bench, case, Routing::Fastest)),
    op!("gl-write-array-copy", "u8x4", |bench, case| write(bench, case, Routing::Only(Route::ArrayCopy))),
    op!("gl-frame", "u8x3", |bench, case| frame(bench, case, None)),
    op!("gl-frame-array-copy", "u8x3", |bench, case| frame(bench, case, Some(Route::ArrayCopy))),
    op!("gl-frame-pixel-buffer", "u8x3", |bench, case| frame(bench, case, Some(Route::PixelBuffer))),
    op!("gl-frame-host", "u8x3", |bench, case| frame(bench, case, Some(Route::Host))),
    op!("gl-frame-read", "u8x3", read),
];

/// The picture on the device, and textures for it.
struct Scene<'a> {
    stream: &'a Stream,
    context: Context,
    picture: Raster,
    images: Vec<Image>,
    textures: Vec<Texture>,
}

impl<'a> Scene<'a> {
    fn new(bench: &'a Bench, case: &Case) -> Result<Self> {
        let (stream, picture) = (&bench.stream, picture::make(&bench.args, case.format)?);
        let context = Context::headless(stream.device())?;
        context.make_current()?;
        let stored =
            gpuimg_core::Format::new(case.format.sample(), case.format.channels().next_power_of_two())?;
        let (format, width, height) =
            (InternalFormat::holding(stored), picture.layout.width(), picture.layout.height());
        let textures =
            (0..PAIRS).map(|_| Texture::new(&context, format, width, height)).collect::<Result<_, _>>()?;
        let images = (0..PAIRS).map(|_| picture.upload(stream)).collect::<Result<_, _>>()?;
        Ok(Self { stream, context, picture, images, textures })
    }

    fn share(&self, routing: Routing) -> Result<Vec<Shared>> {
        let share = |texture| Ok(Shared::with_routing(self.stream.device(), texture, routing)?);
        self.textures.iter().map(share).collect()
    }

    /// The wall clock's time for `call` on each pair in turn, until OpenGL and the stream have finished.
    fn time_frames(&self, mut call: impl FnMut(usize) -> gpuimg_gl::Result<()>) -> Result<f64> {
        (0..PAIRS).try_for_each(&mut call)?;
        let mut turns = (0..PAIRS).cycle();
        timing::median_of(|| {
            let start = Instant::now();
            call(turns.next().unwrap_or(0))?;
            // SAFETY: the context is current.
            unsafe { self.context.gl().Finish() };
            let elapsed = start.elapsed();
            Ok(self.stream.synchronize().map(|()| elapsed)?)
        })
    }

    fn check(&self, mapping: Mapping) -> Result<()> {
        let (layout, texture) = (self.picture.layout, &self.textures[0]);
        let (format, channels) = (texture.description()?.format.image_format(), layout.format().channels());
        let stored =
            gpuimg_core::Layout::tight(format.expect("it holds an image"), layout.width(), layout.height())?;
        let texels = Raster { layout: stored, bytes: texture.download()? };
        let in_image =
            |channel| if mapping.is_bgr && channels >= 3 && channel < 3 { 2 - channel } else { channel };
        for (x, y) in check::sample_pixels(layout.width(), layout.height(), 4000) {
            let is_right =
                (0..channels).all(|c| texels.bits(x, y, c) == self.picture.bits(x, y, in_image(c)));
            ensure!(is_right, "the texel at ({x}, {y}) is not the picture's");
        }
        Ok(())
    }
}

/// The device's time, with the textures already mapped.
fn write(bench: &Bench, case: &Case, routing: Routing) -> Result<Row> {
    let scene = Scene::new(bench, case)?;
    let (stream, mut shared) = (scene.stream, scene.share(routing)?);
    let shared: &mut [Shared; PAIRS] = shared.as_mut_slice().try_into()?;
    let us = map_all(stream, shared.each_mut().map(|shared| (shared, Access::Write)), |mut mapped| {
        let mut turns = (0..PAIRS).cycle();
        Ok(timing::between_events(stream, timing::Runs::MANY, || {
            let turn = turns.next().unwrap_or(0);
            Ok(mapped[turn].write(stream, &scene.images[turn], Mapping::RGB)?)
        }))
    })??;
    scene.check(Mapping::RGB)?;
    Ok(Row {
        copy_us: Some(copy::measure(&Trial::full(bench), scene.picture.bytes.len())?),
        ..case.row(bench, us)
    })
}

/// BGR into a texture, with the switch. With no `route`, by name.
fn frame(bench: &Bench, case: &Case, route: Option<Route>) -> Result<Row> {
    let scene = Scene::new(bench, case)?;
    let mut shared = route.map(|route| scene.share(Routing::Only(route))).transpose()?;
    let us = scene.time_frames(|turn| {
        let (stream, image, name) = (scene.stream, &scene.images[turn], scene.textures[turn].name());
        match &mut shared {
            Some(shared) => shared[turn].write(stream, image, Mapping::BGR),
            // SAFETY: nothing else has the texture.
            None => unsafe { scene.context.load_texture(stream, name, image, Mapping::BGR) }.map(drop),
        }
    })?;
    scene.check(Mapping::BGR).map(|()| case.row(bench, us))
}

/// A texture into BGR, with the switch.
fn read(bench: &Bench, case: &Case) -> Result<Row> {
    let scene = Scene::new(bench, case)?;
    let (stream, layout, mut shared) = (scene.stream, scene.picture.layout, scene.share(Routing::Fastest)?);
    shared.iter_mut().try_for_each(|shared| shared.write(stream, &scene.images[0], Mapping::BGR))?;
    let mut back = Image::with_format(stream, layout.format(), layout.width(), layout.height())?;
    let us = scene.time_frames(|turn| {
        shared[turn].read(stream, &mut back, Mapping::BGR)?;
        Ok(stream.synchronize()?)
    })?;
    ensure!(Raster::download(stream, &back)? == scene.picture, "the picture did not come back");
    Ok(case.row(bench, us))
}
