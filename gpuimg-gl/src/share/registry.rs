//! Which of a context's objects are registered with CUDA, and which are mapped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gl_interop_sys::gl::types::GLuint;

use super::registration::Handle;
use crate::resource::{Object, ObjectKind};
use crate::{Context, Error, Result, Scope};

type Identity = (ObjectKind, GLuint);

#[derive(Default)]
pub(crate) struct Registry {
    registered: RefCell<Vec<(Identity, Rc<Handle>)>>,
    mapped: RefCell<Vec<Identity>>,
    pub(super) links: Cell<u64>,
}

impl Context {
    /// How many times a resource has been registered, by any route. In a warm loop, this stands still.
    pub fn registrations(&self) -> u64 {
        self.registry().links.get()
    }
}

impl Registry {
    pub fn check_unmapped(&self, object: &Object) -> Result<()> {
        if !self.mapped.borrow().contains(&object.identity()) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{object} is mapped for CUDA: use it once, and in OpenGL only after the scope"
        )))
    }

    /// Unregisters `object`, which the driver requires before it gets new storage.
    pub fn take_back(&self, gl: &Scope, object: &Object) -> Result<()> {
        object.check(gl)?;
        // SAFETY: the context is current, and the object is not mapped.
        unsafe { self.unregister_object(object.identity()) };
        Ok(())
    }

    /// # Safety
    /// The context must be current, and the object not mapped.
    pub unsafe fn unregister_object(&self, object: Identity) {
        // SAFETY: the caller's contract.
        unsafe { self.unregister(|identity, _| identity == object) };
    }

    /// # Safety
    /// The context must be current.
    pub unsafe fn unregister_dropped(&self) {
        // SAFETY: only the holder of a handle maps it.
        unsafe { self.unregister(|_, handle| Rc::strong_count(handle) == 1) };
    }

    pub(super) fn add(&self, object: &Object, handle: Rc<Handle>) {
        self.registered.borrow_mut().push((object.identity(), handle));
    }

    pub(super) fn set_mapped(&self, object: &Object, is_mapped: bool) {
        let mut mapped = self.mapped.borrow_mut();
        mapped.retain(|&other| other != object.identity());
        mapped.extend(is_mapped.then(|| object.identity()));
    }

    /// # Safety
    /// The context must be current, and nothing that is chosen mapped.
    unsafe fn unregister(&self, is_chosen: impl Fn(Identity, &Rc<Handle>) -> bool) {
        let mut registered = self.registered.borrow_mut();
        for (_, handle) in registered.extract_if(.., |(identity, handle)| is_chosen(*identity, handle)) {
            // SAFETY: the caller's contract, and it leaves the list.
            unsafe { handle.unregister() };
        }
    }
}
