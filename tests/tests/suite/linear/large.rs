//! Sizes past the limits of a grid and of 32 bits.

use anyhow::{Context, Result};
use gpuimg_core::{Apply, Border, Image, Pixel, Rect};
use gpuimg_filters::{Gaussian, Step};
use gpuimg_reference::Raster;
use gpuimg_reference::linear::Taps;
use libtest_mimic::Trial;

use crate::support::{Target, ensure_near, ensure_same, needs, noise, trials};

pub fn trials() -> Vec<Trial> {
    trials![an_image_may_be_higher_than_a_grid, an_image_may_pass_four_gibibytes]
}

fn an_image_may_be_higher_than_a_grid() -> Result<()> {
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let rows = |row: [f32; 3]| Raster::from_fn(f32::FORMAT, 3, 2_200_000, |x, _, _| row[x].to_bits());
    let (source, expected) = (rows([1.0, 2.0, 4.0]).upload(&stream)?, rows([1.0, 3.0, 2.0]));
    // Zeros lead to the other kernels.
    [0, 10, 100].into_iter().try_for_each(|zeros| {
        let step =
            format!("separable:{}-1/0/1{}//1,border=replicate", "0/".repeat(zeros), "/0".repeat(zeros));
        ensure_same(&Raster::download(&stream, &step.parse::<Step>()?.apply(&stream, &source)?)?, &expected)
    })
}

fn an_image_may_pass_four_gibibytes() -> Result<()> {
    const SIDE: usize = 66_000;
    const PATCH: usize = 48;
    needs::gpu()?;
    let stream = Target::Named.own_stream()?;
    let memory = stream.device().info().memory.unwrap_or_default();
    if memory < 8 * SIDE * SIDE {
        return Err(needs::Skipped(format!("needs 35 GB, and the GPU has {memory} bytes")).into());
    }
    let (mut src, mut dst) = (Image::<u8>::new(&stream, SIDE, SIDE)?, Image::<u8>::new(&stream, SIDE, SIDE)?);
    let (patch, last) = (noise(u8::FORMAT, PATCH, PATCH), SIDE - PATCH);
    let regions =
        [(0, 0), (last, last), (last - 700, last - 300)].map(|(x, y)| Rect::new(x, y, PATCH, PATCH));
    for region in regions {
        stream.upload(&patch.bytes, src.region_mut(region)?)?;
    }
    // With the background as the border, a patch has the same surroundings wherever it lies.
    let border = Border::constant(0.0);
    for side in [5, 31, 201] {
        let sigma = side as f64 / 6.0;
        Gaussian::new(sigma)?.size(side)?.border(border).apply_into(&stream, &src, &mut dst)?;
        let exact = Taps::gaussian([sigma; 2], side.into()).correlate(&patch, border);
        for region in regions {
            let found = Raster::download(&stream, dst.region(region)?.into_dynamic())?;
            ensure_near(&found, 1e-3, &exact).with_context(|| format!("size {side} in {region:?}"))?;
        }
    }
    Ok(())
}
