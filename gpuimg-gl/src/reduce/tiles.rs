//! How a picture is cut into tiles.

use std::ffi::CStr;

use crate::program::Uniform;
use crate::{Error, Result};

/// How to cut a picture, or its region, into tiles. Each tile is reduced over the pixels that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiles {
    /// This many columns and rows. Column `i` starts at pixel `i * width / columns`, rounded down.
    Grid(usize, usize),
    /// This width and height. The last column and row may be smaller.
    Size(usize, usize),
}

impl Tiles {
    /// One tile.
    pub const WHOLE: Self = Self::Grid(1, 1);
}

/// The cuts along one axis: `per` tiles in every `pixels`.
#[derive(Clone, Copy, Debug)]
pub struct Cuts {
    length: usize,
    pixels: usize,
    per: usize,
}

impl Cuts {
    pub fn count(self) -> usize {
        (self.length * self.per).div_ceil(self.pixels)
    }

    pub fn longest(self) -> usize {
        self.pixels.div_ceil(self.per)
    }

    pub fn length_of(self, tile: usize) -> usize {
        let edge = |tile: usize| (tile * self.pixels / self.per).min(self.length);
        edge(tile + 1) - edge(tile)
    }
}

/// The cuts along x and y. `source.glsl` has the same rule.
#[derive(Clone, Copy, Debug)]
pub struct Tiling(pub [Cuts; 2]);

impl Tiling {
    pub fn new(tiles: Tiles, [width, height]: [usize; 2]) -> Result<Self> {
        match tiles {
            Tiles::Grid(columns, rows) if (1..=width).contains(&columns) && (1..=height).contains(&rows) => {
                let cuts = |(length, per)| Cuts { length, pixels: length, per };
                Ok(Self([(width, columns), (height, rows)].map(cuts)))
            }
            Tiles::Grid(columns, rows) => Err(Error::Invalid(format!(
                "{width}x{height} pixels cannot make a grid of {columns}x{rows}: ask for 1 to {width} columns and \
                 1 to {height} rows"
            ))),
            Tiles::Size(x @ 1.., y @ 1..) => {
                let cuts = |(length, side): (usize, usize)| Cuts { length, pixels: side.min(length), per: 1 };
                Ok(Self([(width, x), (height, y)].map(cuts)))
            }
            Tiles::Size(x, y) => {
                Err(Error::Invalid(format!("a tile cannot be {x}x{y}: each side must be at least 1")))
            }
        }
    }

    pub fn counts(&self) -> [usize; 2] {
        self.0.map(Cuts::count)
    }

    pub fn largest(&self) -> [usize; 2] {
        self.0.map(Cuts::longest)
    }

    pub fn uniforms(&self) -> [(&'static CStr, Uniform<'static>); 2] {
        [
            (c"cut_pixels", Uniform::Int2(self.0.map(|cuts| cuts.pixels))),
            (c"cut_per", Uniform::Int2(self.0.map(|cuts| cuts.per))),
        ]
    }
}

/// Combines the x of two pairs, and their y.
pub fn each_axis(a: [usize; 2], b: [usize; 2], combine: impl Fn(usize, usize) -> usize) -> [usize; 2] {
    [combine(a[0], b[0]), combine(a[1], b[1])]
}
