//! The difference of two filterings of one image.

use std::sync::Arc;

use gpuimg_core::kernel::{Arch, Source};
use gpuimg_core::pipeline::{Filter, Fusion};
use gpuimg_core::{Apply, Image, Pipeline, Result, Spec, Stream, View, ViewMut};

use crate::Subtract;

/// Filters that run in turn, each keeping the format and the size and doing nothing but launch kernels.
pub(super) type Chain = Vec<Arc<dyn Filter>>;

/// The first chain's result less the second's. An empty chain gives the image itself.
#[derive(Debug)]
pub(super) struct Difference(pub [Chain; 2]);

// SAFETY: the subtraction writes every pixel, and neither it nor a chain does more than launch kernels.
unsafe impl Filter for Difference {
    fn output(&self, input: Spec) -> Result<Spec> {
        self.0.iter().flatten().try_fold(input, |spec, filter| filter.output(spec))
    }

    fn fuses(&self, _: Arch, _: &Fusion) -> bool {
        false
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        let run = |chain: &Chain| {
            chain.iter().try_fold(None, |last: Option<Image>, filter| {
                // SAFETY: the filter writes every pixel of `next`, which is like its input. There are no stages.
                unsafe {
                    let mut next = Image::unwritten_like(stream, src)?;
                    filter.launch(stream, last.as_ref().map_or(src, Image::view), next.view_mut(), fusion)?;
                    Result::Ok(Some(next))
                }
            })
        };
        let results = [run(&self.0[0])?, run(&self.0[1])?];
        let [first, second] = results.each_ref().map(|result| result.as_ref().map_or(src, Image::view));
        Subtract.apply_into(stream, (first, second), dst)
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, arch: Arch, fusion: &Fusion) -> Vec<Source> {
        let format = fusion.input();
        let pair = Spec::new(format, 1, 1).and_then(|spec| spec.with_source(format));
        let subtract =
            pair.and_then(|pair| Pipeline::builder(pair).then(Subtract)).expect("two images of one format");
        self.0
            .iter()
            .flatten()
            .flat_map(|filter| filter.sources(arch, fusion))
            .chain(subtract.sources(arch))
            .collect()
    }
}
