//! OpenGL contexts: ours, headless or in a window, and the application's.

mod application;
mod binding;
mod create;
mod errors;
mod headless;
mod info;
mod scope;
mod setting;
mod window;
mod x_errors;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};

use gl_interop_sys::gl::{CONTEXT_LOST, Gl, types::GLuint};

use self::application::Marker;
pub(crate) use self::binding::Binding;
use self::create::Created;
pub use self::create::{ContextOptions, WindowSystem};
pub use self::info::ContextInfo;
pub use self::scope::Scope;
pub(crate) use self::setting::Setting;
use crate::resource::ObjectKind;
use crate::share::{Loaded, Registry};
use crate::{Error, Result};

thread_local! {
    /// The context that [`Context::make_current`] was last called on.
    static LEFT_CURRENT: RefCell<Weak<Inner>> = const { RefCell::new(Weak::new()) };
}

/// An OpenGL context. Clones are the same context, and it lives as long as any object made in it.
///
/// It belongs to the thread that made it, as do its objects.
#[derive(Clone)]
pub struct Context(Rc<Inner>, Rc<Loaded>);

struct Inner {
    gl: Box<Gl>,
    info: ContextInfo,
    binding: Binding,
    owner: Owner,
    open_scopes: Cell<usize>,
    /// `glGetError` tells of a loss only after a command, and forgets it when asked.
    is_lost: Cell<bool>,
    /// Objects that were dropped while a scope was open or the context was not current.
    dropped: RefCell<Vec<(ObjectKind, GLuint)>>,
    registry: Registry,
}

enum Owner {
    Library(Created),
    Application(Marker),
}

impl Context {
    fn new(gl: Box<Gl>, info: ContextInfo, binding: Binding, owner: Owner) -> Self {
        Self(
            Rc::new(Inner {
                gl,
                info,
                binding,
                owner,
                open_scopes: Cell::new(0),
                is_lost: Cell::new(false),
                dropped: RefCell::default(),
                registry: Registry::default(),
            }),
            Rc::default(),
        )
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.0.registry
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.1
    }

    /// The same context for the loaded textures to hold, which would otherwise keep themselves alive.
    pub(crate) fn without_loaded(&self) -> Self {
        Self(self.0.clone(), Rc::default())
    }

    /// Its version, renderer and vendor.
    pub fn info(&self) -> &ContextInfo {
        &self.0.info
    }

    /// OpenGL's functions, which act on whichever context is current: see [`enter`](Self::enter) and
    /// [`make_current`](Self::make_current).
    pub fn gl(&self) -> &Gl {
        &self.0.gl
    }

    /// Whether it is current on this thread.
    pub fn is_current(&self) -> bool {
        self.0.is_current()
    }

    /// Runs `work` with this context current. If it is ours, whatever was current before is so again afterwards.
    ///
    /// # Errors
    /// [`Error::NotCurrent`] if it is the application's and is not current; [`Error::Gl`] if `work` raises an
    /// OpenGL error. One that was pending before is left pending.
    pub fn enter<T>(&self, work: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        self.during("running the caller's commands", work)
    }

    /// As [`enter`](Self::enter), with what an OpenGL error is to be blamed on.
    pub(crate) fn during<T>(&self, what: &'static str, work: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        let scope = Scope::open(self, what)?;
        let result = work(&scope);
        match scope.close() {
            // A lost context answers no query, so any other error would name the wrong cause.
            Err(lost @ Error::Gl { code: CONTEXT_LOST, .. }) => Err(lost),
            closed => result.and_then(|value| closed.map(|()| value)),
        }
    }

    /// Makes our context current and leaves it so, which saves two switches in every later call.
    ///
    /// # Errors
    /// [`Error::NotCurrent`] if it is the application's and is not current, or inside another's
    /// [`enter`](Self::enter).
    pub fn make_current(&self) -> Result<()> {
        if !self.is_current() {
            self.check_ours()?;
            if Scope::any_is_open() {
                return Err(Error::NotCurrent(
                    "make_current was called inside another context's enter: nest a call to enter instead"
                        .into(),
                ));
            }
            Binding::release();
            self.bind()?;
        }
        LEFT_CURRENT.set(Rc::downgrade(&self.0));
        Ok(())
    }

    /// For a context that is not current, since only ours may be made so.
    fn check_ours(&self) -> Result<()> {
        if matches!(self.0.owner, Owner::Library(_)) {
            return Ok(());
        }
        // A lost context cannot show its marker.
        // SAFETY: a context is current, and it has the handle that `gl` was loaded for.
        self.0.binding.is_current().then(|| unsafe { errors::check_answers(self.gl()) }).transpose()?;
        let found = if Binding::current().is_some() { "another" } else { "no context" };
        Err(Error::NotCurrent(format!(
            "the application's context ({}) is not current on this thread, where {found} is: make it current \
             first, or wrap the new one if it was destroyed",
            self.info()
        )))
    }

    /// Makes our context current on a thread that has none.
    fn bind(&self) -> Result<()> {
        // SAFETY: the context is ours, so it and its surface live as long as `self`.
        match unsafe { self.0.binding.make_current() } {
            true => Ok(()),
            false => Err(Error::NotCurrent(format!(
                "the context ({}) cannot be made current: its window or its GPU is gone, so create a new one",
                self.info()
            ))),
        }
    }

    /// Deletes an object now, or when the context is next entered.
    pub(crate) fn delete(&self, kind: ObjectKind, name: GLuint) {
        self.0.dropped.borrow_mut().push((kind, name));
        if self.0.open_scopes.get() == 0 {
            // Closing a scope deletes it. If none can be opened, it waits in the list.
            let _ = self.during("deleting an object", |_| Ok(()));
        }
    }

    /// Checks that `what`, made in `owner`, may be used in this context.
    pub(crate) fn check_owns(&self, what: &str, owner: &Self) -> Result<()> {
        match self == owner {
            true => Ok(()),
            false => {
                Err(Error::Invalid(format!("the {what} belongs to another Context: create both from one")))
            }
        }
    }
}

impl Inner {
    fn left_current() -> Option<Rc<Self>> {
        LEFT_CURRENT.try_with(|context| context.borrow().upgrade()).ok().flatten()
    }

    fn is_current(&self) -> bool {
        self.binding.is_current()
            && match &self.owner {
                Owner::Library(_) => true,
                // SAFETY: a context is current, and it has the handle that `gl` was loaded for.
                Owner::Application(marker) => unsafe { marker.is_in_current_context(&self.gl) },
            }
    }

    /// # Safety
    /// The context must be current, with no scope open.
    unsafe fn delete_dropped(&self) {
        for (kind, name) in self.dropped.borrow_mut().drain(..) {
            // SAFETY: the name is of this context, which is current. With no scope open, nothing is mapped.
            unsafe {
                self.registry.unregister_object((kind, name));
                kind.delete(&self.gl, name);
            }
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if !self.is_current() {
            return;
        }
        match &self.owner {
            // A context that is current outlives its destruction.
            Owner::Library(_) => drop(Binding::release()),
            // SAFETY: the context is current.
            Owner::Application(marker) => unsafe {
                self.registry.unregister_dropped();
                self.delete_dropped();
                marker.delete(&self.gl);
            },
        }
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(self.info()).finish()
    }
}
