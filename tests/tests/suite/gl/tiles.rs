//! Reductions of tiles, and the pyramid.

use anyhow::{Context as _, Result, ensure};
use gpuimg_core::Rect;
use gpuimg_gl::{InternalFormat as F, Pyramid, Reduction, Source, Texture, Tiles};
use gpuimg_reference::texels;
use libtest_mimic::Trial;

use super::support::{Method, Picture};
use crate::support::{for_each_case, pick, trials};

pub fn trials() -> Vec<Trial> {
    trials![on Method::BOTH => each_tile_has_its_own_pixels, each_level_has_true_means, a_pyramid_keeps_its_textures]
}

fn each_tile_has_its_own_pixels(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let cuts = [
        Tiles::Grid(10, 10),
        Tiles::Grid(2, 1),
        Tiles::Grid(97, 3),
        Tiles::Grid(299, 139),
        Tiles::Size(1, 1),
        Tiles::Size(2, 3),
        Tiles::Size(8, 8),
        Tiles::Size(33, 17),
        Tiles::Size(1, usize::MAX),
        Tiles::Size(usize::MAX, 1),
        Tiles::Size(290, 130),
    ];
    for_each_case("gl tiles", cuts, |&tiles, rng| {
        let picture = Picture::new(&context, pick(rng, &[F::RGBA8, F::RG32F]), 330, 160, rng)?;
        let region = Rect::new(rng.usize(..15), rng.usize(..10), rng.usize(300..315), rng.usize(140..150));
        let expected = match tiles {
            Tiles::Grid(columns, rows) => texels::grid(region, columns, rows),
            Tiles::Size(width, height) => texels::tiles(region, width, height),
        };
        let source = Source::region(&picture.texture, region);
        let other = pick(rng, &[Reduction::Sum, Reduction::Minimum, Reduction::Maximum]);
        let results = [
            (Reduction::Mean, reducer.tile_means(source, tiles)?),
            (other, reducer.start(source, other, tiles)?.wait()?),
        ];
        for (reduction, found) in results {
            ensure!(found.columns == expected.iter().filter(|tile| tile.y == region.y).count());
            ensure!([found.values.len(), found.columns * found.rows] == [expected.len(); 2]);
            expected
                .iter()
                .zip(found.values)
                .try_for_each(|(&tile, value)| picture.check(reduction, tile, value))?;
        }
        Ok(())
    })
}

fn each_level_has_true_means(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let mut pyramid = Pyramid::default();
    let cases = [
        (F::RGBA8, 1, 1, 1),
        (F::RGBA8, 3, 1, 2),
        (F::RGBA8, 32, 32, 5),
        (F::RGBA8, 33, 65, 7),
        (F::RGBA8, 1061, 37, 11),
        (F::RGBA32F, 37, 1061, 11),
        (F::SRGB8_ALPHA8, 101, 77, 7),
        (F::RG32I, 70, 45, 7),
    ];
    for_each_case("gl pyramid", cases, |&(format, width, height, count), rng| {
        let picture = Picture::new(&context, format, width + 5, height + 3, rng)?;
        let region = Rect::new(rng.usize(..=5), rng.usize(..=3), width, height);
        reducer.pyramid_into(Source::region(&picture.texture, region), &mut pyramid)?;
        ensure!(pyramid.levels().len() == count, "{} levels", pyramid.levels().len());
        for (index, level) in pyramid.levels().iter().enumerate() {
            let (side, found) = (2 << index, level.download::<[f32; 4]>()?);
            let squares = texels::tiles(region, side, side);
            ensure!(level.description()?.width == width.div_ceil(side) && found.len() == squares.len());
            for (square, texel) in squares.into_iter().zip(found) {
                picture.check_level(square, texel).with_context(|| format!("level {index}, {square:?}"))?;
            }
        }
        Ok(())
    })
}

fn a_pyramid_keeps_its_textures(method: Method) -> Result<()> {
    let (context, mut reducer) = method.reducer()?;
    let names = |pyramid: &Pyramid| Vec::from_iter(pyramid.levels().iter().map(Texture::name));
    let mut pyramid = reducer.pyramid(&Texture::new(&context, F::R8, 5, 3)?)?;
    let before = pyramid.levels().to_vec();
    reducer.pyramid_into(&Texture::from_pixels(&context, F::R8, 5, 3, &[255u8; 15])?, &mut pyramid)?;
    ensure!(names(&pyramid) == Vec::from_iter(before.iter().map(Texture::name)));
    ensure!((before[2].download::<f32>()?[0] - 1.0).abs() < 1e-6);
    Ok(())
}
