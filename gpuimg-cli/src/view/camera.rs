//! Which part of the picture the window shows.

use gpuimg_gl::Area;

const ZOOMS: (f64, f64) = (1.0 / 4096.0, 256.0);

/// From the picture's pixels to the window's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub zoom: f64,
    /// Where the picture's top left is in the window.
    corner: [f64; 2],
}

impl Camera {
    /// All of `extent` in the middle of `window`. It is enlarged only by whole numbers, so that pixels stay equal.
    pub fn fitting(extent: [f64; 2], window: [f64; 2]) -> Self {
        let zoom = Area::fitting(extent, window).size[0] / extent[0];
        let zoom = if zoom > 1.0 { zoom.floor() } else { zoom }.clamp(ZOOMS.0, ZOOMS.1);
        Self { zoom, corner: [0, 1].map(|axis| ((window[axis] - extent[axis] * zoom) / 2.0).floor()) }
    }

    /// Keeps what is at `pivot` of the window there.
    pub fn zoomed(self, factor: f64, pivot: [f64; 2]) -> Self {
        let (zoom, under) = ((self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1), self.in_picture(pivot));
        Self { zoom, corner: [0, 1].map(|axis| pivot[axis] - under[axis] * zoom) }
    }

    pub fn moved(self, by: [f64; 2]) -> Self {
        Self { corner: [0, 1].map(|axis| self.corner[axis] + by[axis]), ..self }
    }

    pub fn in_window(self, Area { corner, size }: Area) -> Area {
        Area {
            corner: [0, 1].map(|axis| self.corner[axis] + corner[axis] * self.zoom),
            size: size.map(|side| side * self.zoom),
        }
    }

    fn in_picture(self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.corner[axis]) / self.zoom)
    }
}
