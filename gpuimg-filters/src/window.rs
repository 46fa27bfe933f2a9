//! The size of a filter's window.

use std::fmt;
use std::str::FromStr;

use gpuimg_core::{Error, Result};

/// A window's size in pixels. Made from `5` or `(5, 3)`, and written `5` or `5x3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Window {
    /// Itself, if each side is from 1 to `longest`.
    pub(crate) fn within(self, longest: usize) -> Result<Self> {
        if [self.width, self.height].iter().all(|side| (1..=longest).contains(side)) {
            return Ok(self);
        }
        Err(Error::Invalid(format!("the window cannot be {self}: each side must be from 1 to {longest}")))
    }
}

impl From<usize> for Window {
    fn from(side: usize) -> Self {
        (side, side).into()
    }
}

impl From<(usize, usize)> for Window {
    fn from((width, height): (usize, usize)) -> Self {
        Self { width, height }
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
        let sides = width.parse().ok().zip(height.parse().ok());
        sides
            .map(Self::from)
            .ok_or_else(|| Error::Invalid(format!("{text:?} is not a window size: write it as 5 or 5x3")))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}", self.width, self.height))
    }
}
