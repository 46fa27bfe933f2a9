//! Which context is current on this thread, whoever created it.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;

use gl_interop_sys::window_system::{
    EGL_DRAW, EGL_HEIGHT, EGL_READ, EGL_WIDTH, Egl, GLX_HEIGHT, GLX_WIDTH, Glx, Handle, User32, Wgl,
};

use super::Inner;

#[derive(Clone, Copy)]
enum System {
    Egl(&'static Egl),
    Glx(&'static Glx),
    Wgl(&'static Wgl),
}

impl System {
    fn current_context(self) -> Handle {
        // SAFETY: these take nothing, and may be called on any thread.
        unsafe {
            match self {
                Self::Egl(egl) => (egl.eglGetCurrentContext)(),
                Self::Glx(glx) => (glx.glXGetCurrentContext)(),
                Self::Wgl(wgl) => (wgl.wglGetCurrentContext)(),
            }
        }
    }
}

/// A context with the surfaces that it was current on.
#[derive(Clone, Copy)]
pub struct Binding {
    system: System,
    display: Handle,
    draw: Handle,
    read: Handle,
    context: Handle,
}

impl Binding {
    pub fn current() -> Option<Self> {
        let systems = [Egl::get().map(System::Egl), Glx::get().map(System::Glx), Wgl::get().map(System::Wgl)];
        let mut contexts = systems.into_iter().flatten().map(|system| (system, system.current_context()));
        let (system, context) = contexts.find(|(_, context)| !context.is_null())?;
        // SAFETY: these only read the thread's state.
        let (display, draw, read) = unsafe {
            match system {
                System::Egl(egl) => {
                    let surface = egl.eglGetCurrentSurface;
                    ((egl.eglGetCurrentDisplay)(), surface(EGL_DRAW), surface(EGL_READ))
                }
                System::Glx(glx) => (
                    (glx.glXGetCurrentDisplay)(),
                    (glx.glXGetCurrentDrawable)(),
                    (glx.glXGetCurrentReadDrawable)(),
                ),
                System::Wgl(wgl) => (null_mut(), (wgl.wglGetCurrentDC)(), (wgl.wglGetCurrentDC)()),
            }
        };
        Some(Self { system, display, draw, read, context })
    }

    pub fn is_current(&self) -> bool {
        self.system.current_context() == self.context
    }

    /// Leaves the thread with no context, and returns what it had. EGL and GLX each refuse to replace the other's.
    pub fn release() -> Option<Self> {
        let current = Self::current()?;
        let none = Self { draw: null_mut(), read: null_mut(), context: null_mut(), ..current };
        // SAFETY: the display is live, since its context is current.
        unsafe { none.make_current() };
        Some(current)
    }

    /// Says whether it succeeded.
    ///
    /// # Safety
    /// The context and its surfaces must still exist.
    pub unsafe fn make_current(&self) -> bool {
        let Self { display, draw, read, context, .. } = *self;
        // SAFETY: the caller vouches for the handles.
        unsafe {
            match self.system {
                System::Egl(egl) => (egl.eglMakeCurrent)(display, draw, read, context) != 0,
                System::Glx(glx) => (glx.glXMakeContextCurrent)(display, draw, read, context) != 0,
                System::Wgl(wgl) => (wgl.wglMakeCurrent)(draw, context) != 0,
            }
        }
    }

    /// The address of an OpenGL function. Null under WGL, whose lookup does not give all of them.
    pub fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name is a C string.
        unsafe {
            match self.system {
                System::Egl(egl) => (egl.eglGetProcAddress)(name.as_ptr()),
                System::Glx(glx) => (glx.glXGetProcAddressARB)(name.as_ptr()),
                System::Wgl(_) => null(),
            }
        }
    }

    /// The size of the surface that the current context reads, which OpenGL itself does not tell.
    pub fn current_surface_size() -> Option<(usize, usize)> {
        let Self { system, display, read, .. } = Self::current().filter(|current| !current.read.is_null())?;
        let mut size = [0i32; 2];
        // SAFETY: the handles are live, since they are current, and each call writes only where it is pointed.
        unsafe {
            match system {
                System::Egl(egl) => {
                    (egl.eglQuerySurface)(display, read, EGL_WIDTH, &mut size[0]);
                    (egl.eglQuerySurface)(display, read, EGL_HEIGHT, &mut size[1]);
                }
                System::Glx(glx) => {
                    (glx.glXQueryDrawable)(display, read, GLX_WIDTH, (&raw mut size[0]).cast());
                    (glx.glXQueryDrawable)(display, read, GLX_HEIGHT, (&raw mut size[1]).cast());
                }
                System::Wgl(_) => {
                    let (user, mut rectangle) = (User32::get()?, [0; 4]);
                    (user.GetClientRect)((user.WindowFromDC)(read), &mut rectangle);
                    size = [rectangle[2], rectangle[3]];
                }
            }
        }
        size.iter().all(|&side| side > 0).then_some((size[0] as usize, size[1] as usize))
    }
}

/// Holds the thread's context aside, and makes it current again when dropped.
pub struct Suspended {
    binding: Option<Binding>,
    /// If that context is ours, it must not be destroyed meanwhile.
    _alive: Option<Rc<Inner>>,
}

impl Suspended {
    pub fn new() -> Self {
        Self { binding: Binding::release(), _alive: Inner::left_current() }
    }
}

impl Drop for Suspended {
    fn drop(&mut self) {
        Binding::release();
        if let Some(binding) = self.binding {
            // SAFETY: it was current when this call into the library began. Ours is kept alive, and the
            // application destroys its own only through unsafe code.
            unsafe { binding.make_current() };
        }
    }
}
