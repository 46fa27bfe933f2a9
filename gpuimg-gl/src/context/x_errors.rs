//! GLX reports a refused context as an X error, and Xlib's default handler then ends the process.

use std::ffi::c_int;
use std::sync::{Mutex, OnceLock, PoisonError};

use gl_interop_sys::window_system::{Handle, Xlib};
use raw_window_handle::{DisplayHandle, RawDisplayHandle, XlibDisplayHandle};

/// glutin's reader of an error event, which makes the call that caused it fail.
type Hook = Box<dyn Fn(Handle, Handle) -> bool + Send + Sync>;

static HOOK: OnceLock<Hook> = OnceLock::new();

#[cfg(not(windows))]
pub fn register(hook: Hook) {
    HOOK.get_or_init(|| hook);
}

/// Runs `work` with X errors going to glutin, and then puts the application's handler back.
pub fn caught<T>(display: DisplayHandle<'_>, work: impl FnOnce() -> T) -> T {
    extern "C" fn handle(display: Handle, event: Handle) -> c_int {
        HOOK.get().map(|hook| hook(display, event));
        0
    }

    // The handler is the whole process's.
    static TURN: Mutex<()> = Mutex::new(());
    let (RawDisplayHandle::Xlib(XlibDisplayHandle { display: Some(display), .. }), Some(xlib)) =
        (display.as_raw(), Xlib::get())
    else {
        return work();
    };
    // An error comes some time after its request, and goes to whichever handler is set by then.
    // SAFETY: the display is borrowed, and so open.
    let await_errors = || unsafe { (xlib.XSync)(display.as_ptr(), 0) };
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    await_errors();
    // SAFETY: the handler has Xlib's signature and makes no request of the server.
    let previous = unsafe { (xlib.XSetErrorHandler)(Some(handle)) };
    let result = work();
    await_errors();
    // SAFETY: Xlib gave this handler.
    unsafe { (xlib.XSetErrorHandler)(previous) };
    result
}
