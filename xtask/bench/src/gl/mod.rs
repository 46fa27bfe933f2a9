//! OpenGL: texture reductions, beside `glGenerateMipmap` on the same textures.

pub mod sharing;
mod timer;

use anyhow::{Context as _, Result, ensure};
use gpuimg_core::Rect;
use gpuimg_gl::{Context, ContextOptions, InternalFormat, Pyramid, Reducer, Reduction, Texture, Tiles, gl};
use gpuimg_reference::{Raster, texels};

use self::timer::Timer;
use crate::ops::{Case, Method, Op};
use crate::record::Row;
use crate::{Bench, buffers, picture, timing};

const FORMATS: &[(&[&str], &[usize])] = &[(&["u8x4", "u8x1", "f16x4", "f32x4"], &[])];
const RGBA8: &[(&[&str], &[usize])] = &[(&["u8x4"], &[])];

pub const OPS: &[Op] = &[
    Op { name: "gl-mean", rows: FORMATS, method: Method::Host(|bench, case| means(bench, case, 1, false)) },
    Op {
        name: "gl-tile-means",
        rows: RGBA8,
        method: Method::Host(|bench, case| means(bench, case, 10, false)),
    },
    Op { name: "gl-mean-3.3", rows: RGBA8, method: Method::Host(|bench, case| means(bench, case, 1, true)) },
    Op { name: "gl-mean-wait", rows: RGBA8, method: Method::Host(mean_and_wait) },
    Op { name: "gl-pyramid", rows: RGBA8, method: Method::Host(pyramid) },
];

/// Of a grid with `side` tiles on a side.
fn means(bench: &Bench, case: &Case, side: usize, only_3_3: bool) -> Result<Row> {
    let (mut scene, mut last) = (Scene::new(bench, case, only_3_3)?, None);
    let us = scene.on_gpu(|reducer, texture| {
        last = Some(reducer.start(texture, Reduction::Mean, Tiles::Grid(side, side))?);
        Ok(())
    })?;
    scene.check(side, &last.context("nothing was timed")?.wait()?.values)?;
    Ok(Row { raw_us: Some(scene.mipmap_us()?), ..case.row(bench, us) })
}

fn mean_and_wait(bench: &Bench, case: &Case) -> Result<Row> {
    let (mut scene, mut mean) = (Scene::new(bench, case, false)?, [0.0; 4]);
    let mut textures = scene.textures.iter().cycle();
    let us = timing::on_host(&bench.stream, || {
        mean = scene.reducer.mean(textures.next().context("no textures")?)?;
        Ok(())
    })?;
    scene.check(1, &[mean])?;
    Ok(case.row(bench, us))
}

fn pyramid(bench: &Bench, case: &Case) -> Result<Row> {
    let (mut scene, mut pyramid) = (Scene::new(bench, case, false)?, Pyramid::default());
    let us = scene.on_gpu(|reducer, texture| Ok(reducer.pyramid_into(texture, &mut pyramid)?))?;
    let top = pyramid.levels().last().context("nothing was timed")?.download::<[f32; 4]>()?;
    scene.check(1, &[top[0].map(f64::from)])?;
    Ok(Row { raw_us: Some(scene.mipmap_us()?), ..case.row(bench, us) })
}

/// Enough copies of the picture that none is in the L2 cache when its turn comes.
struct Scene {
    textures: Vec<Texture>,
    raster: Raster,
    reducer: Reducer,
    timer: Timer,
}

impl Scene {
    fn new(bench: &Bench, case: &Case, only_3_3: bool) -> Result<Self> {
        let options = ContextOptions { only_3_3, ..ContextOptions::default() };
        let context = Context::headless_with(Some(bench.stream.device()), &options)?;
        context.make_current()?;
        let (raster, format) =
            (picture::make(&bench.args, case.format)?, InternalFormat::holding(case.format));
        let (width, height) = (raster.layout.width(), raster.layout.height());
        let copy = |_| Texture::from_pixels(&context, format, width, height, &raster.bytes);
        let textures: Vec<_> =
            (0..buffers::pair_count(raster.bytes.len())).map(copy).collect::<Result<_, _>>()?;
        let mut reducer = Reducer::new(&context)?;
        // A driver moves a texture to the GPU when it is first read.
        textures.iter().try_for_each(|texture| reducer.mean(texture).map(drop))?;
        Ok(Self { textures, raster, reducer, timer: Timer::new(&context)? })
    }

    fn on_gpu(&mut self, mut call: impl FnMut(&mut Reducer, &Texture) -> Result<()>) -> Result<f64> {
        let mut textures = self.textures.iter().cycle();
        timing::median_of(|| {
            self.timer.time(|| call(&mut self.reducer, textures.next().context("no textures")?))
        })
    }

    fn mipmap_us(&mut self) -> Result<f64> {
        let generate = |texture: &Texture| {
            texture.context().enter(|gl| {
                // SAFETY: the context is current.
                unsafe {
                    gl.BindTexture(gl::TEXTURE_2D, texture.name());
                    gl.GenerateMipmap(gl::TEXTURE_2D);
                }
                Ok(())
            })
        };
        // The first call allocates the levels.
        self.textures.iter().try_for_each(generate)?;
        self.on_gpu(|_, texture| Ok(generate(texture)?))
    }

    fn check(&self, side: usize, found: &[[f64; 4]]) -> Result<()> {
        let tiles = texels::grid(
            Rect::new(0, 0, self.raster.layout.width(), self.raster.layout.height()),
            side,
            side,
        );
        ensure!(found.len() == tiles.len(), "there are {} means for {} tiles", found.len(), tiles.len());
        for (tile, found) in tiles.into_iter().zip(found) {
            let expected = texels::mean_of_raster(&self.raster, tile);
            let is_near = found
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() <= 1e-6 * expected.abs());
            ensure!(is_near, "the mean of {tile:?} is {found:?}, not {expected:?}");
        }
        Ok(())
    }
}
