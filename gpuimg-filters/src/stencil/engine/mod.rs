//! The 2D stencil: a rule applied to the pixels under a mask. `unrolled.cu` serves small masks and `tiled.cu`
//! any other; `rule.cuh` says what a rule is.

mod kernel;
mod mask;
mod tuning;

use gpuimg_core::kernel::{Arch, Arg, Source, Table, Variant};
use gpuimg_core::pipeline::{Filter, Fusion};
use gpuimg_core::{Border, Format, Result, Sample, Spec, Stream, View, ViewMut};

pub(super) use self::kernel::Rule;
use self::kernel::{Kernel, Walk};
pub(super) use self::mask::Mask;
use self::mask::UNROLLED_TAPS;
use self::tuning::Tuning;
use crate::MULTIPROCESSORS;

/// A rule and a mask, planned for one format.
#[derive(Debug)]
pub(crate) struct Stencil {
    rule: Rule,
    settings: [f32; 2],
    border: Border,
    input: Format,
    /// Whether the rule adds so many terms that plain `f32` sums would drift.
    is_compensated: bool,
    walk: Walk,
    taps: Taps,
}

/// The mask as its kernel takes it.
#[derive(Debug)]
enum Taps {
    Unrolled(Box<[f32; UNROLLED_TAPS]>),
    Tiled { table: Table, pieces: u32, tallest_piece: usize, reach: u32 },
}

impl Stencil {
    /// `settings` are the rule's two numbers.
    pub(super) fn new(rule: Rule, settings: [f32; 2], mask: &Mask, border: Border, input: Format) -> Self {
        let is_coarse = input.sample() == Sample::U8 && rule.result(input) == input;
        let is_compensated =
            !matches!(rule, Rule::Extreme { .. }) && mask.count() > if is_coarse { 16_384 } else { 256 };
        let unrolled = mask.unrolled().filter(|_| tuning::unrolls(rule, input, mask.window));
        let (walk, taps) = match unrolled {
            Some((pattern, taps)) => {
                (Walk::Unrolled { window: mask.window, pattern }, Taps::Unrolled(Box::new(taps)))
            }
            None => {
                let pieces = mask.pieces(tuning::piece_rows(input));
                let taps = Taps::Tiled {
                    table: Table::new(&pieces.table),
                    pieces: pieces.count,
                    tallest_piece: pieces.tallest,
                    reach: (mask.window.width / 2) as u32,
                };
                (Walk::Tiled, taps)
            }
        };
        Self { rule, settings, border, input, is_compensated, walk, taps }
    }

    fn kernel(&self, arch: Arch, fusion: &Fusion) -> Kernel {
        let Self { rule, input, is_compensated, walk, .. } = *self;
        let (src, dst) = fusion.outer_formats();
        let tuning = Tuning::new(arch, rule, input, walk, is_compensated, [src.bytes(), dst.bytes()]);
        Kernel { rule, input, is_compensated, walk, tuning, stages: fusion.linked().cloned() }
    }
}

// SAFETY: one kernel writes every pixel.
unsafe impl Filter for Stencil {
    fn output(&self, input: Spec) -> Result<Spec> {
        self.border.to_arg(self.input).map(|_| input.with_format(self.rule.result(self.input)))
    }

    fn fuses(&self, _: Arch, fusion: &Fusion) -> bool {
        // The loader runs its stages again for each piece.
        !matches!(self.taps, Taps::Tiled { pieces: 3.., .. }) || fusion.linked().is_none()
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let variant = self.kernel(stream.device().info().arch, fusion);
        let blocks: u64 = variant.shape(src.width(), src.height()).grid.into_iter().map(u64::from).product();
        let variant =
            if blocks < MULTIPROCESSORS as u64 { variant.spread().unwrap_or(variant) } else { variant };
        let (kernel, border) = (stream.device().kernel(&variant)?, self.border.to_arg(self.input)?);
        let shape = variant.shape(src.width(), src.height());
        let (src, dst, border) = (Arg::read(src), Arg::write(dst), Arg::value(&border));
        let (stages, settings) = (fusion.argument(), Arg::value(&self.settings));
        match &self.taps {
            // SAFETY: these are the parameters of `unrolled.cu`, and the prelude keeps it inside both views.
            Taps::Unrolled(taps) => unsafe {
                stream.launch(&kernel, shape, &[src, dst, border, stages, settings, Arg::value(&**taps)])
            },
            Taps::Tiled { table, pieces, tallest_piece, reach } => {
                let shape = shape.with_shared_bytes(variant.tuning.tile_bytes(self.input, *tallest_piece));
                let table = stream.table(table)?;
                let (table, pieces, reach) =
                    (Arg::read_buffer(&table), Arg::value(pieces), Arg::value(reach));
                // SAFETY: as above, for `tiled.cu`. The tile holds the rows under the tallest piece.
                unsafe {
                    stream.launch(&kernel, shape, &[src, dst, border, stages, settings, table, pieces, reach])
                }
            }
        }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, arch: Arch, fusion: &Fusion) -> Vec<Source> {
        let kernel = self.kernel(arch, fusion);
        kernel.spread().iter().chain([&kernel]).map(Kernel::source).collect()
    }
}
