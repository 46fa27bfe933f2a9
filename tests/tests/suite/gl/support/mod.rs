//! What the OpenGL topics share.

mod application;
mod paint;
mod picture;
#[cfg(unix)]
pub mod x11;

use anyhow::{Result, ensure};
use gpuimg_core::Device;
use gpuimg_gl::gl::types::GLenum;
use gpuimg_gl::{Context, ContextOptions, Reducer};

pub use self::application::Application;
pub use self::paint::{clear, paint_first_sample, program};
pub use self::picture::Picture;
use crate::support::needs::Need;

/// The two ways to reduce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Compute,
    Fragment,
}

impl Method {
    pub const BOTH: [Self; 2] = [Self::Compute, Self::Fragment];

    /// What ends the name of a trial.
    pub fn suffix(self) -> &'static str {
        if self == Self::Compute { "" } else { "::gl_3_3" }
    }

    /// A headless context that is not current.
    pub fn context(self) -> Result<Context> {
        let options = ContextOptions { only_3_3: self == Self::Fragment, ..ContextOptions::default() };
        let context = Context::headless_with(Some(&Device::best()?), &options)
            .map_err(|error| Need::Gl.missing(error))?;
        match (self, context.info().has_compute) {
            (Self::Compute, false) => {
                Err(Need::Gl.missing(format!("{} has no compute shaders", context.info())))
            }
            (Self::Fragment, true) => anyhow::bail!("a context that is held to 3.3 uses compute shaders"),
            _ => Ok(context),
        }
    }

    /// A headless context that is current, and its reducer.
    pub fn reducer(self) -> Result<(Context, Reducer)> {
        let context = self.context()?;
        context.make_current()?;
        let reducer = Reducer::new(&context)?;
        Ok((context, reducer))
    }
}

pub fn headless() -> Result<Context> {
    Method::Compute.context()
}

/// The context must be current.
pub fn integer(context: &Context, name: GLenum) -> i32 {
    let mut values = [0; 4];
    // SAFETY: no state that the tests ask for has more than four values.
    unsafe { context.gl().GetIntegerv(name, values.as_mut_ptr()) };
    values[0]
}

/// Fails unless each channel is the same as `expected`'s, or within its `slack`.
pub fn ensure_near(found: [f64; 4], expected: [f64; 4], slack: [f64; 4]) -> Result<()> {
    let is_near = |channel: usize| {
        let (found, expected) = (found[channel], expected[channel]);
        found == expected
            || (found - expected).abs() <= slack[channel]
            || (found.is_nan() && expected.is_nan())
    };
    ensure!((0..4).all(is_near), "found {found:?}, expected {expected:?} within {slack:?}");
    Ok(())
}

/// As [`ensure_near`], to single precision, for values of about 1.
pub fn ensure_about(found: [f64; 4], expected: [f64; 4]) -> Result<()> {
    ensure_near(found, expected, [1e-6; 4])
}
