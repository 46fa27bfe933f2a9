//! Made-up videos, written without the command's own code.

use fastrand::Rng;
use gpuimg_core::{Border, Pixel};
use gpuimg_reference::{Raster, reference};

/// Frames of planes.
pub struct Clip(Vec<Vec<Raster>>);

impl Clip {
    /// Odd, so that chroma planes round up.
    pub const SIZE: (usize, usize) = (35, 19);

    /// Random codes. With no subsampling, there is luma alone.
    pub fn noise(frames: usize, subsampling: Option<(usize, usize)>, bits: u32) -> Self {
        let (mut rng, (width, height)) = (Rng::with_seed(1), Self::SIZE);
        let format = if bits == 8 { u8::FORMAT } else { u16::FORMAT };
        let mut plane = |(across, down): (usize, usize)| {
            Raster::from_fn(format, width.div_ceil(across), height.div_ceil(down), |_, _, _| {
                rng.u32(..1 << bits)
            })
        };
        let steps = [Some((1, 1)), subsampling, subsampling];
        Self((0..frames).map(|_| steps.into_iter().flatten().map(&mut plane).collect()).collect())
    }

    pub fn i420(frames: usize) -> Self {
        Self::noise(frames, Some((2, 2)), 8)
    }

    pub fn median(&self, side: usize) -> Self {
        let median = |plane| reference::median(plane, side.into(), Border::Replicate);
        Self(self.0.iter().map(|planes| planes.iter().map(median).collect()).collect())
    }

    /// `tags` follow the size.
    pub fn y4m(&self, tags: &str) -> Vec<u8> {
        let header = format!("YUV4MPEG2 W{} H{} {tags}\n", Self::SIZE.0, Self::SIZE.1);
        let frames = self.0.iter().flat_map(|planes| {
            b"FRAME\n".iter().chain(planes.iter().flat_map(|plane| &plane.bytes)).copied()
        });
        header.bytes().chain(frames).collect()
    }

    /// The raw frames of an 8-bit 4:2:0 clip.
    pub fn nv12(&self) -> Vec<u8> {
        let frame = |planes: &Vec<Raster>| {
            let pairs = planes[1].bytes.iter().zip(&planes[2].bytes).flat_map(|(&cb, &cr)| [cb, cr]);
            Vec::from_iter(planes[0].bytes.iter().copied().chain(pairs))
        };
        self.0.iter().flat_map(frame).collect()
    }
}
