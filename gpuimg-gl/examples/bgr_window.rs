//! Shows a BGR image that is on the device, with no download.
//!
//! `cargo run -p gpuimg-gl --example bgr_window` runs until the window is closed. With a number after `--`, it
//! checks that many frames and ends.

use std::error::Error;
use std::rc::Rc;

use gpuimg_core::{Device, Image, Rect, Stream};
use gpuimg_gl::{Context, ContextOptions, Framebuffer, InternalFormat, Mapping, Presenter, Reducer, Texture};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: (usize, usize) = (640, 360);
const ORANGE: [u8; 3] = [0, 128, 255];
const BLUE: [u8; 3] = [255, 0, 0];

struct Player {
    stream: Stream,
    image: Image<[u8; 3]>,
    texture: Texture,
    presenter: Presenter,
    window: Rc<Window>,
}

impl Player {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = PhysicalSize::new(SIZE.0 as u32, SIZE.1 as u32);
        let window = Rc::new(events.create_window(Window::default_attributes().with_inner_size(size))?);
        let context = Context::for_window(window.clone(), size.into(), &ContextOptions::default())?;
        context.make_current()?;
        let stream = Device::best()?.stream()?;
        let (image, texture) =
            (Image::new(&stream, SIZE.0, SIZE.1)?, Texture::new(&context, InternalFormat::RGBA8, 1, 1)?);
        Ok(Self { stream, image, texture, presenter: Presenter::new(&context)?, window })
    }

    /// An orange bar, a quarter of the width, that moves over blue.
    fn draw(&mut self, frame: usize, checks: bool) -> Result<()> {
        let bar = Rect::new(4 * frame % (SIZE.0 * 3 / 4), 0, SIZE.0 / 4, SIZE.1);
        self.stream.fill(&mut self.image, BLUE)?;
        self.stream.fill(self.image.region_mut(bar)?, ORANGE)?;

        let context = self.texture.context();
        // SAFETY: only this thread has the texture.
        let route =
            unsafe { context.load_texture(&self.stream, self.texture.name(), &self.image, Mapping::BGR) }?;

        let window = Framebuffer::default_of(context);
        self.presenter.show(&window, &self.texture)?;
        if checks {
            let [red, _, blue, _] = Reducer::new(context)?.mean(&window)?;
            println!("frame {frame} went by {route:?}, and the window is {red:.2} red and {blue:.2} blue");
            assert!((red - 0.25).abs() < 0.01 && (blue - 0.75).abs() < 0.01);
        }
        Ok(context.swap_buffers()?)
    }
}

struct App {
    player: Option<Player>,
    frame: usize,
    last_frame: Option<usize>,
    result: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.result = Player::new(events).map(|player| self.player = Some(player));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(player) = self.player.as_mut().filter(|_| self.result.is_ok()) else { return };
        match event {
            WindowEvent::CloseRequested => self.player = None,
            WindowEvent::Resized(size) => {
                self.result = player.texture.context().resize(size.width, size.height).map_err(Into::into);
            }
            WindowEvent::RedrawRequested => {
                self.frame += 1;
                self.result = player.draw(self.frame, self.last_frame.is_some());
                player.window.request_redraw();
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.player.is_none()
            || self.result.is_err()
            || self.last_frame.is_some_and(|last| self.frame >= last)
        {
            self.player = None;
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let last_frame = std::env::args().nth(1).map(|count| count.parse()).transpose()?;
    let mut app = App { player: None, frame: 0, last_frame, result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}
