//! The one way into a context. A scope makes sure that it is current, and undoes each change of its state.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use gl_interop_sys::gl::types::{GLenum, GLint, GLuint};
use gl_interop_sys::gl::{self, Gl};
use smallvec::SmallVec;

use super::binding::Suspended;
use super::errors::{EARLIER_COMMANDS, Flags, can_be_raised};
use super::{Context, ContextInfo, Setting};
use crate::{Error, Result};

/// Mesa's switch for downloads with the top row first.
const PACK_INVERT_MESA: GLenum = 0x8758;

thread_local! {
    static OPEN_ON_THREAD: Cell<usize> = const { Cell::new(0) };
}

/// Proof that a context is current. It dereferences to OpenGL's functions.
pub struct Scope<'a> {
    context: &'a Context,
    what: &'static str,
    /// What each changed setting was, in the order of first change.
    found: RefCell<SmallVec<[Setting; 32]>>,
    applications_errors: Flags,
    our_error: Cell<Option<GLenum>>,
    _previous: Option<Suspended>,
}

impl<'a> Scope<'a> {
    pub(super) fn open(context: &'a Context, what: &'static str) -> Result<Self> {
        let mut previous = None;
        if !context.is_current() {
            context.check_ours()?;
            previous = Some(Suspended::new());
            context.bind()?;
        }
        context.0.open_scopes.update(|count| count + 1);
        OPEN_ON_THREAD.set(OPEN_ON_THREAD.get() + 1);
        let mut scope = Self {
            context,
            what,
            found: RefCell::default(),
            applications_errors: Flags::new(),
            our_error: Cell::new(None),
            _previous: previous,
        };
        scope.applications_errors = scope.take_errors();
        match scope.loss().or(scope.applications_errors.iter().copied().find(|&code| !can_be_raised(code))) {
            Some(code) => Err(Error::Gl { during: EARLIER_COMMANDS, code }),
            None => Ok(scope),
        }
    }

    pub(super) fn close(self) -> Result<()> {
        self.restore();
        self.check()
    }

    pub(super) fn any_is_open() -> bool {
        OPEN_ON_THREAD.get() > 0
    }

    /// The context that is current.
    pub fn context(&self) -> &'a Context {
        self.context
    }

    pub(crate) fn info(&self) -> &'a ContextInfo {
        self.context.info()
    }

    /// Fails if a call in this scope has raised an OpenGL error.
    pub(crate) fn check(&self) -> Result<()> {
        self.collect_errors();
        self.loss().or(self.our_error.get()).map_or(Ok(()), |code| Err(Error::Gl { during: self.what, code }))
    }

    fn loss(&self) -> Option<GLenum> {
        self.context.0.is_lost.get().then_some(gl::CONTEXT_LOST)
    }

    pub(super) fn collect_errors(&self) {
        self.our_error.set(self.our_error.get().or(self.take_errors().first().copied()));
    }

    /// Changes a piece of state until the scope ends.
    pub(crate) fn set(&self, setting: Setting) {
        if let Some(side_effect) = setting.side_effect() {
            self.remember(side_effect.read(self));
        }
        let found = setting.read(self);
        if found != setting {
            self.remember(found);
            setting.write(self);
        }
    }

    fn remember(&self, setting: Setting) {
        let mut found = self.found.borrow_mut();
        if !found.iter().any(|earlier| earlier.is_same_state(&setting)) {
            found.push(setting);
        }
    }

    fn restore(&self) {
        self.found.borrow_mut().drain(..).rev().for_each(|setting| setting.write(self));
    }

    /// Binds a texture to unit 0, and makes that the active unit.
    pub(crate) fn bind_texture(&self, target: GLenum, name: GLuint) {
        self.set(Setting::Texture { unit: 0, target, name });
    }

    /// Makes uploads take tight rows from `buffer`, or from client memory if that is 0.
    pub(crate) fn unpack_from(&self, buffer: GLuint) {
        self.set(Setting::Buffer(gl::PIXEL_UNPACK_BUFFER, buffer));
        self.set(Setting::PixelStore(gl::UNPACK_ALIGNMENT, 1));
        for name in
            [gl::UNPACK_ROW_LENGTH, gl::UNPACK_SKIP_ROWS, gl::UNPACK_SKIP_PIXELS, gl::UNPACK_SWAP_BYTES]
        {
            self.set(Setting::PixelStore(name, 0));
        }
    }

    /// Makes downloads put tight rows in `buffer`, or in client memory if that is 0.
    pub(crate) fn pack_into(&self, buffer: GLuint) {
        self.set(Setting::Buffer(gl::PIXEL_PACK_BUFFER, buffer));
        self.set(Setting::PixelStore(gl::PACK_ALIGNMENT, 1));
        let skips = [gl::PACK_SKIP_ROWS, gl::PACK_SKIP_PIXELS, gl::PACK_SKIP_IMAGES];
        for name in skips.into_iter().chain([gl::PACK_ROW_LENGTH, gl::PACK_SWAP_BYTES]) {
            self.set(Setting::PixelStore(name, 0));
        }
        if self.info().has_extension("GL_MESA_pack_invert") {
            self.set(Setting::PixelStore(PACK_INVERT_MESA, 0));
        }
    }

    /// Makes blits and clears write every pixel of `framebuffer`, unconverted.
    pub(crate) fn draw_into(&self, framebuffer: GLuint) {
        self.set(Setting::Framebuffer(gl::DRAW_FRAMEBUFFER, framebuffer));
        self.set(Setting::ColorMask(0, [gl::TRUE; 4]));
        for capability in [gl::SCISSOR_TEST, gl::RASTERIZER_DISCARD, gl::FRAMEBUFFER_SRGB, gl::DITHER] {
            self.set(Setting::Enabled(capability, false));
        }
    }

    /// `name` must be state of one value.
    pub(crate) fn integer(&self, name: GLenum) -> GLint {
        let mut value = 0;
        // SAFETY: the context is current, and this crate asks only for single values.
        unsafe { self.GetIntegerv(name, &mut value) };
        value
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.restore();
        let inner = &self.context.0;
        inner.open_scopes.update(|count| count - 1);
        OPEN_ON_THREAD.set(OPEN_ON_THREAD.get() - 1);
        // SAFETY: the context is current until `_previous` is dropped.
        unsafe { inner.registry.unregister_dropped() };
        // Not earlier, since an outer scope may yet bind one of them again.
        if inner.open_scopes.get() == 0 {
            // SAFETY: the context is current until `_previous` is dropped.
            unsafe { inner.delete_dropped() };
        }
        self.applications_errors
            .iter()
            .filter(|&&code| can_be_raised(code))
            .for_each(|&code| self.raise(code));
    }
}

impl Deref for Scope<'_> {
    type Target = Gl;

    fn deref(&self) -> &Gl {
        self.context.gl()
    }
}
