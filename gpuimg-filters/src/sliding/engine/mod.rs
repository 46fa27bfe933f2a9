//! Sums and extremes over a rectangle, in a time that hardly depends on its size, and extremes over a union of them.

mod columns;
mod fold;
mod running;
mod small;
mod staircase;
mod summaries;
mod tile;

use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Source, Variant};
use gpuimg_core::pipeline::{Filter, Fusion};
use gpuimg_core::{Border, Result, Spec, Stream, View, ViewMut};

use self::columns::Columns;
pub(super) use self::fold::Fold;
use self::running::Running;
use self::small::Small;
use self::staircase::Staircase;
pub(super) use self::staircase::{Stairs, WIDEST_STAIRS};
use self::tile::Tile;
use crate::Window;

/// Twice the width of an 8K frame. The summaries of a longer window would outweigh the image.
pub(super) const LONGEST_SIDE: usize = 16_383;

/// Replaces each sample by the mean or an extreme under some rectangles, each anchored at half of its sides, rounded down.
#[derive(Clone, Debug)]
pub(super) struct Sliding {
    fold: Fold,
    rectangles: Arc<[Window]>,
    /// If there are several.
    stairs: Option<Stairs>,
    border: Border,
}

enum Plan<'a> {
    Small(Small),
    Tile(Tile),
    Running(Running),
    Columns(Columns),
    Staircase(Staircase, &'a Stairs),
}

impl Sliding {
    /// For one rectangle, or for an extreme under several that [make stairs](Stairs::can_be), on images of
    /// `input`'s size.
    pub fn new(fold: Fold, rectangles: Arc<[Window]>, border: Border, input: Spec) -> Self {
        Self {
            fold,
            stairs: (rectangles.len() > 1).then(|| Stairs::new(&rectangles, input)),
            rectangles,
            border,
        }
    }

    /// The first kernel that takes the window: each is faster than the next wherever it does. Stages have no
    /// say in the choice, since each kernel adds floats in its own order.
    fn plan(&self, arch: Arch, fusion: &Fusion) -> Plan<'_> {
        let (fold, window, format) = (self.fold, self.rectangles[0], fusion.input());
        (Small::new(fold, &self.rectangles, fusion).map(Plan::Small))
            .or_else(|| {
                self.stairs.as_ref().map(|stairs| Plan::Staircase(Staircase::new(fold, fusion), stairs))
            })
            .or_else(|| Tile::new(arch, fold, window, fusion).map(Plan::Tile))
            .or_else(|| Running::new(arch, fold, window, format).map(Plan::Running))
            .unwrap_or_else(|| Plan::Columns(Columns::new(fold, window, format)))
    }
}

// SAFETY: each plan writes every pixel, with kernels, tables and memory of its own call alone.
unsafe impl Filter for Sliding {
    fn output(&self, input: Spec) -> Result<Spec> {
        self.border.to_arg(input.format()).map(|_| input)
    }

    fn fuses(&self, arch: Arch, fusion: &Fusion) -> bool {
        match self.plan(arch, fusion) {
            Plan::Small(small) => small.holds_stages(fusion),
            Plan::Tile(tile) => tile.holds_stages(arch, self.rectangles[0], fusion),
            Plan::Staircase(staircase, _) => staircase.holds_stages(fusion),
            Plan::Running(_) | Plan::Columns(_) => false,
        }
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let (window, border) = (self.rectangles[0], self.border.to_arg(fusion.input())?);
        match self.plan(stream.device().info().arch, fusion) {
            Plan::Small(small) => small.launch(stream, src, dst, border, fusion),
            Plan::Tile(tile) => tile.launch(stream, src, dst, window, border, fusion),
            Plan::Running(running) => running.launch(stream, src, dst, window, border),
            Plan::Columns(columns) => columns.launch(stream, src, dst, self.border),
            Plan::Staircase(staircase, stairs) => staircase.launch(stream, src, dst, stairs, border, fusion),
        }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, arch: Arch, fusion: &Fusion) -> Vec<Source> {
        match self.plan(arch, fusion) {
            Plan::Small(small) => vec![small.source()],
            Plan::Tile(tile) => vec![tile.source()],
            Plan::Running(running) => running.sources(),
            Plan::Columns(columns) => columns.sources(),
            Plan::Staircase(staircase, _) => staircase.sources(),
        }
    }
}
