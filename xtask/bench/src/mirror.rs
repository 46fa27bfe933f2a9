//! A host copy of a frame on the device, of which only the rows that are looked at are downloaded.

use std::collections::HashSet;

use anyhow::Result;
use gpuimg_core::{Layout, Rect, Spec, Stream};
use gpuimg_reference::Raster;
use gpuimg_reference::frame::HostFrame;

use crate::buffers::Placed;

/// The rows of one download.
const BAND_ROWS: usize = 4;

pub struct Mirror<'a> {
    stream: &'a Stream,
    planes: &'a [Placed],
    /// The system gives memory only to the pages that are written.
    frame: HostFrame,
    /// By plane and band.
    downloaded: HashSet<(usize, usize)>,
}

impl<'a> Mirror<'a> {
    pub fn new(stream: &'a Stream, spec: Spec, planes: &'a [Placed]) -> Self {
        let zeros = |layout: Layout| Raster { layout, bytes: vec![0; layout.extent()] };
        let frame = HostFrame { spec, planes: spec.planes().map(zeros).collect() };
        Self { stream, planes, frame, downloaded: HashSet::new() }
    }

    pub fn spec(&self) -> Spec {
        self.frame.spec
    }

    /// The frame, with row `y` and the chroma rows beside it in place.
    pub fn around(&mut self, y: usize) -> Result<&HostFrame> {
        let frame_height = self.frame.spec.height();
        for (index, (plane, Raster { layout, bytes })) in
            self.planes.iter().zip(&mut self.frame.planes).enumerate()
        {
            let row = y / frame_height.div_ceil(layout.height());
            for band in [row.saturating_sub(1), (row + 1).min(layout.height() - 1)].map(|row| row / BAND_ROWS)
            {
                if self.downloaded.insert((index, band)) {
                    let top = band * BAND_ROWS;
                    let rect = Rect::new(0, top, layout.width(), BAND_ROWS.min(layout.height() - top));
                    let rows = plane.view().region(rect)?.to_bytes(self.stream)?;
                    bytes[top * layout.pitch()..][..rows.len()].copy_from_slice(&rows);
                }
            }
        }
        Ok(&self.frame)
    }
}
