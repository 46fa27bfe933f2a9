//! Sources and destinations that are used in turn, so that no call finds its pixels in the L2 cache.

use std::borrow::Borrow;
use std::sync::Mutex;

use anyhow::Result;
use gpuimg_core::{Image, Layout, Rect, Stream, View, ViewMut};

use crate::trial::Trial;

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
    pub offset: u16,
    /// Leave no gap between rows
    #[arg(long)]
    pub tight: bool,
}

/// How many sources and destinations, of `bytes` together, to rotate through.
pub fn pair_count(bytes: usize) -> usize {
    ROTATED_BYTES.div_ceil(bytes).clamp(FEWEST_PAIRS, MOST_PAIRS)
}

/// A region of an image of its own.
pub struct Placed {
    image: Image,
    region: Rect,
}

impl Placed {
    pub fn zeros(stream: &Stream, like: Layout, placement: Placement) -> Result<Self> {
        let region = Rect::new(placement.offset.into(), 0, like.width(), like.height());
        let whole = Layout::tight(like.format(), region.x + region.width, region.height)?;
        let mut image = Image::with_format(stream, whole.format(), whole.width(), whole.height())?;
        if placement.tight {
            // SAFETY: tight rows fit in padded ones, which are zeroed with their gaps, and only `stream` uses them.
            image = unsafe { Image::from_raw(stream.device(), image.view().address(), whole, image) }?;
        }
        Ok(Self { image, region })
    }

    pub fn copy_of(stream: &Stream, picture: &Image, placement: Placement) -> Result<Self> {
        let mut copy = Self::zeros(stream, *picture.layout(), placement)?;
        stream.copy(picture, copy.view_mut())?;
        Ok(copy)
    }

    pub fn view(&self) -> View<'_> {
        self.image.region(self.region).expect("the image was made to hold it")
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        self.image.region_mut(self.region).expect("the image was made to hold it")
    }
}

pub struct Buffers(Vec<(Placed, Placed)>);

impl Buffers {
    /// Copies of `picture`, each with a destination of zeros like `output`.
    pub fn new(trial: &Trial<'_>, picture: &Image, output: Layout) -> Result<Self> {
        let (stream, placement) = (trial.stream, trial.placement);
        let pair =
            |_| Ok((Placed::copy_of(stream, picture, placement)?, Placed::zeros(stream, output, placement)?));
        (0..trial.pair_count(bytes(picture.layout()) + bytes(&output)))
            .map(pair)
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The pair that was used longest ago.
    pub fn rotate(&mut self) -> (View<'_>, ViewMut<'_>) {
        self.0.rotate_left(1);
        let (src, dst) = &mut self.0[0];
        (src.view(), dst.view_mut())
    }

    /// Microseconds for `call`, on each pair in turn.
    pub fn time(
        &mut self,
        trial: &Trial<'_>,
        call: impl Fn(View<'_>, ViewMut<'_>) -> Result<()>,
    ) -> Result<f64> {
        trial.time(|| {
            let (src, dst) = self.rotate();
            call(src, dst)
        })
    }

    pub fn latest_output(&self) -> View<'_> {
        self.0[0].1.view()
    }
}

/// Of the pixels, without the gaps between rows.
pub fn bytes(layout: &Layout) -> usize {
    layout.row_bytes() * layout.height()
}

/// Copies of an operation's second image, also used in turn.
#[derive(Default)]
pub struct FurtherSources(Mutex<Vec<Image>>);

impl FurtherSources {
    /// Runs `call` on the copy that was used longest ago. The first call, which is never timed, makes them all.
    pub fn with_next<I: Borrow<Image>>(
        &self,
        stream: &Stream,
        make: impl FnOnce() -> Result<I>,
        call: impl FnOnce(View<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut copies = self.0.lock().expect("no call panics");
        if copies.is_empty() {
            let made = make()?;
            let image: &Image = made.borrow();
            for _ in 0..pair_count(2 * image.layout().extent()) {
                let mut copy = Image::with_format(stream, image.format(), image.width(), image.height())?;
                stream.copy(image, &mut copy)?;
                copies.push(copy);
            }
        }
        copies.rotate_left(1);
        call(copies[0].view())
    }
}
