//! Where each picture lies in the window.

use gpuimg_gl::Area;

use super::camera::Camera;
use super::controls::{Controls, Mode};
use super::scene::Scene;

/// Between the pyramid's levels, as a fraction of the picture's longer side.
const GAP: f64 = 0.02;
/// In the window's pixels.
const HALF_SPLIT_LINE: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Before,
    After,
    Level(usize),
}

pub struct Panel {
    pub content: Content,
    /// In texels.
    size: [f64; 2],
    pub area: Area,
    pub clip: Area,
}

impl Panel {
    /// The texel that the window's pixel at `point` shows.
    pub fn texel_at(&self, point: [f64; 2]) -> Option<[usize; 2]> {
        let (shown, point) = (self.area.within(self.clip), point.map(|coordinate| coordinate.floor() + 0.5));
        let is_inside =
            (0..2).all(|axis| (0.0..shown.size[axis]).contains(&(point[axis] - shown.corner[axis])));
        let texel =
            |axis: usize| (point[axis] - self.area.corner[axis]) / self.area.size[axis] * self.size[axis];
        is_inside.then(|| [0, 1].map(|axis| texel(axis).min(self.size[axis] - 1.0) as usize))
    }
}

/// The camera, and the panels that it sees.
pub fn arrange(scene: &Scene, controls: &Controls, window: [f64; 2]) -> (Camera, Vec<Panel>) {
    let size = scene.after.size();
    let levels = if controls.mode == Mode::Pyramid { scene.pyramid.levels().len() } else { 0 };
    // The picture and each level get a cell of one size, in the grid that shows them largest.
    let gap = (GAP * size[0].max(size[1])).ceil();
    let extent = |columns: usize| {
        let counts = [columns, (levels + 1).div_ceil(columns)];
        [0, 1].map(|axis| counts[axis] as f64 * (size[axis] + gap) - gap)
    };
    let zoom = |&columns: &usize| Area::fitting(extent(columns), window).size[0] / extent(columns)[0];
    let columns = (1..=levels + 1).max_by(|a, b| zoom(a).total_cmp(&zoom(b))).unwrap_or(1);
    let camera = controls.camera.unwrap_or(Camera::fitting(extent(columns), window));
    let cell = |index: usize, covered: [f64; 2]| {
        let corner = [(index % columns) as f64 * (size[0] + gap), (index / columns) as f64 * (size[1] + gap)];
        camera.in_window(Area { corner, size: covered })
    };

    let whole = cell(0, size);
    let mut panels = vec![Panel { content: Content::After, size, area: whole, clip: whole }];
    if controls.mode == Mode::Split {
        let split = (window[0] * (0.5 + controls.split)).round();
        panels[0].clip = Area { corner: [split + HALF_SPLIT_LINE, 0.0], size: window };
        let clip = Area { corner: [0.0; 2], size: [split - HALF_SPLIT_LINE, window[1]] };
        panels.push(Panel { content: Content::Before, size: scene.before.size(), area: whole, clip });
    }
    panels.extend((0..levels).map(|level| {
        let square = f64::from(2u32 << level);
        let texels = size.map(|side| (side / square).ceil());
        let area = cell(level + 1, texels.map(|side| side * square));
        Panel { content: Content::Level(level), size: texels, area, clip: cell(level + 1, size) }
    }));
    (camera, panels)
}
