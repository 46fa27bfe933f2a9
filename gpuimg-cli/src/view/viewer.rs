//! The open window: drawing, playing and reloading.

use std::fmt::{Display, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use gpuimg_core::{Alpha, Device};
use gpuimg_gl::{Context, ContextOptions, Framebuffer, Look, Presenter};
use winit::event::WindowEvent;
use winit::window::Window;

use super::Args;
use super::controls::{Controls, Outcome};
use super::feed::Feed;
use super::panels::{self, Content};
use super::scene::{Plan, Scene};
use super::watch::Watch;
use crate::report::say;

/// How often files are looked at.
const WATCH_PERIOD: Duration = Duration::from_millis(100);
/// How soon a frame that is late is asked for again.
const RETRY_PERIOD: Duration = Duration::from_millis(4);

pub struct Viewer {
    args: Args,
    watch: Watch,
    feed: Feed,
    /// Whether the input has changed since `feed` was opened.
    is_feed_stale: bool,
    next_frame: Instant,
    plan: Plan,
    scene: Scene,
    controls: Controls,
    /// Why the picture is not up to date.
    failure: Option<String>,
    presenter: Presenter,
    context: Context,
    window: Rc<Window>,
}

impl Viewer {
    /// Fails unless the first picture can be made.
    pub fn new(args: Args, watch: Watch, feed: Feed, device: &Device, window: Rc<Window>) -> Result<Self> {
        let context =
            Context::for_window(window.clone(), window.inner_size().into(), &ContextOptions::default())?;
        context.make_current()?;
        let (plan, mut scene) = (Plan::new(device, &args, feed.spec)?, Scene::new(device, &context)?);
        let (controls, presenter) = (Controls::default(), Presenter::new(&context)?);
        scene.render(&plan, &feed.frame.bytes, controls.mode)?;
        window.request_redraw();
        let next_frame = Instant::now() + feed.period.unwrap_or_default();
        Ok(Self {
            args,
            watch,
            feed,
            is_feed_stale: false,
            next_frame,
            plan,
            scene,
            controls,
            failure: None,
            presenter,
            context,
            window,
        })
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<Outcome> {
        match event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::Resized(size) => {
                self.context.resize(size.width, size.height)?;
                self.window.request_redraw();
            }
            _ => {}
        }
        let (camera, _) = panels::arrange(&self.scene, &self.controls, self.size());
        let (mode, size) = (self.controls.mode, self.size());
        let outcome = self.controls.handle(event, camera, size);
        if self.controls.mode != mode && !self.attempt(Self::render) {
            self.controls.mode = mode;
        }
        match outcome {
            Outcome::Changed => self.window.request_redraw(),
            Outcome::Pointed => self.set_title(),
            Outcome::Nothing | Outcome::Quit => {}
        }
        Ok(outcome)
    }

    /// Reloads what has changed and plays on. Says when to call it next.
    pub fn tick(&mut self) -> Instant {
        let changes = self.watch.changes();
        self.is_feed_stale |= changes.to_input;
        if (changes.to_input || changes.to_steps) && self.attempt(Self::reload) {
            self.failure = None;
        }

        let (now, is_playing) = (Instant::now(), !self.controls.is_paused || self.controls.wants_one_frame);
        if !(is_playing && self.feed.has_more()) {
            return now + WATCH_PERIOD;
        }
        if now >= self.next_frame {
            self.attempt(|viewer| viewer.play(now));
        }
        self.next_frame.clamp(now + RETRY_PERIOD, now + WATCH_PERIOD)
    }

    /// On failure the last good picture stays up.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let Err(error) = work(self) else { return true };
        let message = format!("error: {error:#}");
        if self.failure.as_ref() != Some(&message) {
            say(&message);
        }
        self.failure = Some(message);
        self.window.request_redraw();
        false
    }

    fn play(&mut self, now: Instant) -> Result<()> {
        if !self.feed.advance()? {
            return Ok(());
        }
        self.controls.wants_one_frame = false;
        // Late frames are not made up for.
        self.next_frame = (self.next_frame + self.feed.period.unwrap_or_default()).max(now);
        self.render()
    }

    fn render(&mut self) -> Result<()> {
        self.window.request_redraw();
        self.scene.render(&self.plan, &self.feed.frame.bytes, self.controls.mode)
    }

    fn reload(&mut self) -> Result<()> {
        self.window.request_redraw();
        self.args.steps =
            self.args.steps.iter().map(|step| step.to_string().parse()).collect::<Result<_, _>>()?;
        self.watch.follow(&self.args);
        let fresh = self.is_feed_stale.then(|| Feed::open(&self.args)).transpose()?;
        let feed = fresh.as_ref().unwrap_or(&self.feed);
        let plan = Plan::new(self.scene.stream.device(), &self.args, feed.spec)?;
        self.scene.render(&plan, &feed.frame.bytes, self.controls.mode)?;
        (self.plan, self.is_feed_stale) = (plan, false);
        fresh.into_iter().for_each(|feed| self.feed = feed);
        Ok(())
    }

    fn size(&self) -> [f64; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1).into())
    }

    fn draw(&mut self) -> Result<()> {
        let target = Framebuffer::default_of(&self.context);
        self.presenter.clear(&target)?;
        for panel in panels::arrange(&self.scene, &self.controls, self.size()).1 {
            let texture = match panel.content {
                Content::Before => &self.scene.before.texture,
                Content::After => &self.scene.after.texture,
                Content::Level(level) => &self.scene.pyramid.levels()[level],
            };
            let exposure = Some(self.controls.stops);
            let look = Look { area: panel.area, clip: panel.clip, exposure, alpha: Alpha::Premultiplied };
            self.presenter.draw(&target, texture, &look)?;
        }
        self.context.swap_buffers()?;
        self.set_title();
        Ok(())
    }

    fn set_title(&mut self) {
        let (camera, panels) = panels::arrange(&self.scene, &self.controls, self.size());
        let (image, path) = (&self.scene.after.image, &self.args.input.path);
        let name = path.file_name().unwrap_or(path.as_os_str()).display();
        let mut title = format!(
            "{name} | {}x{} {} | {:.0}%",
            image.width(),
            image.height(),
            image.format(),
            100.0 * camera.zoom
        );
        let mut add = |part: &dyn Display| write!(title, " | {part}").unwrap_or_default();
        if self.feed.period.is_some() {
            add(&format_args!("frame {}", self.feed.frame.number));
        }
        if self.controls.stops != 0.0 {
            add(&format_args!("{:+} stops", self.controls.stops));
        }
        let pointed =
            panels.iter().find_map(|panel| Some((panel.content, panel.texel_at(self.controls.pointer?)?)));
        if let Some(Ok(value)) = pointed.map(|(content, texel)| self.value(content, texel)) {
            add(&value);
        }
        if let Some(line) = self.failure.as_ref().and_then(|message| message.lines().next()) {
            add(&line.trim_end_matches(':'));
        }
        // X11 takes a C string.
        self.window.set_title(&format!("{title} | gpuimg").replace('\0', ""));
    }

    fn value(&mut self, content: Content, texel @ [x, y]: [usize; 2]) -> Result<String> {
        let scene = &mut self.scene;
        let (label, values) = match content {
            Content::Before => ("before ".into(), scene.before.values_at(&scene.stream, texel)?),
            Content::After => (String::new(), scene.after.values_at(&scene.stream, texel)?),
            Content::Level(level) => {
                let light = scene.mean_at(level, texel)?.map(|value| value as f32);
                (format!("mean light of {0}x{0} at ", 2u32 << level), light.into())
            }
        };
        Ok(format!("{label}({x}, {y}): {}", Vec::from_iter(values.iter().map(f32::to_string)).join(" ")))
    }
}
