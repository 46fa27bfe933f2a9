//! Keeps the application's OpenGL errors apart from ours.
//!
//! `glGetError` clears what it reports. So an error that is pending on entry is read, and raised again on the
//! way out by a harmless call that fails in the same way.

use gl_interop_sys::gl::{self, Gl, types::GLenum};
use smallvec::SmallVec;

use super::{Scope, Setting};
use crate::{Error, Result};

/// A context may hold a flag for each kind of error. A lost one may never run out of them.
const MOST_FLAGS: usize = 8;

pub const EARLIER_COMMANDS: &str = "running commands before this call";

pub type Flags = SmallVec<[GLenum; 2]>;

pub fn can_be_raised(code: GLenum) -> bool {
    matches!(
        code,
        gl::INVALID_ENUM | gl::INVALID_VALUE | gl::INVALID_OPERATION | gl::INVALID_FRAMEBUFFER_OPERATION
    )
}

/// Fails in a lost context, where queries write nothing. In any other, it leaves pending errors alone.
///
/// # Safety
/// `gl` must be loaded for the current context.
pub unsafe fn check_answers(gl: &Gl) -> Result<()> {
    let mut size = 0;
    // SAFETY: every version has this integer.
    unsafe { gl.GetIntegerv(gl::MAX_TEXTURE_SIZE, &mut size) };
    if size == 0 { Err(Error::Gl { during: EARLIER_COMMANDS, code: gl::CONTEXT_LOST }) } else { Ok(()) }
}

impl Scope<'_> {
    pub(super) fn take_errors(&self) -> Flags {
        // SAFETY: the context is current.
        let next = || Some(unsafe { self.GetError() }).filter(|&code| code != gl::NO_ERROR);
        let flags: Flags = std::iter::from_fn(next).take(MOST_FLAGS).collect();
        self.context().0.is_lost.update(|is_lost| is_lost || flags.contains(&gl::CONTEXT_LOST));
        flags
    }

    /// Runs calls that may fail, unseen by the application's debug callback, and says whether they worked.
    pub(crate) fn attempt(&self, calls: impl FnOnce()) -> bool {
        self.error_of(calls).is_none()
    }

    /// Fails while conditional rendering is on, since OpenGL might then skip our draws and dispatches unseen.
    pub(crate) fn check_unconditional(&self) -> Result<()> {
        // No query tells it, and it cannot be paused. But a second one is refused with another error than a bad
        // name is.
        // SAFETY: the context is current, and the call fails either way.
        match self.error_of(|| unsafe { self.BeginConditionalRender(0, gl::QUERY_NO_WAIT) }) {
            Some(gl::INVALID_OPERATION) => Err(Error::Invalid(
                "conditional rendering is on, and might discard the work: call glEndConditionalRender first"
                    .into(),
            )),
            _ => Ok(()),
        }
    }

    fn error_of(&self, calls: impl FnOnce()) -> Option<GLenum> {
        self.collect_errors();
        self.quietly(calls);
        self.take_errors().first().copied()
    }

    pub(super) fn raise(&self, code: GLenum) {
        // SAFETY: the context is current. Each call fails, so it changes nothing and reads no pointer.
        self.quietly(|| unsafe {
            match code {
                gl::INVALID_ENUM => self.DepthFunc(gl::NONE),
                gl::INVALID_VALUE => self.LineWidth(-1.0),
                gl::INVALID_OPERATION => self.BeginQuery(gl::TIME_ELAPSED, 0),
                _ => {
                    let (bound, mut empty) = (self.integer(gl::DRAW_FRAMEBUFFER_BINDING), 0);
                    self.GenFramebuffers(1, &mut empty);
                    self.BindFramebuffer(gl::DRAW_FRAMEBUFFER, empty);
                    self.Clear(gl::COLOR_BUFFER_BIT);
                    self.BindFramebuffer(gl::DRAW_FRAMEBUFFER, bound as u32);
                    self.DeleteFramebuffers(1, &empty);
                }
            }
        });
    }

    fn quietly(&self, calls: impl FnOnce()) {
        if !self.info().has((4, 3), "GL_KHR_debug") {
            return calls();
        }
        let quiet = Setting::Enabled(gl::DEBUG_OUTPUT, false);
        let before = quiet.read(self);
        quiet.write(self);
        calls();
        before.write(self);
    }
}
