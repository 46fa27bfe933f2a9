//! A window on an X server of the test's own.

use std::ffi::{CString, c_ulong};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;

use anyhow::{Context, Result};
use gpuimg_gl::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XlibDisplayHandle,
    XlibWindowHandle,
};
use x11_dl::xlib::{Display, Xlib, ZPixmap};

use crate::support::needs::Need;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // It has ended by itself if its last client has gone, and then these do nothing.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Window {
    xlib: Xlib,
    display: NonNull<Display>,
    id: c_ulong,
    _server: Server,
}

impl Window {
    pub fn open(width: u32, height: u32) -> Result<Self> {
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -nolisten tcp -nolisten unix -terminate -screen 0 320x240x24".split(' '));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server =
            Server(child.map_err(|error| Need::Xvfb.missing(format!("Xvfb does not start: {error}")))?);
        let number = BufReader::new(server.0.stdout.take().context("no pipe")?).lines().next();
        let name = CString::new(format!(":{}", number.context("Xvfb named no display")??))?;

        let xlib = Xlib::open().map_err(|error| Need::Xvfb.missing(error))?;
        // SAFETY: the name is a C string, and the display is checked before it is used.
        let (display, id) = unsafe {
            let display =
                NonNull::new((xlib.XOpenDisplay)(name.as_ptr())).context("Xvfb refuses to connect")?;
            let root = (xlib.XDefaultRootWindow)(display.as_ptr());
            let id = (xlib.XCreateSimpleWindow)(display.as_ptr(), root, 0, 0, width, height, 0, 0, 0);
            (xlib.XMapWindow)(display.as_ptr(), id);
            (xlib.XSync)(display.as_ptr(), 0);
            (display, id)
        };
        Ok(Self { xlib, display, id, _server: server })
    }

    pub fn resize(&self, width: u32, height: u32) {
        // SAFETY: the display and the window are live.
        unsafe {
            (self.xlib.XResizeWindow)(self.display.as_ptr(), self.id, width, height);
            (self.xlib.XSync)(self.display.as_ptr(), 0);
        }
    }

    /// What the server shows at a point inside the window, as 0xRRGGBB.
    pub fn pixel(&self, x: i32, y: i32) -> c_ulong {
        // SAFETY: the display and the window are live, and Xlib ends the process if it has no image to give.
        unsafe {
            let image = (self.xlib.XGetImage)(self.display.as_ptr(), self.id, x, y, 1, 1, !0, ZPixmap);
            let pixel = (self.xlib.XGetPixel)(image, 0, 0);
            (self.xlib.XDestroyImage)(image);
            pixel & 0xFF_FFFF
        }
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the display is never closed.
        Ok(unsafe { DisplayHandle::borrow_raw(XlibDisplayHandle::new(Some(self.display.cast()), 0).into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let mut handle = XlibWindowHandle::new(self.id);
        // SAFETY: the display is live, and so is the window as long as `self`.
        unsafe {
            handle.visual_id = (*(self.xlib.XDefaultVisual)(self.display.as_ptr(), 0)).visualid;
            Ok(WindowHandle::borrow_raw(handle.into()))
        }
    }
}
