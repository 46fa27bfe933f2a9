//! A resize at any ratio, in one launch unless its windows are very long. `kernel.cu` is the kernel.

use gpuimg_core::kernel::{Arg, Source, Variant};
use gpuimg_core::pipeline::{Fusion, Linked};
use gpuimg_core::{Format, Image, Layout, Result, Sample, Stream, View, ViewMut};

use super::ResizeFilter;
use super::axis::{Taps, most_taps};
use super::direct::Direct;
use super::engine::{Engine, Layer, Tiling};
use super::lines::Lines;

/// Longer windows would leave most of the GPU idle, so they are summed in pieces.
const MOST_WHOLE_TAPS: usize = 128;
const PIECE_TAPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ShrinkKernel {
    format: Format,
    stages: Option<Linked>,
    engine: Engine,
    is_first: bool,
    is_last: bool,
}

impl ShrinkKernel {
    fn direct(direct: Direct, fusion: &Fusion) -> Self {
        Self { engine: Engine::Direct(direct), ..Self::lines(fusion, true, true) }
    }

    fn lines(fusion: &Fusion, is_first: bool, is_last: bool) -> Self {
        let format = fusion.input();
        let source = if is_first { fusion.outer_formats().0 } else { sums_of(format) };
        let engine = Engine::Lines(Lines::new(source.bytes(), format));
        Self { format, stages: fusion.linked().cloned(), engine, is_first, is_last }
    }
}

impl Variant for ShrinkKernel {
    fn source(&self) -> Source {
        let source = Source::new("resize/shrink/kernel.cu", include_str!("kernel.cu"), "shrink")
            .fused(self.stages.as_ref(), self.format, self.format)
            .define("IS_FIRST_PASS", u8::from(self.is_first))
            .define("IS_LAST_PASS", u8::from(self.is_last));
        self.engine.add_to(source)
    }
}

#[derive(Debug)]
struct Pass {
    /// Without its stages, which each launch is given.
    kernel: ShrinkKernel,
    tiling: Tiling,
    size: [usize; 2],
}

#[derive(Debug)]
pub(super) struct Shrink(Vec<Pass>);

impl Shrink {
    pub fn new(mut taps: [Vec<Taps>; 2], filter: ResizeFilter, fusion: &Fusion) -> Self {
        let direct = Direct::new(fusion.input().bytes(), filter.most_taps());
        if direct.suits(&taps, fusion.input()) {
            if fusion.input().sample() == Sample::U8 {
                taps[0] = taps[0].iter().map(Taps::rounded).collect();
            }
            return Self(vec![Pass::new(&taps, ShrinkKernel::direct(direct, fusion))]);
        }
        let mut passes = Vec::new();
        while taps.iter().any(|outputs| most_taps(outputs) > MOST_WHOLE_TAPS) {
            let [(across, then_across), (down, then_down)] = taps.map(split);
            passes.push(Pass::new(&[across, down], ShrinkKernel::lines(fusion, passes.is_empty(), false)));
            taps = [then_across, then_down];
        }
        passes.push(Pass::new(&taps, ShrinkKernel::lines(fusion, passes.is_empty(), true)));
        Self(passes)
    }

    /// The kernels for every ratio.
    pub fn sources(filter: ResizeFilter, fusion: &Fusion) -> Vec<Source> {
        let places: &[(bool, bool)] = match filter.most_taps() {
            Some(2) => &[],
            Some(_) => &[(true, true)],
            None => &[(true, true), (true, false), (false, false), (false, true)],
        };
        let lines = places.iter().map(|&(is_first, is_last)| ShrinkKernel::lines(fusion, is_first, is_last));
        let direct = ShrinkKernel::direct(Direct::new(fusion.input().bytes(), filter.most_taps()), fusion);
        lines.chain([direct]).map(|kernel| kernel.source()).collect()
    }

    /// # Safety
    /// The views have the sizes and the outer formats that it was made for.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        src: View<'_>,
        dst: ViewMut<'_>,
        fusion: &Fusion,
    ) -> Result<()> {
        let (last, earlier) = self.0.split_last().expect("a resize has a pass");
        let mut sums: Option<Image> = None;
        // SAFETY: each pass writes all of an image of its own size, which is what the next one reads.
        unsafe {
            for pass in earlier {
                let layout = Layout::tight(sums_of(fusion.input()), pass.size[0], pass.size[1])?;
                let mut next = Image::unwritten(stream, layout)?;
                pass.launch(stream, sums.as_ref().map_or(src, Image::view), next.view_mut(), fusion)?;
                sums = Some(next);
            }
            last.launch(stream, sums.as_ref().map_or(src, Image::view), dst, fusion)
        }
    }
}

impl Pass {
    fn new(taps: &[Vec<Taps>; 2], kernel: ShrinkKernel) -> Self {
        let tiling =
            kernel.engine.tiling(&[Layer { taps, channels: kernel.format.channels(), is_chroma: false }]);
        Self { kernel: ShrinkKernel { stages: None, ..kernel }, tiling, size: taps.each_ref().map(Vec::len) }
    }

    /// # Safety
    /// Every tap lies in `src`, `dst` has the pass's size, and both have the formats of its kernel.
    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let kernel =
            stream.device().kernel(&ShrinkKernel { stages: fusion.linked().cloned(), ..self.kernel })?;
        let Tiling { shape, layers, table } = &self.tiling;
        let table = stream.table(table)?;
        let args = [
            Arg::read(src),
            Arg::write(dst),
            Arg::read_buffer(&table),
            Arg::value(&layers[0]),
            fusion.argument(),
        ];
        // SAFETY: these are `shrink`'s parameters, and the tiling keeps it inside the table and its shared memory.
        unsafe { stream.launch(&kernel, *shape, &args) }
    }
}

fn sums_of(format: Format) -> Format {
    Format::new(Sample::F32, format.channels()).expect("the channels are a format's")
}

/// Two resamplings that together give `outputs`. Long windows are cut where the source's cells of [`PIECE_TAPS`]
/// meet: the first sums each piece, cell by cell, and the second adds up each output's pieces.
fn split(outputs: Vec<Taps>) -> (Vec<Taps>, Vec<Taps>) {
    if most_taps(&outputs) <= MOST_WHOLE_TAPS {
        let copies = |count| (0..count).map(|first| Taps { first, weights: vec![1.0] }).collect();
        let (from, to) = (outputs.iter().map(|taps| taps.pixels().end).max().unwrap_or(0), outputs.len());
        // An axis shrinks first and grows last, which keeps the image in between small.
        return if to > from { (copies(from), outputs) } else { (outputs, copies(to)) };
    }
    let cells_of = |taps: &Taps| taps.first / PIECE_TAPS..taps.pixels().end.div_ceil(PIECE_TAPS);
    let places =
        outputs.iter().enumerate().flat_map(|(index, taps)| cells_of(taps).map(move |cell| (cell, index)));
    let mut places = Vec::from_iter(places);
    places.sort_unstable();

    let (mut pieces, mut totals) = (Vec::new(), vec![Taps::default(); outputs.len()]);
    for (cell, index) in places {
        let (whole, total) = (&outputs[index], &mut totals[index]);
        if total.weights.is_empty() {
            total.first = pieces.len();
        }
        total.weights.resize(pieces.len() - total.first, 0.0);
        total.weights.push(1.0);
        let pixels = whole.first.max(cell * PIECE_TAPS)..whole.pixels().end.min((cell + 1) * PIECE_TAPS);
        pieces.push(Taps { first: pixels.start, weights: pixels.map(|pixel| whole.weight(pixel)).collect() });
    }
    (pieces, totals)
}
