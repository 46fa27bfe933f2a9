//! A plan says, for each size of rectangle, which lane makes its candidates and from which parts.
//!
//! The first plan is hierarchical tiling (Adams 2021, Sugy 2025): strips are peeled off each window down to
//! the core that the whole tile shares, and the core is merged from sorted columns.

use super::Shape;
use super::merge::MAX_LISTS;
use super::rectangle::{Rectangle, X, Y};

/// Where along an axis to cut.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    /// Leave what the neighbouring group of outputs sees too.
    Peel,
    /// On a grid, so that overlapping rectangles get the same parts: on the line nearest the middle, of
    /// those `2^level` apart that pass through `origin`, or else on a finer grid.
    Grid { level: u8, origin: u8 },
    /// This far from the rectangle's start.
    Offset(u8),
}

/// Which side of a cut is itself cut, by the rule for its size, so that three parts are merged at once.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Recut {
    Neither,
    Larger,
    Smaller,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rule {
    pub axis: usize,
    pub position: Position,
    pub recut: Recut,
    /// The lane that loads this column of the rectangle makes it, and others fetch it by shuffle.
    /// With `None`, each lane that needs it makes it.
    pub anchor: Option<u8>,
}

/// How a lane gets the candidates of a rectangle.
pub(super) enum Source {
    /// It is one of the lane's own pixels.
    Input,
    /// The lane this far to the right has them, and knows the rectangle by other coordinates.
    Lane(isize, Rectangle),
    /// It merges these parts, of which the last may be empty.
    Parts([Rectangle; MAX_LISTS]),
}

#[derive(Clone)]
pub(super) struct Plan {
    pub shape: Shape,
    rules: Vec<Rule>,
}

impl Plan {
    /// Hierarchical tiling, with the core cut into blocks that start at `grid_origin`.
    pub fn hierarchical(shape: Shape, grid_origin: usize) -> Self {
        let sizes = (1..=shape.window_height)
            .flat_map(|height| (1..=shape.window_width).map(move |width| [width, height]));
        let rule = |size: [usize; 2]| {
            let peel = [X, Y]
                .into_iter()
                .filter(|&axis| can_peel(shape, size, axis))
                .max_by_key(|&axis| (size[axis], axis == X));
            let (axis, position) = match peel {
                Some(axis) => (axis, Position::Peel),
                None if size[X] > 1 => (X, Position::Grid { level: 2, origin: grid_origin as u8 % 4 }),
                None => (Y, Position::Offset(size[Y] as u8 / 2)),
            };
            let recut = if size[X] * size[Y] == 3 { Recut::Larger } else { Recut::Neither };
            Rule { axis, position, recut, anchor: (size[X] <= shape.tile_width).then_some(size[X] as u8 / 2) }
        };
        Self { shape, rules: sizes.map(rule).collect() }
    }

    pub fn rule(&self, size: [usize; 2]) -> Rule {
        self.rules[self.size_index(size)]
    }

    pub fn set_rule(&mut self, size: [usize; 2], rule: Rule) {
        let index = self.size_index(size);
        self.rules[index] = rule;
    }

    /// Numbers the sizes that fit in the window.
    pub fn size_index(&self, [width, height]: [usize; 2]) -> usize {
        (height - 1) * self.shape.window_width + width - 1
    }

    /// `consulted` hears of each size whose rule decides the parts.
    pub fn source(&self, rectangle: Rectangle, mut consulted: impl FnMut([usize; 2])) -> Source {
        let rule = self.rule(rectangle.size);
        if let Some(anchor) = rule.anchor {
            let column =
                (rectangle.start[X] + usize::from(anchor)) as isize - self.shape.own_column() as isize;
            let lane = column >> self.shape.tile_width.ilog2();
            if lane != 0 {
                let mut there = rectangle;
                there.start[X] = rectangle.start[X]
                    .checked_add_signed(-lane * self.shape.tile_width as isize)
                    .expect("a column of the tile");
                return Source::Lane(lane, there);
            }
        }
        if rectangle.area() == 1 {
            return Source::Input;
        }
        let mut cut = |rectangle: Rectangle| {
            consulted(rectangle.size);
            self.cut(rectangle)
        };
        let [larger, smaller] = cut(rectangle);
        let (whole, [second, third]) = match rule.recut {
            Recut::Larger if larger.area() > 1 => (smaller, cut(larger)),
            Recut::Smaller if smaller.area() > 1 => (larger, cut(smaller)),
            _ => (larger, [smaller, Rectangle::default()]),
        };
        Source::Parts(if whole.area() >= second.area() {
            [whole, second, third]
        } else {
            [second, third, whole]
        })
    }

    fn cut(&self, rectangle: Rectangle) -> [Rectangle; 2] {
        let Rule { axis, position, .. } = self.rule(rectangle.size);
        let (start, length) = (rectangle.start[axis], rectangle.size[axis]);
        let offset = match position {
            Position::Peel => {
                let group = self.shape.window()[axis] + 1 - length;
                // The extent common to a group starts at the group's last output.
                let is_second_group = (start + 1) & group == 0;
                if is_second_group { length - group } else { group }
            }
            Position::Grid { level, origin } => grid_offset(start + 16 - usize::from(origin), length, level),
            Position::Offset(offset) => offset.into(),
        };
        rectangle.split(axis, offset)
    }
}

/// Whether this is the extent common to a group of outputs, in a tile with room for two such groups.
pub(super) fn can_peel(shape: Shape, size: [usize; 2], axis: usize) -> bool {
    let group = shape.window()[axis] + 1 - size[axis];
    group.is_power_of_two() && 2 * group <= shape.tile()[axis] && group < size[axis]
}

/// The offset of the inner multiple of `2^level` nearest the middle of `start..start + length`, trying lower
/// levels until there is one.
fn grid_offset(start: usize, length: usize, level: u8) -> usize {
    let line = (2 * start + length + (1 << level) - 1) >> (level + 1) << level;
    if start < line && line < start + length { line - start } else { grid_offset(start, length, level - 1) }
}
