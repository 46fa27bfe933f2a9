//! Rectangles of pixels, and which of their ranks can be a median.
//!
//! Coordinates are relative to a lane: the window of its output (x, y) starts at (x, y).

use std::ops::Range;

use super::Shape;
use super::merge::{MAX_LISTS, Problem};

/// Indices into pairs of coordinates.
pub(super) const X: usize = 0;
pub(super) const Y: usize = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Rectangle {
    pub start: [usize; 2],
    pub size: [usize; 2],
}

impl Rectangle {
    pub fn area(self) -> usize {
        self.size[X] * self.size[Y]
    }

    /// The two sides of a cut `offset` pixels along `axis`, the larger first.
    pub fn split(self, axis: usize, offset: usize) -> [Self; 2] {
        let (mut before, mut after) = (self, self);
        before.size[axis] = offset;
        after.start[axis] += offset;
        after.size[axis] -= offset;
        if before.size[axis] >= after.size[axis] { [before, after] } else { [after, before] }
    }
}

impl Shape {
    pub(super) fn window(self) -> [usize; 2] {
        [self.window_width, self.window_height]
    }

    pub(super) fn tile(self) -> [usize; 2] {
        [self.tile_width, self.tile_height]
    }

    /// The first column that the lane loads itself, which is the one under its first output.
    pub(super) fn own_column(self) -> usize {
        self.window_width / 2
    }

    /// The window of each output, in Z order, so that those which share the most are together.
    pub(super) fn windows(self) -> Vec<Rectangle> {
        let starts = (0..self.tile_height).flat_map(|y| (0..self.tile_width).map(move |x| [x, y]));
        let mut windows: Vec<_> = starts.map(|start| Rectangle { start, size: self.window() }).collect();
        let spread = |n: usize| (0..4).map(|bit| (n >> bit & 1) << (2 * bit)).sum::<usize>();
        windows.sort_by_key(|window| spread(window.start[X]) + 2 * spread(window.start[Y]));
        windows
    }

    /// Among `area` pixels of a window, the ranks with no more on either side than the wanted rank has.
    pub(super) fn candidates(self, area: usize) -> Range<usize> {
        let from_top = self.window_width * self.window_height - self.rank;
        area.saturating_sub(from_top)..area.min(self.rank + 1)
    }

    /// The merge that turns the candidates of `parts` into those of their union.
    pub(super) fn merge_of(self, parts: [Rectangle; MAX_LISTS]) -> Problem {
        let lists = parts.map(|part| self.candidates(part.area()));
        let below: usize = lists.iter().map(|list| list.start).sum();
        let union = self.candidates(parts.iter().map(|part| part.area()).sum());
        Problem { lengths: lists.map(|list| list.len()), start: union.start - below, end: union.end - below }
    }
}
