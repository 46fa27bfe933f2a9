//! The pictures of one file: one, or the pages of a TIFF stack, each decoded when it is asked for.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use anyhow::{Context, Result};

use super::picture::Picture;
use super::tiff::Stack;
use crate::report::ensure_usage;

/// The user's choices in reading an image file.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Reading {
    /// Take only this page of a TIFF stack, counted from 1
    #[arg(long, value_name = "N")]
    pub page: Option<NonZeroUsize>,
    /// Round wide integers and 64-bit floats that f32 does not hold, in place of refusing the file
    #[arg(long)]
    pub round: bool,
}

pub enum Pages {
    One(Picture),
    /// Of two or more.
    Stack(Stack),
}

impl Pages {
    pub(super) fn of_tiff(stack: Stack) -> Result<Self> {
        Ok(if stack.count() == 1 { Self::One(stack.page(0)?) } else { Self::Stack(stack) })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Stack(stack) => stack.count(),
        }
    }

    /// The pixels of all pages, over those of the first.
    pub fn weight(&self) -> f64 {
        match self {
            Self::One(_) => 1.0,
            Self::Stack(stack) => stack.weight,
        }
    }

    /// A single picture stands for every page.
    pub fn get(&self, index: usize) -> Result<Cow<'_, Picture>> {
        match self {
            Self::One(picture) => Ok(Cow::Borrowed(picture)),
            Self::Stack(stack) => {
                stack.page(index).map(Cow::Owned).with_context(|| format!("page {}", index + 1))
            }
        }
    }

    pub fn into_first(self) -> Result<Picture> {
        match self {
            Self::One(picture) => Ok(picture),
            Self::Stack(_) => self.get(0).map(Cow::into_owned),
        }
    }

    /// Only the page of that number, if there is a number.
    pub fn pick(self, page: Option<NonZeroUsize>) -> Result<Self> {
        let (Some(page), count) = (page, self.count()) else { return Ok(self) };
        ensure_usage!(page.get() <= count, "it has no page {page}: the last is {count}");
        if count == 1 {
            return Ok(self);
        }
        let mut picture = self.get(page.get() - 1)?.into_owned();
        picture.metadata.tiff.forget_description();
        Ok(Self::One(picture))
    }
}
