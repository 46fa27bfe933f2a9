//! `gpuimg view`: an image or a video through steps, in a window.

mod camera;
mod controls;
mod feed;
mod panels;
mod scene;
mod viewer;
mod watch;

use std::rc::Rc;

use anyhow::{Context as _, Result, anyhow};
use gpuimg_core::{Device, Selector};
use gpuimg_filters::Step;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use self::feed::Feed;
use self::viewer::Viewer;
use crate::input::Input;
use crate::report::{say, steps_help};

const SMALLEST_WINDOW: [u32; 2] = [640, 480];

#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{}", controls::HELP, steps_help()))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Each is name[:value][,key=value]...
    #[arg(value_name = "STEP")]
    steps: Vec<Step>,
}

pub fn show(args: Args, selector: Selector) -> Result<()> {
    let events = EventLoop::new().map_err(|_| {
        anyhow!(
            "cannot open a window: set DISPLAY to an X11 display, with libX11 and libxkbcommon-x11 installed, or \
             write a file with `gpuimg run`"
        )
    })?;
    let watch = watch::Watch::new(&args);
    let feed = Feed::open(&args)?;
    let device = Device::open(selector)?;
    say(format_args!("device: {device}"));
    let mut app = App { waiting: Some((args, watch, feed, device)), viewer: None, result: Ok(()) };
    events.run_app(&mut app).context("the window failed")?;
    app.result
}

/// A window can be opened only once the event loop runs.
struct App {
    waiting: Option<(Args, watch::Watch, Feed, Device)>,
    viewer: Option<Viewer>,
    result: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((args, watch, feed, device)) = self.waiting.take() else { return Ok(()) };
        let screen =
            events.primary_monitor().or(events.available_monitors().next()).map(|monitor| monitor.size());
        let most = screen.map_or(SMALLEST_WINDOW, |size| [size.width, size.height].map(|side| side * 4 / 5));
        let picture = [feed.spec.width() as u32, feed.spec.height() as u32];
        let [width, height] = [0, 1].map(|axis| picture[axis].min(most[axis]).max(SMALLEST_WINDOW[axis]));
        let attributes =
            Window::default_attributes().with_title("gpuimg").with_inner_size(PhysicalSize { width, height });
        let window = Rc::new(events.create_window(attributes).context("cannot open a window")?);
        self.viewer = Some(Viewer::new(args, watch, feed, &device, window)?);
        Ok(())
    }

    fn exit_unless_ok(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            (self.result, self.viewer) = (result, None);
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = self.open(events);
        self.exit_unless_ok(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.viewer.as_mut().map(|viewer| viewer.handle(&event)) {
            Some(Ok(controls::Outcome::Quit)) => events.exit(),
            Some(handled) => self.exit_unless_ok(events, handled.map(drop)),
            None => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(viewer) = &mut self.viewer {
            events.set_control_flow(ControlFlow::WaitUntil(viewer.tick()));
        }
    }

    /// The context must go while its display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}
