//! Premultiplying, and undoing it.

use anyhow::{Result, ensure};
use gpuimg_core::{Pipeline, Pixel, Spec};
use gpuimg_filters::{Premultiply, Unpremultiply};
use libtest_mimic::Trial;

use super::signals::apply;
use crate::support::{ensure_refused, trials};

pub fn trials() -> Vec<Trial> {
    trials![every_byte_is_rounded_to_nearest, floats_are_not_clipped, an_image_without_alpha_is_refused]
}

fn every_byte_is_rounded_to_nearest() -> Result<()> {
    let pixels: Vec<[u8; 4]> = (0..=u16::MAX).map(u16::to_le_bytes).map(|[c, a]| [c, !c, c / 2, a]).collect();
    let check = |results: Vec<[u8; 4]>, exact: fn(f64, f64) -> f64| {
        pixels.iter().zip(results).try_for_each(|(pixel, found)| {
            let error = |c: usize| f64::from(found[c]) - exact(pixel[c].into(), pixel[3].into());
            ensure!(
                (0..3).all(|c| error(c).abs() <= 0.5) && found[3] == pixel[3],
                "{pixel:?} gave {found:?}"
            );
            Ok(())
        })
    };
    check(apply(&Premultiply, &pixels)?, |color, alpha| color * alpha / 255.0)?;
    check(
        apply(&Unpremultiply, &pixels)?,
        |color, alpha| if alpha > 0.0 { (color * 255.0 / alpha).min(255.0) } else { 0.0 },
    )
}

fn floats_are_not_clipped() -> Result<()> {
    let (straight, premultiplied) =
        ([[8f32, 0.25], [-1.0, 0.5], [0.3, 1.0]], [[2f32, 0.25], [-0.5, 0.5], [0.3, 1.0]]);
    assert_eq!(apply::<_, [f32; 2]>(&Premultiply, &straight)?, premultiplied);
    assert_eq!(apply::<_, [f32; 2]>(&Unpremultiply, &premultiplied)?, straight);
    let unseen =
        apply::<_, [f32; 2]>(&Unpremultiply, &[0.0, -1.0, 1e-42, f32::NAN].map(|alpha| [0.5, alpha]))?;
    ensure!(unseen.iter().all(|&[color, _]| color == 0.0), "transparent pixels gave {unseen:?}");
    Ok(())
}

fn an_image_without_alpha_is_refused() -> Result<()> {
    let pipeline = |format| Spec::new(format, 2, 2).map(Pipeline::builder);
    ensure_refused(pipeline(<[u8; 3]>::FORMAT)?.then(Premultiply), &["u8x3", "no alpha"])?;
    ensure_refused(pipeline(f32::FORMAT)?.then(Unpremultiply), &["f32x1", "no alpha"])
}
