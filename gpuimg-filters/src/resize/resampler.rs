//! A resize in its place in a pipeline: the choice of kernels, and the plan that it keeps for them.

use std::sync::{Arc, Mutex, PoisonError};

use gpuimg_core::kernel::{Arch, Source};
use gpuimg_core::pipeline::{Filter, Fusion};
use gpuimg_core::{Format, Result, Spec, Stream, View, ViewMut};

use super::ResizeFilter;
use super::axis::Axis;
use super::enlarge::Enlarge;
use super::shrink::Shrink;

type OuterFormats = (Format, Format);

#[derive(Debug)]
pub(super) struct Resampler {
    axes: [Axis; 2],
    filter: ResizeFilter,
    /// By the outer formats, since each clone of a builder may fuse other stages.
    plans: Mutex<Vec<(OuterFormats, Arc<Plan>)>>,
}

#[derive(Debug)]
enum Plan {
    Enlarge(Enlarge),
    Shrink(Shrink),
}

impl Resampler {
    pub fn new(axes: [Axis; 2], filter: ResizeFilter) -> Self {
        Self { axes, filter, plans: Mutex::default() }
    }

    fn plan(&self, fusion: &Fusion) -> Arc<Plan> {
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plan)) = plans.iter().find(|(formats, _)| *formats == fusion.outer_formats()) {
            return plan.clone();
        }
        let taps = Axis::taps(self.axes, self.filter);
        let plan = Arc::new(if self.axes.iter().all(|axis| axis.to >= axis.from) {
            Plan::Enlarge(Enlarge::new(&taps, self.filter, fusion))
        } else {
            Plan::Shrink(Shrink::new(taps, self.filter, fusion))
        });
        plans.push((fusion.outer_formats(), plan.clone()));
        plan
    }
}

// SAFETY: the tiles of either plan cover the destination, and both only launch, on tables and on images of the pool.
unsafe impl Filter for Resampler {
    fn output(&self, input: Spec) -> Result<Spec> {
        input.with_size(self.axes[0].outputs(), self.axes[1].outputs())
    }

    fn fuses(&self, _: Arch, _: &Fusion) -> bool {
        true
    }

    unsafe fn launch(&self, stream: &Stream, src: View<'_>, dst: ViewMut<'_>, fusion: &Fusion) -> Result<()> {
        // SAFETY: the caller gives views of the sizes of the axes, in the fusion's outer formats.
        unsafe {
            match &*self.plan(fusion) {
                Plan::Enlarge(plan) => plan.launch(stream, src, dst, fusion),
                Plan::Shrink(plan) => plan.launch(stream, src, dst, fusion),
            }
        }
    }

    fn only_launches(&self) -> bool {
        true
    }

    fn sources(&self, _: Arch, fusion: &Fusion) -> Vec<Source> {
        Shrink::sources(self.filter, fusion)
            .into_iter()
            .chain([Enlarge::source(self.filter, fusion)])
            .collect()
    }
}
