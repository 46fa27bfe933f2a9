//! Canny's edge detector, in four launches whatever the picture: `ridges.cu`, `label.cu`, `join.cu`, `paint.cu`.

mod kernels;

use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Arg, Scratch, Source, Variant};
use gpuimg_core::pipeline::{Filter, Fusion, Operation, PipelineBuilder};
use gpuimg_core::{Border, Error, Pixel, Result, Sample, Spec, Stream, View, ViewMut};

use self::kernels::{Paint, Ridges, Tiles, WordGrid};

/// A word of 32 pixels has up to 16 nodes of the forest, and their numbers have 32 bits.
const NODES_PER_WORD: usize = 16;
const MOST_WORDS: usize = u32::MAX as usize / NODES_PER_WORD;

/// Finds edges as `cv2.Canny` does with an aperture of 3. The result is `u8x1`: 255 on an edge, and 0 elsewhere.
///
/// An edge is a ridge of the Sobel gradient's magnitude that is above the high threshold, or that is connected to
/// such a pixel by ridges above the low one. At each pixel, the channel with the greatest magnitude counts. The
/// border is [`Border::Replicate`] unless set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canny {
    low: f64,
    high: f64,
    norm: Norm,
    border: Border,
}

/// How [`Canny`] measures a gradient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Norm {
    /// `|dx| + |dy|`
    #[default]
    L1,
    /// `sqrt(dx² + dy²)`
    L2,
}

impl Canny {
    /// A detector with thresholds in the image's own units. As in OpenCV, the lesser is the low one.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless both are finite and at least 0.
    pub fn new(low: f64, high: f64) -> Result<Self> {
        if let Some(threshold) = [low, high].iter().find(|value| !(value.is_finite() && **value >= 0.0)) {
            return Err(Error::Invalid(format!(
                "a threshold cannot be {threshold}: give a finite number of 0 or more"
            )));
        }
        Ok(Self { low: low.min(high), high: low.max(high), norm: Norm::L1, border: Border::Replicate })
    }

    /// The same detector with another norm.
    #[must_use]
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// The same detector with another border for its gradients.
    #[must_use]
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    /// The thresholds as `ridges.cu` compares them.
    fn thresholds(&self, sample: Sample) -> [f32; 2] {
        [self.low, self.high].map(|threshold| {
            let compared = if self.norm == Norm::L2 { threshold * threshold } else { threshold };
            // Rounding must not carry a threshold up to the next whole number.
            (if matches!(sample, Sample::F16 | Sample::F32) { compared } else { compared.floor() }) as f32
        })
    }
}

impl Operation for Canny {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        pipeline.push_filter(Arc::new(*self))
    }
}

// SAFETY: the last kernel writes every pixel, and there are only kernels and scratch.
unsafe impl Filter for Canny {
    fn output(&self, input: Spec) -> Result<Spec> {
        if WordGrid::new(input.width(), input.height()).words() > MOST_WORDS {
            return Err(Error::Invalid(format!(
                "Canny cannot take {input}: the limit is {} pixels, with rows rounded up to 32; take regions of it",
                32 * MOST_WORDS
            )));
        }
        self.border.to_arg(input.format()).map(|_| input.with_format(u8::FORMAT))
    }

    fn fuses(&self, _: Arch, fusion: &Fusion) -> bool {
        fusion.outer_formats().1.bytes() <= Paint::MOST_FUSED_BYTES
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let (device, grid) = (stream.device(), WordGrid::new(src.width(), src.height()));
        let (border, [low, high]) =
            (self.border.to_arg(fusion.input())?, self.thresholds(fusion.input().sample()));
        let ridges = Ridges::new(self.norm, fusion);
        let mut marks = Scratch::new(stream, grid.words() * size_of::<[u32; 2]>())?;
        let mut verdicts = Scratch::new(stream, grid.words() * size_of::<[u32; 2]>())?;
        let mut labels = Scratch::new(stream, (1 + NODES_PER_WORD * grid.words()) * size_of::<u32>())?;
        let (marks, verdicts, labels) = (&mut marks, &mut verdicts, &mut labels);
        // SAFETY: these are the kernels' parameters. They index the scratch only within `grid`, read of it only
        // what an earlier one wrote, and share labels only as `Forest` allows.
        unsafe {
            stream.launch(
                &device.kernel(&ridges)?,
                ridges.shape(grid),
                &[
                    Arg::read(src),
                    Arg::scratch(marks),
                    Arg::value(&grid),
                    Arg::value(&border),
                    fusion.argument(),
                    Arg::value(&low),
                    Arg::value(&high),
                ],
            )?;
            stream.launch(
                &device.kernel(&Tiles::Label)?,
                Tiles::Label.shape(grid),
                &[Arg::scratch(marks), Arg::scratch(verdicts), Arg::scratch(labels), Arg::value(&grid)],
            )?;
            stream.launch(
                &device.kernel(&Tiles::Join)?,
                Tiles::Join.shape(grid),
                &[Arg::scratch(marks), Arg::scratch(labels), Arg::value(&grid)],
            )?;
            stream.launch(
                &device.kernel(&Paint::new(fusion))?,
                Paint::shape(grid),
                &[
                    Arg::scratch(marks),
                    Arg::scratch(verdicts),
                    Arg::scratch(labels),
                    Arg::value(&grid),
                    Arg::write(dst),
                    fusion.argument(),
                ],
            )
        }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, fusion: &Fusion) -> Vec<Source> {
        let (ridges, paint) = (Ridges::new(self.norm, fusion), Paint::new(fusion));
        vec![ridges.source(), Tiles::Label.source(), Tiles::Join.source(), paint.source()]
    }
}
