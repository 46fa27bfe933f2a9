//! A pass of point stages between a reader and a writer. `point.cu` is its kernel.

use smallvec::SmallVec;

use super::code::{Code, Linked, Linker, Stage, pixel_type};
use crate::frame::MOST_PLANES;
use crate::kernel::{Arg, LaunchShape, Source, Table, Variant};
use crate::{Planes, PlanesMut, Result, Spec, Storage, Stream, Upsampling, YuvFormat, YuvLayout};

/// `TILE_WARPS` in device code.
const WARPS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct PointKernel(Linked);

impl Variant for PointKernel {
    fn source(&self) -> Source {
        self.0.add_to(Source::new("gpuimg/point.cu", include_str!("point.cu"), "gpuimg_point"))
    }
}

#[derive(Debug)]
pub(super) struct PointPass {
    /// The further sources that it takes, after its input's planes.
    pub source_count: usize,
    kernel: PointKernel,
    parameters: Vec<u8>,
    /// Each with the offset of its pointer in the parameters.
    tables: Vec<(usize, Table)>,
    /// Where the reader and the writer keep their `fold` flags, if they are YUV.
    folds: [Option<usize>; 2],
    shape: LaunchShape,
    size: [u32; 2],
}

/// How chroma is resampled along one axis: `Chroma` in device code.
#[derive(Clone, Copy, PartialEq)]
enum Chroma {
    Full,
    Nearest,
    Centred,
    Cosited,
}

impl PointPass {
    /// `gather` is the reader and its pixel's format, where that is not `input`'s own. So is `writer` to `output`.
    pub fn new(
        input: Spec,
        gather: Option<&Stage>,
        stages: &[Stage],
        writer: Option<&Code>,
        output: Spec,
        upsampling: Upsampling,
    ) -> Self {
        let (reads, writes) = (input.yuv_format().filter(|_| gather.is_none()), output.yuv_format());
        // From YUV straight to YUV on the same grid, chroma is not resampled, and so loses nothing.
        let grid = |yuv: YuvFormat| (yuv.layout.subsampling(), yuv.siting);
        let keeps_chroma = stages.len() <= 1 && reads.is_some() && reads.map(grid) == writes.map(grid);
        let read_chroma = reads.map(|yuv| chroma(yuv, keeps_chroma || upsampling == Upsampling::Nearest));
        let write_chroma = writes.map(|yuv| chroma(yuv, keeps_chroma));
        let halo = read_chroma.is_some_and(|[across, _]| matches!(across, Chroma::Centred | Chroma::Cosited))
            || write_chroma.is_some_and(|[across, _]| across == Chroma::Cosited);

        let operands = || stages.iter().flat_map(|stage| &stage.sources).copied();
        let planes = input.planes().chain(output.planes()).map(|plane| plane.format());
        let widest = planes.chain(operands()).map(|format| format.bytes()).max().unwrap_or(1);
        let pixels = match widest {
            _ if reads.or(writes).is_some() => 8,
            _ if gather.is_some_and(|gather| gather.code.is_heavy) => 4,
            1 if stages.iter().all(|stage| stage.output.channels() == 1)
                && input.format().channels() == 1 =>
            {
                16
            }
            ..=3 => 8,
            _ => 4,
        };
        let rows = 2;

        let mut linker = Linker::default();
        let reader = gather.map_or_else(|| end(input, read_chroma, false), |gather| gather.code.clone());
        let writer = writer.map_or_else(|| end(output, write_chroma, true), Code::clone);
        let offsets = [linker.alias("Reader", &reader), linker.alias("Writer", &writer)];
        linker.chain("Stages", gather.map_or(input.format(), |gather| gather.output), stages);
        linker.list("Operands", operands());
        linker.constant(
            "FIRST_OPERAND",
            input.planes().len() + gather.map_or(0, |gather| gather.sources.len()),
        );
        linker.constant("TILE_PIXELS", pixels);
        linker.constant("TILE_ROWS", rows);
        linker.constant("TILE_HALO", halo.into());
        let tables = std::mem::take(&mut linker.tables);
        let (linked, parameters) = linker.finish();

        let columns = output.width().div_ceil(pixels * if halo { 30 } else { 32 });
        Self {
            source_count: gather.into_iter().chain(stages).map(|stage| stage.sources.len()).sum(),
            kernel: PointKernel(linked),
            parameters,
            tables,
            folds: [reads.and(Some(offsets[0])), writes.and(Some(offsets[1]))],
            shape: LaunchShape::tiles(columns, output.height().div_ceil(WARPS * rows), [32, WARPS as u32]),
            size: [output.width() as u32, output.height() as u32],
        }
    }

    pub fn source(&self) -> Source {
        self.kernel.source()
    }

    /// Queues the pass on frames of the specs that it was made for.
    pub fn launch(&self, stream: &Stream, src: &Planes<'_>, dst: PlanesMut<'_>) -> Result<()> {
        let mut parameters: SmallVec<[u8; 4096]> = SmallVec::from_slice(&self.parameters);
        for (is_folded, offset) in [src.is_folded(), dst.planes().is_folded()].into_iter().zip(self.folds) {
            match offset {
                Some(offset) => {
                    parameters[offset..][..4].copy_from_slice(&u32::from(is_folded).to_ne_bytes())
                }
                None if is_folded => {
                    return Err(crate::Error::Invalid("a step that gathers needs separate planes, and this buffer has two chroma rows to a line: give it no gaps".into()));
                }
                None => {}
            }
        }
        let tables: SmallVec<[_; 4]> =
            self.tables.iter().map(|(_, table)| stream.table(table)).collect::<Result<_>>()?;
        let point_to = |(buffer, &(offset, _))| Arg::read_buffer_through(&mut parameters[offset..], buffer);
        let tables: SmallVec<[_; 4]> =
            tables.iter().map(|buffer| &**buffer).zip(&self.tables).map(point_to).collect();
        let absent = || std::iter::repeat_with(Arg::no_view);
        let sources = src.views().iter().map(|&view| Arg::read(view)).chain(absent()).take(MOST_PLANES);
        let destinations = dst.into_views().map(Arg::write).chain(absent()).take(MOST_PLANES);
        let values = [Arg::value(&self.size[0]), Arg::value(&self.size[1]), Arg::bytes(&parameters)];
        let args: SmallVec<[Arg<'_>; 2 * MOST_PLANES + 7]> =
            sources.chain(destinations).chain(values).chain(tables).collect();
        // SAFETY: these are the kernel's parameters, the views fit the specs that its reader and writer were
        // chosen for, and whoever made each `Code` vouched for it.
        unsafe { stream.launch(&stream.device().kernel(&self.kernel)?, self.shape, &args) }
    }
}

/// The resampling across and down.
fn chroma(yuv: YuvFormat, is_nearest: bool) -> [Chroma; 2] {
    let along = |step, is_cosited| match step {
        1 => Chroma::Full,
        _ if is_nearest => Chroma::Nearest,
        _ if is_cosited => Chroma::Cosited,
        _ => Chroma::Centred,
    };
    let ((across, down), is_cosited) = (yuv.layout.subsampling(), yuv.siting.is_cosited());
    [along(across, is_cosited.0), along(down, is_cosited.1)]
}

/// The prelude's reader or writer for `spec`.
fn end(spec: Spec, chroma: Option<[Chroma; 2]>, writes: bool) -> Code {
    let Some((YuvFormat { layout, .. }, chroma)) = spec.yuv_format().zip(chroma) else {
        let kind = if spec.storage() == Storage::Planar { "Planar" } else { "Interleaved" };
        return Code::prelude(format!("gpuimg::{kind}<{}>", pixel_type(spec.format())));
    };
    let arrangement = match (layout, layout.planes()) {
        (YuvLayout::Yuyv, _) => "LUMA_FIRST",
        (YuvLayout::Uyvy, _) => "CHROMA_FIRST",
        (_, 2) => "SEMI_PLANAR",
        _ => "PLANAR",
    };
    let [across, down] = chroma.map(|chroma| ["FULL", "NEAREST", "CENTRED", "COSITED"][chroma as usize]);
    let (sample, bits) = (layout.sample(), layout.bits());
    let (cr_first, shift) = (layout.has_cr_first(), layout.shift());
    let name = format!(
        "gpuimg::Yuv<{sample}, Arrangement::{arrangement}, {cr_first}, {bits}, {shift}, Chroma::{across}, Chroma::{down}, {writes}>"
    );
    Code::prelude(name).parameters(&0u32)
}
