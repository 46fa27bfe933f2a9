//! Sources and destinations that are used in turn, so that no call finds its pixels in the L2 cache.

use std::sync::Mutex;

use anyhow::Result;
use gpuimg_core::{Image, Layout, Rect, Stream, View, ViewMut};

/// Five times the H100's L2.
const ROTATED_BYTES: usize = 250 << 20;
const FEWEST_PAIRS: usize = 4;
/// Reached only by images of under half a megabyte.
const MOST_PAIRS: usize = 256;

/// Where the pixels lie in their allocation.
#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
pub struct Placement {
    /// Make source and destination regions that start this many pixels into wider images
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u16,
    /// Leave no gap between rows
    #[arg(long)]
    tight: bool,
}

/// How many sources and destinations, of `bytes` together, to rotate through.
pub fn pair_count(bytes: usize) -> usize {
    ROTATED_BYTES.div_ceil(bytes).clamp(FEWEST_PAIRS, MOST_PAIRS)
}

pub struct Buffers {
    pairs: Vec<(Image, Image)>,
    /// Of each source, and of each destination.
    regions: [Rect; 2],
    latest: usize,
}

impl Buffers {
    /// Copies of `picture`, each with a destination of zeros like `output`.
    pub fn new(stream: &Stream, picture: &Image, output: Layout, placement: Placement) -> Result<Self> {
        let (layouts, x) = ([*picture.layout(), output], usize::from(placement.offset));
        let regions = layouts.map(|layout| Rect::new(x, 0, layout.width(), layout.height()));
        let allocate = |layout: Layout| {
            let whole = Layout::tight(layout.format(), x + layout.width(), layout.height())?;
            let image = Image::with_format(stream, whole.format(), whole.width(), whole.height())?;
            if !placement.tight {
                return Ok(image);
            }
            // SAFETY: tight rows fit in padded ones, which are zeroed with their gaps, and only `stream` uses them.
            unsafe { Image::from_raw(stream.device(), image.view().address(), whole, image) }
        };
        let count = pair_count(layouts.iter().map(Layout::extent).sum());
        let mut pairs = Vec::new();
        for _ in 0..count {
            let mut src = allocate(layouts[0])?;
            stream.copy(picture, src.region_mut(regions[0])?)?;
            pairs.push((src, allocate(output)?));
        }
        Ok(Self { pairs, regions, latest: count - 1 })
    }

    /// The pair that was used longest ago.
    pub fn rotate(&mut self) -> Result<(View<'_>, ViewMut<'_>)> {
        self.latest = (self.latest + 1) % self.pairs.len();
        let (src, dst) = &mut self.pairs[self.latest];
        Ok((src.region(self.regions[0])?, dst.region_mut(self.regions[1])?))
    }

    pub fn latest_output(&self) -> Result<View<'_>> {
        Ok(self.pairs[self.latest].1.region(self.regions[1])?)
    }
}

/// Copies of an operation's second image, also used in turn.
#[derive(Default)]
pub struct FurtherSources(Mutex<Vec<Image>>);

impl FurtherSources {
    /// Runs `call` on the copy that was used longest ago. The first call, which is never timed, makes them all.
    pub fn with_next(
        &self,
        stream: &Stream,
        make: impl FnOnce() -> Result<Image>,
        call: impl FnOnce(View<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut copies = self.0.lock().expect("no call panics");
        if copies.is_empty() {
            let image = make()?;
            for _ in 0..pair_count(2 * image.layout().extent()) {
                let mut copy = Image::with_format(stream, image.format(), image.width(), image.height())?;
                stream.copy(&image, &mut copy)?;
                copies.push(copy);
            }
        }
        copies.rotate_left(1);
        call(copies[0].view())
    }
}
