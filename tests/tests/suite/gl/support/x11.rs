//! A window on an X server of the test's own.

use std::ffi::{CString, c_ulong};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;

use anyhow::{Context, Result};
use gpuimg_core::Rect;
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

/// A server with one screen of 800x600, and a connection to it.
pub struct Screen {
    /// For `DISPLAY`.
    pub name: String,
    xlib: Xlib,
    display: NonNull<Display>,
    root: c_ulong,
    _server: Server,
}

impl Screen {
    pub fn start() -> Result<Self> {
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -nolisten tcp -nolisten unix -terminate -screen 0 800x600x24".split(' '));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server =
            Server(child.map_err(|error| Need::Xvfb.missing(format!("Xvfb does not start: {error}")))?);
        let number = BufReader::new(server.0.stdout.take().context("no pipe")?).lines().next();
        let name = format!(":{}", number.context("Xvfb named no display")??);

        let xlib = Xlib::open().map_err(|error| Need::Xvfb.missing(error))?;
        // SAFETY: the name is a C string, and the display is checked before it is used.
        let (display, root) = unsafe {
            let display = NonNull::new((xlib.XOpenDisplay)(CString::new(&*name)?.as_ptr()));
            let display = display.context("Xvfb refuses to connect")?;
            (display, (xlib.XDefaultRootWindow)(display.as_ptr()))
        };
        Ok(Self { name, xlib, display, root, _server: server })
    }

    /// The colours of a part of the screen, row by row.
    pub fn shot(&self, Rect { x, y, width, height }: Rect) -> Vec<[u8; 3]> {
        let (xlib, display) = (&self.xlib, self.display.as_ptr());
        // SAFETY: the display is live, and Xlib ends the process if it has no image to give.
        unsafe {
            let image =
                (xlib.XGetImage)(display, self.root, x as _, y as _, width as _, height as _, !0, ZPixmap);
            let color = |index: usize| {
                let pixel = (xlib.XGetPixel)(image, (index % width) as _, (index / width) as _);
                [16, 8, 0].map(|shift| (pixel >> shift) as u8)
            };
            let colors = (0..width * height).map(color).collect();
            (xlib.XDestroyImage)(image);
            colors
        }
    }
}

/// At the top left of a screen.
pub struct Window {
    screen: Screen,
    id: c_ulong,
}

impl Window {
    pub fn open(width: u32, height: u32) -> Result<Self> {
        let screen = Screen::start()?;
        let (xlib, display) = (&screen.xlib, screen.display.as_ptr());
        // SAFETY: the display is live.
        let id = unsafe {
            let id = (xlib.XCreateSimpleWindow)(display, screen.root, 0, 0, width, height, 0, 0, 0);
            (xlib.XMapWindow)(display, id);
            (xlib.XSync)(display, 0);
            id
        };
        Ok(Self { screen, id })
    }

    pub fn resize(&self, width: u32, height: u32) {
        let (xlib, display) = (&self.screen.xlib, self.screen.display.as_ptr());
        // SAFETY: the display and the window are live.
        unsafe {
            (xlib.XResizeWindow)(display, self.id, width, height);
            (xlib.XSync)(display, 0);
        }
    }

    /// What the server shows at a point inside the window, as 0xRRGGBB.
    pub fn pixel(&self, x: i32, y: i32) -> u32 {
        let [red, green, blue] = self.screen.shot(Rect::new(x as usize, y as usize, 1, 1))[0];
        u32::from_be_bytes([0, red, green, blue])
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the display is never closed.
        Ok(unsafe {
            DisplayHandle::borrow_raw(XlibDisplayHandle::new(Some(self.screen.display.cast()), 0).into())
        })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let mut handle = XlibWindowHandle::new(self.id);
        // SAFETY: the display is live, and so is the window as long as `self`.
        unsafe {
            handle.visual_id = (*(self.screen.xlib.XDefaultVisual)(self.screen.display.as_ptr(), 0)).visualid;
            Ok(WindowHandle::borrow_raw(handle.into()))
        }
    }
}
