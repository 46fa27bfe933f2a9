//! The sweep's pictures: one tile for each format, repeated. Each is made at most once on each side.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use gpuimg_core::{Format, Image, Layout, Rect, Stream};
use gpuimg_reference::Raster;
use rayon::prelude::*;

use super::plan::Point;
use crate::args::{Args, STANDARD_SIZE};
use crate::ops::Method;
use crate::picture::{self, STRIP_ROWS};

#[derive(Default)]
struct Picture {
    on_host: OnceLock<Arc<Raster>>,
    on_device: Mutex<Option<Arc<Image>>>,
}

pub struct Pictures<'a> {
    stream: &'a Stream,
    tiles: HashMap<Format, (Raster, Image)>,
    made: Mutex<HashMap<(Format, usize, usize), Arc<Picture>>>,
}

impl<'a> Pictures<'a> {
    pub fn new(args: &Args, stream: &'a Stream, points: &[Point]) -> Result<Self> {
        let format = |point: &Point| match point.case.op.method {
            Method::Pipeline(chain) => chain(point.case.format).picture,
            _ => point.case.format,
        };
        let shrink = usize::from(args.sweep.shrink);
        let tile = |format| {
            let layout = Layout::tight(format, STANDARD_SIZE.0.div_ceil(shrink), STRIP_ROWS)?;
            let tile = picture::of_layout(args, layout)?;
            let on_device = tile.upload(stream)?;
            Ok((format, (tile, on_device)))
        };
        let formats: HashSet<Format> = points.iter().map(format).collect();
        Ok(Self {
            stream,
            tiles: formats.into_par_iter().map(tile).collect::<Result<_>>()?,
            made: Mutex::default(),
        })
    }

    pub fn on_host(&self, layout: Layout) -> Arc<Raster> {
        let repeat = || {
            let (tile, mut bytes) = (&self.tiles[&layout.format()].0, Vec::with_capacity(layout.extent()));
            for row in tile.bytes.chunks(tile.layout.pitch()).cycle().take(layout.height()) {
                for start in (0..layout.row_bytes()).step_by(row.len()) {
                    bytes.extend_from_slice(&row[..row.len().min(layout.row_bytes() - start)]);
                }
            }
            Arc::new(Raster { layout, bytes })
        };
        self.picture(layout).on_host.get_or_init(repeat).clone()
    }

    pub fn on_device(&self, layout: Layout) -> Result<Arc<Image>> {
        let picture = self.picture(layout);
        let mut slot = picture.on_device.lock().expect("no holder panics");
        if let Some(image) = &*slot {
            return Ok(image.clone());
        }
        let (tile, width, height) = (&self.tiles[&layout.format()].1, layout.width(), layout.height());
        let mut image = Image::with_format(self.stream, layout.format(), width, height)?;
        for y in (0..height).step_by(tile.height()) {
            for x in (0..width).step_by(tile.width()) {
                let part = Rect::new(0, 0, tile.width().min(width - x), tile.height().min(height - y));
                self.stream.copy(tile.region(part)?, image.region_mut(Rect { x, y, ..part })?)?;
            }
        }
        Ok(slot.insert(Arc::new(image)).clone())
    }

    fn picture(&self, layout: Layout) -> Arc<Picture> {
        let mut made = self.made.lock().expect("no holder panics");
        made.entry((layout.format(), layout.width(), layout.height())).or_default().clone()
    }
}
