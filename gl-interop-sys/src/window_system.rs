//! The few calls of EGL, GLX and WGL that find and switch the thread's current context, whoever created it.
//!
//! Each table is loaded once, and is `None` where its library is not installed.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::OnceLock;

use cuda_sys::{LoadError, function_table};

/// A display, a surface, a context or a device. An X drawable is an integer of the same size.
pub type Handle = *mut c_void;

/// The surface that is drawn to.
pub const EGL_DRAW: i32 = 0x3059;
/// The surface that is read from.
pub const EGL_READ: i32 = 0x305A;
/// A surface's width.
pub const EGL_WIDTH: i32 = 0x3057;
/// A surface's height.
pub const EGL_HEIGHT: i32 = 0x3056;
/// The CUDA device of an EGL device that has `EGL_NV_device_cuda`.
pub const EGL_CUDA_DEVICE_NV: i32 = 0x323A;
/// A drawable's width.
pub const GLX_WIDTH: c_int = 0x801D;
/// A drawable's height.
pub const GLX_HEIGHT: c_int = 0x801E;

/// What Xlib calls with a display and an error event.
pub type XErrorHandler = Option<unsafe extern "C" fn(display: Handle, event: Handle) -> c_int>;

function_table! {
    /// Part of EGL 1.4.
    pub struct Egl: extern "system" in "EGL" {
        fn eglGetCurrentContext() -> Handle;
        fn eglGetCurrentDisplay() -> Handle;
        fn eglGetCurrentSurface(which: i32) -> Handle;
        fn eglMakeCurrent(display: Handle, draw: Handle, read: Handle, context: Handle) -> c_uint;
        fn eglQuerySurface(display: Handle, surface: Handle, attribute: i32, value: *mut i32) -> c_uint;
        fn eglQueryAPI() -> c_uint;
        fn eglBindAPI(api: c_uint) -> c_uint;
        fn eglGetProcAddress(name: *const c_char) -> *const c_void;
    }
}

function_table! {
    /// Part of `EGL_EXT_device_query`, which only `eglGetProcAddress` gives.
    pub struct EglDeviceQuery: extern "system" in "EGL" {
        fn eglQueryDeviceAttribEXT(device: Handle, attribute: i32, value: *mut isize) -> c_uint;
    }
}

function_table! {
    /// Part of GLX 1.3.
    pub struct Glx: extern "C" in "GLX" {
        fn glXGetCurrentContext() -> Handle;
        fn glXGetCurrentDisplay() -> Handle;
        fn glXGetCurrentDrawable() -> Handle;
        fn glXGetCurrentReadDrawable() -> Handle;
        fn glXMakeContextCurrent(display: Handle, draw: Handle, read: Handle, context: Handle) -> c_int;
        fn glXQueryDrawable(display: Handle, drawable: Handle, attribute: c_int, value: *mut c_uint) -> ();
        fn glXGetProcAddressARB(name: *const c_char) -> *const c_void;
    }
}

function_table! {
    /// The part of Xlib through which GLX reports errors.
    pub struct Xlib: extern "C" in "Xlib" {
        fn XSetErrorHandler(handler: XErrorHandler) -> XErrorHandler;
        fn XSync(display: Handle, discards_events: c_int) -> c_int;
    }
}

function_table! {
    /// Part of WGL.
    pub struct Wgl: extern "system" in "WGL" {
        fn wglGetCurrentContext() -> Handle;
        fn wglGetCurrentDC() -> Handle;
        fn wglMakeCurrent(device_context: Handle, context: Handle) -> c_int;
    }
}

function_table! {
    /// The part of Windows that gives the size of a WGL context's window.
    pub struct User32: extern "system" in "user32" {
        fn WindowFromDC(device_context: Handle) -> Handle;
        fn GetClientRect(window: Handle, left_top_right_bottom: *mut [i32; 4]) -> c_int;
    }
}

type Lookup<'a> = &'a mut dyn FnMut(&CStr) -> *const c_void;

/// Fills a table from the first of `files` that opens, and leaves that loaded for good.
fn load<T>(files: &[&str], fill: impl FnOnce(Lookup) -> Result<T, LoadError>) -> Option<T> {
    // SAFETY: these are system libraries, whose initialisers are sound to run at any time.
    let library = files.iter().find_map(|file| unsafe { libloading::Library::new(*file) }.ok())?;
    let library = ManuallyDrop::new(library);
    // SAFETY: the symbol is read only as an address.
    fill(&mut |name| unsafe { library.get::<*const c_void>(name) }.map_or(ptr::null(), |address| *address))
        .ok()
}

macro_rules! installed {
    ($($table:ident: unix $unix:expr, windows $windows:expr;)*) => {$(
        impl $table {
            /// The table, if its library is installed.
            pub fn get() -> Option<&'static Self> {
                static TABLE: OnceLock<Option<$table>> = OnceLock::new();
                let files: &[&str] = if cfg!(windows) { &$windows } else { &$unix };
                // SAFETY: the signatures are those of the library's header, and it is never unloaded.
                TABLE.get_or_init(|| load(files, |lookup| unsafe { Self::from_lookup(lookup) })).as_ref()
            }
        }
    )*};
}

installed! {
    Egl: unix ["libEGL.so.1"], windows ["libEGL.dll"];
    Glx: unix ["libGL.so.1", "libGLX.so.0"], windows [];
    Xlib: unix ["libX11.so.6"], windows [];
    Wgl: unix [], windows ["opengl32.dll"];
    User32: unix [], windows ["user32.dll"];
}
